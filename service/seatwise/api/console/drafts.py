"""Enrolment. Every way of it fills a draft, shows it, and stores it as a batch."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import IO, Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from pydantic import BaseModel, Field
from starlette.requests import ClientDisconnect

from seatwise.api.access import Operator, ThisNode, note, note_once
from seatwise.api.console.lookup import JPEG, Id, known_person, known_seat
from seatwise.api.console.shapes import Detail, Details, EndDate, Name, Strict
from seatwise.api.guard import allow_body
from seatwise.domain.errors import Refused, SeatwiseError
from seatwise.enrolment import archives, photos, tables
from seatwise.enrolment.dates import end_of
from seatwise.enrolment.draft import Draft, Entry
from seatwise.enrolment.preview import Preview, preview_of
from seatwise.enrolment.roster import Listing, read_roster
from seatwise.enrolment.storing import Decision, Stored, Terms, store_draft
from seatwise.live.drafting import Drafting, OpenDraft
from seatwise.storage import erasure
from seatwise.storage.database import StorageError
from seatwise.storage.gallery import Batch

router = APIRouter(tags=["enrolment"])

IN_MEMORY_BYTES = 16_000_000
RAW_BODY: dict[str, Any] = {
    "requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string"}}}}
}
FileName = Annotated[str, Query(min_length=1, max_length=1000, description="Its name or path.")]


class NewDraft(Details):
    """For one new person give `name`, for one who is known `person`, and for many neither."""

    name: Name | None = None
    person: Id | None = None
    start_with: Literal["known", "seated"] | None = Field(
        None,
        description="`known`: the gallery, which holds the control system's delegates. "
        "`seated`: those whom a badge or an operator has seated.",
    )


class Opened(BaseModel):
    id: str


class Capture(Strict):
    seat: int | None = Field(None, description="For a draft of one. Else each entry's own seat.")


class Progress(BaseModel):
    done: float
    total: int
    hint: str | None = Field(description="What to tell the sitter of a live capture.")


class Approval(Strict):
    notice: Detail = Field(None, description="The privacy notice that these people agreed to.")
    erase_on: EndDate = None
    whole_list: bool = Field(False, description="These are all of today's attendees.")
    decisions: dict[int, Decision] = Field({}, description="By an entry's key.")


async def _drafting(request: Request, _: Operator) -> Drafting:
    drafting: Drafting = request.app.state.drafting
    return drafting


Drafts = Annotated[Drafting, Depends(_drafting)]


async def _opened(draft: Id, drafting: Drafts) -> OpenDraft:
    if draft not in drafting.open:
        raise HTTPException(404, "This draft has been stored, or has expired. Start again.")
    with drafting.open[draft].working(0):  # which keeps it from expiring
        return drafting.open[draft]


ThisDraft = Annotated[OpenDraft, Depends(_opened)]


@router.post("/drafts", status_code=201)
async def start_enrolment(
    body: NewDraft, node: ThisNode, drafting: Drafts, operator: Operator, request: Request
) -> Opened:
    """A draft is kept only in memory, for half an hour after its last use."""
    entries = []
    if body.person:
        entries = [Entry.of(await known_person(body.person, node, operator))]
    elif body.name:
        entries = [Entry(Listing(body.name, None, body.external_id, body.title, body.delegation))]
    elif body.start_with == "known":
        entries = await asyncio.to_thread(lambda: list(map(Entry.of, node.gallery.people())))
    elif body.start_with == "seated" and not (entries := drafting.seated()):
        raise SeatwiseError("No badge or operator has seated anyone. Use a seating plan.")
    draft = await asyncio.to_thread(Draft, entries, of_one=bool(body.person or body.name))
    drafting.add(draft)
    note(request, draft=draft.id)
    return Opened(id=draft.id)


@router.put("/drafts/{draft}/roster", status_code=204, openapi_extra=RAW_BODY)
async def upload_roster(
    opened: ThisDraft,
    drafting: Drafts,
    request: Request,
    name: FileName = "The roster",
    encoding: Annotated[str, Query(pattern=r"^[\w-]{1,30}$")] = "utf-8-sig",
) -> None:
    """The body is a CSV or XLSX file. It takes the place of everything in the draft."""
    if opened.draft.of_one or opened.jobs:
        raise SeatwiseError("This draft is in other use. Start a new one for the roster.")
    async with _received(request, tables.MAX_TABLE_BYTES) as file:
        content = await asyncio.to_thread(file.read)
    listings = await drafting.examiners.run(read_roster, content, name, encoding)
    await asyncio.to_thread(opened.draft.set_entries, [Entry(listing) for listing in listings])


@router.post("/drafts/{draft}/files", status_code=204, openapi_extra=RAW_BODY)
async def upload_photos(
    opened: ThisDraft, drafting: Drafts, request: Request, name: FileName
) -> None:
    """The body is a photo, a clip, or a ZIP of them. It returns when they have been examined."""
    if not opened.draft.entries:
        raise SeatwiseError("This draft lists nobody. Send the roster first.")
    zipped = name.lower().endswith(".zip")
    max_bytes = archives.MAX_ARCHIVE_BYTES if zipped else photos.MAX_BYTES
    async with _received(request, max_bytes) as file:
        try:
            if zipped:
                await drafting.add_archive(opened, file)
            elif not archives.in_litter(name):
                await drafting.add_file(opened, name, file)
        except Refused as refusal:
            raise SeatwiseError(f"{name}: {refusal}") from None
    note_once(request)


@router.delete("/drafts/{draft}/files", status_code=204)
async def leave_photo_out(opened: ThisDraft, name: FileName) -> None:
    opened.draft.leave_out(name)


@router.post("/drafts/{draft}/capture", status_code=204)
async def capture_faces(
    opened: ThisDraft, body: Capture, node: ThisNode, drafting: Drafts, request: Request
) -> None:
    """From the seats' cameras. It returns when that is done; call it again to retry failures."""
    if opened.jobs or opened.draft.of_one != (body.seat is not None):
        raise SeatwiseError(
            "Name a seat for a draft of one person only, and wait for each capture."
        )
    if body.seat is None:
        await drafting.capture_room(opened)
    else:
        await drafting.capture_seat(opened, await known_seat(body.seat, node, ""))
        note(request, seat=body.seat)


