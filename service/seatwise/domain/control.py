"""What is published about the link to a control system."""

from typing import Literal, Protocol

from pydantic import BaseModel, Field

from seatwise.domain.events import PublicPerson

FlagKind = Literal["badge", "departure", "unconfirmed", "unlinked", "refused"]
WriteAction = Literal["seat", "unseat"]


class NamedDelegate(BaseModel):
    """Someone in the control system's own list."""

    id: str
    name: str


class ListedDelegate(NamedDelegate):
    """A delegate, with the person in the gallery whom they are linked to."""

    title: str | None
    delegation: str | None
    voting_right: bool | None
    person: PublicPerson | None


class DelegateList(BaseModel):
    """All of the control system's delegates."""

    delegates: list[ListedDelegate]


class PendingWrite(BaseModel):
    """A change to the control system's seating that is still to be made."""

    action: WriteAction
    seat: int | None
    label: str
    delegate: NamedDelegate


class SeatFlag(BaseModel):
    """A seat at which Seatwise writes nothing, and an operator should look."""

    kind: FlagKind
    seat: int | None
    label: str
    person: PublicPerson | None = Field(description="Whom Seatwise sees there.")
    delegate: NamedDelegate | None = Field(description="Whom the control system has there.")
    message: str


class ControlStatus(BaseModel):
    """The state of the link."""

    configured: bool = True
    driver: str | None = None
    connected: bool = False
    problem: str | None = None
    write: Literal["off", "dry-run", "on"] = "off"
    login: str | None = Field(default=None, description="The running meeting's login mode.")
    voting: bool = False
    held: str | None = Field(default=None, description="Why nothing is written just now.")
    pending: list[PendingWrite] = []
    flags: list[SeatFlag] = []


class ControlReporter(Protocol):
    """What the API asks of the link."""

    def status(self) -> ControlStatus: ...

    def delegate_list(self) -> DelegateList: ...
