"""Shot boundaries from the hue and saturation of each quadrant (the paper's section 3.2)."""

import statistics
from collections import deque

import cv2
import numpy as np
from numpy.typing import NDArray

from seatwise.domain.picture import Image

THUMBNAIL = (128, 72)
MIN_DISTANCE = 0.2
MIN_JUMP = 1.8
"""A cut is also this many times the recent distances, which noise and camera moves raise."""


class Cuts:
    """A missed cut ends tracks anyway, since their points are lost; a false one splits them."""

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
