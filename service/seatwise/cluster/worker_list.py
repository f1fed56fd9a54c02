"""The central node's list of workers, and which worker gets which camera. It does no I/O."""

import heapq
import itertools
import logging
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import ValidationError

from seatwise.cluster.wire import LEASE_S, Build, LeaseHeader, WorkerLease
from seatwise.domain.workers import WorkerRecord, WorkerState

log = logging.getLogger(__name__)

SHOWN_S = 3600
"""How long a lost or refused worker stays listed, unless one of its name comes back."""
MAX_SHOWN = 100
SILENT = "Its lease ran out. Check the board's power and network, and its log."


@dataclass(slots=True)
class _Member:
    """One worker that holds a lease."""

    name: str
    lease: WorkerLease
    joined_at: float
    renewed_at: float


class WorkerList:
    """The workers that hold a lease, and those that were lately lost or refused.

    The bucket drops a lease that ran out without telling anyone, and by a clock that may jump. So
    the time since each renewal is counted here too.
    """

    def __init__(self, build: Build) -> None:
        self._build = build
        self._members: dict[str, _Member] = {}
        self._absent: dict[str, tuple[float, WorkerRecord]] = {}

    @property
    def capacities(self) -> dict[str, int]:
        return {key: member.lease.capacity for key, member in self._members.items()}

    def renew(self, key: str, value: bytes, now: float) -> WorkerLease | None:
        """The lease, unless its worker is refused."""
        try:
            header = LeaseHeader.model_validate_json(value)
            if refusal := self._build.refusal(header.build):
                self._note_absent(header.name, header, WorkerState.REFUSED, refusal, now)
                self._members.pop(key, None)
                return None
            lease = WorkerLease.model_validate_json(value)
        except ValidationError:
            log.warning("The bucket's key %s holds no worker's lease, and is ignored", key)
            return None
        if member := self._members.get(key):
            member.lease, member.renewed_at = lease, now
        else:
            name = self._unique(lease.name)
            self._absent.pop(name, None)
            log.info("Worker %s joined, with room for %d seats", name, lease.capacity)
            self._members[key] = _Member(name, lease, now, now)
        return lease

    def leave(self, key: str) -> None:
        if member := self._members.pop(key, None):
            log.info("Worker %s left", member.name)

    def resume(self, now: float) -> None:
        """Restart every lease, because this node could not see their renewals for a while."""
        for member in self._members.values():
            member.renewed_at = now

    def expire(self, now: float) -> list[str]:
        """The keys of the leases that have just run out."""
        ended = [key for key, one in self._members.items() if now - one.renewed_at > LEASE_S]
        for key in ended:
            member = self._members.pop(key)
            if heir := self._restart_of(member):
                heir.name = member.name
            else:
                self._note_absent(member.name, member.lease, WorkerState.LOST, SILENT, now)
        recent = [item for item in self._absent.items() if now - item[1][0] < SHOWN_S]
        self._absent = dict(recent[-MAX_SHOWN:])
        return ended

    def records(self, seats: Mapping[str, list[int]]) -> list[WorkerRecord]:
        """`seats` are by key."""
        records = {name: record for name, (_, record) in self._absent.items()}
        for key, member in self._members.items():
            lease, state, problem = member.lease, WorkerState.WORKING, None
            if lease.full:
                state = WorkerState.FULL
                problem = "Its looks start late. Lower its capacity, and add a worker."
            records[member.name] = WorkerRecord(
                *(member.name, state, lease.build.version, sorted(seats.get(key, ()))),
                *(lease.capacity, lease.load, lease.late_s, problem),
            )
        return [records[name] for name in sorted(records)]

    def _note_absent(
        self, name: str, header: LeaseHeader, state: WorkerState, problem: str, now: float
    ) -> None:
        if state is WorkerState.REFUSED:
            name = self._unique(name)
        record = WorkerRecord(name, state, header.build.version, [], 0, 0, 0, problem)
        if self._absent.pop(name, (0, None))[1] != record:
            log.warning("Worker %s is %s. %s", name, state, problem)
        self._absent[name] = now, record

    def _restart_of(self, ended: _Member) -> _Member | None:
        """A worker that crashed can be back, under a new key, before its old lease runs out."""
        for member in self._members.values():
            if member.lease.name == ended.lease.name and member.joined_at > ended.renewed_at + 1:
                return member
        return None

    def _unique(self, name: str) -> str:
        """Boards flashed from one image have one host name."""
        taken = {member.name for member in self._members.values()}
        numbered = (f"{name} ({number})" for number in itertools.count(2))
        return next(one for one in itertools.chain([name], numbered) if one not in taken)


def share_out(
    cameras: Mapping[int, int], holders: Mapping[int, str], capacities: Mapping[str, int]
) -> dict[int, str]:
    """Fill all workers to about the same share of their capacity, and none beyond it.

    `cameras` gives each one's number of seats, in which capacities are counted. A camera stays with
    its holder unless that one has more than its share, in which case its last in `cameras` move.
    Cameras for which there is no room are left out.
    """
    held = Counter[str]()
    for camera, worker in holders.items():
        held[worker] += cameras.get(camera, 0)
    shares = _shares(sum(cameras.values()), held, capacities)
    dealt, loads = dict[int, str](), Counter[str]()

    def fits(camera: int, worker: str) -> bool:
        return loads[worker] + cameras[camera] <= capacities.get(worker, 0)

    for camera, seats in cameras.items():
        if fits(camera, worker := holders.get(camera, "")) and loads[worker] < shares[worker]:
            dealt[camera] = worker
            loads[worker] += seats
    # Wide cameras are the hardest to place. Of the rest, those that had a worker go first.
    waiting = [camera for camera in cameras if camera not in dealt]
    for camera in sorted(waiting, key=lambda one: (-cameras[one], holders.get(one) not in shares)):
        if with_room := [worker for worker in capacities if fits(camera, worker)]:
            dealt[camera] = worker = max(with_room, key=lambda one: shares[one] - loads[one])
            loads[worker] += cameras[camera]
    return dealt


def _shares(seats: int, held: Mapping[str, int], capacities: Mapping[str, int]) -> dict[str, int]:
    """Each next seat goes to the worker that it would leave least full (Jefferson's method).

    Among equals, one that already holds such a seat goes first, so that nothing moves for a tie.
    """

    def offer(worker: str, count: int) -> tuple[float, bool, str, int]:
        return count / capacities[worker], count > held[worker], worker, count

    offers = sorted(offer(worker, 1) for worker, capacity in capacities.items() if capacity)
    shares = dict.fromkeys(capacities, 0)
    for _ in range(min(seats, sum(capacities.values()))):
        *_, worker, count = offers[0]
        shares[worker] = count
        heapq.heapreplace(offers, offer(worker, count + 1))
    return shares
