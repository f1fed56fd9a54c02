"""The room's seats as the control system numbers them."""

from collections.abc import Mapping

from seatwise.config.seats import SeatConfig
from seatwise.control.delegates import DelegateLinks
from seatwise.control.plan import SeatKnowledge
from seatwise.domain.looks import CameraHealth
from seatwise.domain.seats import By, SeatState
from seatwise.live.live_room import LiveRoom


class NumberedSeats:
    """The configured seats by `control_id`, following each reload."""

    def __init__(self, live: LiveRoom) -> None:
        self._live = live
        self._configured: tuple[SeatConfig, ...] = ()
        self._seats: dict[int, SeatConfig] = {}

    def __call__(self) -> Mapping[int, SeatConfig]:
        if self._configured is not self._live.config.seats:
            self._configured = self._live.config.seats
            self._seats = {seat.control_id: seat for seat in self._configured}
        return self._seats


class SeatReader:
    """Reads what the room knows of each seat, in the control system's terms."""

    def __init__(self, live: LiveRoom, seats: NumberedSeats) -> None:
        self._live, self._seats = live, seats
        self._named = live.saved.value("control:named", list[tuple[int, str]], [])
        """The delegate whom each seat last named."""
        self._faces: dict[int, object] = {}
        """The key of the sitter whose face gave each seat its last name."""

    def read(self, links: DelegateLinks, seating: Mapping[int, str]) -> dict[int, SeatKnowledge]:
        """An unknown sitter may be the seated delegate, unless that delegate was named before."""
        knowledge = {}
        named = {number: one for number, one in self._named.get() if seating.get(number) == one}
        for number, settings in self._seats().items():
            if number <= 0:  # the control system's word for no seat
                continue
            seat = self._live.seat(settings.id)
            record, person = seat.record, seat.operator_says or seat.face_says
            delegate = links.delegate_of.get(person or "")
            published = record.by in (By.FACE, By.OPERATOR)
            if published and delegate and seating.get(number) in (None, delegate):
                named[number] = delegate
                self._faces[number] = seat.sitter_key if record.by is By.FACE else None
            same = (
                seat.sitter_key and seat.sitter_key == self._faces.get(number) and not seat.rejected
            )
            unknown = record.state is SeatState.UNKNOWN and not record.withheld_id
            if same and unknown:
                named.pop(number, None)  # only the name has gone, as when their samples are removed
            watched = record.camera is CameraHealth.OK and not seat.paused
            replaced = named.get(number) if unknown else None
            knowledge[number] = SeatKnowledge(
                person,
                delegate,
                published,
                confirmed=record.by is By.OPERATOR,
                vacant=watched and record.state is SeatState.EMPTY,
                replaced=replaced if replaced in links.person_of else None,
            )
        self._named.set(sorted(named.items()))
        return knowledge
