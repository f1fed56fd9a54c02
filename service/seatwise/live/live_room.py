"""The room as the API and the control system see it. Use it only on the event loop."""

import asyncio
import logging
import math
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from seatwise.config.file import Config
from seatwise.config.seats import SeatConfig
from seatwise.domain.errors import SeatwiseError
from seatwise.domain.looks import Attention, Observation, SeatLook
from seatwise.domain.people import Person
from seatwise.domain.seats import Moment, SeatChange, timestamp
from seatwise.live.journal import Journal
from seatwise.live.records import stored, with_names
from seatwise.live.saved_seating import (
    REJECTIONS,
    restore_seating,
    saved_rejections,
    saved_seat,
    seat_key,
)
from seatwise.live.seating import Seating, TrackScores
from seatwise.recognition.scores import Scores
from seatwise.room.room import Room
from seatwise.room.saved import SavedSeat
from seatwise.storage.face_memory import RememberedFaces

log = logging.getLogger(__name__)

CROPS = Attention(math.inf, math.inf, crop=True)
"""For `LiveRoom.tap`: a crop with each vector, and no more looks than the seat gets anyway."""
PAUSED_WITH_ROOM = "paused with the room"
"""In the journal's memory: the seats that resuming the room resumes."""


class LiveRoom:
    def __init__(self, config: Config, fingerprint: str, journal: Journal) -> None:
        self.config, self.fingerprint, self.journal = config, fingerprint, journal
        self.seating = Seating(config, fingerprint, Moment.now())
        self.room: Room = self.seating.room
        self.people: Mapping[str, Person] = {}
        self.observers: list[Callable[[SeatLook, Scores | None], None]] = []
        """Called for each seat after each look, with the scores of the sitter's face if it got a
        vector. They must return at once."""
        self.corrected = asyncio.Event()
        """Set when something is said of a face that a restart must not lose."""
        self.lacking_print_model: set[int] = set()
        """The seats that are watched without MiniFASNetV2."""
        self._saved: dict[int, SavedSeat] = {}
        self._attend: Callable[[int, Attention], None] = lambda seat_id, attention: None
        self._attention: dict[int, Attention] = {}
        self._taps: dict[int, list[Attention]] = {}

    def snapshot(self) -> dict[str, Any]:
        seats = [stored(seat.record) for _, seat in sorted(self.room.seats.items())]
        journal = self.journal
        return {"epoch": journal.epoch, "seq": journal.seq, "seats": with_names(seats, self.people)}

    def direct_to(self, attend: Callable[[int, Attention], None]) -> None:
        """Tell `attend` each seat's attention, now and whenever it changes."""
        self._attend = attend
        self._attention.clear()
        for seat_id in self.room.seats:
            self._direct(seat_id, Moment.now())

    @contextmanager
    def changing(self) -> Iterator[Room]:
        """Change the room inside this block, and whatever follows is published when it ends."""
        try:
            yield self.room
        finally:
            self._settle(Moment.now())

    def observe(self, observation: Observation, scores: TrackScores) -> None:
        now, problem = Moment.now(), observation.problem
        seats = [seat for view in observation.seats if (seat := self.room.seats.get(view.seat))]
        labels = ", ".join(str(seat.id) for seat in seats)
        if problem and not all(seat.problem for seat in seats):
            log.warning("Seat %s: %s", labels, problem)
        elif not problem and any(seat.problem for seat in seats):
            log.info("Seat %s has a picture again", labels)
        if not self.meeting:
            self.seating.expire_rejections(now)
        looks = self.seating.observe(observation, scores, now)
        self._settle(now)
        lacking = self.lacking_print_model
        for look in looks:
            (lacking.add if observation.lacks_print_model else lacking.discard)(look.seat)
            for observer in list(self.observers):
                observer(look, scores.get(look.face.track) if look.face else None)

    @contextmanager
    def tap(self, seat_id: int, wanted: Attention) -> Iterator[None]:
        """Give a seat at least this attention inside the block. `observers` get the results."""
        self._taps.setdefault(seat_id, []).append(wanted)
        self._direct(seat_id, Moment.now())
        try:
            yield
        finally:
            self._taps[seat_id].remove(wanted)
            if seat_id in self.room.seats:
                self._direct(seat_id, Moment.now())

    def set_people(self, people: Mapping[str, Person], with_faces: set[str]) -> None:
        before, self.people = self.people, people
        self.journal.set_people(people)
        with self.changing():
            self.seating.keep_people(people, with_faces)
        for seat in self.room.seats.values():
            old, new = (known.get(seat.record.person_id or "") for known in (before, people))
            if old and new and (old.name, old.external_id) != (new.name, new.external_id):
                self._publish(SeatChange(seat.record, new.id), Moment.now())

    @property
    def meeting(self) -> Mapping[str, Any] | None:
        """The running meeting's `id`, `title` and `started_at`."""
        meeting: Mapping[str, Any] | None = self.journal.memory.get("meeting")
        return meeting

    def start_meeting(self, title: str) -> Mapping[str, Any]:
        if self.meeting:
            raise SeatwiseError("A meeting is already running. End it first.")
        now = Moment.now().utc
        meeting = {"id": uuid.uuid4().hex[:12], "title": title, "started_at": timestamp(now)}
        self.journal.remember("meeting", meeting)
        # With the sitters in it, a report on the meeting needs no earlier event.
        records = [seat.record for _, seat in sorted(self.room.seats.items())]
        seats = [stored(record) for record in records if record.seated_id]
        self.journal.publish(
            "meeting", {"meeting": meeting, "state": "started", "seats": seats}, now
        )
        return meeting

    def end_meeting(self) -> Mapping[str, Any]:
        """Operators' corrections end with it."""
        meeting = self.meeting
        if meeting is None:
            raise SeatwiseError("No meeting is running.")
        self.journal.remember("meeting", None)
        self.journal.publish("meeting", {"meeting": meeting, "state": "ended"}, Moment.now().utc)
        with self.changing():
            self.seating.end_corrections(Moment.now())
        return meeting

    def restore(
        self, people: Mapping[str, Person], with_faces: set[str], remembered: RememberedFaces
    ) -> None:
        """Take up the seating of the last run if it is recent, and else publish its end."""
        faces = remembered.faces if remembered.fingerprint == self.fingerprint else {}
        restore_seating(self.seating, self.journal.memory, faces, Moment.now())
        recent = self.journal.last_break.seconds <= self.config.room.restore_s
        configured = {seat.id for seat in self.config.seats}
        for seat_id in self.room.seats:
            known = self.journal.memory.get(seat_key(seat_id))
            if seat_id not in configured or (known and not recent):
                self.room.reset(seat_id)
            elif not known:
                self._join_pause(seat_id)
        self.set_people(people, with_faces)
        self.set_seats(self.config.seats)

    def set_seats(self, seats: tuple[SeatConfig, ...]) -> None:
        """Have exactly these. A seat that goes is first published as offline."""
        self.config = self.config.model_copy(update={"seats": seats})
        gone = self.room.seats.keys() - {seat.id for seat in seats}
        with self.changing() as room:
            for seat_id in gone:
                room.reset(seat_id)
        for seat_id in gone:
            del self.room.seats[seat_id]
            self._attention.pop(seat_id, None)
            self._saved.pop(seat_id, None)
            self.lacking_print_model.discard(seat_id)
            self.journal.remember(seat_key(seat_id), None)
        self.seating.set_cameras(seats)
        now = Moment.now()
        for seat in seats:
            known = self.room.seats.get(seat.id)
            if known is None or known.record.label != seat.label:
                self.room.add_seat(seat.id, seat.label, now)
                if known is None:
                    self._join_pause(seat.id)
                record = self.room.seats[seat.id].record
                self._publish(SeatChange(record, record.person_id), now)
                self._direct(seat.id, now)

    def _join_pause(self, seat_id: int) -> None:
        """A new seat is paused if the room is."""
        if with_room := self.journal.memory.get(PAUSED_WITH_ROOM):
            self.journal.remember(PAUSED_WITH_ROOM, sorted({*with_room, seat_id}))
            self.room.pause(seat_id, True)

    def _settle(self, now: Moment) -> None:
        events, touched = self.room.settle(now)
        changed = {event.record.seat for event in events}
        for seat_id in touched:
            seat = self.room.seats[seat_id]
            before, saved = self._saved.get(seat_id), SavedSeat.of(seat)
            if seat_id in changed or saved != before:
                self._saved[seat_id] = saved
                self.journal.remember(seat_key(seat_id), saved_seat(seat.record, saved))
                if saved.is_corrected or (before and before.is_corrected):
                    self.corrected.set()
            self._direct(seat_id, now)
        rejections = saved_rejections(self.seating)
        if rejections != self.journal.memory.get(REJECTIONS, []):
            self.journal.remember(REJECTIONS, rejections)
            self.corrected.set()
        for event in events:
            self._publish(event, now)

    def _publish(self, event: SeatChange, now: Moment) -> None:
        self.journal.publish(
            "seat", stored(event.record) | {"previous": event.previous_id}, now.utc
        )

    def _direct(self, seat_id: int, now: Moment) -> None:
        attention = self.room.attention(seat_id, now)
        for wanted in self._taps.get(seat_id, ()):
            attention |= wanted
        if attention != self._attention.get(seat_id):
            self._attention[seat_id] = attention
            self._attend(seat_id, attention)
