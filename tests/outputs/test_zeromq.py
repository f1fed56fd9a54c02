"""Who may subscribe to events, and what happens to one who never reads."""

import asyncio
import json
import socket
from contextlib import closing, suppress

import pytest
import zmq
import zmq.asyncio
import zmq.auth
from starlette.responses import StreamingResponse

from seatwise.config.outputs import EventsConfig
from seatwise.config.section import Address
from seatwise.domain.events import PausesChanged
from seatwise.domain.seats import Moment
from seatwise.host import http_server
from seatwise.live import event_stream
from seatwise.live.event_stream import EventStream
from seatwise.live.saved_state import SavedState
from seatwise.outputs.zeromq import publishing
from seatwise.storage.database import Database
from seatwise.storage.events import EventLog
from tests.harness import free_port


@pytest.fixture
def stream(tmp_path):
    with closing(Database(tmp_path / "data")) as database:
        yield EventStream(SavedState(EventLog(database)))


def hears(stream, keys, *clients):
    """Whether each client, a dict of socket options, gets an event by the time the first does."""
    settings = EventsConfig.model_validate({"listen": f"127.0.0.1:{free_port()}"} | keys)

    async def run():
        with zmq.asyncio.Context() as context:
            sockets = []
            for options in clients:
                sockets.append(subscription := context.socket(zmq.SUB))
                source = options.pop("source", "127.0.0.1")
                for name, value in (options | {"linger": 0, "subscribe": b""}).items():
                    setattr(subscription, name, value)
                subscription.connect(f"tcp://{source}:0;{settings.listen}")
            async with publishing(settings, stream), asyncio.timeout(30):
                heard = 0
                while heard < 20:
                    stream.publish(PausesChanged(paused=[]), Moment.now())
                    heard += bool(await sockets[0].poll(50))
                    await asyncio.sleep(0.02)
                results = [bool(await one.poll(0)) for one in sockets]
            for one in sockets:
                one.close()
            return results

    return asyncio.run(run())


def test_only_allowed_peers_hear_events(stream):
    keys = {"allowed_peers": ["127.0.0.2/31"]}
    assert hears(stream, keys, {"source": "127.0.0.3"}, {}) == [True, False]


def test_only_known_curve_keys_hear_events(stream, tmp_path):
    (tmp_path / "clients").mkdir()
    server = zmq.auth.create_certificates(tmp_path, "server")[1]

    def client(folder):
        public, secret = zmq.auth.load_certificate(zmq.auth.create_certificates(folder, "c")[1])
        server_key = zmq.auth.load_certificate(server)[0]
        return {"curve_publickey": public, "curve_secretkey": secret, "curve_serverkey": server_key}

    keys = {"curve_key": server, "curve_clients": tmp_path / "clients"}
    clients = client(tmp_path / "clients"), client(tmp_path), {}
    assert hears(stream, keys, *clients) == [True, False, False]


def test_a_subscriber_that_falls_too_far_behind_gets_a_reset(stream):
    async def run():
        events = stream.follow()
        await anext(events)
        for _ in range(event_stream.RESUMABLE + 1):
            stream.publish(PausesChanged(paused=[]), Moment.now())
        return [json.loads(message.text)["type"] for message in await anext(events)]

    assert asyncio.run(run()) == ["reset"]


@pytest.mark.skipif(not hasattr(socket, "TCP_USER_TIMEOUT"), reason="needs Linux")
def test_an_http_client_that_never_reads_is_dropped(monkeypatch):
    monkeypatch.setattr(http_server, "STUCK_MS", 500)
    address, sent = Address("127.0.0.1", free_port()), []

    async def run():
        dropped = asyncio.Event()

        async def endless():
            while True:
                sent.append(65536)
                yield bytes(65536)
                await asyncio.sleep(0)

        async def app(scope, receive, send):
            with suppress(Exception):
                await StreamingResponse(endless())(scope, receive, send)
            dropped.set()

        async with http_server.serving(app, http_server.listen(address, "http")):
            with socket.create_connection((address.host, address.port)) as client:
                client.sendall(b"GET / HTTP/1.1\r\nHost: x\r\n\r\n")
                await asyncio.wait_for(dropped.wait(), 30)

    asyncio.run(run())
    assert sum(sent) < 20e6


def test_a_relay_that_fails_ends_its_owner_with_the_error(stream):
    settings = EventsConfig.model_validate({"listen": f"127.0.0.1:{free_port()}"})

    async def failing(start):
        yield []
        raise LookupError("unforeseen")

    async def run():
        async with publishing(settings, stream):
            await asyncio.sleep(30)

    stream.follow = failing
    with pytest.raises(LookupError, match="unforeseen"):
        asyncio.run(run())


def test_an_http_server_that_fails_ends_its_owner_with_the_error():
    (listener := http_server.listen(Address("127.0.0.1", free_port()), "http")).close()

    async def run():
        async with http_server.serving(StreamingResponse([]), listener):
            await asyncio.sleep(30)

    with pytest.raises(OSError, match="Bad file descriptor"):
        asyncio.run(run())
