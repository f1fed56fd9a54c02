"""Follows each detection both ways, and merges the paths that agree (the paper's section 3.2)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from seatwise.domain.picture import Box
from seatwise.trainer.tracking.detection import intersection
from seatwise.trainer.tracking.klt import Corners
from seatwise.trainer.tracking.segments import VideoFrame
from seatwise.vision.faces import Face

SIMILAR = 0.6
"""The paper's T_sim."""
REACH_S = 1.3
"""How far a face is followed without being detected again."""


@dataclass(frozen=True, slots=True, eq=False)
class FacePath:
    """One face through the analysed frames of a segment."""

    boxes: NDArray[np.float64]
    """(frames, 4): x, y, width, height."""
    quality: NDArray[np.float64]
    """(frames,); 0 where the face is not followed."""
    faces: Mapping[int, Face]
    """The detections behind it, by frame."""

    def merged(self, other: FacePath) -> FacePath:
        quality = self.quality + other.quality
        share = (other.quality / np.maximum(quality, 1e-12))[:, None]
        boxes = self.boxes * (1 - share) + other.boxes * share
        return FacePath(boxes, quality, {**self.faces, **other.faces})

    def split_before(self, anchor: int) -> list[FacePath]:
        """Two paths, without the frames between this detection and the one before it."""
        frames = np.arange(len(self.boxes))
        parts = frames <= max(at for at in self.faces if at < anchor), frames >= anchor
        return [
            FacePath(
                self.boxes, self.quality * part, {at: f for at, f in self.faces.items() if part[at]}
            )
            for part in parts
        ]


def trace(frames: Sequence[VideoFrame], detections: Mapping[int, Sequence[Face]]) -> list[FacePath]:
    paths = merge(
        [_follow(frames, at, face, detections) for at in detections for face in detections[at]]
    )
    for path in paths:
        _trim(path, [other for other in paths if other is not path])
    return paths


def _trim(path: FacePath, others: Sequence[FacePath]) -> None:
    """Beyond its detections, a path ends where it runs into another: it has lost its face."""
    for way in range(max(path.faces) + 1, len(path.boxes)), range(min(path.faces) - 1, -1, -1):
        for step, at in enumerate(takewhile(path.quality.__getitem__, way)):
            box = Box(*path.boxes[at])
            seen = (o for o in others if min(o.faces) <= at <= max(o.faces))
            if any(intersection(box, Box(*other.boxes[at])) > 0.5 for other in seen):
                path.quality[way[step:]] = 0
                break


def _follow(
    frames: Sequence[VideoFrame], anchor: int, face: Face, detections: Mapping[int, Sequence[Face]]
) -> FacePath:
    """Up to the face's next detection, which takes over: so the cost is linear in the shot."""
    boxes, qualities = np.zeros((len(frames), 4)), np.zeros(len(frames))
    boxes[anchor], qualities[anchor] = _row(face.box), 1.0
    corners = Corners(frames[anchor], face.box)
    for way in range(anchor + 1, len(frames)), range(anchor - 1, -1, -1):
        places = [at for at in way if abs(frames[at].time_s - frames[anchor].time_s) <= REACH_S]
        places = places or list(way[:1])  # a still picture may last for one long frame
        done = 0
        for at, (box, quality) in zip(places, corners.follow(frames[at] for at in places)):  # noqa: B905
            boxes[at], qualities[at], done = _row(box), quality, done + 1
            if any(box.similarity(other.box) >= SIMILAR for other in detections.get(at, ())):
                break
        # Fading out hands over smoothly; a jump in the box would look like a moving mouth.
        qualities[places[:done]] *= 1 - np.arange(1, done + 1) / (done + 0.2)
    return FacePath(boxes, qualities, {anchor: face})


def merge(paths: Sequence[FacePath]) -> list[FacePath]:
    """Merge the most similar two while any are similar enough."""
    if not paths:
        return []
    left = dict(enumerate(paths))
    boxes, qualities = np.array([p.boxes for p in paths]), np.array([p.quality for p in paths])
    table = np.array([_similarities(path, boxes, qualities) for path in paths])
    np.fill_diagonal(table, 0)
    while True:
        one, other = divmod(int(table.argmax()), len(paths))
        if table[one, other] <= SIMILAR:
            return list(left.values())
        path = left[one] = left[one].merged(left.pop(other))
        boxes[one], qualities[one], qualities[other] = path.boxes, path.quality, 0
        table[one] = table[:, one] = _similarities(path, boxes, qualities)
        table[other] = table[:, other] = table[one, one] = 0


def _similarities(
    path: FacePath, boxes: NDArray[np.float64], qualities: NDArray[np.float64]
) -> NDArray[np.float64]:
    """(paths,): the Dice overlap with each, averaged over frames by both qualities."""
    (shown,) = np.nonzero(path.quality)
    own, others = path.boxes[shown], boxes[:, shown]
    own_far, others_far = own[:, :2] + own[:, 2:], others[..., :2] + others[..., 2:]
    far = np.minimum(own_far, others_far)
    common = (far - np.maximum(own[:, :2], others[..., :2])).clip(0)
    areas = own[:, 2] * own[:, 3] + others[..., 2] * others[..., 3]
    weights = path.quality[shown] * qualities[:, shown]
    total = (weights * 2 * common[..., 0] * common[..., 1] / areas).sum(axis=1)
    similarities: NDArray[np.float64] = total / np.maximum(weights.sum(axis=1), 1e-12)
    return similarities


def _row(box: Box) -> tuple[float, float, float, float]:
    return box.x, box.y, box.width, box.height
