"""The running room: it takes in looks and changes, and publishes and saves what follows."""

import asyncio
import logging
import uuid
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager

from seatwise.config.file import Config
from seatwise.config.seats import SeatConfig
from seatwise.domain.errors import NotFound, SeatwiseError
from seatwise.domain.events import (
    Meeting,
    MeetingChanged,
    PausesChanged,
    Seat,
    SeatChanged,
    Snapshot,
    StoredSeat,
    with_names,
)
from seatwise.domain.looks import Attention, Observation, SeatLook
from seatwise.domain.people import Person, with_former_ids
from seatwise.domain.seats import Moment, SeatRecord, SeatState
from seatwise.host.concurrency import call_each
from seatwise.live.event_stream import EventStream
from seatwise.live.saved_seating import SavedSeating
from seatwise.live.saved_state import SavedState
from seatwise.live.seating import Seating, TrackScores
from seatwise.live.status import SeatStatus
from seatwise.recognition.scores import Scores
from seatwise.storage.face_memory import RememberedFaces

log = logging.getLogger(__name__)

LookObserver = Callable[[SeatLook, Scores | None], None]
"""Gets one look at one seat, with the scores of the sitter's face if it got a vector."""


class LiveRoom:
    """The running room.

    Use it only on the event loop. Outside `live/`, seats are read as frozen records.
    """

    def __init__(self, config: Config, fingerprint: str, saved: SavedState) -> None:
        self.config, self.fingerprint, self.saved = config, fingerprint, saved
        self.events = EventStream(saved)
        self.seating = Seating(config, fingerprint, Moment.now())
        """For the other modules of `live/` only."""
        self.outlines: Mapping[int, bytes] = self.seating.outlines
        self.people: Mapping[str, Person] = {}
        self.people_in_events: Mapping[str, Person] = {}
        """Also by the ids that they had before a merge."""
        self.people_listeners: list[Callable[[], None]] = []
        """Called after each change to `people`."""
        self.interrupted_meeting_id: str | None = None
        self.observers: list[LookObserver] = []
        """They must return at once."""
        self.corrected = asyncio.Event()
        """Set when an operator says something of a face, which the face memory must then get."""
        self.lacking_print_model: set[int] = set()
        """The seats that are watched without MiniFASNetV2."""
        self._room, self._saved_seating = self.seating.room, SavedSeating(saved, self.seating)
        self._meeting = saved.optional("meeting", Meeting)
        self._paused_with_room = saved.value("paused with the room", list[int], [])
        self._published_pauses = saved.value("pauses", list[int], [])
        self._attend: Callable[[int, Attention], None] = lambda seat_id, attention: None
        self._attention: dict[int, Attention] = {}
        self._extra_attention: dict[int, list[Attention]] = {}

    @property
    def meeting(self) -> Meeting | None:
        return self._meeting.get()

    @property
    def paused(self) -> bool:
        """An operator has paused the whole room."""
        return bool(self._paused_with_room.get())

    def is_in_use(self) -> bool:
        free = SeatState.OFFLINE, SeatState.EMPTY
        return bool(self.meeting) or any(record.state not in free for record in self.records())

    def check_seat(self, seat_id: int) -> None:
        if seat_id not in self._room.seats:
            raise NotFound(f"There is no seat {seat_id}. Use the ids of /api/v1/seats.")

    def seat(self, seat_id: int) -> SeatStatus:
        self.check_seat(seat_id)
        return SeatStatus.of(self._room, seat_id)

    def seats(self) -> list[SeatStatus]:
        return [SeatStatus.of(self._room, seat_id) for seat_id in sorted(self._room.seats)]

    def records(self) -> list[SeatRecord]:
        return [seat.record for _, seat in sorted(self._room.seats.items())]

    def published_seat(self, seat_id: int) -> Seat:
        return with_names(Seat, dict(StoredSeat.of(self.seat(seat_id).record)), self.people)

    def snapshot(self) -> Snapshot:
        seats = [dict(StoredSeat.of(record)) for record in self.records()]
        fields = {"epoch": self.events.epoch, "seq": self.events.seq, "seats": seats}
        return with_names(Snapshot, fields, self.people)

    def faces_to_remember(self) -> RememberedFaces:
        return self._saved_seating.faces(self.fingerprint, self.people)

    def direct_to(self, attend: Callable[[int, Attention], None]) -> None:
        """Tell `attend` each seat's attention, now and whenever it changes."""
        self._attend = attend
        self._attention.clear()
        for seat_id in self._room.seats:
            self._direct(seat_id, Moment.now())

    @contextmanager
    def extra_attention(self, seat_id: int, wanted: Attention) -> Iterator[None]:
        """Give a seat at least this attention inside the block. `observers` get the results."""
        self._extra_attention.setdefault(seat_id, []).append(wanted)
        self._direct(seat_id, Moment.now())
        try:
            yield
        finally:
            self._extra_attention[seat_id].remove(wanted)
            if seat_id in self._room.seats:
                self._direct(seat_id, Moment.now())

    @contextmanager
    def changing(self) -> Iterator[Seating]:
        """For the other modules of `live/`. What follows from the block is published at its end."""
        try:
            yield self.seating
        finally:
            self._settle(Moment.now())

    def observe(self, observation: Observation, scores: TrackScores) -> None:
        now = Moment.now()
        self._log_camera(observation)
        if not self.meeting:
            self.seating.expire_rejections(now)
        looks = self.seating.observe(observation, scores, now)
        self._settle(now)
        lacking = self.lacking_print_model
        for look in looks:
            (lacking.add if observation.lacks_print_model else lacking.discard)(look.seat)
            call_each(self.observers, look, scores.get(look.face.track) if look.face else None)

    def set_people(
        self, people: Mapping[str, Person], with_faces: Collection[str], merges: Mapping[str, str]
    ) -> None:
        """`merges` says whom each merged id now stands for."""
        before, self.people = self.people, people
        self.people_in_events = with_former_ids(people, merges)
        self.events.set_people(self.people_in_events)
        with self.changing() as seating:
            seating.keep_people(people, with_faces, merges)
        for record in self.records():
            old, new = (known.get(record.person_id or "") for known in (before, people))
            if old and new and (old.name, old.external_id) != (new.name, new.external_id):
                self.events.publish(SeatChanged.of(record, previous=new.id), Moment.now())
        call_each(self.people_listeners)

    def set_badges(self, holders: Mapping[int, str]) -> None:
        """By seat: whose badge is in. Every other seat has none."""
        with self.changing():
            for seat_id, seat in self._room.seats.items():
                if seat.badge_says != holders.get(seat_id):
                    self._room.set_badge(seat_id, holders.get(seat_id))

    def pause_seat(self, seat_id: int, paused: bool) -> None:
        self.check_seat(seat_id)
        self._paused_with_room.set(sorted(set(self._paused_with_room.get()) - {seat_id}))
        with self.changing():
            self._room.pause(seat_id, paused)

    def pause_room(self, paused: bool) -> None:
        """Pause every seat, or resume those that this paused."""
        earlier = set(self._paused_with_room.get())
        running = {seat_id for seat_id, seat in self._room.seats.items() if not seat.paused}
        self._paused_with_room.set(sorted(earlier | running) if paused else [])
        with self.changing():
            for seat_id in running if paused else earlier & self._room.seats.keys():
                self._room.pause(seat_id, paused)

    def start_meeting(self, title: str) -> Meeting:
        if self.meeting:
            raise SeatwiseError("A meeting is already running. End it first.")
        now = Moment.now()
        meeting = Meeting(id=uuid.uuid4().hex[:12], title=title, started_at=now.utc)
        self._meeting.set(meeting)
        seats = [StoredSeat.of(record) for record in self.records() if record.seated_id]
        self.events.publish(MeetingChanged(meeting=meeting, state="started", seats=seats), now)
        return meeting

    def end_meeting(self, now: Moment, meeting_id: str | None = None) -> Meeting:
        """That meeting, or whichever is running. Operators' corrections end with it."""
        meeting = self.meeting
        if meeting is None:
            raise SeatwiseError("No meeting is running.")
        if meeting_id not in (None, meeting.id):
            raise SeatwiseError(f"That meeting is not running; {meeting.id} is.")
        self._end(meeting, now)
        with self.changing() as seating:
            seating.end_corrections(now)
        return meeting

    def end_interrupted_meeting(self) -> None:
        """After a long break, the meeting of the last run counts as ended when that run did."""
        if meeting := self.meeting:
            self.interrupted_meeting_id = meeting.id
            self._end(meeting, self.saved.last_stop)
            self.seating.rejections.all.clear()

    def restore(self, remembered: RememberedFaces) -> None:
        """Take up the seating of the last run if it is recent. Then set the people and seats."""
        faces = remembered.faces if remembered.fingerprint == self.fingerprint else {}
        restored = self._saved_seating.restore(faces, Moment.now())
        recent = self.saved.last_break.seconds <= self.config.room.restore_s
        if not recent:
            self.end_interrupted_meeting()
        configured = {seat.id for seat in self.config.seats}
        for seat_id in self._room.seats:
            if seat_id not in configured or (seat_id in restored and not recent):
                self._room.reset(seat_id)
            elif seat_id not in restored:
                self._join_pause(seat_id)

    def set_seats(self, seats: tuple[SeatConfig, ...]) -> None:
        """Have exactly these. A seat that goes is first published as offline."""
        self.config = self.config.model_copy(update={"seats": seats})
        gone = self._room.seats.keys() - {seat.id for seat in seats}
        with self.changing():
            for seat_id in gone:
                self._room.reset(seat_id)
        for seat_id in gone:
            del self._room.seats[seat_id]
            self._attention.pop(seat_id, None)
            self.lacking_print_model.discard(seat_id)
            self._saved_seating.drop_seat(seat_id)
        self.seating.set_cameras(seats)
        now = Moment.now()
        for seat in seats:
            known = self._room.seats.get(seat.id)
            if known is None or known.record.label != seat.label:
                self._room.add_seat(seat.id, seat.label, now)
                if known is None:
                    self._join_pause(seat.id)
                record = self._room.seats[seat.id].record
                self.events.publish(SeatChanged.of(record, previous=record.person_id), now)
                self._direct(seat.id, now)

    def _end(self, meeting: Meeting, at: Moment) -> None:
        self._meeting.set(None)
        self.events.publish(MeetingChanged(meeting=meeting, state="ended"), at)

    def _join_pause(self, seat_id: int) -> None:
        """A new seat is paused if the room is."""
        if self.paused:
            self._paused_with_room.set(sorted({*self._paused_with_room.get(), seat_id}))
            self._room.pause(seat_id, True)

    def _log_camera(self, observation: Observation) -> None:
        seats = [seat for view in observation.seats if (seat := self._room.seats.get(view.seat))]
        labels = ", ".join(str(seat.id) for seat in seats)
        if observation.problem and not all(seat.problem for seat in seats):
            log.warning("Seat %s: %s", labels, observation.problem)
        elif not observation.problem and any(seat.problem for seat in seats):
            log.info("Seat %s has a picture again", labels)

    def _settle(self, now: Moment) -> None:
        changes, touched = self._room.settle(now)
        changed, seats = {change.record.seat for change in changes}, self._room.seats
        for seat_id in touched:
            if self._saved_seating.save_seat(seat_id, seat_id in changed):
                self.corrected.set()
            self._direct(seat_id, now)
        if self._saved_seating.save_rejections():
            self.corrected.set()
        if any(seats[one].paused != (one in self._published_pauses.get()) for one in touched):
            paused = sorted(seat_id for seat_id, seat in seats.items() if seat.paused)
            self._published_pauses.set(paused)
            self.events.publish(PausesChanged(paused=paused), now)
        for change in changes:
            self.events.publish(SeatChanged.of(change.record, previous=change.previous_id), now)

    def _direct(self, seat_id: int, now: Moment) -> None:
        attention = self._room.attention(seat_id, now)
        for wanted in self._extra_attention.get(seat_id, ()):
            attention |= wanted
        if attention != self._attention.get(seat_id):
            self._attention[seat_id] = attention
            self._attend(seat_id, attention)
