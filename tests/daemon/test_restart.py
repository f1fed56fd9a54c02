import asyncio
import json
from dataclasses import astuple, replace
from datetime import UTC, datetime, timedelta

import pytest

from seatwise.config.file import Config
from seatwise.domain.people import Person
from seatwise.domain.seats import Moment
from seatwise.host import clock
from seatwise.live import restored_seats
from seatwise.live.live_room import LiveRoom
from seatwise.live.saved_state import SavedState
from seatwise.storage.database import Database
from seatwise.storage.events import EventLog
from seatwise.storage.face_memory import FaceMemory, RememberedFaces
from tests.cast import NAMES, SeatCamera
from tests.drafts import files_holding
from tests.harness import Site, name_in, until
from tests.looks import known_face, observation

A, B, C = NAMES[:3]
STRANGER = NAMES[-1]
PEOPLE = {person_id: Person(person_id, id=person_id) for person_id in ("a", "b")}


def test_after_a_kill_sitters_and_overrides_come_back_and_are_verified(known_three):
    with (
        SeatCamera(A) as first,
        SeatCamera(STRANGER) as second,
        SeatCamera(B) as third,
        SeatCamera(C) as fourth,
        Site(known_three, [c.address for c in (first, second, third, fourth)]).start() as site,
    ):
        site.await_seat(1, A)
        site.await_seat(3, B)
        person = site.await_seat(4, C)["person"]["id"]
        site.await_seat(2, state="unknown")
        site.http.put("/api/v1/seats/2/person", json={"person": person}).raise_for_status()
        before = site.http.get("/api/v1/seats").json()
        site.process.kill()
        site.process.wait()

        third.show(NAMES[-2])
        first.on = third.on = False
        after = site.start().http.get("/api/v1/seats").json()
        assert [(name_in(seat), seat["by"]) for seat in after["seats"]] == [
            (A, "face"),
            (C, "operator"),
            (B, "face"),
            (None, None),
        ]
        assert after["epoch"] != before["epoch"]

        first.on = third.on = True
        site.await_seat(3, None)
        until(lambda: site.seat(1)["verified_at"] > after["seats"][0]["verified_at"])
        assert site.stop() == 0
    events = EventLog(Database(known_three / "data")).read(before["seq"], kind="seat")
    changes = [event.change() for event in events]
    assert {one.seat for one in changes if one.previous != one.person} == {3}


def start(folder):
    seats = [{"id": number, "source": "tcp://127.0.0.1:1"} for number in (1, 2)]
    live = LiveRoom(Config(seats=seats), "sface-1", SavedState(EventLog(Database(folder))))
    live.restore(RememberedFaces())
    live.set_people(PEOPLE, set(), {})
    return live


async def restart(folder, monkeypatch, clock_moved_s, kept):
    """Two operator-seated people, a power cut, and a boot."""
    live = start(folder)
    with live.changing() as seating:
        seating.room.assign(1, "a", "operator", Moment.now())
        seating.room.assign(2, "b", "operator", Moment.now())
    await live.saved.store()
    log = live.saved.event_log
    alive_at = datetime.now(UTC) - timedelta(seconds=clock_moved_s)
    log.append(replace(log.last_run(), alive_at=alive_at), [], {})
    monkeypatch.setattr(clock.Uptime, "now", lambda: clock.Uptime("next boot", 20))
    for module in ("seatwise.host.clock", "seatwise.live.saved_state"):
        monkeypatch.setattr(f"{module}.kept_by", lambda: kept)
    monkeypatch.setattr(restored_seats, "PROOF_TIMEOUT_S", 0.2)
    monkeypatch.setattr(restored_seats, "POLL_S", 0.01)
    return start(folder)


def seated(live):
    return [record.seated_id for record in live.records()]


