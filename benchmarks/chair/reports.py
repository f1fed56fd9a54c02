"""Attendance over HTTP, for one long meeting in a large room."""

import random
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

from seatwise.domain.events import MeetingChanged, SeatChanged, SpeakersChanged
from seatwise.domain.looks import CameraHealth
from seatwise.domain.seats import By, SeatRecord, SeatState, timestamp
from seatwise.storage.database import Database
from seatwise.storage.events import EventLog, Run, StoredEvent
from tests.stand import Stand

SIZES = ((50, 1000), (1000, 100_000))
"""People and events."""


def measure(folder, sizes=SIZES):
    for people, events in sizes:
        stand = Stand(folder / f"{people}-{events}", [f"Person {n}" for n in range(people)])
        _store_meeting(stand, events)
        with stand:
            times = []
            for suffix in ("", ".csv", ".xlsx"):
                started = time.perf_counter()
                stand.http.get(f"/api/v1/meetings/latest/attendance{suffix}").raise_for_status()
                times.append(f"{suffix[1:] or 'json'} {time.perf_counter() - started:.2f} s")
            assert len(stand.get("meetings/latest/attendance")["people"]) == people
        print(f"{people} people, {events} events: {', '.join(times)}")


def _store_meeting(stand, count):
    ids, chance = [person.id for person in stand.people.values()], random.Random(1)
    start = datetime.now(UTC) - timedelta(hours=9)
    meeting = {"id": "m", "title": "Plenary", "started_at": timestamp(start)}

    def entry(seat):
        return {"seat": seat, "label": str(seat), "person": ids[seat]}

    def change_at(seq):
        """One in ten is a speaker with five in the queue."""
        now, seat = start + timedelta(hours=8 * seq / count), chance.randrange(len(ids))
        if seq in (1, count):
            state = {"state": "started", "seats": []} if seq == 1 else {"state": "ended"}
            return now, MeetingChanged(meeting=meeting, **state)
        if seq % 10 == 0:
            speakers = [entry(seat) | {"checking": False, "since": timestamp(now)}]
            queue = [entry(one) for one in chance.sample(range(len(ids)), 5)]
            return now, SpeakersChanged(**entry(seat), speakers=speakers, requests=queue)
        camera = CameraHealth.OK if chance.random() < 0.9 else CameraHealth.LOST
        record = SeatRecord(seat, str(seat), SeatState.EMPTY, camera, now)
        if chance.random() < 0.7:
            sitter = ids[seat], By.FACE, 0.99, now
            record = SeatRecord(seat, str(seat), SeatState.IDENTIFIED, camera, now, *sitter)
        return now, SeatChanged.of(record, previous=None)

    def event(seq):
        now, change = change_at(seq)
        return StoredEvent(seq, now, change.type, change.model_dump_json(exclude_unset=True))

    with closing(Database(stand.data_dir)) as database:
        run = Run("epoch", start, start + timedelta(hours=8), count, True)
        EventLog(database).append(run, [event(seq) for seq in range(1, count + 1)], {})
