"""What an operator can say about a seat."""

from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from seatwise.api.access import Operator, ThisNode, note
from seatwise.api.console.lookup import Id, KnownSeat, seatable
from seatwise.api.schemas import SeatJson
from seatwise.config.seats import MAX_SEATS
from seatwise.domain.seats import Moment
from seatwise.live import corrections
from seatwise.live.node import Node
from seatwise.live.records import stored, with_names

router = APIRouter(tags=["corrections"])


class Who(BaseModel):
    person: Id


class Sitters(BaseModel):
    people: dict[int, Id] = Field(max_length=MAX_SEATS, description="By seat.")


class Confirmed(BaseModel):
    seats: list[int]


class Pause(BaseModel):
    paused: bool


@router.put("/seats/{seat}/person", response_model=SeatJson)
async def correct_seat(
    seat: KnownSeat, who: Who, node: ThisNode, operator: Operator, request: Request
) -> Any:
    """Say who sits here. It holds until they leave, it is cleared, or the meeting ends."""
    person = await seatable(node, who.person)
    corrections.seat_by_hand(node.venue, seat, person.id, operator)
    note(request, person=person.id)
    return _record(node, seat)


@router.post("/seats/{seat}/confirm", response_model=SeatJson)
async def confirm_seat(
    seat: KnownSeat, who: Who, node: ThisNode, operator: Operator, request: Request
) -> Any:
    """Agree with the face match. Refused if the match has since changed to someone else."""
    corrections.confirm(node.venue, seat, who.person, operator)
    note(request, person=who.person)
    return _record(node, seat)


@router.post("/confirm-unverified")
async def confirm_unverified(
    sitters: Sitters, node: ThisNode, operator: Operator, request: Request
) -> Confirmed:
    """Say that these people, named by hand but `unverified`, are still in their seats.

    A seat that has changed meanwhile is left out of the reply, and stays as it is.
    """
    seats = corrections.confirm_unverified(node.venue, sitters.people, operator)
    note(request, people=[sitters.people[seat] for seat in seats])
    return Confirmed(seats=seats)


@router.post("/seats/{seat}/real-person", response_model=SeatJson)
async def overrule_picture_check(seat: KnownSeat, node: ThisNode) -> Any:
    """The face that was refused as a picture is a person's. This holds while they stay."""
    with node.venue.changing():
        node.venue.seating.declare_real(seat, Moment.now())
    return _record(node, seat)


@router.post("/seats/{seat}/bar", response_model=SeatJson)
async def not_this_person(seat: KnownSeat, who: Who, node: ThisNode, request: Request) -> Any:
    """This face is not taken for that person, at any seat, until the meeting ends."""
    person = await seatable(node, who.person)
    with node.venue.changing():
        node.venue.seating.reject(seat, person.id, Moment.now())
    note(request, person=person.id)
    return _record(node, seat)


@router.delete("/seats/{seat}/bar", response_model=SeatJson)
async def undo_not_this_person(seat: KnownSeat, node: ThisNode) -> Any:
    """Take back "Not this person" for the face in this seat."""
    with node.venue.changing():
        node.venue.seating.lift_rejections(seat, Moment.now())
    return _record(node, seat)


@router.delete("/seats/{seat}/person", response_model=SeatJson)
async def clear_seat(seat: KnownSeat, node: ThisNode) -> Any:
    """Take back the name that operators gave this seat. "Not this person" stays."""
    with node.venue.changing() as room:
        room.clear(seat)
    return _record(node, seat)


@router.put("/seats/{seat}/pause", status_code=204)
async def pause_seat(seat: KnownSeat, pause: Pause, node: ThisNode, request: Request) -> None:
    """While paused, no face is looked for. The seat keeps its sitter."""
    corrections.pause_seat(node.venue, seat, pause.paused)
    note(request, paused=pause.paused)


@router.put("/pause", status_code=204)
async def pause_room(pause: Pause, node: ThisNode, _: Operator, request: Request) -> None:
    """Pause every seat, or resume those that this paused."""
    corrections.pause_room(node.venue, pause.paused)
    note(request, paused=pause.paused)


def _record(node: Node, seat: int) -> Any:
    return with_names(stored(node.venue.room.seats[seat].record), node.venue.people)
