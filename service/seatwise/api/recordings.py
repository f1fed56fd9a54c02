"""Enrolment from a recording: sending it, following the trainer, and naming whom it found."""

import asyncio
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from seatwise.api.access import OPERATORS
from seatwise.api.auditing import Logged, audited
from seatwise.api.replies import Id, content
from seatwise.api.uploads import ENCODING, RAW_BODY, FileName, draft_step, received
from seatwise.domain.people import Person
from seatwise.enrolment import tables
from seatwise.enrolment.recording import Findings, Naming, SpeechUpload
from seatwise.live.drafts import OpenRecording
from seatwise.live.recordings import Recordings
from seatwise.people.editing import StrictModel
from seatwise.storage.audit import Action

MAX_RECORDING_BYTES = 4_000_000_000


class RecordingStatus(BaseModel):
    """A recording in a draft. The draft's `progress` counts its seconds."""

    draft: str
    name: str
    state: Literal["working", "done", "failed"]
    fault: str | None

    @classmethod
    def of(cls, draft: str, recording: OpenRecording) -> RecordingStatus:
        return cls(draft=draft, name=recording.name, state=recording.state, fault=recording.fault)


class KnownPerson(BaseModel):
    """Someone in the gallery."""

    id: str
    name: str


class PersonInRecording(BaseModel):
    """Someone whom the trainer found, with what suggests a name for them."""

    key: int
    faces: list[str]
    seen_s: float
    known: KnownPerson | None = Field(description="Whom the gallery takes them for.")
    speaker: str | None = Field(description="The speaker whom they surely are.")
    maybe: list[str] = Field(description="Speakers whom they may be, the likeliest first.")


class PeopleInRecording(BaseModel):
    """Whom the trainer found, the longest on screen first."""

    people: list[PersonInRecording]
    speakers: list[str]
    labels: list[str] = Field(description="Speakers such as `Speaker 2`, which are no names.")
    notes: list[str]

    @classmethod
    def of(cls, findings: Findings, known: list[Person | None]) -> PeopleInRecording:
        people = [
            PersonInRecording(
                key=key,
                faces=[sample.digest for sample in found.samples],
                seen_s=round(found.seen_s, 1),
                known=KnownPerson(id=person.id, name=person.name) if person else None,
                speaker=found.speaker,
                maybe=list(found.maybe),
            )
            for key, (found, person) in enumerate(zip(findings.people, known, strict=True))
        ]
        return cls(
            people=people,
            speakers=list(findings.speakers),
            labels=sorted(findings.placeholders),
            notes=list(findings.notes),
        )


class Namings(StrictModel):
    """Those to enrol. Two with one name are merged, and whoever is not listed is skipped."""

    people: list[Naming] = Field(min_length=1, max_length=1000)


def routes(recordings: Recordings, data_dir: Path) -> APIRouter:
    router = APIRouter(prefix="/api/v1", tags=["enrolment"], dependencies=OPERATORS)
    uploading = draft_step(Action.UPLOAD_RECORDING)

    @router.get("/recordings")
    async def list_recordings() -> list[RecordingStatus]:
        """Those of all open drafts."""
        return [RecordingStatus.of(*pair) for pair in recordings.all().items()]

    @router.put("/drafts/{draft}/subtitles", openapi_extra=RAW_BODY, **uploading)
    async def upload_subtitles(
        draft: Id,
        request: Request,
        name: FileName,
        encoding: Annotated[str, Query(pattern=ENCODING)] = "utf-8-sig",
        starts_at: Annotated[
            str | None, Query(max_length=100, description="The video's start, by the log's clock.")
        ] = None,
    ) -> None:
        """The body is subtitles or a microphone log. If there is one, send it first."""
        recordings.check_free(draft)
        async with received(request, tables.MAX_TABLE_BYTES, data_dir) as file:
            text = await asyncio.to_thread(file.read)
        await recordings.set_speech(draft, SpeechUpload(name, text, encoding, starts_at))

    @router.put("/drafts/{draft}/recording", openapi_extra=RAW_BODY, **uploading)
    async def upload_recording(draft: Id, request: Request, name: FileName) -> None:
        """The body is a video. It returns when the work starts. Discard the draft to cancel it."""
        recordings.check_free(draft)
        async with received(request, MAX_RECORDING_BYTES, data_dir) as file:
            recordings.start(draft, file, name)

    @router.get("/drafts/{draft}/recording")
    async def read_recording(draft: Id) -> RecordingStatus:
        return RecordingStatus.of(draft, recordings.get(draft))

    @router.get(
        "/drafts/{draft}/recording/people", dependencies=audited(Action.VIEW_FACES, Logged.ONCE)
    )
    async def list_people_in_recording(draft: Id) -> PeopleInRecording:
        findings = recordings.findings(draft)
        return PeopleInRecording.of(findings, await recordings.known_people(findings))

    @router.put("/drafts/{draft}/recording/people", **draft_step(Action.EDIT_DRAFT))
    async def name_people_in_recording(draft: Id, body: Namings) -> None:
        """They become the draft's entries. Preview and store it as any other."""
        await recordings.name_people(draft, body.people)

    @router.get("/drafts/{draft}/recording/faces/{key}/{face}", **content("image/jpeg"))
    async def view_face_in_recording(draft: Id, key: int, face: str) -> Response:
        return Response(recordings.findings(draft).face(key, face), media_type="image/jpeg")

    return router
