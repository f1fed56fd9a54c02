"""Serves an ASGI application inside the daemon's loop."""

import asyncio
import errno
import os
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from seatwise.config.section import Address
from seatwise.domain.errors import SeatwiseError

STUCK_MS = 20_000
"""The kernel drops a client that takes nothing for this long."""


def cannot_listen(address: Address, section: str, code: int | None) -> SeatwiseError:
    fix = "Stop the program that uses it, or change" if code == errno.EADDRINUSE else "Change"
    return SeatwiseError(
        f"Cannot listen on {address}: {os.strerror(code or 0)}. {fix} `listen` under [{section}]."
    )


def listen(address: Address, section: str) -> socket.socket:
    """`section` is where the address stands in the configuration."""
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        listener = socket.create_server((address.host, address.port), family=family)
    except OSError as error:
        raise cannot_listen(address, section, error.errno) from None
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, STUCK_MS)
    return listener


class _Server(uvicorn.Server):
    """uvicorn's server, without its signal handlers."""

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # the daemon handles them


@asynccontextmanager
async def serving(
    app: ASGIApp,
    listener: socket.socket,
    certificate: Path | None = None,
    private_key: Path | None = None,
) -> AsyncIterator[None]:
    """Serves until the block ends. No request is logged, since a URL may hold a token."""
    config = uvicorn.Config(
        app,
        log_config=None,
        log_level="error",
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=1,
        ssl_certfile=certificate,
        ssl_keyfile=private_key,
    )
    try:
        config.load()
    except OSError as error:
        raise SeatwiseError(
            f"Cannot use the certificate {certificate} with its key: {error.strerror}. "
            "Check that both are PEM files that belong together."
        ) from None
    server = _Server(config)
    running = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await running
