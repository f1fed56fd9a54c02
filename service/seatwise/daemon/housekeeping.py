"""Keeps the data folder bounded, and says when its disk runs out."""

import asyncio
import logging
import math
import shutil
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from prometheus_client import Gauge

from seatwise.host import clock
from seatwise.live.node import Node
from seatwise.storage.audit import AuditLog
from seatwise.storage.database import LOW_DISK_BYTES, StorageError, keep_reserve

log = logging.getLogger(__name__)

MEASURE_EVERY_S = 10
PRUNE_EVERY = 360


async def keep_house(node: Node) -> None:
    config = node.config
    free = Gauge("seatwise_disk_free_bytes", "Room left in the data folder", registry=node.metrics)
    free.set(math.nan)

    def prune() -> None:
        keep_reserve(config.data_dir)
        # A clock that nothing keeps right may be years out, and history cannot be had back.
        age = timedelta(days=config.retention.events_days)
        before = datetime.now(UTC) - age if clock.kept_by() else None
        node.venue.journal.event_log.prune(before, config.retention.most_events)
        if before:
            AuditLog(node.gallery.database).prune(before)

    low = False
    while True:
        for turn in range(PRUNE_EVERY):
            with suppress(StorageError, OSError):  # the journal reports a failing disk
                left = (await asyncio.to_thread(shutil.disk_usage, config.data_dir)).free
                free.set(left)
                if left < LOW_DISK_BYTES and not low:
                    log.warning("The disk of %s is nearly full. Free some space.", config.data_dir)
                low = left < LOW_DISK_BYTES
                if turn == 0:
                    await asyncio.to_thread(prune)
            await asyncio.sleep(MEASURE_EVERY_S)
