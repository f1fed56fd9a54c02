"""What is published about a cluster."""

from dataclasses import dataclass
from enum import StrEnum


class WorkerState(StrEnum):
    """How a worker is doing."""

    WORKING = "working"
    FULL = "full"
    """Its looks have been starting late for some time."""
    LOST = "lost"
    """Its lease ran out, and its seats went to others."""
    REFUSED = "refused"


@dataclass(frozen=True, slots=True)
class WorkerRecord:
    """The published state of one worker."""

    name: str
    state: WorkerState
    version: str
    seats: list[int]
    capacity: int
    """The most seats that it takes."""
    load: float
    """The share of its cores that it uses, from 0 to 1."""
    late_s: float
    """How long its looks wait for a thread."""
    problem: str | None
    """Unless it is working: what is wrong, and the fix."""


@dataclass(frozen=True, slots=True)
class BrokerRecord:
    """The published state of the connection to NATS."""

    url: str
    """Without credentials."""
    connected: bool
    problem: str | None


@dataclass(frozen=True, slots=True)
class ClusterRecord:
    """The published state of the whole cluster."""

    broker: BrokerRecord | None
    """None on a single node."""
    workers: list[WorkerRecord]
    unwatched: list[int]
    """The seats that no worker holds."""
