"""The current speaker, and microphones for systems that Seatwise has no driver for."""

from collections.abc import Iterable
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request

from seatwise.api.access import Operator, Reader, ThisNode
from seatwise.api.schemas import MicrophonesBody, MicrophoneState
from seatwise.api.seats import BAD_BODY, problems
from seatwise.domain.errors import SeatwiseError
from seatwise.live.node import Node
from seatwise.live.speakers import Speakers
from seatwise.live.wire import FloorSnapshot

router = APIRouter(prefix="/api/v1", tags=["speaker"])

UNSETTABLE = BAD_BODY | problems(
    {404: "No such seat", 409: "A control system gives the microphones"}
)


async def _floor(request: Request) -> Speakers:
    floor: Speakers = request.app.state.floor
    return floor


ThisFloor = Annotated[Speakers, Depends(_floor)]


@router.get("/speaker", response_model=FloorSnapshot)
async def speaker(node: ThisNode, floor: ThisFloor, _: Reader) -> dict[str, Any]:
    """What the last `speaker` event said."""
    return _snapshot(node, floor)


@router.put("/microphones", response_model=FloorSnapshot, responses=UNSETTABLE)
async def set_microphones(
    body: MicrophonesBody, node: ThisNode, floor: ThisFloor, _: Operator
) -> dict[str, Any]:
    """Set all open microphones and the whole request-to-speak queue, by seat id."""
    _check(node, [*body.speakers, *body.requests])
    floor.set(body.speakers, body.requests)
    return _snapshot(node, floor)


@router.put("/seats/{seat}/microphone", response_model=FloorSnapshot, responses=UNSETTABLE)
async def set_microphone(
    seat: int, body: MicrophoneState, node: ThisNode, floor: ThisFloor, _: Operator
) -> dict[str, Any]:
    """Set one microphone, and leave the others."""
    _check(node, [seat])
    speakers, requests = (
        [*seats, seat] if body.state == state else [one for one in seats if one != seat]
        for state, seats in (("on", floor.speakers), ("request", floor.requests))
    )
    floor.set(speakers, requests)
    return _snapshot(node, floor)


def _check(node: Node, seats: Iterable[int]) -> None:
    if node.config.control:
        raise SeatwiseError("The control system gives the microphones. Switch them there.")
    for seat in seats:
        if seat not in node.venue.room.seats:
            raise HTTPException(404, f"There is no seat {seat}. Use the ids of /api/v1/seats.")


def _snapshot(node: Node, floor: Speakers) -> dict[str, Any]:
    return {"epoch": node.venue.journal.epoch, "seq": node.venue.journal.seq} | floor.state
