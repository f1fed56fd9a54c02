"""A connection to NATS, made afresh whenever it fails."""

import asyncio
import logging
import secrets
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from seatwise.cluster.wire import LEASE_S
from seatwise.config.cluster import ClusterConfig
from seatwise.domain.errors import SeatwiseError

try:
    from nats import errors
    from nats.aio.client import Client
    from nats.aio.msg import Msg
    from nats.js import errors as js_errors
    from nats.js.api import StorageType
    from nats.js.kv import KeyValue
except ImportError:
    raise SeatwiseError(
        "A cluster needs the NATS client. Install it with: pip install 'seatwise[cluster]'"
    ) from None

log = logging.getLogger(__name__)
# The way that nats-py starts TLS draws this harmless warning whenever a connection ends.
logging.getLogger("asyncio").addFilter(lambda record: "eof_received()" not in str(record.msg))

ANSWER_S = 3
RETRY_S = 0.5


class BrokerUnreachable(SeatwiseError):
    """The broker is away, as it may be while a rack starts."""


class BrokerRefused(SeatwiseError):
    """The broker is there, and waiting will not make it serve this node."""


@dataclass(frozen=True, slots=True)
class BrokerConnection:
    """One open connection to NATS, with the room's subjects and bucket."""

    id: str
    room: str
    client: Client
    bucket: KeyValue

    async def send(self, subject: str, payload: bytes) -> None:
        await self.client.publish(f"{self.room}.{subject}", payload)
        _heed_cancel()

    async def receive(self, subject: str, take: Callable[[bytes], None]) -> None:
        async def deliver(message: Msg) -> None:
            take(message.data)

        await self.client.subscribe(f"{self.room}.{subject}", cb=deliver)

    async def follow(self, keys: str) -> AsyncIterator[tuple[str, bytes | None]]:
        """The bucket's present values and then each new one; None where a key is deleted."""
        watcher = await self.bucket.watch(keys, inactive_threshold=LEASE_S)
        _heed_cancel()
        async for entry in watcher:
            if entry:
                yield entry.key, None if entry.operation else entry.value

    async def read(self, key: str) -> tuple[bytes, int] | None:
        """A value and its revision."""
        try:
            entry = await self.bucket.get(key)
        except js_errors.KeyNotFoundError:
            return None
        return entry.value or b"", entry.revision or 0

    async def give_up(self, key: str, revision: int | None = None) -> None:
        """End a lease on the way out, so that nobody has to wait for it to run out."""
        with suppress(OSError, errors.Error):
            async with asyncio.timeout(0.5):
                await self.bucket.delete(key, revision)


class BrokerLink:
    """Keeps a connection to NATS open, and knows why there is none."""

    def __init__(self, settings: ClusterConfig, name: str, *, central: bool) -> None:
        self.connected = False
        self.problem: str | None = None
        self._settings, self._name, self._central = settings, name, central
        self._has_worked = False
        tls_context(settings)

    async def keep(self, job: Callable[[BrokerConnection], Awaitable[None]]) -> None:
        """Run `job` on one connection after another. It calls `works` once it is under way.

        A refusal is final only for a node that has never worked, since its set-up must be wrong.
        A node that has worked keeps trying, so that a room in session outlasts a broker's fault.
        """
        while True:
            try:
                async with connected(self._settings, self._name, self._central) as connection:
                    await job(connection)
            except (BrokerUnreachable, BrokerRefused) as fault:
                if isinstance(fault, BrokerRefused) and not self._has_worked:
                    raise
                if str(fault) != self.problem:
                    log.warning("%s", fault)
                self.problem = str(fault)
            finally:
                self.connected = False
            await pause(RETRY_S)

    def works(self) -> None:
        log.info("Connected to the broker at %s", self._settings.url)
        self.connected, self.problem, self._has_worked = True, None, True


