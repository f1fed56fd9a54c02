"""The current speaker, microphones for systems that have no driver, and captions."""

from importlib.resources import files
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, ConfigDict, Field

from seatwise.api.access import OPERATORS, READERS
from seatwise.api.replies import BAD_BODY, content, problems
from seatwise.config.seats import MAX_SEATS
from seatwise.domain.events import Floor, FloorSnapshot, Microphone
from seatwise.domain.spreadsheets import csv_text
from seatwise.live.live_room import LiveRoom
from seatwise.live.speakers import MicrophoneSetting, Speakers

PAGE, SCRIPT = (files(__package__).joinpath(f"lower_third.{e}").read_text() for e in ("html", "js"))
POLICY = "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'"
UNSETTABLE = BAD_BODY | problems(
    {404: "No such seat", 409: "A control system gives the microphones"}
)

SeatIds = Annotated[list[int], Field(max_length=MAX_SEATS)]
SeatWord = Annotated[str, Query(max_length=40, description="Before a bare label.")]
Role = Literal["current", "speaker", "request"]


class Microphones(BaseModel):
    """All open microphones and the whole queue, by seat id."""

    model_config = ConfigDict(extra="forbid")

    speakers: SeatIds
    requests: SeatIds = []


class MicrophoneState(BaseModel):
    """What one microphone is set to."""

    state: MicrophoneSetting


class Caption(BaseModel):
    """One row for a graphics system. It is all text, and never null."""

    role: Role
    caption: str = Field(description='The name, or else "Seat 12".')
    name: str
    title: str
    delegation: str
    seat: str


def routes(speakers: Speakers) -> APIRouter:
    router = APIRouter(prefix="/api/v1", tags=["speaker"])

    @router.get("/speaker", dependencies=READERS)
    async def speaker() -> FloorSnapshot:
        """What the last `speaker` event said."""
        return speakers.snapshot()

    @router.put("/microphones", responses=UNSETTABLE, dependencies=OPERATORS)
    async def set_microphones(body: Microphones) -> FloorSnapshot:
        """Set all open microphones and the whole request-to-speak queue, by seat id."""
        speakers.set_by_hand(body.speakers, body.requests)
        return speakers.snapshot()

    @router.put("/seats/{seat}/microphone", responses=UNSETTABLE, dependencies=OPERATORS)
    async def set_microphone(seat: int, body: MicrophoneState) -> FloorSnapshot:
        """Set one microphone, and leave the others."""
        speakers.set_one_by_hand(seat, body.state)
        return speakers.snapshot()

    return router


def caption_routes(live: LiveRoom, speakers: Speakers) -> APIRouter:
    router = APIRouter(tags=["captions"])

    @router.get("/api/v1/captions.json", dependencies=READERS)
    async def captions_json(seat_word: SeatWord = "Seat") -> list[Caption]:
        """The current speaker, blank if there is none; then other speakers; then the queue."""
        return _captions(live, speakers.snapshot(), seat_word)

    @router.get("/api/v1/captions.csv", dependencies=READERS, **content("text/csv"))
    async def captions_csv(seat_word: SeatWord = "Seat") -> Response:
        """The same rows under a header."""
        rows = (row.model_dump().values() for row in await captions_json(seat_word))
        return Response(csv_text(Caption.model_fields, rows), media_type="text/csv")

    @router.get("/captions", dependencies=READERS, **content("text/html"))
    async def lower_third() -> Response:
        """A transparent page that shows the current speaker."""
        headers = {"Content-Security-Policy": POLICY, "Referrer-Policy": "no-referrer"}
        return HTMLResponse(PAGE, headers=headers)

    @router.get("/captions.js", include_in_schema=False)
    async def lower_third_script() -> Response:
        return Response(SCRIPT, media_type="text/javascript")

    return router


def _captions(live: LiveRoom, floor: Floor, seat_word: str) -> list[Caption]:
    def row(role: Role, microphone: Floor | Microphone) -> Caption:
        person = live.people.get(microphone.person.id) if microphone.person else None
        label = microphone.label or ""
        unnamed = label if label[:2].isalpha() else label and f"{seat_word} {label}".strip()
        return Caption(
            role=role,
            caption=person.name if person else unnamed,
            name=person.name if person else "",
            title=(person and person.title) or "",
            delegation=(person and person.delegation) or "",
            seat=label,
        )

    return [
        row("current", floor),
        *(row("speaker", microphone) for microphone in floor.speakers[:-1]),
        *(row("request", microphone) for microphone in floor.requests),
    ]
