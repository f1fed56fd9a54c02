"""Events on a ZeroMQ PUB socket."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from ipaddress import ip_address

import zmq
import zmq.asyncio
import zmq.auth
from zmq.auth.asyncio import AsyncioAuthenticator

from seatwise.config.outputs import EventsConfig
from seatwise.domain.errors import SeatwiseError
from seatwise.host.concurrency import running
from seatwise.host.http_server import STUCK_MS, cannot_listen
from seatwise.live.event_stream import RESUMABLE, EventStream


class _PeerFilter(AsyncioAuthenticator):
    """Lets only the allowed peers subscribe.

    pyzmq allows single addresses only, and a room's peers are often a subnet.
    """

    def __init__(self, context: zmq.asyncio.Context, settings: EventsConfig) -> None:
        super().__init__(context)
        self._networks = settings.allowed_peers

    async def handle_zap_message(self, msg: list[bytes]) -> None:
        peer = ip_address(msg[3].decode().removeprefix("::ffff:").partition("%")[0])
        if not self._networks or any(peer in network for network in self._networks):
            await super().handle_zap_message(msg)
        else:
            assert self.zap_socket is not None
            self.zap_socket.send_multipart([b"1.0", msg[1], b"400", b"Not allowed", b"", b""])


@asynccontextmanager
async def publishing(settings: EventsConfig, events: EventStream) -> AsyncIterator[None]:
    """A subscriber that falls `RESUMABLE` events behind loses the newer ones, and sees the gap."""
    context = zmq.asyncio.Context()
    peer_filter = _PeerFilter(context, settings)
    socket = context.socket(zmq.PUB)
    try:
        socket.sndhwm, socket.tcp_maxrt, socket.maxmsgsize = RESUMABLE, STUCK_MS, 4096
        socket.ipv6 = ":" in settings.listen.host
        if settings.allowed_peers or settings.curve_key:
            peer_filter.start()
            socket.zap_domain = b"events"
        if settings.curve_key:
            _use_curve(socket, peer_filter, settings)
        try:
            socket.bind(f"tcp://{settings.listen}")
        except zmq.ZMQError as error:
            raise cannot_listen(settings.listen, "events", error.errno) from None

        async def relay(start: str) -> None:
            async for messages in events.follow(start):
                for message in messages:
                    await socket.send_string(message.text)

        async with running(relay(events.position)):
            yield
    finally:
        peer_filter.stop()
        socket.close(linger=200)
        context.term()


def _use_curve(
    socket: zmq.asyncio.Socket, peer_filter: _PeerFilter, settings: EventsConfig
) -> None:
    assert settings.curve_key is not None and settings.curve_clients is not None
    try:
        public, secret = zmq.auth.load_certificate(settings.curve_key)
        zmq.auth.load_certificates(settings.curve_clients)
    except (OSError, ValueError) as error:
        raise SeatwiseError(f"Cannot load the CURVE keys under [events]: {error}") from None
    if secret is None:
        raise SeatwiseError(f"{settings.curve_key} has no secret key. Use the .key_secret file.")
    peer_filter.configure_curve("events", settings.curve_clients)
    socket.curve_publickey, socket.curve_secretkey, socket.curve_server = public, secret, True
