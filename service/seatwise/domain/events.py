"""The shapes of seats and events, as they are stored, published, described and read back.

A shape that mentions people has a type parameter. `Seat` has each person's name, as subscribers
get it. `Seat[str]` has only their id, as the event log keeps it. `with_names` turns the second into
the first, so a person who is erased vanishes from old events too.
"""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, Generic, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, Field, ValidationInfo, field_validator

from seatwise.domain.looks import CameraHealth
from seatwise.domain.people import Person
from seatwise.domain.seats import By, Reason, SeatRecord, SeatState

Time = Annotated[datetime, AfterValidator(lambda at: at.astimezone(UTC).replace(microsecond=0))]
"""In UTC, to the second."""


class PublicPerson(BaseModel):
    """What subscribers are told of a person."""

    id: str
    external_id: str | None = Field(description="Their id in the control system or the roster.")
    name: str


Who = TypeVar("Who", default=PublicPerson)
"""One variable for all the shapes. With one each, pydantic would rename the published schemas."""


def with_names[Shape: BaseModel](
    shape: type[Shape], fields: Mapping[str, Any], people: Mapping[str, Person]
) -> Shape:
    """Build a public shape from fields that hold ids. An unknown id becomes null."""
    return shape.model_validate(fields, from_attributes=True, context=people)


class _MentionsPeople(BaseModel):
    """Looks ids up when `with_names` builds it."""

    @field_validator("person", "previous", mode="before", check_fields=False)
    @classmethod
    def _look_up(cls, value: Any, info: ValidationInfo) -> Any:
        return value if info.context is None else info.context.get(value)


class Seat(_MentionsPeople, Generic[Who]):
    """Who is at one seat, and how that is known."""

    seat: int
    label: str
    state: SeatState
    camera: CameraHealth
    person: Who | None
    by: By | None
    probability: float | None = Field(ge=0, le=1)
    since: Time
    verified_at: Time | None
    reason: Reason | None = Field(
        default=None, description="Why the seat needs an operator's help. Null if it needs none."
    )


class Microphone(_MentionsPeople, Generic[Who]):
    """A microphone, and the person at its seat."""

    seat: int | None = Field(description="Null for a seat that only the control system has.")
    label: str
    person: Who | None


class Speaker(Microphone[Who], Generic[Who]):
    """An open microphone."""

    checking: bool = Field(description="A name may follow once the face has been checked.")
    since: Time


class Floor(_MentionsPeople, Generic[Who]):
    """Who speaks, and who asks to.

    `seat`, `label` and `person` are of the microphone that opened last, or null.
    """

    seat: int | None
    label: str | None
    person: Who | None
    speakers: list[Speaker[Who]] = Field(description="Open microphones, the oldest first.")
    requests: list[Microphone[Who]] = Field(description="The request-to-speak queue, in order.")


class Meeting(BaseModel):
    """A period for which attendance is counted."""

    id: str
    title: str
    started_at: Time


class Position(BaseModel):
    """A place in the stream of events."""

    epoch: str = Field(description="Changes only when the continuity of events is lost.")
    seq: int


class Snapshot(Position):
    """Every seat, as of one place in the stream of events."""

    seats: list[Seat]


class FloorSnapshot(Floor, Position):
    """The microphones, as of one place in the stream of events."""


class Envelope(Position):
    """What every published event has."""

    time: Time


class SeatEvent(Seat, Envelope):
    """A seat has changed."""

    type: Literal["seat"]
    previous: PublicPerson | None


class SpeakerEvent(Floor, Envelope):
    """A microphone, or the name at one, has changed."""

    type: Literal["speaker"]


class MeetingEvent(Envelope):
    """A meeting has started or ended."""

    type: Literal["meeting"]
    state: Literal["started", "ended"]
    meeting: Meeting
    seats: list[Seat] = Field(default=[], description="At the start: the seats with a person.")


class PauseEvent(Envelope):
    """Seats have been paused or resumed."""

    type: Literal["pause"]
    paused: list[int] = Field(description="All seats at which no face is looked for just now.")


class Signal(Envelope):
    """An event that is about the stream itself.

    A heartbeat repeats the last `seq`. After a reset, take the snapshot again.
    """

    type: Literal["heartbeat", "reset"]


Event = SeatEvent | SpeakerEvent | MeetingEvent | PauseEvent | Signal


class StoredSeat(Seat[str]):
    """A `SeatRecord` as it is stored."""

    withheld: str | None = Field(default=None, exclude_if=lambda value: value is None)
    """`SeatRecord.withheld_id`. It counts for attendance, and is never published."""

    @classmethod
    def of(cls, record: SeatRecord, **others: Any) -> Self:
        return cls(
            seat=record.seat,
            label=record.label,
            state=record.state,
            camera=record.camera,
            person=record.person_id,
            by=record.by,
            probability=record.probability and round(record.probability, 4),
            since=record.since,
            verified_at=record.verified_at,
            reason=record.reason,
            withheld=record.withheld_id,
            **others,
        )

    def record(self) -> SeatRecord:
        return SeatRecord(
            seat=self.seat,
            label=self.label,
            state=self.state,
            camera=self.camera,
            since=self.since,
            person_id=self.person,
            by=self.by,
            probability=self.probability,
            verified_at=self.verified_at,
            reason=self.reason,
            withheld_id=self.withheld,
        )


class SeatChanged(StoredSeat):
    """What is stored of a `SeatEvent`."""

    type: ClassVar = "seat"
    previous: str | None


class SpeakersChanged(Floor[str]):
    """What is stored of a `SpeakerEvent`."""

    type: ClassVar = "speaker"


class MeetingChanged(BaseModel):
    """What is stored of a `MeetingEvent`."""

    type: ClassVar = "meeting"
    meeting: Meeting
    state: Literal["started", "ended"]
    seats: list[StoredSeat] = []
    """The seats that are taken at the start, so that a report needs no earlier event."""


class PausesChanged(BaseModel):
    """What is stored of a `PauseEvent`."""

    type: ClassVar = "pause"
    paused: list[int]


Change = SeatChanged | SpeakersChanged | MeetingChanged | PausesChanged

SHAPES: Mapping[str, tuple[type[Change], type[Envelope]]] = {
    "seat": (SeatChanged, SeatEvent),
    "speaker": (SpeakersChanged, SpeakerEvent),
    "meeting": (MeetingChanged, MeetingEvent),
    "pause": (PausesChanged, PauseEvent),
}
"""For each type of event: how it is stored, and how it is published."""
