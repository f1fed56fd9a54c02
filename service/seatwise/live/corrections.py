"""What an operator can say about who is in a seat."""

from collections.abc import Mapping

from seatwise.domain.errors import SeatwiseError
from seatwise.domain.seats import Moment, Reason
from seatwise.live.live_room import LiveRoom
from seatwise.live.recogniser import Recogniser
from seatwise.storage.tokens import SHARED_NAME


class Corrections:
    """Checks each correction, and makes it. Use it only on the event loop."""

    def __init__(self, live: LiveRoom, recogniser: Recogniser) -> None:
        self._live, self._recogniser = live, recogniser

    async def seat_by_hand(self, seat_id: int, person_id: str, operator: str) -> None:
        await self._recogniser.check_person(person_id)
        self._assign(seat_id, person_id, operator)

    def confirm(self, seat_id: int, person_id: str, operator: str) -> None:
        """Agree with the name that the seat shows or suggests."""
        seat = self._live.seat(seat_id)
        if person_id not in (seat.operator_says, seat.face_says, seat.suggestion):
            raise SeatwiseError("This seat no longer shows that person. Look at it again.")
        self._assign(seat_id, person_id, operator)

    def confirm_unverified(self, people: Mapping[int, str], operator: str) -> list[int]:
        """Confirm many withheld names at once. Returns the seats that still had those names."""
        confirmed = []
        for seat_id, person_id in people.items():
            seat = self._live.seating.room.seats.get(seat_id)
            if seat and seat.record.reason is Reason.UNVERIFIED and seat.operator_says == person_id:
                self._assign(seat_id, person_id, operator)
                confirmed.append(seat_id)
        return confirmed

    def clear(self, seat_id: int) -> str | None:
        """Take back the name that operators gave this seat. Returns whose it was."""
        seat = self._live.seat(seat_id)
        with self._live.changing() as seating:
            seating.room.clear(seat_id)
        return seat.operator_says or seat.face_says

    async def reject(self, seat_id: int, person_id: str) -> None:
        """The face in this seat is not that person's, wherever it shows."""
        await self._recogniser.check_person(person_id)
        self._live.check_seat(seat_id)
        with self._live.changing() as seating:
            seating.reject(seat_id, person_id, Moment.now())

    def lift_rejections(self, seat_id: int) -> str | None:
        """Take that back for the face in this seat. Returns whom it had been rejected as."""
        seat = self._live.seat(seat_id)
        with self._live.changing() as seating:
            seating.lift_rejections(seat_id, Moment.now())
        return seat.rejected

    def declare_real(self, seat_id: int) -> str | None:
        """The face that was refused as a picture is a person's. Returns whom it is taken for."""
        self._live.check_seat(seat_id)
        with self._live.changing() as seating:
            seating.declare_real(seat_id, Moment.now())
        return self._live.seat(seat_id).face_says

    def _assign(self, seat_id: int, person_id: str, operator: str) -> None:
        seat = self._live.seat(seat_id)
        for other in self._live.seating.room.seats.values():
            if other.badge_says and (other.id == seat_id) != (other.badge_says == person_id):
                raise SeatwiseError(
                    f"The badge at seat {other.record.label} says otherwise. "
                    "Have it taken out first."
                )
        # Anyone may hold the shared token, so it cannot prove that two people have looked.
        counts = operator != SHARED_NAME or self._live.config.room.confirmations < 2
        if not counts and seat.face_says == person_id and seat.operator_says is None:
            raise SeatwiseError(
                "The shared operator token does not count as one of the two confirmations. "
                "Use a named operator's: `seatwise operators add NAME`."
            )
        with self._live.changing() as seating:
            seating.assign(seat_id, person_id, operator if counts else None, Moment.now())
