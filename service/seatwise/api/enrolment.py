"""Enrolment: filling a draft, previewing it, storing it as a batch, and undoing that."""

import asyncio
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from seatwise.api.access import OPERATORS, Operator
from seatwise.api.auditing import Logged, audited, note
from seatwise.api.replies import Id, content
from seatwise.api.uploads import ENCODING, RAW_BODY, FileName, draft_step, received
from seatwise.enrolment import archives, tables
from seatwise.enrolment.draft import Decision
from seatwise.enrolment.preview import Preview
from seatwise.enrolment.roster import chosen_columns
from seatwise.enrolment.storing import Stored, Terms
from seatwise.live.drafts import MAX_UPLOAD_BYTES, NewDraft, OpenDrafts
from seatwise.live.recogniser import Recogniser
from seatwise.people import undo
from seatwise.people.editing import StrictModel
from seatwise.storage.audit import Action
from seatwise.storage.batches import Batch


class DraftId(BaseModel):
    """A draft that was started."""

    id: str


class Capture(StrictModel):
    """Where to take faces from."""

    seat: int | None = Field(None, description="For a draft of one. Else each entry's own seat.")


class Progress(BaseModel):
    """How far the work on a draft is."""

    done: float
    total: int
    hint: str | None = Field(description="What to tell the sitter of a live capture.")


class ColumnUses(StrictModel):
    """How the columns of a roster are to be read."""

    columns: dict[str, str] = Field(description="By heading. The others are read as usual.")


class EntryDecision(StrictModel):
    """What to do with one entry."""

    decision: Decision | None


class StrayFile(StrictModel):
    """A file that fitted nobody."""

    name: str


def routes(drafts: OpenDrafts, data_dir: Path) -> APIRouter:
    router = APIRouter(prefix="/api/v1/drafts", tags=["enrolment"], dependencies=OPERATORS)
    editing = draft_step(Action.EDIT_DRAFT, Logged.ONCE)

    @router.post("", status_code=201, dependencies=audited(Action.START_ENROLMENT))
    async def start_enrolment(body: NewDraft, request: Request) -> DraftId:
        """A draft is kept only in memory, for half an hour after its last use."""
        draft = await drafts.start(body)
        note(request, draft=draft, person=body.person)
        return DraftId(id=draft)

    @router.put("/{draft}/roster", openapi_extra=RAW_BODY, **draft_step(Action.UPLOAD_ROSTER))
    async def upload_roster(
        draft: Id,
        request: Request,
        name: FileName = "The roster",
        encoding: Annotated[str, Query(pattern=ENCODING)] = "utf-8-sig",
        column: Annotated[list[str] | None, Query(description="As `HEADING=USE`.")] = None,
    ) -> None:
        """The body is a CSV or XLSX file. It takes the place of everything in the draft."""
        drafts.get(draft)  # so that nothing is uploaded in vain
        async with received(request, tables.MAX_TABLE_BYTES, data_dir) as file:
            await drafts.set_roster(draft, file, name, encoding, chosen_columns(column or ()))

    @router.put("/{draft}/columns", **editing)
    async def set_columns(draft: Id, body: ColumnUses) -> None:
        """Read the roster again. The photos that were sent are matched again."""
        await drafts.set_columns(draft, body.columns)

    @router.post(
        "/{draft}/files", openapi_extra=RAW_BODY, **draft_step(Action.UPLOAD_PHOTOS, Logged.ONCE)
    )
    async def upload_photos(
        draft: Id,
        request: Request,
        name: FileName,
        entry: Annotated[
            int | None, Query(description="The key of the entry that it is of.")
        ] = None,
        zip_encoding: Annotated[
            str | None, Query(pattern=ENCODING, description="Of names in a ZIP, if not Unicode.")
        ] = None,
    ) -> None:
        """The body is a photo, a clip, or a ZIP of them. It returns once they are examined."""
        drafts.get(draft)  # so that nothing is uploaded in vain
        max_bytes = archives.MAX_ARCHIVE_BYTES if archives.is_zip(name) else MAX_UPLOAD_BYTES
        async with received(request, max_bytes, data_dir) as file:
            await drafts.add_upload(draft, file, name, entry, zip_encoding)

    @router.delete("/{draft}/files", **draft_step(Action.LEAVE_PHOTO_OUT))
    async def leave_photo_out(draft: Id, name: FileName) -> None:
        drafts.get(draft).draft.leave_out(name)

    @router.put("/{draft}/entries/{key}", **editing)
    async def decide_entry(draft: Id, key: int, body: EntryDecision) -> None:
        drafts.get(draft).draft.entry(key).decision = body.decision

    @router.post("/{draft}/entries/{key}/files", **editing)
    async def give_file(draft: Id, key: int, body: StrayFile) -> None:
        """Say that a file which fitted nobody is of this entry."""
        drafts.get(draft).draft.give(body.name, key)

    @router.post("/{draft}/capture", **draft_step(Action.CAPTURE_FACES))
    async def capture_faces(draft: Id, body: Capture, request: Request) -> None:
        """From the seats' cameras. It returns when done. Call it again to retry failures."""
        note(request, seat=body.seat)
        await drafts.capture(draft, body.seat)

    @router.get("/{draft}/progress")
    async def read_progress(draft: Id) -> Progress:
        opened = drafts.get(draft)
        done = opened.done + sum(capture.share_done for capture in opened.captures)
        hint = opened.captures[0].hint if opened.captures and opened.draft.of_one else None
        return Progress(done=done, total=opened.total, hint=hint)

    @router.get("/{draft}")
    async def preview_draft(draft: Id) -> Preview:
        """What storing it would do, with each refusal and warning."""
        return await drafts.preview(draft)

    @router.get("/{draft}/faces/{key}/{face}", **content("image/jpeg"))
    async def view_draft_face(draft: Id, key: int, face: str) -> Response:
        return Response(drafts.get(draft).draft.crop(key, face), media_type="image/jpeg")

    @router.post("/{draft}/store", dependencies=audited(Action.STORE_ENROLMENT, Logged.IF_REFUSED))
    async def store_enrolment(draft: Id, terms: Terms, operator: Operator) -> Stored:
        """All at once, as a batch with the draft's id."""
        return await drafts.store(draft, terms, operator)

    @router.delete("/{draft}", **draft_step(Action.DISCARD_ENROLMENT))
    async def discard_enrolment(draft: Id) -> None:
        drafts.discard(draft)

    return router


def batch_routes(recogniser: Recogniser) -> APIRouter:
    router = APIRouter(prefix="/api/v1/batches", tags=["enrolment"], dependencies=OPERATORS)

    @router.get("")
    async def list_batches() -> list[Batch]:
        """The newest first."""
        return await asyncio.to_thread(recogniser.gallery.batches.all)

    @router.get("/{batch}/undo")
    async def preview_undo(batch: Id) -> undo.UndoEffect:
        """What undoing it would do."""
        return await asyncio.to_thread(undo.preview_undo, recogniser.gallery, batch)

    @router.delete("/{batch}", **draft_step(Action.UNDO_BATCH, Logged.IF_REFUSED))
    async def undo_batch(batch: Id, operator: Operator) -> None:
        """Erase the samples and people that only it brought in, and put back what it changed."""
        await recogniser.change_gallery(undo.undo_batch, batch, operator)

    return router
