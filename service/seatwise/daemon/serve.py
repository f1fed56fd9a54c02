"""Starts the central node, runs it, and stops it cleanly."""

import gc
import logging
import resource
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from pathlib import Path

import uvloop

from seatwise.api.app import make_app
from seatwise.api.durable import Durable
from seatwise.api.health import add_vital_signs
from seatwise.api.metrics import RoomMetrics
from seatwise.config.file import Config
from seatwise.daemon.cameras import watching
from seatwise.daemon.cluster import clustering
from seatwise.daemon.features import FEATURES
from seatwise.daemon.housekeeping import keep_house
from seatwise.daemon.probation import probation
from seatwise.daemon.reload import Reloader
from seatwise.daemon.remembering import remembering_faces
from seatwise.daemon.signals import Signals
from seatwise.daemon.supervision import supervise
from seatwise.host.concurrency import running
from seatwise.host.http_server import listen, serving
from seatwise.live.journal import Journal
from seatwise.live.live_room import LiveRoom
from seatwise.live.node import Node
from seatwise.live.recogniser import Recogniser
from seatwise.outputs.zeromq import publishing
from seatwise.storage.database import Database
from seatwise.storage.events import EventLog
from seatwise.storage.face_memory import FaceMemory
from seatwise.storage.gallery import Gallery
from seatwise.storage.lock import only_daemon
from seatwise.storage.tokens import load_tokens
from seatwise.vision.engine import load_engine

log = logging.getLogger(__name__)


def serve(config: Config, config_file: Path, signals: Signals) -> None:
    """Runs until SIGTERM or SIGINT."""

    async def run() -> None:
        async with _started(config) as (node, reloader):
            gc.collect()
            gc.freeze()  # searching all that the start loaded would stall the room for 0.1 s
            await supervise(signals, lambda: node.working, lambda: reloader.reload(config_file))

    with suppress(ValueError):  # a camera takes up to three descriptors, and shells allow 1,024
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    uvloop.run(run())


@asynccontextmanager
async def started(config: Config) -> AsyncIterator[Node]:
    """A whole node, until the block ends."""
    async with _started(config) as (node, _):
        yield node


@asynccontextmanager
async def _started(config: Config) -> AsyncIterator[tuple[Node, Reloader]]:
    """Parts stop in the reverse of this order."""
    async with AsyncExitStack() as stack:
        listener = stack.enter_context(listen(config.http.listen, "http"))
        engine = load_engine(config.engine, config.recognition)
        # The log has its own connection, so that a long import does not hold events up.
        gallery = Gallery(stack.enter_context(closing(Database(config.data_dir))))
        event_log = EventLog(stack.enter_context(closing(Database(config.data_dir))))
        stack.enter_context(only_daemon(config.data_dir))
        journal = Journal(event_log)
        venue = LiveRoom(config, engine.fingerprint, journal)
        node = Node(engine, gallery, venue, Recogniser(gallery, engine, config.recognition, venue))
        app = make_app(node, load_tokens(config.data_dir))
        app.add_middleware(Durable, journal)
        RoomMetrics(node)
        add_vital_signs(node)

        await stack.enter_async_context(publishing(config.events, journal))
        await journal.store()
        stack.push_async_callback(journal.store, final=True)
        face_memory = FaceMemory(config.data_dir)
        node.recogniser.restore(face_memory.read())
        await stack.enter_async_context(remembering_faces(venue, face_memory))
        await stack.enter_async_context(
            running(journal.beat(), journal.keep_storing(), node.recogniser.follow_gallery())
        )
        await stack.enter_async_context(running(probation(venue), keep_house(node)))
        cameras = await stack.enter_async_context(
            clustering(node, app) if config.cluster else watching(node)
        )
        for feature in FEATURES:
            await stack.enter_async_context(feature(node, app))
        http = config.http
        await stack.enter_async_context(serving(app, listener, http.certificate, http.private_key))
        stack.callback(journal.close)
        log.info(
            "Watching %d seats for %d people with the %s engine: %s, and events on tcp://%s",
            *(len(config.seats), len(venue.people), config.engine),
            *(http.local_url, config.events.listen),
        )
        yield node, Reloader(node, cameras)
