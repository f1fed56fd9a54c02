"""Times this machine's stages, and works out how many seats it holds."""

import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import cast

import av
import cv2
import numpy as np

from seatwise.capture.pictures import VideoPicture
from seatwise.config.recognition import AttentionConfig
from seatwise.domain.picture import Box
from seatwise.host.concurrency import usable_cores
from seatwise.tools.doctor.results import CheckResult, Installation, fail, ok
from seatwise.vision.alignment import TEMPLATE
from seatwise.vision.engine import Engine
from seatwise.vision.faces import Face

USABLE_SHARE = 0.6
"""The share of the cores to plan on. The rest is for many people sitting down at once."""
RECEIVING = 0.3
"""Receiving a second of video costs about this share of decoding a keyframe."""
VERIFIED_SHARE = 0.4
"""Of the looks at someone who talks and moves."""
IN_SERVICE = 1.2
"""With cold caches and bookkeeping, a stage costs this much more than when timed in a loop."""


@dataclass(frozen=True, slots=True)
class Stages:
    """The time that each stage takes on this machine.

    CPU milliseconds for one call, on 720p H.264 with the keyframes of a 2 Mb/s stream.
    """

    decode: float
    follow: float
    search: float
    describe: float

    def seat_ms(self, pace: AttentionConfig) -> float:
        """For each second of a settled seat."""
        verified = max(VERIFIED_SHARE, min(pace.calm_s / (pace.verify_s or pace.calm_s), 1))
        look = self.decode + self.follow + verified * (self.search + self.describe)
        return RECEIVING * self.decode + IN_SERVICE * look / pace.calm_s

    def seats(self, pace: AttentionConfig) -> int:
        cores = min(pace.threads or usable_cores(), usable_cores())
        return int(1000 * cores * USABLE_SHARE / self.seat_ms(pace))


def time_stages(engine: Engine) -> Stages:
    packets = _keyframe()

    def decode() -> VideoPicture:
        decoder = av.CodecContext.create("h264", "r")
        decoder.thread_count = 1
        frames = [frame for one in [*packets, None] for frame in decoder.decode(one)]
        return VideoPicture(frames[0])

    picture = decode()
    face = Face(Box(540, 200, 200, 240), 1, TEMPLATE * 2 + np.array([528, 200], np.float32))
    return Stages(
        decode=_milliseconds(decode),
        follow=_milliseconds(lambda: engine.detector.near(picture, face.box)),
        search=_milliseconds(lambda: engine.detector.scan(picture, 80)),
        describe=_milliseconds(lambda: engine.features.describe(picture, face)),
    )


def check_capacity(installation: Installation) -> Iterator[CheckResult]:
    config, stages = installation.config, time_stages(installation.engine)
    seats = stages.seats(config.attention)
    detail = (
        f"this machine holds about {seats} seats of 720p H.264 with a keyframe each second "
        f"(keyframe {stages.decode:.1f} ms, follow {stages.follow:.1f} ms, "
        f"search {stages.search:.1f} ms, vector {stages.describe:.1f} ms)"
    )
    if config.cluster or len(config.seats) <= seats:
        yield ok("capacity", detail)
    else:
        fix = f"It has {len(config.seats)}. Set the cameras to 640x360, or add a [cluster]."
        yield fail("capacity", detail, fix)


def _keyframe() -> list[av.Packet[av.stream.Stream]]:
    """Decoding time goes with the bits, so this is texture of about a real keyframe's 65 kB."""
    texture = np.random.default_rng(0).integers(0, 256, (45, 80, 3), np.uint8)
    image = cast(np.ndarray, cv2.resize(texture, (1280, 720), interpolation=cv2.INTER_CUBIC))
    encoder = av.CodecContext.create("libx264", "w")
    encoder.width, encoder.height, encoder.pix_fmt = 1280, 720, "yuv420p"
    encoder.time_base, encoder.options = Fraction(1, 25), {"preset": "veryfast", "qp": "33"}
    return [*encoder.encode(av.VideoFrame.from_ndarray(image, "bgr24")), *encoder.encode()]


def _milliseconds(stage: Callable[[], object]) -> float:
    times = []
    for _ in range(9):
        start = time.thread_time()
        stage()
        times.append(time.thread_time() - start)
    return 1000 * statistics.median(times)
