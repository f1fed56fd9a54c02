"""Real workers, broker and central node, each killed in turn."""

import signal
import sys
import time
from contextlib import ExitStack
from datetime import UTC, datetime

import cv2
import pytest

from seatwise.domain.seats import timestamp
from tests.broker import Cluster
from tests.cast import NAMES, SeatCamera, enrolment_folder
from tests.harness import Subscriber, name_in, until

PEOPLE = NAMES[:3]
BRISK = "[attention]\ncalm_s = 0.5\nverify_s = 1\n[room]\nvacant_s = 1.5"


class Sitter(SeatCamera):
    def bow(self):
        """Only hair shows where the face was."""
        actor = self._actor
        actor.heads = [cv2.resize(actor.heads[0][5:40], actor.heads[0].shape[1::-1])]


@pytest.fixture
def room(tmp_path, tool, models):
    """Two people, named by workers a and b, which hold one seat each."""
    with ExitStack() as stack:
        cameras = [stack.enter_context(Sitter(name)) for name in PEOPLE[:2]]
        sources = [camera.address for camera in cameras]
        cluster = stack.enter_context(Cluster(tmp_path, sources, tool("nats-server"), extra=BRISK))
        cluster.broker.start()
        cluster.add_worker("a"), cluster.add_worker("b")
        cluster.site.run("enroll", enrolment_folder(tmp_path / "photos", PEOPLE), check=True)
        cluster.site.start()
        cluster.await_shares(a=1, b=1)
        for number, name in enumerate(PEOPLE[:2], 1):
            cluster.site.await_seat(number, name)
        cluster.cameras = dict(enumerate(cameras, 1))
        cluster.subscriber = stack.enter_context(Subscriber(cluster.site))
        until(lambda: cluster.subscriber.events, what="a heartbeat")
        yield cluster


def await_looks(room, seen="face", count=4):
    metric = f'seatwise_looks_total{{seen="{seen}"}}'
    enough = room.site.metric(metric) + count
    until(lambda: room.site.metric(metric) >= enough, what=f"looks that see {seen}")


def assert_watched_and_seated(room, hidden=None):
    """Each sitter is verified anew, but for one whose face is hidden, and none was unseated."""
    now = timestamp(datetime.now(UTC))
    for number, name in enumerate(PEOPLE[:2], 1):
        if number != hidden:
            until(lambda n=number: room.site.seat(n)["verified_at"] > now, what="a verification")
        room.site.await_seat(number, name, camera="ok")
        assert {name_in(event) for event in room.subscriber.seat_events(number)} <= {name}


def test_a_killed_workers_seat_moves_and_keeps_a_sitter_whose_face_is_hidden(room):
    (seat,) = room.holdings()["a"]
    room.cameras[seat].bow()
    await_looks(room, "occupied", 1)
    room.workers["a"].kill()
    room.await_shares(b=2)
    await_looks(room, "occupied", 5)
    assert room.site.metric('seatwise_looks_total{seen="vacant"}') == 0
    assert_watched_and_seated(room, hidden=seat)
    assert room.listed("a")["state"] == "lost"
    assert room.site.metric('seatwise_worker_seats{worker="b"}') == 2
    assert [event["camera"] for event in room.subscriber.seat_events()] == ["lost", "ok"]

    room.cameras[seat].show(None)
    room.site.await_seat(seat, state="empty")


def test_a_person_who_moves_between_workers_holds_one_seat_at_a_time(room):
    room.cameras[1].show(None)
    room.cameras[2].show(PEOPLE[0])
    room.site.await_seat(2, PEOPLE[0])
    room.cameras[2].on = False  # so the seat that is left behind gives no evidence
    room.cameras[1].show(PEOPLE[0])
    room.site.await_seat(1, PEOPLE[0])
    until(lambda: name_in(room.subscriber.seat_events()[-1]) == PEOPLE[0])

    seating, places = dict(enumerate(PEOPLE[:2], 1)), [1]
    for event in room.subscriber.seat_events():
        seating[event["seat"]] = name_in(event)
        held = [seat for seat, name in seating.items() if name == PEOPLE[0]]
        assert len(held) <= 1
        places += held if held != places[-1:] else []
    assert places == [1, 2, 1]


