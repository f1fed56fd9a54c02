"""The central node's end of the broker."""

import asyncio
import time
from collections.abc import Callable, Iterable

from seatwise.cluster.broker import BrokerConnection, BrokerLink, BrokerRefused, pause
from seatwise.cluster.grants import Grants
from seatwise.cluster.wire import (
    CENTRAL_KEY,
    LEASE_S,
    RENEW_S,
    WORKER_KEYS,
    CentralLease,
    ObservationMessage,
)
from seatwise.cluster.worker_list import WorkerList
from seatwise.config.cluster import ClusterConfig
from seatwise.config.seats import SeatConfig
from seatwise.domain.looks import Attention, Observation
from seatwise.domain.workers import BrokerRecord, ClusterRecord
from seatwise.host.concurrency import running
from seatwise.live.event_stream import EventStream

REVIEW_S = 0.25
GATHER_S = 1.5
"""After connecting, the time for the workers that are running to show up."""
OVERDUE_S = 2.5
"""With its own lease this old, it is this node or the broker that stands still, not a worker."""
OUTAGE = "the workers cannot be reached; check the broker"


class CentralNode:
    """Hands cameras to workers, and passes their observations to the room."""

    def __init__(
        self,
        settings: ClusterConfig,
        central_lease: CentralLease,
        grants: Grants,
        events: EventStream,
        report: Callable[[Observation], None],
        crowded: Callable[[], bool],
    ) -> None:
        """Use it on the loop. While `crowded`, observations from workers are dropped."""
        self.grants = grants
        self._workers = WorkerList(central_lease.build)
        self._link = BrokerLink(settings, central_lease.name, central=True)
        self._settings, self._central_lease, self._events = settings, central_lease, events
        self._report, self._crowded = report, crowded
        self._relayed = events.seq
        self._unsent = asyncio.Event()
        self._connections: dict[str, str] = {}
        self._connected_at = self._renewed_at = time.monotonic()

    def set_seats(self, seats: Iterable[SeatConfig]) -> None:
        self.grants.set_seats(seats, time.monotonic())
        self._unsent.set()

    def attend(self, seat_id: int, attention: Attention) -> None:
        self.grants.attend(seat_id, attention)
        self._unsent.set()

    def describe(self) -> ClusterRecord:
        link, seats = self._link, self.grants.by_worker()
        broker = BrokerRecord(str(self._settings.url), link.connected, link.problem)
        return ClusterRecord(broker, self._workers.records(seats), sorted(seats.get("", ())))

    async def run(self) -> None:
        async with running(self._keep_reviewing()):
            await self._link.keep(self._serve)

    async def _serve(self, connection: BrokerConnection) -> None:
        revision = await self._claim_room(connection)
        await connection.receive("observations", self._take)
        self._connections.clear()
        self._connected_at = self._renewed_at = time.monotonic()
        self._workers.resume(self._connected_at)
        self._link.works()
        jobs = self._follow_leases, self._send_orders, self._relay_events
        try:
            async with running(*(job(connection) for job in jobs)):
                while True:
                    await pause(RENEW_S)
                    value, asked_at = self._central_lease.encode(), time.monotonic()
                    revision = await connection.bucket.update(CENTRAL_KEY, value, revision)
                    self._renewed_at = asked_at
        except asyncio.CancelledError:
            await connection.give_up(CENTRAL_KEY, revision)
            raise

    async def _claim_room(self, connection: BrokerConnection) -> int:
        """The revision of this node's lease. One that another left behind is waited out."""
        value, first = self._central_lease.encode(), await connection.read(CENTRAL_KEY)
        held, deadline = first, time.monotonic() + LEASE_S
        mine = f'"{self._central_lease.instance}"'.encode()  # the rest may be of another version
        while held and mine not in held[0] and time.monotonic() < deadline:
            if held != first:
                raise BrokerRefused(
                    f'Another `seatwise serve` has the room "{connection.room}" on this broker. '
                    "Stop it, or give each room its own `room` under [cluster]."
                )
            await pause(REVIEW_S)
            held = await connection.read(CENTRAL_KEY)
        if held and first:
            return await connection.bucket.update(CENTRAL_KEY, value, first[1])
        return await connection.bucket.create(CENTRAL_KEY, value)

    async def _follow_leases(self, connection: BrokerConnection) -> None:
        async for key, value in connection.follow(f"{WORKER_KEYS}.*"):
            worker, now = key.partition(".")[2], time.monotonic()
            if value is None:
                self._workers.leave(worker)
                self._connections.pop(worker, None)
            elif lease := self._workers.renew(worker, value, now):
                resend = self._connections.get(worker) != lease.connection
                self._connections[worker] = lease.connection
                self.grants.reconcile(worker, lease.grants, resend, now)
                self._unsent.set()

    async def _send_orders(self, connection: BrokerConnection) -> None:
        while True:
            self._unsent.clear()
            for worker, orders in self.grants.orders(time.monotonic()):
                await connection.send(f"orders.{worker}", orders.encode())
            await self._unsent.wait()

    async def _relay_events(self, connection: BrokerConnection) -> None:
        async for messages in self._events.follow(f"{self._events.epoch}:{self._relayed}"):
            for message in messages:
                await connection.send("events", message.text.encode())
                self._relayed = message.seq

    def _take(self, payload: bytes) -> None:
        if self._crowded():
            self.grants.dropped["overload"] += 1
            return
        try:
            observation = self.grants.admit(
                ObservationMessage.model_validate_json(payload), time.monotonic()
            )
        except ValueError:
            self.grants.dropped["damaged"] += 1
            return
        if observation:
            self._report(observation)

    async def _keep_reviewing(self) -> None:
        while True:
            await pause(REVIEW_S)
            for observation in self._review(time.monotonic()):
                self._report(observation)

    def _review(self, now: float) -> list[Observation]:
        if not self._link.connected or now - self._connected_at < GATHER_S:
            away_s = now - self._renewed_at
            return self.grants.lost(now, OUTAGE) if self._link.problem and away_s > LEASE_S else []
        if now - self._renewed_at > OVERDUE_S:
            self._workers.resume(now)
        for worker in self._workers.expire(now):
            self.grants.orphan(worker)
            self._connections.pop(worker, None)
        self.grants.deal(self._workers.capacities, now)
        self._unsent.set()
        return self.grants.lost(now)
