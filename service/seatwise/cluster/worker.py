"""A cluster's worker: it keeps a lease, and watches the seats that it is granted."""

import asyncio
import logging
import secrets
import socket
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from seatwise.cluster.broker import BrokerConnection, BrokerLink, pause
from seatwise.cluster.wire import (
    CENTRAL_KEY,
    LEASE_S,
    RENEW_S,
    WORKER_KEYS,
    Build,
    CentralLease,
    LeaseHeader,
    Orders,
    WorkerLease,
)
from seatwise.cluster.worker_cameras import WorkerCameras
from seatwise.config.file import Config
from seatwise.config.recognition import AttentionConfig
from seatwise.domain.errors import SeatwiseError
from seatwise.host.concurrency import running, usable_cores
from seatwise.vision.engine import Engine, load_engine
from seatwise.vision.observer import LookTools

log = logging.getLogger(__name__)

MAX_UNSENT = 1000
"""Observations that wait for the broker. Beyond this, the oldest are dropped."""
STALLED_S = 20

Estimate = Callable[[Engine, AttentionConfig], int]
"""How many seats this machine can watch with an engine, at a pace."""


class Worker:
    """A process that watches the cameras which the central node grants it."""

    def __init__(self, config: Config, estimate: Estimate) -> None:
        assert config.cluster is not None
        self._config, self._estimate = config, estimate
        self._name = config.cluster.name or socket.gethostname()
        self._stated_capacity, self._capacity = config.cluster.capacity, 0
        self._link = BrokerLink(config.cluster, self._name, central=False)
        self._id = secrets.token_hex(8)
        self._loop = asyncio.get_running_loop()
        self._cameras: WorkerCameras | None = None
        self._central_lease: CentralLease | None = None
        self._unsent: deque[bytes] = deque(maxlen=MAX_UNSENT)
        self._news = asyncio.Event()
        self._renewed_at = time.monotonic()
        self._usage, self._load = (time.monotonic(), time.process_time()), 0.0

    async def run(self) -> None:
        try:
            async with running(self._watch_lease()):
                await self._link.keep(self._serve)
        finally:
            if self._cameras:
                await asyncio.to_thread(self._cameras.scheduler.stop)

    async def _serve(self, connection: BrokerConnection) -> None:
        key = f"{WORKER_KEYS}.{self._id}"
        self._unsent.clear()
        await connection.receive(f"orders.{self._id}", self._take_orders)
        central = await connection.read(CENTRAL_KEY)
        self._link.works()
        if central is None:
            log.info('Waiting for `seatwise serve` of the room "%s"', connection.room)
        try:
            async with running(self._send(connection)):
                while True:
                    if central := await connection.read(CENTRAL_KEY):
                        await self._accept(central[0], connection, key)
                    if self._central_lease:
                        await connection.bucket.put(key, self._lease(connection).encode())
                        self._renewed_at = time.monotonic()
                    await pause(RENEW_S)
        except asyncio.CancelledError:
            if self._cameras:
                self._cameras.release_all()
            await connection.give_up(key)
            raise

    async def _accept(self, offered: bytes, connection: BrokerConnection, key: str) -> None:
        """Load the engine that the central node asks for. If that differs, tell it so and end."""
        try:
            theirs = LeaseHeader.model_validate_json(offered).build
        except ValueError:
            raise SeatwiseError(
                f'The bucket "{connection.room}" belongs to another program. '
                "Set `room` under [cluster] as on the central node."
            ) from None
        mine = Build.speaking(theirs.models)
        if not theirs.refusal(mine):
            central_lease = CentralLease.model_validate_json(offered)
            if self._central_lease and self._central_lease.work == central_lease.work:
                return
            mine = await self._load_engine(central_lease)
        if refusal := theirs.refusal(mine):
            await connection.bucket.put(key, LeaseHeader(name=self._name, build=mine).encode())
            raise SeatwiseError(f"This worker is refused. {refusal}")

    async def _load_engine(self, central_lease: CentralLease) -> Build:
        config, before = self._config, self._cameras
        self._cameras = self._central_lease = None
        if before:
            await asyncio.to_thread(before.scheduler.stop)
        name = config.engine if "engine" in config.model_fields_set else central_lease.engine
        engine = await asyncio.to_thread(load_engine, name, central_lease.recognition)
        build = Build.of(name, engine.fingerprint)
        if not central_lease.build.refusal(build):
            threads = config.attention.threads
            pace = central_lease.pace.model_copy(update={"threads": threads})
            fits = self._stated_capacity or await asyncio.to_thread(self._estimate, engine, pace)
            self._capacity = max(fits, 1)
            log.info("Ready for up to %d seats with the %s engine", self._capacity, name)
            tools = await asyncio.to_thread(
                LookTools.load, engine, name, central_lease.recognition, central_lease.spacing
            )
            self._cameras = WorkerCameras(tools, threads, self._queue)
            self._central_lease = central_lease
        return build

    def _lease(self, connection: BrokerConnection) -> WorkerLease:
        assert self._cameras and self._central_lease
        (then, used), now = self._usage, time.monotonic()
        self._usage = now, time.process_time()
        load = (self._usage[1] - used) / (now - then) / usable_cores()
        self._load += 0.3 * (min(load, 1) - self._load)
        scheduler, grants = self._cameras.scheduler, self._cameras.grants
        return WorkerLease(
            name=self._name,
            build=Build.speaking(self._central_lease.build.models),
            connection=connection.id,
            capacity=self._capacity,
            grants=grants,
            load=round(self._load, 3),
            late_s=round(scheduler.late_s, 3) if grants else 0,
            full=scheduler.full and bool(grants),
        )

    def _take_orders(self, payload: bytes) -> None:
        if self._cameras:
            self._cameras.take_orders(Orders.model_validate_json(payload), time.monotonic())

    def _queue(self, message: bytes) -> None:
        self._unsent.append(message)
        with suppress(RuntimeError):  # a look that outlasted the loop
            self._loop.call_soon_threadsafe(self._news.set)

    async def _send(self, connection: BrokerConnection) -> None:
        while await self._news.wait():
            self._news.clear()
            while self._unsent:
                await connection.send("observations", self._unsent.popleft())

    async def _watch_lease(self) -> None:
        """Some cameras serve one client at a time, so they must be free for the next worker."""
        while True:
            await pause(RENEW_S / 2)
            cameras, now = self._cameras, time.monotonic()
            if cameras and cameras.grants and now - self._renewed_at > LEASE_S:
                log.warning("The lease ran out, so this worker lets go of its cameras")
                cameras.release_all()
            if cameras and cameras.silent_s(now) > STALLED_S:
                raise SeatwiseError(
                    f"No look has ended for {STALLED_S} s, so this worker leaves its seats to "
                    "others. Start it again, if systemd does not."
                )
