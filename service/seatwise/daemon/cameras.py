"""Starts whatever looks at the cameras: threads on this node, or the workers of a cluster."""

import asyncio
import logging
import queue
import secrets
import socket
import threading
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from prometheus_client import CollectorRegistry, Gauge

from seatwise.api.metrics import ClusterMetrics
from seatwise.config.seats import SeatConfig
from seatwise.domain.looks import Observation
from seatwise.domain.workers import ClusterRecord
from seatwise.host.clock import BOOT_ID
from seatwise.host.concurrency import running
from seatwise.live.live_room import LiveRoom
from seatwise.vision.engine import Engine
from seatwise.vision.observer import LookTools
from seatwise.watch.scheduler import LookScheduler

log = logging.getLogger(__name__)

MAX_WAITING = 2000
"""While this many observations wait to be scored, further ones from workers are dropped."""

Report = Callable[[Observation], None]
"""Hands a look to the room. It is called off the event loop."""


@dataclass(frozen=True, slots=True)
class Cameras:
    """What the rest of the daemon needs of whatever looks at the cameras."""

    set_seats: Callable[[Iterable[SeatConfig]], None]
    describe_cluster: Callable[[], ClusterRecord] | None = None


StartCameras = Callable[
    [LiveRoom, Engine, Report, CollectorRegistry], AbstractAsyncContextManager[Cameras]
]


@asynccontextmanager
async def local_cameras(
    live: LiveRoom, engine: Engine, report: Report, registry: CollectorRegistry
) -> AsyncIterator[Cameras]:
    config = live.config
    tools = await asyncio.to_thread(
        LookTools.load, engine, config.engine, config.recognition, config.window.spacing
    )
    scheduler = LookScheduler(tools, report, live.outlines, config.attention.threads)
    for name, meaning, read in (
        ("node_full", "1 while this node has more seats than it can serve", lambda: scheduler.full),
        ("look_lateness_seconds", "How long looks wait for a thread", lambda: scheduler.late_s),
    ):
        Gauge(f"seatwise_{name}", meaning, registry=registry).set_function(read)
    live.direct_to(scheduler.attend)
    scheduler.set_seats(config.seats)
    try:
        yield Cameras(scheduler.set_seats)
    finally:
        await asyncio.to_thread(scheduler.stop)


@asynccontextmanager
async def cluster_cameras(
    live: LiveRoom, engine: Engine, report: Report, registry: CollectorRegistry
) -> AsyncIterator[Cameras]:
    from seatwise.cluster.central import CentralNode  # a single node needs no NATS client
    from seatwise.cluster.grants import Grants
    from seatwise.cluster.wire import Build, CentralLease

    config = live.config
    assert config.cluster is not None
    lease = CentralLease(
        name=socket.gethostname(),
        build=Build.of(config.engine, engine.fingerprint),
        instance=_instance(config.data_dir),
        engine=config.engine,
        recognition=config.recognition,
        pace=config.attention,
        spacing=config.window.spacing,
    )
    waiting: queue.SimpleQueue[Observation | None] = queue.SimpleQueue()
    central = CentralNode(
        config.cluster,
        lease,
        Grants(engine.fingerprint, live.outlines),
        live.events,
        report=waiting.put,
        crowded=lambda: waiting.qsize() >= MAX_WAITING,
    )
    registry.register(ClusterMetrics(central.describe, central.grants.dropped))
    central.set_seats(config.seats)
    live.direct_to(central.attend)

    # One thread, so that each camera's observations stay in order.
    scorer = threading.Thread(target=_score, args=(waiting, report), name="score")
    scorer.start()
    try:
        async with running(central.run()):
            yield Cameras(central.set_seats, central.describe)
    finally:
        waiting.put(None)
        await asyncio.to_thread(scorer.join)


def _instance(data_dir: Path) -> str:
    """The same only where the data folder's lock proves that the last run has ended.

    So a node that crashed takes over its own lease at once, and a clone of it does not.
    """
    try:
        boot, folder = BOOT_ID.read_text(), data_dir.stat()
    except OSError:
        return secrets.token_hex(8)
    return f"{boot.strip()}-{folder.st_dev}-{folder.st_ino}"


def _score(waiting: queue.SimpleQueue[Observation | None], report: Report) -> None:
    while observation := waiting.get():
        try:
            report(observation)
        except Exception:
            seat = observation.seats[0].seat
            log.exception("An observation of seat %s could not be scored", seat)
