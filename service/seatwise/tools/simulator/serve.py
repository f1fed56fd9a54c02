"""Serves a hall, with both protocols on one port."""

import asyncio
import signal
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from pathlib import Path

from pydantic import ValidationError
from starlette.types import ASGIApp, Receive, Scope, Send

from seatwise.config.control import FeedConfig
from seatwise.config.section import Address
from seatwise.control.cocon_server import Sessions
from seatwise.control.feed import FeedAccess
from seatwise.domain.errors import SeatwiseError
from seatwise.host.http_server import listen, serving
from seatwise.tools.simulator.cocon import SimulatedCocon
from seatwise.tools.simulator.hall import Hall
from seatwise.tools.simulator.plixus import plixus_app


@asynccontextmanager
async def simulating(
    hall: Hall,
    port: int,
    idle_s: float = 30,
    through: Callable[[ASGIApp], ASGIApp] = lambda app: app,
) -> AsyncIterator[None]:
    """On loopback only. `through` wraps the application, which is how tests add faults."""
    cocon, sessions = SimulatedCocon(hall, idle_s).server, Sessions(idle_s)
    plixus = plixus_app(hall, sessions)

    async def either(scope: Scope, receive: Receive, send: Send) -> None:
        await (plixus if scope["path"].startswith("/api/") else cocon)(scope, receive, send)

    try:
        listener = listen(Address("127.0.0.1", port), "control")
    except SeatwiseError:
        raise SeatwiseError(f"Cannot listen on port {port}. Choose another with --port.") from None
    with listener:
        async with serving(through(FeedAccess(either, FeedConfig())), listener):
            try:
                yield
            finally:
                cocon.sessions.close()
                sessions.close()


def hall_in_session(seats: Iterable[int], names: Iterable[str]) -> Hall:
    hall = Hall(seats=list(seats))
    for name in names:
        hall.add_delegate("", name)
    hall.start_meeting("Simulated meeting")
    return hall


def kept_in(file: Path, fresh: Hall) -> Hall:
    """The hall in this file, or else the fresh one. Each change is saved, as a database would."""
    try:
        hall = Hall.model_validate_json(file.read_bytes()) if file.exists() else fresh

        def save(*_: object) -> None:
            draft = file.with_name(f"{file.name}.new")
            draft.write_text(hall.model_dump_json(), encoding="utf-8")
            draft.replace(file)

        save()
    except OSError, ValidationError:
        raise SeatwiseError(f"Cannot keep the simulator's state in {file}. Name another.") from None
    hall.watch(save)
    return hall


async def simulate_until_stopped(hall: Hall, port: int, announce: Callable[[], None]) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with simulating(hall, port):
        announce()
        await stop.wait()
