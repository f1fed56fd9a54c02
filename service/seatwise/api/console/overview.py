"""What the console's pages show of the room."""

import asyncio
from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from seatwise.api.access import Operator, ThisNode, note
from seatwise.api.console.lookup import JPEG, KnownSeat, RowId
from seatwise.api.console.people import described
from seatwise.api.console.shapes import PersonJson
from seatwise.domain.looks import CameraHealth
from seatwise.domain.people import Person
from seatwise.live.overview import camera_fix, overview
from seatwise.live.viewing import next_picture
from seatwise.vision.print_model import HOW_TO_GET_IT, WITHOUT_IT

router = APIRouter(tags=["console"])

MAX_LISTED = 200
NO_PRINT_MODEL = f"The model MiniFASNetV2 is missing, so {WITHOUT_IT}. {HOW_TO_GET_IT}"


class Lacking(BaseModel):
    total: int
    people: list[PersonJson] = Field(description=f"The first {MAX_LISTED}.")


class FailingCamera(BaseModel):
    seat: int
    label: str
    camera: CameraHealth
    fix: str


class Readiness(BaseModel):
    attendees: int
    declined: int
    lacking_photo: Lacking
    lacking_consent: Lacking
    cameras: list[FailingCamera]
    warnings: list[str] = Field(description="Of the installation, each with its fix.")


class ActionJson(BaseModel):
    id: int
    time: datetime
    operator: str
    action: str
    details: dict[str, Any]
    names: list[str] = Field(description="Of the first people in `details` who are not erased.")


@router.get("/console/room", include_in_schema=False)
async def read_room(node: ThisNode, _: Operator) -> Response:
    """Unlike `/seats`, it shows proposals and doubts, and its shape may change with any release."""
    return JSONResponse(overview(node.venue))


@router.get("/seats/{seat}/picture", response_class=Response, responses=JPEG)
async def view_camera(
    seat: KnownSeat,
    node: ThisNode,
    request: Request,
    live: Annotated[bool, Query(description="The next picture will be asked for at once.")] = False,
) -> Response:
    """The camera's next picture, up to 480 pixels wide. It is made for this request only."""
    note(request, **{"seat": seat} if live else {})
    return Response(await next_picture(node.venue, seat, live), media_type="image/jpeg")


@router.get("/ready")
async def read_readiness(node: ThisNode, request: Request, _: Operator) -> Readiness:
    """Today's attendees who lack a usable photo or consent, and the failing cameras."""
    cameras = [
        FailingCamera(
            seat=seat_id, label=seat.record.label, camera=seat.camera, fix=camera_fix(seat)
        )
        for seat_id, seat in sorted(node.venue.room.seats.items())
        if seat.camera is not CameraHealth.OK
    ]

    def lacking(people: list[Person]) -> Lacking:
        listed = [described(node, person) for person in people[:MAX_LISTED]]
        return Lacking(total=len(people), people=listed)

    def read() -> Readiness:
        absent, faceless = node.gallery.absent(), node.gallery.faceless(node.engine.fingerprint)
        expected = [one for one in request.app.state.directory.search() if one.id not in absent]
        willing = [person for person in expected if not person.declined]
        return Readiness(
            attendees=len(expected),
            declined=len(expected) - len(willing),
            lacking_photo=lacking([person for person in willing if person.id in faceless]),
            lacking_consent=lacking([person for person in willing if not person.consent]),
            cameras=cameras,
            warnings=[NO_PRINT_MODEL] if node.venue.lacking_print_model else [],
        )

    return await asyncio.to_thread(read)


@router.get("/audit")
async def read_audit_log(
    node: ThisNode,
    request: Request,
    _: Operator,
    before: RowId = 2**53 - 1,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> list[ActionJson]:
    """The newest first. For the next page, `before` is the last `id`."""

    def names(details: dict[str, Any]) -> list[str]:
        ids = [details.get("person", ""), *details.get("people", [])[:3]]
        return [person.name for one in ids if (person := node.venue.people.get(one))]

    actions = await asyncio.to_thread(request.app.state.audit.read, limit, before)
    return [ActionJson(**asdict(action), names=names(action.details)) for action in actions]
