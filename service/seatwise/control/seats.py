"""The room's seats as the control system numbers them."""

from collections.abc import Mapping

from seatwise.config.seats import SeatConfig
from seatwise.control.delegates import DelegateLinks
from seatwise.control.plan import SeatKnowledge
from seatwise.domain.looks import CameraHealth
from seatwise.domain.seats import By, SeatState
from seatwise.live.live_room import LiveRoom
from seatwise.room.seat import Sitter

NAMED = "control:named"


class NumberedSeats:
    def __init__(self, venue: LiveRoom) -> None:
        self._venue = venue
        self._configured: tuple[SeatConfig, ...] = ()
        self._seats: dict[int, SeatConfig] = {}
        self._faces: dict[int, Sitter | None] = {}
        """The sitter whose face gave each seat its last name."""

    def seats(self) -> Mapping[int, SeatConfig]:
        """By `control_id`."""
        if self._configured is not self._venue.config.seats:
            self._configured = self._venue.config.seats
            self._seats = {seat.control_id: seat for seat in self._configured}
        return self._seats

    def take(self, roll: DelegateLinks, seating: Mapping[int, str]) -> dict[int, SeatKnowledge]:
        """An unknown sitter may be the seated delegate, unless that delegate was named before."""
        journal, sightings = self._venue.journal, {}
        named = {n: one for n, one in journal.memory.get(NAMED) or () if seating.get(n) == one}
        for number, settings in self.seats().items():
            if number <= 0:  # the control system's word for no seat
                continue
            seat = self._venue.room.seats[settings.id]
            record, person = seat.record, seat.operator_says or seat.face_says
            delegate = roll.delegate_of.get(person or "")
            published = record.by in (By.FACE, By.OPERATOR)
            if published and delegate and seating.get(number) in (None, delegate):
                named[number] = delegate
                self._faces[number] = seat.sitter if record.by is By.FACE else None
            sitter = seat.sitter
            same = sitter and sitter is self._faces.get(number) and not sitter.face.rejected_id
            unknown = record.state is SeatState.UNKNOWN and not record.withheld_id
            if same and unknown:
                named.pop(number, None)  # only the name has gone, as when their samples are removed
            watched = record.camera is CameraHealth.OK and not seat.paused
            replaced = named.get(number) if unknown else None
            sightings[number] = SeatKnowledge(
                person,
                delegate,
                published,
                confirmed=record.by is By.OPERATOR,
                vacant=watched and record.state is SeatState.EMPTY,
                replaced=replaced if replaced in roll.person_of else None,
            )
        journal.remember(NAMED, sorted(map(list, named.items())))
        return sightings
