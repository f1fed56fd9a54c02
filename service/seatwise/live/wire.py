"""The shapes of seats and events, which the API describes and the client reads."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from seatwise.domain.looks import CameraHealth
from seatwise.domain.seats import By, Reason, SeatState


class PublicPerson(BaseModel):
    id: str
    external_id: str | None = Field(description="Their id in the control system or the roster.")
    name: str


class Seat(BaseModel):
    seat: int
    label: str
    state: SeatState
    camera: CameraHealth
    person: PublicPerson | None
    by: By | None
    probability: float | None = Field(ge=0, le=1)
    since: datetime
    verified_at: datetime | None
    reason: Reason | None = Field(
        default=None, description="Why the seat needs an operator's help. Null if it needs none."
    )


class Position(BaseModel):
    epoch: str = Field(description="Changes only when the continuity of events is lost.")
    seq: int


class Snapshot(Position):
    seats: list[Seat]


class Microphone(BaseModel):
    seat: int | None = Field(description="Null for a seat that only the control system has.")
    label: str
    person: PublicPerson | None


class Speaker(Microphone):
    checking: bool = Field(description="A name may follow once the face has been checked.")
    since: datetime


class Floor(BaseModel):
    """`seat`, `label` and `person` are of the microphone that opened last, or null."""

    seat: int | None
    label: str | None
    person: PublicPerson | None
    speakers: list[Speaker] = Field(description="Open microphones, the oldest first.")
    requests: list[Microphone] = Field(description="The request-to-speak queue, in order.")


class FloorSnapshot(Floor, Position):
    pass


class Meeting(BaseModel):
    id: str
    title: str
    started_at: datetime


class Envelope(Position):
    time: datetime


class SeatEvent(Seat, Envelope):
    type: Literal["seat"]
    previous: PublicPerson | None


class SpeakerEvent(Floor, Envelope):
    type: Literal["speaker"]


class MeetingEvent(Envelope):
    type: Literal["meeting"]
    state: Literal["started", "ended"]
    meeting: Meeting
    seats: list[Seat] = Field(default=[], description="At the start: the seats with a person.")


class PauseEvent(Envelope):
    type: Literal["pause"]
    paused: list[int] = Field(description="All seats at which no face is looked for just now.")


class Signal(Envelope):
    """A heartbeat repeats the last `seq`. After a reset, take the snapshot again."""

    type: Literal["heartbeat", "reset"]


Event = SeatEvent | SpeakerEvent | MeetingEvent | PauseEvent | Signal