@asynccontextmanager
async def connected(
    settings: ClusterConfig, name: str, central: bool
) -> AsyncIterator[BrokerConnection]:
    """Faults of the broker, in the block too, become `BrokerUnreachable` or `BrokerRefused`."""
    url, client, bucket = settings.url, Client(), None
    reported: list[Exception] = []

    async def note(error: Exception) -> None:
        reported[:] = [error]
        if not isinstance(error, OSError | errors.Error):
            log.error("A message from the broker could not be handled", exc_info=error)

    try:
        # The client's own reconnecting would deliver stale messages, and to an emptied bucket.
        await client.connect(
            str(url),
            name=f"seatwise {'central' if central else 'worker'} {name}",
            error_cb=note,
            user=url.user,
            password=url.secret if url.user else None,
            token=None if url.user else url.secret,
            tls=tls_context(settings),
            connect_timeout=ANSWER_S,
            allow_reconnect=False,
            max_reconnect_attempts=1,
            reconnect_time_wait=0,
        )
        bucket = await _open_bucket(client, settings.room, central)
        _heed_cancel()
        yield BrokerConnection(secrets.token_hex(8), settings.room, client, bucket)
    except (OSError, errors.Error) as error:
        last = reported[0] if reported else error
        raise _explain(settings, error, last, opening=bucket is None) from None
    finally:
        # A client that never got as far as a connection fails to close in various ways.
        with suppress(Exception):
            async with asyncio.timeout(0.5):
                await client.close()


def tls_context(settings: ClusterConfig) -> ssl.SSLContext | None:
    if not settings.tls:
        return None
    try:
        context = ssl.create_default_context(cafile=settings.ca)
        if settings.certificate:
            context.load_cert_chain(settings.certificate, settings.private_key, password="")
    except OSError as error:
        raise SeatwiseError(
            f"Cannot load the TLS files under [cluster]: {error.strerror}. Check that ca, "
            "certificate and private_key are readable PEM files with no passphrase."
        ) from None
    return context


async def pause(seconds: float) -> None:
    _heed_cancel()
    await asyncio.sleep(seconds)


def _heed_cancel() -> None:
    """nats-py swallows a cancellation that arrives while it flushes or gets a reply."""
    task = asyncio.current_task()
    if task and task.cancelling():
        raise asyncio.CancelledError


async def _open_bucket(client: Client, room: str, create: bool) -> KeyValue:
    """It is in memory, since leases are renewed every second and boards run on SD cards."""
    jetstream = client.jetstream(timeout=ANSWER_S)
    try:
        return await jetstream.key_value(room)
    except js_errors.BucketNotFoundError:
        if not create:
            raise BrokerUnreachable(
                f'No central node has opened the room "{room}" on this broker yet. Start '
                "`seatwise serve`, or check `room` under [cluster]."
            ) from None
        return await jetstream.create_key_value(
            bucket=room, ttl=LEASE_S, storage=StorageType.MEMORY
        )


def _explain(
    settings: ClusterConfig, error: Exception, reported: Exception, *, opening: bool
) -> SeatwiseError:
    """`reported` is what the client last told its callback, which often is the real cause."""
    broker, said = f"The broker at {settings.url}", f"{error} {reported}".lower()
    if "authorization violation" in said or isinstance(error, errors.AuthorizationError):
        return BrokerRefused(f"{broker} refuses these credentials. Correct them in its address.")
    if "permissions violation" in said:
        return BrokerRefused(
            f"{broker} does not let this user do its work ({reported}). "
            "Use the central node's user only there, and the workers' on workers."
        )
    if isinstance(error, errors.SecureConnWantedError):
        return BrokerRefused(f"{broker} does not offer TLS. Give it a certificate.")
    if isinstance(error, ssl.SSLCertVerificationError):
        # Not final: a board with no battery may only be waiting for the right date.
        kind = BrokerUnreachable if "not yet valid" in said else BrokerRefused
        return kind(
            f"{broker} has a certificate that cannot be trusted ({error.verify_message}). Set ca "
            "under [cluster] to its issuer's, use a host name that it lists, and check the date."
        )
    if isinstance(error, js_errors.ServiceUnavailableError):
        return BrokerRefused(f"{broker} has JetStream turned off. Start it with -js.")
    if isinstance(error, js_errors.KeyWrongLastSequenceError):
        return BrokerUnreachable("This node's lease on the room ran out. It is taking it again.")
    if isinstance(error, js_errors.APIError):
        return BrokerUnreachable(
            f"{broker} cannot keep the leases ({error.description}). See its log."
        )
    # In TLS 1.3 a refused client's handshake succeeds, and then the connection just ends.
    if settings.tls and opening and not isinstance(error, errors.NoServersError | TimeoutError):
        return BrokerUnreachable(
            f"{broker} hangs up after the TLS handshake. If it verifies clients, set certificate "
            "and private_key under [cluster] to a pair that it trusts."
        )
    return BrokerUnreachable(
        f"{broker} does not answer. Check that nats-server runs there, and the network."
    )
