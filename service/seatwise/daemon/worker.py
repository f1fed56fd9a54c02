"""Starts a cluster's worker, runs it, and stops it cleanly."""

import uvloop

from seatwise.cluster.worker import Estimate, Worker
from seatwise.config.file import Config
from seatwise.daemon.signals import Signals
from seatwise.daemon.supervision import supervise
from seatwise.host.concurrency import running


def work(config: Config, estimate: Estimate, signals: Signals) -> None:
    """Runs until SIGTERM or SIGINT."""

    async def reload() -> str:
        return "A worker has nothing to reload: its seats come from the central node."

    async def run() -> None:
        async with running(Worker(config, estimate).run()):
            await supervise(signals, lambda: True, reload)  # a stall ends `run` by itself

    uvloop.run(run())
