"""The parts of a running central node, as each of its features gets them."""

import time
from dataclasses import dataclass, field

from prometheus_client import CollectorRegistry

from seatwise.config.file import Config
from seatwise.live.live_room import LiveRoom
from seatwise.live.recogniser import Recogniser
from seatwise.storage.gallery import Gallery
from seatwise.vision.engine import Engine

STALLED_S = 20


@dataclass(frozen=True, slots=True)
class Node:
    engine: Engine
    gallery: Gallery
    """It waits on the disk, so call it through `asyncio.to_thread`."""
    venue: LiveRoom
    recogniser: Recogniser
    metrics: CollectorRegistry = field(default_factory=CollectorRegistry)

    @property
    def config(self) -> Config:
        return self.venue.config

    @property
    def working(self) -> bool:
        """Looks reach the room. Even a lost camera reports, so silence means a stall."""
        return not self.config.seats or time.monotonic() - self.recogniser.observed_at < STALLED_S
