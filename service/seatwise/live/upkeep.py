"""The daemon's background jobs: end dates, erasures, the face memory, and the size of the data."""

import asyncio
import logging
import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from datetime import datetime, timedelta

from seatwise.config.file import Config
from seatwise.domain.errors import StorageError
from seatwise.host import clock
from seatwise.host.concurrency import running
from seatwise.live.live_room import LiveRoom
from seatwise.live.recogniser import Recogniser
from seatwise.live.saved_state import SavedState
from seatwise.people import erasure
from seatwise.storage.face_memory import FaceMemory
from seatwise.storage.folder import LOW_DISK_BYTES, keep_reserve
from seatwise.storage.gallery import Gallery

log = logging.getLogger(__name__)

END_DATES_EVERY_S, FINISH_EVERY_S = 2, 10
MEASURE_EVERY_S, PRUNE_EVERY_S = 10, 3600
REMEMBER_EVERY_S = 5.0
"""Outlines drift as people move. A correction is written at once."""


async def erase_expired_people(saved: SavedState, recogniser: Recogniser) -> None:
    while True:
        try:
            await recogniser.change_gallery(erasure.erase_expired_people, saved.trusted_time())
        except StorageError as error:
            log.error("People cannot be erased on their end dates just now. %s", error)
        await asyncio.sleep(END_DATES_EVERY_S)


async def finish_erasures(gallery: Gallery) -> None:
    """Those that a full disk or a power cut has interrupted."""
    while True:
        await asyncio.to_thread(erasure.finish_if_possible, gallery)
        await asyncio.sleep(FINISH_EVERY_S)


async def prune_storage(config: Config, gallery: Gallery, saved: SavedState) -> None:
    def prune(now: datetime) -> None:
        keep_reserve(config.data_dir)
        # A clock that nothing keeps right may be years out, and history cannot be had back.
        before = now - timedelta(days=config.retention.events_days) if clock.kept_by() else None
        saved.event_log.prune(before, config.retention.most_events)
        if before:
            gallery.audit.prune(before)
            gallery.batches.prune(before)

    while True:
        with suppress(StorageError, OSError):
            await asyncio.to_thread(prune, saved.trusted_time())
        await asyncio.sleep(PRUNE_EVERY_S)


async def watch_disk(config: Config, report_free_bytes: Callable[[float], None]) -> None:
    low = False
    while True:
        with suppress(OSError):
            free = (await asyncio.to_thread(shutil.disk_usage, config.data_dir)).free
            report_free_bytes(free)
            if free < LOW_DISK_BYTES and not low:
                log.warning("The disk of %s is nearly full. Free some space.", config.data_dir)
            low = free < LOW_DISK_BYTES
        await asyncio.sleep(MEASURE_EVERY_S)


@asynccontextmanager
async def remembering_faces(live: LiveRoom, memory: FaceMemory) -> AsyncIterator[None]:
    """Keeps the face memory up to date, so that corrections stay with their faces in a restart."""
    failing, writing = False, asyncio.Lock()

    async def write() -> None:
        nonlocal failing
        async with writing:
            live.corrected.clear()
            try:
                await asyncio.to_thread(memory.write, live.faces_to_remember())
                failing = False
            except OSError as error:
                if not failing:
                    log.warning(
                        "Cannot write %s (%s), so names given by hand must be confirmed again "
                        "after a restart. Set RUNTIME_DIRECTORY to a folder in memory.",
                        memory.path,
                        error.strerror,
                    )
                failing = True

    async def keep_writing() -> None:
        while True:
            await asyncio.shield(write())
            with suppress(TimeoutError):
                async with asyncio.timeout(REMEMBER_EVERY_S):
                    await live.corrected.wait()

    try:
        async with running(keep_writing()):
            yield
    finally:
        await write()
