"""A room of three seats with a clock, and a subscriber that only hears events."""

import itertools
from datetime import UTC, datetime, timedelta

from seatwise.config.recognition import AttentionConfig, RoomConfig
from seatwise.domain.looks import CameraHealth
from seatwise.domain.seats import Moment
from seatwise.room.room import Room
from tests.looks import MIDDLE, hidden, known_face, observation

START = datetime(2027, 1, 1, tzinfo=UTC)


class Hall:
    def __init__(self, **rules):
        self.room = Room(RoomConfig(**rules), AttentionConfig())
        self.time_s = self.clock_error_s = 0
        self.events, self.heard = [], {}
        self._face_ids, self._numbers = {}, itertools.count(1)
        for seat in (1, 2, 3):
            self.room.add_seat(seat, str(seat), self.now)

    @property
    def now(self):
        return Moment(self.time_s, START + timedelta(seconds=self.time_s + self.clock_error_s))

    def face_id(self, seat, who):
        return self._face_ids.setdefault((seat, who), next(self._numbers))

    def see(self, look, faces=(), seconds=0.25):
        """Each face is `(who, fields)`. A name in capitals is a face that is taken for nobody."""
        self.time_s += seconds
        seat = look.seats[0].seat
        evidence = [
            known_face(
                seat, self.face_id(seat, who), who if who.islower() else None, self.time_s, **fields
            )
            for who, fields in faces
        ]
        self.room.observe(look, evidence, self.now)
        self.settle()

    def face(self, seat, who, looks=3, place=MIDDLE, **fields):
        for _ in range(looks):
            self.see(observation(seat), [(who, {"place": place} | fields)])

    def stay(self, look, seconds, faces=()):
        for _ in range(seconds):
            self.see(look, faces, seconds=1)

    def hide(self, seat, seconds=1):
        self.stay(hidden(seat), seconds)

    def vacate(self, seat, seconds=6):
        self.stay(observation(seat), seconds)

    def darken(self, seat, seconds=1, camera=CameraHealth.LOST):
        self.stay(observation(seat, camera), seconds)

    def assign(self, seat, person, operator="desk"):
        self.room.assign(seat, person, operator, self.now)

    def settle(self):
        for event in self.room.settle(self.now)[0]:
            assert event.previous_id == self.heard.get(event.record.seat)
            self.heard[event.record.seat] = event.record.person_id
            seated = [person for person in self.heard.values() if person]
            assert len(seated) == len(set(seated)), "a subscriber saw one person in two seats"
            self.events.append(event)

    def record(self, seat):
        self.settle()
        record = self.room.seats[seat].record
        assert record.person_id == self.heard.get(seat)
        return record

    def __getitem__(self, seat):
        return self.record(seat).person_id or self.record(seat).state

    def pace(self, seat):
        return self.room.attention(seat, self.now)
