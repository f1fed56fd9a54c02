"""Serves an ASGI application inside the daemon's loop."""

import asyncio
import errno
import os
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import h11
import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from seatwise.config.section import Address
from seatwise.domain.errors import SeatwiseError
from seatwise.host.concurrency import running

STUCK_MS = 20_000
"""The kernel drops a client that takes nothing for this long."""
SENDING_S, MIN_SENT_BYTES = 10, 10_000
"""A client whose request is unfinished must send this much in each such period."""
MAX_CONNECTIONS = 2000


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


class _Connection(H11Protocol):
    """uvicorn's connection, which by itself would wait for the rest of a request for ever."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._sent_bytes, self._unfinished = 0, True
        self._timer = self.loop.call_later(SENDING_S, self._check)
        if len(self.connections) > MAX_CONNECTIONS:
            transport.close()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._sent_bytes += len(data)
        super().data_received(data)

    def on_response_complete(self) -> None:
        self._unfinished = False
        self.cycle.body = bytearray()  # what has come of a body that was refused
        super().on_response_complete()

    def _check(self) -> None:
        waiting = self.conn.their_state in (h11.IDLE, h11.SEND_BODY) and not self.flow.read_paused
        if waiting and self._unfinished and self._sent_bytes < MIN_SENT_BYTES:
            self.transport.close()
        self._sent_bytes, self._unfinished = 0, waiting
        self._timer = self.loop.call_later(SENDING_S, self._check)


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
        http=_Connection,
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
    stopped = asyncio.Event()

    async def serve() -> None:
        try:
            await server.serve([listener])
        finally:
            stopped.set()
        if not server.should_exit:
            raise SeatwiseError("The HTTP server has stopped by itself. Start Seatwise again.")

    async with running(serve()):
        try:
            yield
        finally:
            server.should_exit = True
            await stopped.wait()
