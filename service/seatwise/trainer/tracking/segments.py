"""Splits a video into shots, and a long shot into segments that fit in memory."""

import statistics
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from seatwise.domain.picture import Image, Picture

THUMBNAIL = (128, 72)
MIN_DISTANCE = 0.2
MIN_JUMP = 1.8
"""A cut is also this many times the recent distances, which noise and camera moves raise."""
MIN_STEP_S = 0.06
"""Frames closer than this to the last one analysed get their boxes by interpolation."""
MAX_DURATION_S = 6.0
MAX_PIXELS = 60_000_000
"""The limit for all of a segment's frames together. Each pixel takes about three bytes."""
MIN_ANCHORS = 6
ANCHOR_EVERY_S = 0.4
"""The paper's tenth frame, at 25 frames a second. Later parts of a long shot get half as many."""
FACE_PX = 44
"""A face is followed in a picture that is halved until the face is less than twice this size."""


class Cuts:
    """Finds the cuts between shots.

    A missed cut ends tracks anyway, since their points are lost; a false one splits them.
    """

    def __init__(self) -> None:
        self._before: NDArray[np.float32] | None = None
        self._recent: deque[float] = deque(maxlen=5)

    def starts_shot(self, thumbnail: Image) -> bool:
        """Call with each frame in turn, in BGR."""
        before, self._before = self._before, _histograms(thumbnail)
        if before is None:
            return True
        distance = cv2.norm(before, self._before, cv2.NORM_L1) / (2 * thumbnail[:, :, 0].size)
        usual = statistics.median(self._recent) if self._recent else 0.0
        if distance > 0.01:  # a repeated frame says nothing about what is usual
            self._recent.append(distance)
        return distance > max(MIN_DISTANCE, MIN_JUMP * usual)


def _histograms(thumbnail: Image) -> NDArray[np.float32]:
    """(4 * 30, 32): for each quadrant, 30 hues by 32 saturations."""
    hsv = cv2.cvtColor(thumbnail, cv2.COLOR_BGR2HSV)
    y, x = hsv.shape[0] // 2, hsv.shape[1] // 2
    quadrants = hsv[:y, :x], hsv[:y, x:], hsv[y:, :x], hsv[y:, x:]
    counts = [cv2.calcHist([part], [0, 1], None, [30, 32], [0, 180, 0, 256]) for part in quadrants]
    return np.vstack(counts, dtype=np.float32)


@dataclass(slots=True, eq=False)
class VideoFrame:
    """One frame of a recording, with its time."""

    time_s: float
    picture: Picture
    _greys: dict[int, Image] = field(default_factory=dict)

    def grey(self, shrink: int) -> Image:
        """The whole picture, `shrink` times smaller: a power of two."""
        if shrink not in self._greys:
            view = self.picture.view(scale=1 / shrink)
            self._greys[shrink] = cast(Image, cv2.cvtColor(view.image, cv2.COLOR_BGR2GRAY))
        return self._greys[shrink]


def shrink_for(face_px: float) -> int:
    return 1 << max(int(face_px // FACE_PX).bit_length() - 1, 0)


@dataclass(frozen=True, slots=True, eq=False)
class Segment:
    """A run of frames from one shot."""

    frames: list[VideoFrame]
    """Those to analyse, which include the first and the last."""
    times_s: list[float]
    """Of every frame."""
    continues: bool
    """Its first frame is the last of the segment before, in the same shot."""

    def anchors(self) -> list[int]:
        """The frames in which to detect faces: evenly spread, with both ends."""
        every_s, least = (
            (2 * ANCHOR_EVERY_S, 2) if self.continues else (ANCHOR_EVERY_S, MIN_ANCHORS)
        )
        count = round((self.times_s[-1] - self.times_s[0]) / every_s) + 1
        places = np.linspace(0, len(self.frames) - 1, max(count, least))
        return sorted({round(place) for place in places})


def split(frames: Iterable[VideoFrame]) -> Iterator[Segment]:
    cuts = Cuts()
    segment: Segment | None = None
    last: VideoFrame | None = None
    for frame in frames:
        picture = frame.picture
        cut = cuts.starts_shot(picture.cut(0, 0, picture.width, picture.height, THUMBNAIL))
        if segment is None or last is None:
            segment = Segment([frame], [frame.time_s], continues=False)
        elif cut or picture.bounds != last.picture.bounds:
            yield _ending_with(segment, last)
            segment = Segment([frame], [frame.time_s], continues=False)
        else:
            if last is segment.frames[-1] and _full(segment):
                yield segment
                segment = Segment(
                    [VideoFrame(last.time_s, last.picture)], [last.time_s], continues=True
                )
            segment.times_s.append(frame.time_s)
            if frame.time_s - segment.frames[-1].time_s >= MIN_STEP_S:
                segment.frames.append(frame)
        last = frame
    if segment and last:
        yield _ending_with(segment, last)


def _ending_with(segment: Segment, last: VideoFrame) -> Segment:
    if segment.frames[-1] is not last:
        segment.frames.append(last)
    return segment


def _full(segment: Segment) -> bool:
    picture = segment.frames[0].picture
    pixels = len(segment.frames) * picture.width * picture.height
    return pixels >= MAX_PIXELS or segment.times_s[-1] - segment.times_s[0] >= MAX_DURATION_S
