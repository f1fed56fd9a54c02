"""The shapes of requests and replies, for the API's description."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from seatwise.config.seats import MAX_SEATS
from seatwise.live.wire import Meeting, PublicPerson, Snapshot
from seatwise.live.wire import Seat as SeatJson

__all__ = ["PublicPerson", "SeatJson", "Snapshot"]

SeatIds = Annotated[list[int], Field(max_length=MAX_SEATS)]


class Problem(BaseModel):
    detail: str = Field(description="The cause and the fix.")


class MicrophonesBody(BaseModel):
    model_config = ConfigDict(extra="forbid")

    speakers: SeatIds
    requests: SeatIds = []


class MicrophoneState(BaseModel):
    state: Literal["on", "off", "request"]


class Caption(BaseModel):
    """All text, and never null."""

    role: Literal["current", "speaker", "request"]
    caption: str = Field(description='The name, or else "Seat 12".')
    name: str
    title: str
    delegation: str
    seat: str


class NewMeeting(BaseModel):
    title: str = Field(default="Meeting", min_length=1, max_length=300)


class MeetingRecord(Meeting):
    ended_at: datetime | None


class Meetings(BaseModel):
    meetings: list[MeetingRecord]


class Attendee(BaseModel):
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
    label: str
    speaking_s: float
    turns: int


class Attendance(BaseModel):
    meeting: MeetingRecord
    people: list[Attendee]
    unnamed: list[UnnamedSpeaker]
