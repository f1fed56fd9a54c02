"""Runs a started service until it is told to stop, and keeps systemd informed (sd_notify(3))."""

import asyncio
import logging
import os
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress

from seatwise.daemon.signals import Signals
from seatwise.host.concurrency import running

log = logging.getLogger(__name__)

MAX_FEED_S = 5.0


async def supervise(
    signals: Signals, working: Callable[[], bool], reload: Callable[[], Awaitable[str]]
) -> None:
    """`reload` returns a line for `systemctl status`."""
    loop, stopping, reloading = asyncio.get_running_loop(), asyncio.Event(), asyncio.Event()

    def from_thread(event: asyncio.Event) -> None:
        with suppress(RuntimeError):  # the loop has already ended
            loop.call_soon_threadsafe(event.set)

    async def reload_on_demand() -> None:
        while await reloading.wait():
            reloading.clear()
            notify("RELOADING=1")
            notify(f"READY=1\nSTATUS={' '.join((await reload()).split())}")

    signals.direct_to(lambda: from_thread(stopping), lambda: from_thread(reloading))
    notify("READY=1")
    async with running(_feed_watchdog(working), reload_on_demand()):
        await stopping.wait()
    notify("STOPPING=1")


def notify(state: str) -> None:
    """Does nothing unless systemd listens."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        address = f"\0{address[1:]}" if address.startswith("@") else address
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender, suppress(OSError):
            sender.sendto(state.encode(errors="replace"), socket.MSG_DONTWAIT, address)


async def _feed_watchdog(working: Callable[[], bool]) -> None:
    """It runs on the loop, so a blocked loop starves the watchdog just as stalled looks do."""
    limit_s = int(os.environ.get("WATCHDOG_USEC") or 0) / 1e6
    stalled = False
    while True:
        if working():
            notify("WATCHDOG=1")
            stalled = False
        elif not stalled:
            log.error("No look reaches the room any more. Restart Seatwise, if systemd does not.")
            stalled = True
        await asyncio.sleep(min(limit_s / 4 or MAX_FEED_S, MAX_FEED_S))
