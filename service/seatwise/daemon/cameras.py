"""Watches the room's cameras on this node."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from prometheus_client import Gauge

from seatwise.live.node import Node
from seatwise.vision.observer import LookTools
from seatwise.watch.scheduler import LookScheduler


@asynccontextmanager
async def watching(node: Node) -> AsyncIterator[LookScheduler]:
    config = node.config
    tools = await asyncio.to_thread(
        LookTools.load, node.engine, config.engine, config.recognition, config.window.spacing
    )
    watch = LookScheduler(
        tools, node.recogniser.report, node.venue.seating.outlines, config.attention.threads
    )
    for name, meaning, read in (
        ("node_full", "1 while this node has more seats than it can serve", lambda: watch.full),
        ("look_lateness_seconds", "How long looks wait for a thread", lambda: watch.late_s),
    ):
        Gauge(f"seatwise_{name}", meaning, registry=node.metrics).set_function(read)
    node.venue.direct_to(watch.attend)
    watch.set_seats(config.seats)
    try:
        yield watch
    finally:
        await asyncio.to_thread(watch.stop)
