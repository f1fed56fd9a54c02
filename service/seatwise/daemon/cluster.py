"""Leaves the cameras to workers."""

import asyncio
import logging
import queue
import secrets
import socket
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI

from seatwise.api.workers import ClusterMetrics
from seatwise.daemon.reload import Cameras
from seatwise.domain.looks import Observation
from seatwise.host.concurrency import running
from seatwise.live.node import Node

log = logging.getLogger(__name__)

MAX_WAITING = 2000
"""While this many observations wait to be scored, further ones from workers are dropped."""


@asynccontextmanager
async def clustering(node: Node, app: FastAPI) -> AsyncIterator[Cameras]:
    from seatwise.cluster.central import CentralNode  # a single node needs no NATS client
    from seatwise.cluster.grants import Grants
    from seatwise.cluster.wire import Build, CentralLease

    config, fingerprint = node.config, node.engine.fingerprint
    assert config.cluster is not None
    terms = CentralLease(
        name=socket.gethostname(),
        build=Build.of(config.engine, fingerprint),
        instance=_instance(config.data_dir),
        engine=config.engine,
        recognition=config.recognition,
        pace=config.attention,
        spacing=config.window.spacing,
    )
    waiting: queue.SimpleQueue[Observation | None] = queue.SimpleQueue()
    central = CentralNode(
        config.cluster,
        terms,
        Grants(fingerprint, node.venue.seating.outlines),
        node.venue.journal,
        report=waiting.put,
        crowded=lambda: waiting.qsize() >= MAX_WAITING,
    )
    app.state.cluster = central.describe
    node.metrics.register(ClusterMetrics(central.describe, central.grants.dropped))
    central.set_seats(config.seats)
    node.venue.direct_to(central.attend)

    # One thread, so that each camera's observations stay in order.
    scorer = threading.Thread(target=_score, args=(waiting, node.recogniser.report), name="score")
    scorer.start()
    try:
        async with running(central.run()):
            yield central
    finally:
        waiting.put(None)
        await asyncio.to_thread(scorer.join)


def _instance(data_dir: Path) -> str:
    """The same only where the data folder's lock proves that the last run has ended.

    So a node that crashed takes over its own lease at once, and a clone of it does not.
    """
    try:
        boot, folder = Path("/proc/sys/kernel/random/boot_id").read_text(), data_dir.stat()
    except OSError:
        return secrets.token_hex(8)
    return f"{boot.strip()}-{folder.st_dev}-{folder.st_ino}"


def _score(
    waiting: queue.SimpleQueue[Observation | None], report: Callable[[Observation], None]
) -> None:
    while observation := waiting.get():
        try:
            report(observation)
        except Exception:
            log.exception(
                "An observation of seat %s could not be scored", observation.seats[0].seat
            )