@router.get("/drafts/{draft}/progress")
async def read_progress(opened: ThisDraft) -> Progress:
    done = opened.done + sum(take.share_done for take in opened.takes)
    hint = opened.takes[0].hint if opened.takes and opened.draft.of_one else None
    return Progress(done=done, total=opened.total, hint=hint)


@router.get("/drafts/{draft}")
async def preview_draft(opened: ThisDraft, drafting: Drafts) -> Preview:
    """What storing it would do, with each refusal and warning."""
    return await asyncio.to_thread(preview_of, opened.draft, await drafting.review(opened.draft))


@router.get("/drafts/{draft}/faces/{key}/{face}", response_class=Response, responses=JPEG)
async def view_draft_face(opened: ThisDraft, key: int, face: str) -> Response:
    if (jpeg := opened.draft.crop(key, face)) is None:
        raise HTTPException(404, "The draft has no such face.")
    return Response(jpeg, media_type="image/jpeg")


@router.post("/drafts/{draft}/store")
async def store_enrolment(
    opened: ThisDraft,
    body: Approval,
    node: ThisNode,
    drafting: Drafts,
    operator: Operator,
    request: Request,
) -> Stored:
    """All at once, as a batch with the draft's id."""
    if opened.jobs:
        raise SeatwiseError("Photos are still being examined. Wait for them.")
    erase_at = end_of(body.erase_on) if body.erase_on else None
    terms = Terms(operator, body.notice, erase_at, body.whole_list, body.decisions)
    with opened.working(0):
        stored = await asyncio.to_thread(
            store_draft, node.gallery, node.engine.fingerprint, opened.draft, terms
        )
    drafting.discard(opened)
    await node.recogniser.refresh()
    note(request, people=stored.person_ids)
    return stored


@router.delete("/drafts/{draft}", status_code=204)
async def discard_enrolment(opened: ThisDraft, drafting: Drafts) -> None:
    drafting.discard(opened)


@router.get("/batches")
async def list_batches(node: ThisNode, _: Operator) -> list[Batch]:
    return await asyncio.to_thread(node.gallery.batches)


@router.delete("/batches/{batch}", status_code=204)
async def undo_batch(batch: Id, node: ThisNode, operator: Operator) -> None:
    """Erase its samples, and the people whom only it brought in."""
    if batch not in [one.id for one in await list_batches(node, operator)]:
        raise HTTPException(404, "Nothing of that batch is stored.")
    await asyncio.to_thread(erasure.undo, node.gallery, batch)
    await node.recogniser.refresh()


@asynccontextmanager
async def _received(request: Request, max_bytes: int) -> AsyncIterator[IO[bytes]]:
    """A large body goes to a file that has no name, so not even a crash leaves it behind."""
    allow_body(request, max_bytes)
    folder = request.app.state.node.config.data_dir
    with tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES, dir=folder) as file:
        try:
            async for chunk in request.stream():
                await asyncio.to_thread(file.write, chunk)
        except ClientDisconnect:
            raise HTTPException(400, "The upload was cut short. Send it again.") from None
        except OSError as error:
            raise StorageError(
                f"Cannot hold the upload in {folder}: {error.strerror}. Send a folder instead."
            ) from None
        file.seek(0)
        yield file
