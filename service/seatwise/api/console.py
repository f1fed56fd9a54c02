"""The console's files, and what its Room, Cameras and Ready pages show."""

import asyncio
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import FileResponse, JSONResponse, RedirectResponse
from pydantic import BaseModel, Field

from seatwise.api.access import OPERATORS
from seatwise.api.auditing import Logged, audited, note
from seatwise.api.people import People, PersonJson
from seatwise.api.replies import content
from seatwise.domain.looks import CameraHealth
from seatwise.domain.names import is_found, plain_words, search_text
from seatwise.domain.people import Person
from seatwise.enrolment.readiness import AttendeeCheck
from seatwise.live.backups import Backups
from seatwise.live.live_room import LiveRoom
from seatwise.live.recogniser import Recogniser
from seatwise.live.status import SeatStatus
from seatwise.live.viewing import next_picture
from seatwise.storage.audit import Action
from seatwise.vision.print_model import HOW_TO_GET_IT, WITHOUT_IT

FILES = {path.name: path for path in (Path(__file__).parent / "static").iterdir()}
TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
MAX_LISTED = 200
NO_PRINT_MODEL = f"The model MiniFASNetV2 is missing, so {WITHOUT_IT}. {HOW_TO_GET_IT}"


class FailingCamera(BaseModel):
    """A seat without a usable picture."""

    seat: int
    label: str
    camera: CameraHealth
    fix: str | None


class Readiness(BaseModel):
    """What the Ready page shows. Each list of people has the first 200."""

    attendees: int
    declined: int
    lacking_photo: People
    lacking_consent: People
    same_face: list[list[PersonJson]] = Field(description="Pairs who seem to have one face.")
    lookalikes: list[list[PersonJson]] = Field(description="Other pairs that a seat would confuse.")
    faces_to_compare: int = Field(description="Until this is 0, more such pairs may turn up.")
    cameras: list[FailingCamera]
    warnings: list[str] = Field(description="Of the installation, each with its fix.")


def file_routes() -> APIRouter:
    """The files hold no names, so they need no token."""
    router = APIRouter(include_in_schema=False)

    @router.get("/")
    @router.get("/console")
    async def to_console() -> Response:
        return RedirectResponse("console/")

    @router.get("/console/{name:path}")
    async def console_file(name: str) -> Response:
        path = FILES.get(name or "index.html")
        if path is None or path.suffix not in TYPES:
            raise HTTPException(404, "The console has no such file.")
        headers = {"Content-Security-Policy": POLICY}
        return FileResponse(path, headers=headers, media_type=TYPES[path.suffix])

    return router


def routes(
    live: LiveRoom, recogniser: Recogniser, attendees: AttendeeCheck, backups: Backups
) -> APIRouter:
    router = APIRouter(prefix="/api/v1", tags=["console"], dependencies=OPERATORS)
    gallery = recogniser.gallery

    @router.get("/console/room", include_in_schema=False)
    async def read_room(q: Annotated[str, Query(max_length=200)] = "") -> Response:
        """Unlike `/seats`, it shows proposals and doubts. Its shape may change in any release."""
        seats = [_tile(live, seat) for seat in live.seats()]
        words = plain_words(q)
        room = {
            "meeting": live.meeting and live.meeting.model_dump(mode="json"),
            "paused": live.paused,
            "confirmations": live.config.room.confirmations,
            "storage_fault": recogniser.storage_fault,
            "has_control": live.config.control is not None,
            "has_cluster": live.config.cluster is not None,
            "seats": seats,
            "found": [tile["seat"] for tile in seats if _fits(tile, words)] if q else None,
        }
        return JSONResponse(room)

    viewing = audited(Action.VIEW_CAMERA, Logged.ONCE)

    @router.get("/seats/{seat}/picture", dependencies=viewing, **content("image/jpeg"))
    async def view_camera(
        seat: int,
        request: Request,
        continuous: Annotated[
            bool, Query(alias="live", description="The next picture will be asked for at once.")
        ] = False,
    ) -> Response:
        """The camera's next picture, up to 480 pixels wide. It is made for this request only."""
        note(request, seat=seat if continuous else None)
        return Response(await next_picture(live, seat, continuous), media_type="image/jpeg")

    @router.get("/ready")
    async def read_readiness() -> Readiness:
        """Today's attendees who need an operator, and the failing cameras."""
        cameras = [
            FailingCamera(
                seat=seat.record.seat,
                label=seat.record.label,
                camera=seat.camera,
                fix=seat.camera_fix,
            )
            for seat in live.seats()
            if seat.camera is not CameraHealth.OK
        ]
        return await asyncio.to_thread(readiness, cameras)

    def readiness(cameras: list[FailingCamera]) -> Readiness:
        report = attendees.report()

        def shown(pairs: list[list[Person]]) -> list[list[PersonJson]]:
            return [[PersonJson.of(gallery, one) for one in pair] for pair in pairs[:MAX_LISTED]]

        return Readiness(
            attendees=report.attendees,
            declined=report.declined,
            lacking_photo=People.of(gallery, report.lacking_photo, 0, MAX_LISTED),
            lacking_consent=People.of(gallery, report.lacking_consent, 0, MAX_LISTED),
            same_face=shown(report.same_face),
            lookalikes=shown(report.lookalikes),
            faces_to_compare=report.faces_to_compare,
            cameras=cameras,
            warnings=([NO_PRINT_MODEL] if live.lacking_print_model else []) + backups.warnings(),
        )

    return router


def _tile(live: LiveRoom, seat: SeatStatus) -> dict[str, Any]:
    """Without the keys that would be false or empty, since a console asks twice a second."""
    record = seat.record
    shown: dict[str, Any] = {"seat": record.seat, "label": record.label, "state": record.state}
    if person := live.people.get(record.person_id or seat.suggestion or ""):
        shown["person"] = {"id": person.id, "name": person.name, "delegation": person.delegation}
    rejected = live.people.get(seat.rejected or "")
    flags = {
        "by": record.by,
        "reason": record.reason,
        "camera": record.camera is not CameraHealth.OK and record.camera,
        "fix": seat.camera_fix,
        "paused": seat.paused,
        "speaking": seat.speaking,
        "confirmed_by": seat.confirmed_by,
        "by_hand": seat.operator_says is not None,
        "corrected": seat.operator_says is not None or seat.declared_real,
        "rejected": rejected and rejected.name,
    }
    return shown | {key: value for key, value in flags.items() if value}


def _fits(tile: dict[str, Any], words: list[str]) -> bool:
    person = tile.get("person", {})
    text = search_text(tile["label"], person.get("name"), person.get("delegation"))
    return is_found([word for word in words if word != "seat"], text)
