"""What an operator can say about seats. Use it only on the event loop."""

from collections.abc import Mapping

from seatwise.domain.errors import SeatwiseError
from seatwise.domain.seats import Moment, Reason
from seatwise.live.live_room import PAUSED_WITH_ROOM, LiveRoom
from seatwise.storage.tokens import SHARED_NAME


def seat_by_hand(venue: LiveRoom, seat_id: int, person_id: str, operator: str) -> None:
    for other in venue.room.seats.values():
        if other.badge_says and (other.id == seat_id) != (other.badge_says == person_id):
            raise SeatwiseError(
                f"The badge at seat {other.record.label} says otherwise. Have it taken out first."
            )
    seat = venue.room.seats[seat_id]
    # Anyone may hold the shared token, so it cannot prove that two people have looked.
    counts = operator != SHARED_NAME or venue.config.room.confirmations < 2
    if not counts and seat.face_says == person_id and seat.word is None:
        raise SeatwiseError(
            "The shared operator token does not count as one of the two confirmations. "
            "Use a named operator's: `seatwise operators add NAME`."
        )
    with venue.changing():
        venue.seating.assign(seat_id, person_id, operator if counts else None, Moment.now())


def confirm(venue: LiveRoom, seat_id: int, person_id: str, operator: str) -> None:
    """Agree with the name that the seat shows or suggests."""
    seat = venue.room.seats[seat_id]
    if person_id not in (seat.operator_says, seat.face_says, seat.suggestion):
        raise SeatwiseError("This seat no longer shows that person. Look at it again.")
    seat_by_hand(venue, seat_id, person_id, operator)


def confirm_unverified(venue: LiveRoom, people: Mapping[int, str], operator: str) -> list[int]:
    """Confirm many withheld names at once. Returns the seats that still had those names."""
    confirmed = []
    for seat_id, person_id in people.items():
        seat = venue.room.seats.get(seat_id)
        if seat and seat.record.reason is Reason.UNVERIFIED and seat.operator_says == person_id:
            seat_by_hand(venue, seat_id, person_id, operator)
            confirmed.append(seat_id)
    return confirmed


def pause_seat(venue: LiveRoom, seat_id: int, paused: bool) -> None:
    with venue.changing() as room:
        room.pause(seat_id, paused)
    with_room = venue.journal.memory.get(PAUSED_WITH_ROOM) or ()
    venue.journal.remember(PAUSED_WITH_ROOM, [other for other in with_room if other != seat_id])


def pause_room(venue: LiveRoom, paused: bool) -> None:
    """Pause every seat, or resume those that this paused."""
    earlier = set(venue.journal.memory.get(PAUSED_WITH_ROOM) or ())
    with venue.changing() as room:
        running = {seat_id for seat_id, seat in room.seats.items() if not seat.paused}
        venue.journal.remember(PAUSED_WITH_ROOM, sorted(earlier | running) if paused else [])
        for seat_id in running if paused else earlier & room.seats.keys():
            room.pause(seat_id, paused)
