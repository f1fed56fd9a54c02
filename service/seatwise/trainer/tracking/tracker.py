"""Turns segments into pieces of tracks, and pieces into tracks."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from seatwise.config.recognition import EngineName
from seatwise.domain.people import Vector
from seatwise.domain.picture import Box, Picture
from seatwise.recognition.classifiers import load_likeness
from seatwise.recognition.scores import Likeness
from seatwise.trainer.tracking.dct import BlockDct
from seatwise.trainer.tracking.detection import classic_faces, neural_faces
from seatwise.trainer.tracking.mouths import mouth_motion, mouth_patches
from seatwise.trainer.tracking.paths import FacePath, trace
from seatwise.trainer.tracking.segments import Segment
from seatwise.trainer.tracking.tracks import Piece, VideoTrack, join
from seatwise.vision.engine import Features, load_engine
from seatwise.vision.faces import Face, judge
from seatwise.vision.portrait import crop

CLEAR_WEIGHT = 0.6
"""A face of this quality is clear enough for its vector to be trusted."""
OTHER_FACE = -4.0
"""The log-likelihood ratio under which two clear looks are of two people."""


@dataclass(frozen=True, slots=True)
class VideoTracker:
    """Finds and follows the faces in a recording. Any number of threads may share one."""

    detect: Callable[[Picture], list[Face]]
    features: Features
    samples: int
    """The most vectors of a piece. Later segments of a shot, which add less, get half as many."""
    likeness: Likeness | None = None
    """Split a track where its vectors show that it has moved to someone else, as in a call."""

    def pieces(self, segment: Segment) -> list[Piece]:
        detections = {at: self.detect(segment.frames[at].picture) for at in segment.anchors()}
        paths = trace(segment.frames, detections)
        return [piece for path in paths for piece in self._pieces(segment, path)]

    def tracks(self, segments: Iterable[Sequence[VideoTrack]]) -> list[VideoTrack]:
        """Whole tracks from each segment's pieces, in the order of their start."""

        def differ(before: VideoTrack, after: VideoTrack) -> bool:
            last, first = (own.vectors[own.weights > CLEAR_WEIGHT] for own in (before, after))
            return bool(len(last) and len(first)) and self._differ(last[-1], first[0])

        return join(segments, differ)

    def _differ(self, one: Vector, other: Vector) -> bool:
        return bool(self.likeness and self.likeness.same_person(one, other[None]) < OTHER_FACE)

    def _pieces(self, segment: Segment, path: FacePath) -> Iterator[Piece]:
        """One piece, unless the face changes on the way."""
        frames, faces = segment.frames, dict(sorted(path.faces.items()))
        weights = {at: judge(frames[at].picture, face).weight for at, face in faces.items()}

        @cache
        def describe(at: int) -> Vector:
            face = faces.get(at) or Face(Box(*path.boxes[at].tolist()), 1.0)
            return self.features.describe(frames[at].picture, face)

        looks = self._looks(weights, self.samples // (2 if segment.continues else 1))
        clear = [at for at in looks if weights.get(at, 0) > CLEAR_WEIGHT]
        others = [at for at in clear[1:] if self._differ(describe(clear[0]), describe(at))]
        if others:
            towards_other = describe(others[0]) - describe(clear[0])
            change = next(at for at in faces if at > clear[0] and describe(at) @ towards_other > 0)
            for part in path.split_before(change):
                yield from self._pieces(segment, part)
            return

        (shown,) = np.nonzero(path.quality)
        analysed_s, boxes = np.array([frames[at].time_s for at in shown]), path.boxes[shown]
        times_s = np.array([at for at in segment.times_s if analysed_s[0] <= at <= analysed_s[-1]])
        detected = {int(np.searchsorted(shown, at)): face for at, face in faces.items()}
        best = _best_of_stretches(weights, 1 if segment.continues else 3)
        track = VideoTrack(
            times_s,
            np.array([np.interp(times_s, analysed_s, side) for side in boxes.T], np.float32).T,
            analysed_s,
            mouth_motion(mouth_patches([frames[at] for at in shown], boxes, detected)),
            np.array([face.score for face in faces.values()], np.float32),
            np.array([describe(at) for at in looks]),
            np.interp(looks, list(weights), list(weights.values())).astype(np.float32),
            np.zeros(len(best), np.int64),
            np.array([weights[at] for at in best], np.float32),
        )
        yield track, [crop(frames[at].picture, faces[at].box) for at in best]

    def _looks(self, weights: Mapping[int, float], most: int) -> list[int]:
        """The frames to describe, given each detection's weight."""
        if self.likeness is None:  # the DCT needs no landmarks, so a followed box will do
            return _spread(range(min(weights), max(weights) + 1), most)
        clear = [at for at, weight in weights.items() if weight > CLEAR_WEIGHT]
        return _spread(clear, most) if len(clear) >= most else _best_of_stretches(weights, most)


def _spread(frames: Sequence[int], most: int) -> list[int]:
    """With both ends."""
    return [frames[round(at)] for at in np.linspace(0, len(frames) - 1, min(most, len(frames)))]


def _best_of_stretches(weights: Mapping[int, float], most: int) -> list[int]:
    stretches = np.array_split(list(weights), min(most, len(weights)))
    return [max(stretch.tolist(), key=weights.__getitem__) for stretch in stretches]


def load_tracker(name: EngineName, features: Features | None = None) -> VideoTracker:
    """`features` are a room's own, which take the place of the paper's DCT."""
    if name == "classic" and features is None:
        return VideoTracker(classic_faces, BlockDct(), samples=24)
    engine = load_engine(name)
    features = features or engine.features
    detect = classic_faces if name == "classic" else partial(neural_faces, engine.detector)
    return VideoTracker(detect, features, samples=5, likeness=load_likeness(features.fingerprint))
