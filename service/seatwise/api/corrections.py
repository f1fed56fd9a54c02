"""What an operator can say about a seat."""

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from seatwise.api.access import OPERATORS, Operator
from seatwise.api.auditing import audited, note
from seatwise.api.middleware import changing_room
from seatwise.api.replies import Id
from seatwise.config.seats import MAX_SEATS
from seatwise.domain.events import Seat
from seatwise.live.corrections import Corrections
from seatwise.live.live_room import LiveRoom
from seatwise.storage.audit import Action


class PersonId(BaseModel):
    """The person whom a call is about."""

    person: Id


class Sitters(BaseModel):
    """Who is in several seats."""

    people: dict[int, Id] = Field(max_length=MAX_SEATS, description="By seat.")


class Confirmed(BaseModel):
    """The seats that were confirmed."""

    seats: list[int]


class Pause(BaseModel):
    """Whether to pause or to resume."""

    paused: bool


def routes(live: LiveRoom, corrections: Corrections) -> APIRouter:
    dependencies = OPERATORS + changing_room(live)
    router = APIRouter(prefix="/api/v1", tags=["corrections"], dependencies=dependencies)

    @router.put("/seats/{seat}/person", dependencies=audited(Action.CORRECT_SEAT))
    async def correct_seat(seat: int, who: PersonId, operator: Operator, request: Request) -> Seat:
        """Say who sits here. It holds until they leave, it is cleared, or the meeting ends."""
        note(request, seat=seat, person=who.person)
        await corrections.seat_by_hand(seat, who.person, operator)
        return live.published_seat(seat)

    @router.post("/seats/{seat}/confirm", dependencies=audited(Action.CONFIRM_SEAT))
    async def confirm_seat(seat: int, who: PersonId, operator: Operator, request: Request) -> Seat:
        """Agree with the face match. Refused if the match has since changed to someone else."""
        note(request, seat=seat, person=who.person)
        corrections.confirm(seat, who.person, operator)
        return live.published_seat(seat)

    @router.post("/confirm-unverified", dependencies=audited(Action.CONFIRM_UNVERIFIED))
    async def confirm_unverified(body: Sitters, operator: Operator, request: Request) -> Confirmed:
        """Say that these people, named by hand but `unverified`, are still in their seats.

        A seat that has changed meanwhile is left out of the reply, and stays as it is.
        """
        seats = corrections.confirm_unverified(body.people, operator)
        note(request, seats=seats, people=[body.people[seat] for seat in seats])
        return Confirmed(seats=seats)

    @router.post("/seats/{seat}/real-person", dependencies=audited(Action.OVERRULE_PICTURE_CHECK))
    async def overrule_picture_check(seat: int, request: Request) -> Seat:
        """The face that was refused as a picture is a person's. This holds while they stay."""
        note(request, seat=seat, person=corrections.declare_real(seat))
        return live.published_seat(seat)

    @router.post("/seats/{seat}/bar", dependencies=audited(Action.NOT_THIS_PERSON))
    async def not_this_person(seat: int, who: PersonId, request: Request) -> Seat:
        """This face is not taken for that person, at any seat, until the meeting ends."""
        note(request, seat=seat, person=who.person)
        await corrections.reject(seat, who.person)
        return live.published_seat(seat)

    @router.delete("/seats/{seat}/bar", dependencies=audited(Action.UNDO_NOT_THIS_PERSON))
    async def undo_not_this_person(seat: int, request: Request) -> Seat:
        """Take back "Not this person" for the face in this seat."""
        note(request, seat=seat, person=corrections.lift_rejections(seat))
        return live.published_seat(seat)

    @router.delete("/seats/{seat}/person", dependencies=audited(Action.CLEAR_SEAT))
    async def clear_seat(seat: int, request: Request) -> Seat:
        """Take back the name that operators gave this seat. "Not this person" stays."""
        note(request, seat=seat, person=corrections.clear(seat))
        return live.published_seat(seat)

    @router.put("/seats/{seat}/pause", status_code=204, dependencies=audited(Action.PAUSE_SEAT))
    async def pause_seat(seat: int, pause: Pause, request: Request) -> None:
        """While paused, no face is looked for. The seat keeps its sitter."""
        note(request, seat=seat, paused=pause.paused)
        live.pause_seat(seat, pause.paused)

    @router.put("/pause", status_code=204, dependencies=audited(Action.PAUSE_ROOM))
    async def pause_room(pause: Pause, request: Request) -> None:
        """Pause every seat, or resume those that this paused."""
        note(request, paused=pause.paused)
        live.pause_room(pause.paused)

    return router