def test_restarts_of_the_broker_and_of_the_central_node_move_no_seat(room):
    before = room.holdings()
    room.broker.kill()
    until(lambda: room.describe()["broker"]["problem"])
    room.broker.start()
    until(lambda: room.describe()["broker"]["connected"])
    assert_watched_and_seated(room)

    room.site.process.kill()
    room.site.process.wait()
    room.site.start()
    assert_watched_and_seated(room)
    assert room.await_shares(a=1, b=1) == before


@pytest.mark.slow
def test_a_frozen_worker_is_replaced_and_takes_a_share_again_when_it_wakes(room):
    (seat,) = room.holdings()["a"]
    room.workers["a"].process.send_signal(signal.SIGSTOP)
    room.await_shares(b=2)
    assert_watched_and_seated(room)

    # The frozen worker's sockets still hold pictures of the sitter who now leaves.
    room.cameras[seat].show(PEOPLE[2])
    room.site.await_seat(seat, PEOPLE[2])
    until(lambda: name_in(room.subscriber.seat_events(seat)[-1]) == PEOPLE[2])
    changed = len(room.subscriber.seat_events())
    room.workers["a"].process.send_signal(signal.SIGCONT)
    room.await_shares(a=1, b=1)
    await_looks(room, count=8)
    assert room.subscriber.seat_events()[changed:] == []


@pytest.mark.slow
def test_a_long_outage_of_the_broker_loses_the_cameras_but_nobody_and_not_the_nodes_health(room):
    room.broker.process.send_signal(signal.SIGSTOP)
    for number, name in enumerate(PEOPLE[:2], 1):
        room.site.await_seat(number, name, camera="lost")
    await_looks(room, "unusable", 10)
    assert room.site.http.get("/healthz").status_code == 200
    assert room.site.metric("seatwise_broker_connected") == 0
    room.broker.process.send_signal(signal.SIGCONT)
    assert_watched_and_seated(room)
    assert "is lost" not in room.site.log.read_text()


@pytest.mark.slow
def test_a_worker_whose_looks_hang_gives_its_seat_back_and_exits(room):
    # The threads that run the looks freeze at their first call, as they would inside a driver.
    hang = (
        "import threading as t, time, seatwise.cli; from seatwise.cluster import worker;"
        "t.setprofile(lambda *_: t.current_thread().name.startswith('look') and time.sleep(999));"
        "worker.STALLED_S = 3; seatwise.cli.main()"
    )
    stalled = room.add_worker("c", capacity=100, command=[sys.executable, "-c", hang])
    assert stalled.process.wait(90) == 2
    assert "No look has ended for 3 s" in stalled.log.read_text()
    room.await_shares(a=1, b=1)
    assert_watched_and_seated(room)


@pytest.mark.slow
def test_a_frozen_central_node_does_not_take_its_workers_for_lost(room):
    before = room.holdings()
    room.site.process.send_signal(signal.SIGSTOP)
    time.sleep(8)
    room.site.process.send_signal(signal.SIGCONT)
    assert_watched_and_seated(room)
    assert room.holdings() == before
    assert "is lost" not in room.site.log.read_text()


@pytest.mark.slow
def test_workers_follow_a_reload_a_stop_and_a_change_of_engine(room):
    with SeatCamera(PEOPLE[2]) as third:
        sources = [camera.address for camera in [*room.cameras.values(), third]]
        room.site.configure(sources, room.extra)
        room.site.process.send_signal(signal.SIGHUP)
        until(lambda: sum(map(len, room.holdings().values())) == 3)
        room.site.await_seat(3, PEOPLE[2])

        room.workers["a"].process.terminate()
        assert room.workers["a"].process.wait(20) == 0
        room.await_shares(b=3)
        assert_watched_and_seated(room)
        assert room.listed("a") == {}

        assert room.site.stop() == 0
        room.site.engine = "classic"
        room.site.configure(sources, room.extra)
        room.site.start()
        room.await_shares(b=3)
        await_looks(room)
        assert "with the classic engine" in room.workers["b"].log.read_text()