@pytest.mark.parametrize(
    ("clock_moved_s", "kept", "at_once", "in_the_end"),
    [
        (60, "a time server", ["a", "b"], ["a", "b"]),
        (86_400, "a time server", [None, None], [None, None]),
        (86_400, None, [None, None], [None, None]),
        (60, None, ["a", "b"], ["a", None]),  # the clock went on from where the power failed
        (-1.7e9, None, ["a", "b"], ["a", None]),  # it is 1970
    ],
)
def test_after_a_break_of_unknown_length_a_correction_needs_that_person_s_face(
    tmp_path, monkeypatch, clock_moved_s, kept, at_once, in_the_end
):
    async def run():
        live = await restart(tmp_path, monkeypatch, clock_moved_s, kept)
        assert seated(live) == at_once
        waiting = asyncio.create_task(restored_seats.expire_restored_seats(live))
        await asyncio.sleep(0)
        for number, face_of in ((1, "a"), (2, None)):
            for later_s in (0, 1):
                now = replace(Moment.now(), steady_s=Moment.now().steady_s + later_s)
                face = known_face(number, number, face_of if at_once[0] else None, now.steady_s)
                with live.changing() as seating:
                    seating.room.observe(observation(number), [face], now)
        await waiting
        assert seated(live) == in_the_end

    asyncio.run(run())


@pytest.mark.parametrize(("real_break_s", "expected"), [(60, ["a", "b"]), (86_400, [None, None])])
def test_a_time_server_that_answers_late_settles_it(tmp_path, monkeypatch, real_break_s, expected):
    async def run():
        live = await restart(tmp_path, monkeypatch, 5, None)
        saved = live.saved
        alive_at = datetime.now(UTC) - timedelta(seconds=real_break_s)
        saved.last_run = replace(saved.last_run, alive_at=alive_at)
        monkeypatch.setattr(clock, "kept_by", lambda: "a time server")
        await restored_seats.expire_restored_seats(live)
        assert seated(live) == expected

    asyncio.run(run())


def test_a_name_given_by_hand_is_checked_after_a_restart_and_asked_for_after_a_reboot(known_three):
    with SeatCamera(STRANGER) as camera, Site(known_three, [camera.address]).start() as site:
        site.await_seat(1, state="unknown")
        site.http.post("/api/v1/meetings")
        guest = site.http.post("/api/v1/people", json={"name": "Guest"}).json()["id"]
        site.http.put("/api/v1/seats/1/person", json={"person": guest}).raise_for_status()
        memory = FaceMemory(known_three / "data")
        (face,) = until(lambda: memory.read().faces).values()
        assert memory.path.stat().st_mode & 0o077 == 0
        assert files_holding(known_three, str(face.vectors[0][0])) == []
        site.process.kill()
        site.process.wait()
        site.start().await_seat(1, "Guest", camera="ok")

        assert site.stop() == 0
        memory.path.unlink()
        asked = site.start().await_seat(1, None, reason="unverified")
        assert guest not in str(asked)
        (row,) = site.http.get("/api/v1/meetings/latest/attendance").json()["people"]
        assert (name_in(row), row["left_at"]) == ("Guest", None)
        reply = site.http.post("/api/v1/confirm-unverified", json={"people": {1: guest, 2: guest}})
        assert (reply.json(), name_in(site.seat(1))) == ({"seats": [1]}, "Guest")

        assert site.stop() == 0
        assert site.run("people", "forget", "--yes", "Guest").returncode == 0
        assert not memory.path.exists()


def test_seating_that_the_first_release_saved_comes_back(tmp_path):
    record = {"label": "1", "camera": "ok", "since": "2027-01-02T09:00:00Z", "verified_at": None}
    record |= {"probability": None, "overruled": None, "paused": False, "barred": []}
    named = {"seat": 1, "state": "identified", "person": "a", "by": "operator", "paused": True}
    barred = {"seat": 2, "state": "unknown", "person": None, "by": None, "barred": ["b"]}

    async def run():
        log = EventLog(Database(tmp_path))
        values = {"seat:1": json.dumps(record | named), "seat:2": json.dumps(record | barred)}
        values["uptime"] = json.dumps(astuple(clock.Uptime.now()))
        log.append(log.next_run(datetime.now(UTC)), [], values)
        live = start(tmp_path)
        assert seated(live) == ["a", None] and live.seat(1).paused
        assert [(one.person_id, one.seat) for one in live.seating.rejections.all] == [("b", 2)]

    asyncio.run(run())
