"""The pool of looks, with real cameras and a detector that is slow on purpose."""

import time
from collections import Counter
from contextlib import ExitStack, closing

import pytest

from seatwise.config.seats import SeatConfig
from seatwise.domain.looks import Attention, CameraHealth
from seatwise.domain.picture import to_jpeg
from seatwise.tools.demo.meeting import Unit
from seatwise.vision.engine import Engine
from seatwise.vision.observer import LookTools
from seatwise.watch import scheduler as module
from seatwise.watch.scheduler import LookScheduler
from tests.cards import card
from tests.harness import until

SEATS = range(1, 7)


class SlowDetector:
    face_share = 1.0

    def scan(self, picture, smallest_px, area):
        time.sleep(0.03)
        return []

    def near(self, picture, box):
        return None


@pytest.fixture
def watching(classic):
    seen = []
    tools = LookTools(Engine(SlowDetector(), classic.features))
    watch, cards = (
        LookScheduler(tools, seen.append, {}, threads=1),
        [to_jpeg(card(0, scene=n)) for n in range(23)],
    )
    with ExitStack() as stack:
        units = [
            stack.enter_context(closing(Unit(lambda t: cards[int(t * 50) % 23], 50))) for _ in SEATS
        ]
        seats = [
            SeatConfig.model_validate({"id": n, "source": unit.address})
            for n, unit in zip(SEATS, units)
        ]
        watch.set_seats(seats)
        until(
            lambda: (
                len({seat_of(one) for one in seen if one.camera is CameraHealth.OK}) == len(SEATS)
            )
        )
        yield watch, seen, seats
        watch.stop()


def seat_of(observation):
    return observation.seats[0].seat


def shares(seen, count=60):
    seen.clear()
    until(lambda: len(seen) >= count)
    return Counter(seat_of(one) for one in seen[:count])


def test_a_full_node_slows_all_seats_alike_says_so_and_recovers(watching, monkeypatch, caplog):
    watch, seen, seats = watching
    monkeypatch.setattr(module, "FULL_S", 0.1)
    monkeypatch.setattr(module, "FULL_FOR_S", 0.5)
    for seat in SEATS:
        watch.attend(seat, Attention(0.02, 0))
    until(lambda: watch.full)
    counts = shares(seen)
    assert min(counts[seat] for seat in SEATS) >= 8
    assert caplog.text.count("This node is full") == 1
    watch.set_seats(seats[:1])
    until(lambda: not watch.full)


def test_an_open_microphone_goes_first_and_starves_nobody(watching, monkeypatch):
    watch, seen, _ = watching
    monkeypatch.setattr(module, "URGENT_LEAD_S", 0.3)
    for seat in SEATS:
        watch.attend(seat, Attention(0.02, 0, urgent=seat == 1))
    counts = shares(seen)
    assert counts[1] > 2 * counts[2]
    assert set(counts) == set(SEATS)


def test_an_error_in_one_seats_look_harms_only_that_seat(watching):
    watch, seen, seats = watching
    watch.monitors[seats[1].source, 0]._observer.look = None
    seen.clear()
    until(lambda: any(seat_of(one) == 2 and one.problem for one in seen))
    assert set(shares(seen, 18)) >= set(SEATS) - {2}


def test_a_seat_joins_and_leaves_a_camera_that_keeps_its_connection(watching):
    watch, seen, seats = watching
    camera = watch.monitors[seats[3].source, 0].camera
    extra = seats[3].model_copy(update={"id": 0, "region": (0, 0, 0.5, 1)})
    for wanted, ids in (([extra, seats[3]], [0, 4]), ([extra], [0])):
        watch.set_seats(wanted)
        until(lambda ids=ids: [view.seat for view in seen[-1].seats] == ids)
        assert [monitor.camera for monitor in watch.monitors.values()] == [camera]
