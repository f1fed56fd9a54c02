"""Meetings and their attendance."""

import asyncio
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Path, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from seatwise.api.access import OPERATORS, READERS
from seatwise.api.auditing import audited, note
from seatwise.api.middleware import changing_room
from seatwise.api.replies import BAD_BODY, content, download, problems
from seatwise.attendance.report import LATEST, meetings, report
from seatwise.attendance.sheets import WRITERS, XLSX_TYPE
from seatwise.domain.events import Meeting, PublicPerson
from seatwise.domain.seats import Moment, timestamp
from seatwise.live.live_room import LiveRoom
from seatwise.storage.audit import Action

MeetingId = Annotated[str, Path(description=f"A meeting's id, or `{LATEST}`.")]
UNKNOWN = problems({404: "No such meeting"})


class NewMeeting(BaseModel):
    """What a meeting is started with."""

    title: str = Field(default="Meeting", min_length=1, max_length=300)


class MeetingRecord(Meeting):
    """A meeting, with its end if it has ended."""

    ended_at: datetime | None


class Meetings(BaseModel):
    """All meetings in the event log."""

    meetings: list[MeetingRecord]


class Attendee(BaseModel):
    """One person's presence and speaking time in a meeting."""

    person: PublicPerson
    title: str | None
    delegation: str | None
    seats: list[str] = Field(description="Labels, in the order of first use.")
    arrived_at: datetime
    left_at: datetime | None = Field(description="Null if still seated, or seated at the end.")
    present_s: float = Field(description="The sum of the next two.")
    seen_s: float
    without_picture_s: float
    speaking_s: float
    turns: int


class UnnamedSpeaker(BaseModel):
    """Speaking time at a seat that had no name."""

    label: str
    speaking_s: float
    turns: int


class Attendance(BaseModel):
    """The report on one meeting."""

    meeting: MeetingRecord
    people: list[Attendee]
    unnamed: list[UnnamedSpeaker]


def routes(live: LiveRoom) -> APIRouter:
    unstored = problems({503: "Events are not being stored"})
    router = APIRouter(
        prefix="/api/v1/meetings", tags=["meetings"], responses=unstored, dependencies=READERS
    )
    changing = OPERATORS + changing_room(live)
    as_csv, as_xlsx = audited(Action.EXPORT_ATTENDANCE_CSV), audited(Action.EXPORT_ATTENDANCE_XLSX)

    async def report_on(meeting: str) -> dict[str, Any]:
        event_log = await live.saved.whole_log()
        return await asyncio.to_thread(
            report, event_log, meeting, live.people_in_events, Moment.now()
        )

    async def export(meeting: str, suffix: str, media_type: str, request: Request) -> Response:
        found = await report_on(meeting)
        meeting_id, started_at = found["meeting"]["id"], found["meeting"]["started_at"]
        note(request, meeting=meeting_id)
        name = f"attendance-{started_at[:10]}-{meeting_id}{suffix}"
        return download(await asyncio.to_thread(WRITERS[suffix], found), name, media_type)

    @router.get("", response_model=Meetings)
    async def list_meetings() -> dict[str, Any]:
        """The newest first. One that runs has no `ended_at`."""
        spans = await asyncio.to_thread(meetings, await live.saved.whole_log())
        return {"meetings": [span.record for span in spans]}

    @router.post(
        "",
        status_code=201,
        responses=BAD_BODY | problems({409: "One is running"}),
        dependencies=changing + audited(Action.START_MEETING),
    )
    async def start_meeting(request: Request, body: NewMeeting | None = None) -> MeetingRecord:
        """Attendance counts from now, also for those already seated."""
        meeting = live.start_meeting((body or NewMeeting()).title)
        note(request, meeting=meeting.id)
        return MeetingRecord(**dict(meeting), ended_at=None)

    @router.post(
        "/{meeting}/end",
        response_model=MeetingRecord,
        responses=problems({409: "It is not running"}),
        dependencies=changing + audited(Action.END_MEETING),
    )
    async def end_meeting(meeting: MeetingId, request: Request) -> dict[str, Any]:
        """Operators' corrections end with it."""
        now = Moment.now()
        ended = live.end_meeting(now, None if meeting == LATEST else meeting)
        note(request, meeting=ended.id)
        return ended.model_dump() | {"ended_at": timestamp(now.utc)}

    @router.get("/{meeting}/attendance", response_model=Attendance, responses=UNKNOWN)
    async def attendance(meeting: MeetingId) -> Response:
        """Presence and speaking time by person, up to now if the meeting still runs."""
        return JSONResponse(await report_on(meeting))

    @router.get("/{meeting}/attendance.csv", dependencies=as_csv, **content("text/csv", UNKNOWN))
    async def export_attendance_csv(meeting: MeetingId, request: Request) -> Response:
        return await export(meeting, ".csv", "text/csv", request)

    @router.get("/{meeting}/attendance.xlsx", dependencies=as_xlsx, **content(XLSX_TYPE, UNKNOWN))
    async def export_attendance_xlsx(meeting: MeetingId, request: Request) -> Response:
        return await export(meeting, ".xlsx", XLSX_TYPE, request)

    return router
