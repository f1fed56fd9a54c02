"""What is published about a seat."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

from seatwise.domain.looks import CameraHealth


@dataclass(frozen=True, slots=True)
class Moment:
    """One instant, by two clocks.

    Durations use `steady_s`. `utc` is only for people to read, since a board's clock jumps.
    """

    steady_s: float
    utc: datetime

    @classmethod
    def now(cls) -> Moment:
        return cls(time.monotonic(), datetime.now(UTC))


class SeatState(StrEnum):
    """What subscribers are told about whether someone is in a seat."""

    OFFLINE = "offline"
    EMPTY = "empty"
    IDENTIFYING = "identifying"
    IDENTIFIED = "identified"
    UNKNOWN = "unknown"


class By(StrEnum):
    """How a seat got its name."""

    FACE = "face"
    OPERATOR = "operator"
    BADGE = "badge"


class Reason(StrEnum):
    """Why a seat needs an operator's help."""

    CAMERA = "camera"
    NOT_RECOGNISED = "not_recognised"
    UNCLEAR_FACE = "unclear_face"
    PICTURE = "picture"
    SEVERAL_FACES = "several_faces"
    BYSTANDER = "bystander"
    SEEN_ELSEWHERE = "seen_elsewhere"
    REJECTED = "rejected"
    TO_CONFIRM = "to_confirm"
    UNVERIFIED = "unverified"


@dataclass(frozen=True, slots=True)
class SeatRecord:
    """The published state of one seat."""

    seat: int
    label: str
    state: SeatState
    camera: CameraHealth
    since: datetime
    """When the state or the person last changed."""
    person_id: str | None = None
    by: By | None = None
    probability: float | None = None
    verified_at: datetime | None = None
    reason: Reason | None = None
    withheld_id: str | None = None
    """Someone who is still seated here, but whose name is not shown until it has been checked."""

    @property
    def seated_id(self) -> str | None:
        """Whom the control system and the attendance list have in this seat."""
        return self.person_id or self.withheld_id


@dataclass(frozen=True, slots=True)
class SeatChange:
    """A seat's new record, which becomes an event."""

    record: SeatRecord
    previous_id: str | None
    """Who was in the record before."""


def timestamp(time: datetime) -> str:
    """RFC 3339 in UTC, to the second."""
    return time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
