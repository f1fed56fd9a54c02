"""Keeps the face memory up to date, so that corrections stay with their faces through a restart."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from seatwise.host.concurrency import running
from seatwise.live.live_room import LiveRoom
from seatwise.live.saved_seating import faces_to_remember
from seatwise.storage.face_memory import FaceMemory

log = logging.getLogger(__name__)

WRITE_EVERY_S = 5.0
"""Outlines drift as people move. A correction is written at once."""


@asynccontextmanager
async def remembering_faces(venue: LiveRoom, memory: FaceMemory) -> AsyncIterator[None]:
    failing, writing = False, asyncio.Lock()

    async def write() -> None:
        nonlocal failing
        async with writing:
            venue.corrected.clear()
            try:
                faces = faces_to_remember(venue.seating, venue.fingerprint, venue.people)
                await asyncio.to_thread(memory.write, faces)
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
                async with asyncio.timeout(WRITE_EVERY_S):
                    await venue.corrected.wait()

    try:
        async with running(keep_writing()):
            yield
    finally:
        await write()
