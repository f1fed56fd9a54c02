"""Follows one detection from frame to frame by its corners (the paper's section 3.2)."""

import math
from collections.abc import Iterable, Iterator
from typing import cast

import cv2
import numpy as np

from seatwise.domain.picture import Box, Image, Points
from seatwise.trainer.tracking.segments import VideoFrame, shrink_for

CORNERS = 50
MIN_CORNERS = 6
MIN_SHARE = 0.35
"""The face is lost when less than this share of its corners is left."""
STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03)


class Corners:
    """The strongest corners of a face in the frame where it was detected."""

    def __init__(self, frame: VideoFrame, box: Box) -> None:
        self._box, self._shrink = box, shrink_for(box.size)
        self._grey = frame.grey(self._shrink)
        self._centre: Points = np.array(box.centre, np.float32) / np.float32(self._shrink)
        self._size = box.size / self._shrink
        rows, columns = _around(self._centre, self._size * 0.45)
        face = self._grey[rows, columns]
        self._points: Points = np.empty((0, 2), np.float32)
        if min(face.shape) >= 8:
            found = cv2.goodFeaturesToTrack(face, CORNERS, 0.005, max(self._size / 16, 1.5))
            if found is not None:
                self._points = (found[:, 0] + (columns.start, rows.start)).astype(np.float32)
            # A dark face has little contrast, and so has the error when it is swapped for another.
            self._most_error = 3 + 0.45 * float(face.std())

    def follow(self, frames: Iterable[VideoFrame]) -> Iterator[tuple[Box, float]]:
        """The box, and the quality from 0 to 1, in each next frame until the face is lost."""
        points, before, centre, scale = self._points, self._grey, self._centre, 1.0
        offsets = centre - points
        least = max(MIN_CORNERS, MIN_SHARE * len(points))
        for frame in frames if len(points) >= least else ():
            grey = frame.grey(self._shrink)
            points, good = self._step(before, grey, points, _around(centre, self._size * scale))
            if good.sum() < least:
                return
            centre, scale, agree = fit(points[good], offsets[good])
            points, offsets, before = points[good][agree], offsets[good][agree], grey
            if not 0.5 < scale < 2:
                return
            width, height = self._box.width * scale, self._box.height * scale
            x, y = (centre * self._shrink).tolist()
            share = len(points) / len(self._points)
            yield Box(x - width / 2, y - height / 2, width, height), quality(share)

    def _step(
        self, before: Image, after: Image, points: Points, window: tuple[slice, slice]
    ) -> tuple[Points, np.ndarray]:
        if min(before[window].shape) < 8:
            return points, np.zeros(len(points), bool)
        corner = np.array([window[1].start, window[0].start], np.float32)
        start = points - corner
        moved, found, error = cv2.calcOpticalFlowPyrLK(
            before[window], after[window], start, start.copy(), None, None, (9, 9), 3, STOP
        )
        good = (found.ravel() == 1) & (error.ravel() < self._most_error)
        return cast(Points, moved + corner), good


def fit(points: Points, offsets: Points) -> tuple[Points, float, np.ndarray]:
    """The centre c and scale s that minimise the sum of |p - (c - s v)|^2, and who agrees.

    p are the points now, and v their offsets to the centre at first. Each votes for p + s v.
    """
    centred = offsets - offsets.sum(axis=0) / len(offsets)
    scale = -float(np.vdot(points, centred)) / max(float(np.vdot(centred, centred)), 1e-6)
    votes = points + scale * offsets
    centre = votes.sum(axis=0) / len(votes)
    distances = np.hypot(*(votes - centre).T)
    return centre, scale, distances <= 3.5 * distances.std() + 1


def quality(share_left: float) -> float:
    """The sigmoid that the paper suggests: good with 40 corners of 50, falling from 30 to 23."""
    return 1 / (1 + math.exp((0.53 - share_left) / 0.08))


def _around(centre: Points, reach: float) -> tuple[slice, slice]:
    x, y = (slice(max(int(at - reach), 0), max(int(at + reach) + 1, 0)) for at in centre.tolist())
    return y, x
