"""Wires the parts of the service together, starts them, and stops them cleanly."""

import asyncio
import gc
import logging
import resource
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from dataclasses import dataclass
from pathlib import Path

import uvloop
from prometheus_client import CollectorRegistry

from seatwise.api.app import make_app
from seatwise.api.keyring import Keyring
from seatwise.api.metrics import RoomMetrics
from seatwise.config.control import ControlConfig, FeedConfig
from seatwise.config.file import Config
from seatwise.daemon.cameras import StartCameras, cluster_cameras, local_cameras
from seatwise.daemon.reload import Reloader
from seatwise.daemon.signals import Signals
from seatwise.daemon.supervision import supervise
from seatwise.domain.control import ControlReporter
from seatwise.host.concurrency import running
from seatwise.host.http_server import listen, serving
from seatwise.live import upkeep
from seatwise.live.backups import Backups
from seatwise.live.drafts import OpenDrafts
from seatwise.live.learning import learning
from seatwise.live.live_room import LiveRoom
from seatwise.live.recogniser import Recogniser
from seatwise.live.restored_seats import expire_restored_seats
from seatwise.live.saved_state import SavedState
from seatwise.live.speakers import Speakers
from seatwise.outputs.zeromq import publishing
from seatwise.people.erasure import erase_again
from seatwise.storage.database import Database
from seatwise.storage.events import EventLog
from seatwise.storage.face_memory import FaceMemory
from seatwise.storage.folder import only_daemon
from seatwise.storage.gallery import Gallery
from seatwise.storage.tokens import load_tokens
from seatwise.vision.engine import load_engine

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class RunningService:
    """What the caller of `started` gets."""

    live: LiveRoom
    recogniser: Recogniser
    reloader: Reloader


def serve(
    config: Config, config_file: Path, signals: Signals, start_cameras: StartCameras | None = None
) -> None:
    """Runs until SIGTERM or SIGINT."""

    async def run() -> None:
        async with started(config, start_cameras, config_file) as service:
            gc.collect()
            gc.freeze()  # searching all that the start loaded would stall the room for 0.1 s
            is_working = service.recogniser.is_working
            await supervise(signals, is_working, lambda: service.reloader.reload(config_file))

    with suppress(ValueError):  # a camera takes up to three descriptors, and shells allow 1,024
        limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))
    uvloop.run(run())


@asynccontextmanager
async def started(
    config: Config, start_cameras: StartCameras | None = None, config_file: Path | None = None
) -> AsyncIterator[RunningService]:
    """The whole service, until the block ends. Its parts stop in the reverse of this order.

    `start_cameras` gives looks from somewhere else than the configured cameras or workers.
    """
    async with AsyncExitStack() as stack:
        enter, start = stack.enter_context, stack.enter_async_context
        listener = enter(listen(config.http.listen, "http"))
        engine = load_engine(config.engine, config.recognition)
        # The event log has connections of its own, so that it never waits for the gallery.
        gallery = Gallery(enter(closing(Database(config.data_dir))))
        event_log = EventLog(enter(closing(Database(config.data_dir))))
        enter(only_daemon(config.data_dir))
        if count := erase_again(gallery):
            log.warning(
                "The database held %d people who had been erased. They are gone again.", count
            )
        keyring = Keyring(load_tokens(config.data_dir), config.data_dir, config.http.listen.port)

        saved, registry = SavedState(event_log), CollectorRegistry()
        live = LiveRoom(config, engine.fingerprint, saved)
        recogniser = Recogniser(gallery, engine, config.recognition, live)
        metrics = RoomMetrics(live, recogniser, registry)
        await start(publishing(config.events, live.events))
        await saved.store()
        stack.push_async_callback(saved.store, final=True)
        face_memory = FaceMemory(config.data_dir)
        recogniser.restore(face_memory.read())
        await start(upkeep.remembering_faces(live, face_memory))
        drafts, backups = OpenDrafts(live, recogniser), Backups(live, config_file)
        await start(
            running(
                live.events.beat(),
                saved.keep_storing(live.is_in_use),
                recogniser.follow_gallery(),
                keyring.follow_files(),
                drafts.keep_tidy(),
                backups.make_nightly(),
                expire_restored_seats(live),
                upkeep.erase_expired_people(saved, recogniser),
                upkeep.finish_erasures(gallery),
                upkeep.prune_storage(config, gallery, saved),
                upkeep.watch_disk(config, metrics.free_bytes.set),
            )
        )
        await asyncio.sleep(0)  # `expire_restored_seats` must note the seats before any look

        start_cameras = start_cameras or (cluster_cameras if config.cluster else local_cameras)
        cameras = await start(start_cameras(live, engine, recogniser.report, registry))
        speakers, link = Speakers(live), None
        if config.cocon.feed:
            await start(_feeding(config.cocon.feed, live, speakers))
        if config.control:
            link = await start(_linked(config.control, live, recogniser, speakers))
        else:
            live.set_badges({})  # nothing else would take out a badge that an earlier run left
        if config.learning.enabled:
            await start(learning(live, gallery))

        app = make_app(
            live=live,
            recogniser=recogniser,
            microphones=speakers,
            drafts=drafts,
            backups=backups,
            keyring=keyring,
            registry=registry,
            link=link,
            describe_cluster=cameras.describe_cluster,
        )
        await start(serving(app, listener, config.http.certificate, config.http.private_key))
        stack.callback(live.events.close)
        log.info(
            "Watching %d seats for %d people with the %s engine: %s, and events on tcp://%s",
            len(config.seats),
            len(live.people),
            config.engine,
            config.http.local_url,
            config.events.listen,
        )
        yield RunningService(live, recogniser, Reloader(live, cameras, registry))


@asynccontextmanager
async def _feeding(settings: FeedConfig, live: LiveRoom, speakers: Speakers) -> AsyncIterator[None]:
    from seatwise.control.feed import CoconFeed, FeedAccess

    server = CoconFeed(live, speakers).server
    with listen(settings.listen, "cocon.feed") as listener:
        async with serving(FeedAccess(server, settings), listener):
            log.info("The CoCon feed is at http://%s/CoCon", settings.listen)
            try:
                yield
            finally:
                server.sessions.close()


@asynccontextmanager
async def _linked(
    settings: ControlConfig, live: LiveRoom, recogniser: Recogniser, speakers: Speakers
) -> AsyncIterator[ControlReporter]:
    from seatwise.control.drivers import opened_driver
    from seatwise.control.link import ControlLink

    async with opened_driver(settings) as driver:
        link = ControlLink(settings, driver, live, recogniser, speakers)
        async with running(link.keep_listening(), link.keep_reconciling()):
            yield link
