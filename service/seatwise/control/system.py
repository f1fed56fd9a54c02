"""What Seatwise needs of a control system. Seats here are its numbers, and ids are its ids."""

from collections.abc import AsyncIterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import Protocol

from seatwise.domain.errors import SeatwiseError


class ControlError(SeatwiseError):
    """The control system refused a call, or gave a wrong reply. No message quotes a reply."""


class Unsupported(ControlError):
    """The control system has no such call."""


class Unreachable(ControlError):
    """The control system gave no answer."""


class TooSlow(Unreachable):
    """The call may still take effect."""


@dataclass(frozen=True, slots=True)
class Delegate:
    """A person in the control system's list.

    The only fields that are kept of a record that also holds passwords and addresses.
    """

    id: str
    first_name: str = ""
    middle_name: str = ""
    last_name: str = ""
    title: str = ""
    delegation: str = ""
    voting_right: bool | None = None

    @property
    def name(self) -> str:
        return " ".join(f"{self.first_name} {self.middle_name} {self.last_name}".split())


class LoginMode(StrEnum):
    """How delegates log in at a seat. The values are CoCon's."""

    BADGE = "FixedSeatWithBadge"
    NO_BADGE = "FixedSeatWithoutBadge"
    FREE = "FreeSeating"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class ControlMeeting:
    """A meeting in the control system."""

    id: str
    title: str


@dataclass(frozen=True, slots=True)
class ControlState:
    """The meeting, seating and logins of the control system at one time."""

    meeting: ControlMeeting | None = None
    """The one that is running or paused."""
    ended: Set[str] = frozenset()
    login: LoginMode = LoginMode.UNKNOWN
    seating: Mapping[int, str] = field(default_factory=dict)
    logins: Mapping[int, str] = field(default_factory=dict)
    """Who is logged in where."""


@dataclass(frozen=True, slots=True)
class ControlMicrophones:
    """The open microphones and the queue, by the control system's seat numbers."""

    speakers: Sequence[int]
    requests: Sequence[int]


@dataclass(frozen=True, slots=True)
class Badge:
    """A badge was put in or taken out."""

    seat: int
    holder: str | None
    """A delegate's id; empty if the badge is not known, and None when it is taken out."""


class ControlHint(Enum):
    """An event that only says that something should be read again."""

    CONNECTED = auto()
    """Events may have been missed before this one."""
    DELEGATES = auto()
    OTHER = auto()


ControlEvent = ControlMicrophones | Badge | ControlHint


class Driver(Protocol):
    """The calls that Seatwise makes to any control system.

    Every call raises only `ControlError`.
    """

    async def seats(self) -> set[int]: ...

    async def delegates(self) -> list[Delegate]: ...

    async def microphones(self) -> ControlMicrophones: ...

    async def read(self) -> ControlState: ...

    async def voting(self) -> bool:
        """True unless it says that no vote is open or paused."""

    def listen(self) -> AsyncIterator[ControlEvent]:
        """`ControlHint.CONNECTED`, then events until the session fails."""

    async def seat(self, meeting: ControlMeeting, delegate: Delegate, seat: int) -> None: ...

    async def unseat(self, meeting: ControlMeeting, delegate: Delegate, seat: int) -> None: ...

    async def apply(self) -> None:
        """Send the seating to the units."""
