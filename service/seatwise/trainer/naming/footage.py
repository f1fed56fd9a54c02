"""The tracks of a whole run, as the arrays that the models learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from seatwise.domain.people import Vectors
from seatwise.trainer.naming.learner import UNLABELLED, Floats, Indices
from seatwise.trainer.naming.speakers import Mouths, SpeakingTimes, Speech
from seatwise.trainer.tracking.detection import intersection
from seatwise.trainer.tracking.tracker import CLEAR_WEIGHT
from seatwise.trainer.tracking.tracks import VideoTrack

MAX_SAMPLES = 100
"""For one track. A face that is in the picture for an hour would otherwise outweigh the rest."""
MIN_WEIGHT = 0.02
NAMED = 0.8
"""The probability from which a track gets its name."""
CONFIDENT = 0.9
"""The probability from which a track counts as one person's, chosen on the episode's excerpts."""


@dataclass(frozen=True, slots=True, eq=False)
class Beliefs:
    """The likeliest name of each track, and its probability. Each array is (tracks,)."""

    names: Indices
    """The likeliest name, or `UNLABELLED`."""
    probabilities: Floats
    """Of that name."""
    people: Indices
    """Tracks that surely show one person, named or not, share a number. Others are `UNLABELLED`."""

    @property
    def sure_names(self) -> Indices:
        return np.where(self.probabilities >= NAMED, self.names, UNLABELLED)


@dataclass(frozen=True, eq=False)
class Footage:
    """All the tracks of a run, with their samples and who spoke during them."""

    vectors: Vectors
    """(samples, features), track after track."""
    weights: Floats
    """(samples,): each one's quality."""
    owners: Indices
    """(samples,): each one's track."""
    speech: Speech
    overlaps: Indices
    """(pairs, 2): tracks that are on screen together, and so show two people."""

    @classmethod
    def gather(cls, videos: Sequence[tuple[Sequence[VideoTrack], SpeakingTimes]]) -> Footage:
        """Each video's tracks are in the order of their start; there is at least one in all."""
        tracks: list[VideoTrack] = []
        speech, overlaps = [], []
        for own, speaking_times in videos:
            overlaps.append(overlapping(own) + len(tracks))
            speech += [mouths_of(own).speech(speaking_times)]
            tracks += own
        kept = [(t, slice(None, None, -(-len(t.vectors) // MAX_SAMPLES))) for t in tracks]
        weights = [track.weights[some] for track, some in kept]
        return cls(
            np.vstack([track.vectors[some] for track, some in kept]),
            np.concatenate(weights).astype(np.float64) + MIN_WEIGHT,
            np.repeat(np.arange(len(tracks)), [len(own) for own in weights]),
            Speech.stack(speech),
            np.vstack(overlaps),
        )

    @property
    def tracks(self) -> int:
        return len(self.speech.shown)

    @cached_property
    def weak_labels(self) -> Indices:
        """(tracks,)."""
        return self.speech.weak_labels(self.overlaps)

    @cached_property
    def quality(self) -> Floats:
        """(tracks,): that of the best sample."""
        starts = np.searchsorted(self.owners, np.arange(self.tracks))
        best: Floats = np.maximum.reduceat(self.weights, starts)
        return best

    def by_track(self, values: Floats | Vectors) -> Floats:
        """(samples, n) to (tracks, n): the mean, in which better samples count for more."""
        shares = self.weights / np.bincount(self.owners, self.weights)[self.owners]
        means: Floats = csr_array((shares, (self.owners, np.arange(len(shares))))) @ values
        return means


def mouths_of(tracks: Sequence[VideoTrack], most_frames: int | None = None) -> Mouths:
    """The mouth of a face that is tiny or turned away counts for little."""
    weighed = [
        (track.motion_times_s, track.motion, min(float(track.weights.mean()) / CLEAR_WEIGHT, 1.0))
        for track in tracks
    ]
    return Mouths(weighed, most_frames=most_frames)


def overlapping(tracks: Sequence[VideoTrack]) -> Indices:
    starts_s = np.array([track.times_s[0] for track in tracks])
    # Tracks that only touch, or lie on each other, may be one face that was lost and found again.
    pairs = [
        (one, other)
        for one, track in enumerate(tracks)
        for other in range(one + 1, int(np.searchsorted(starts_s, track.times_s[-1] - 0.1)))
        if intersection(track.box_at(starts_s[other]), tracks[other].box(0)) < 0.5
    ]
    return np.array(pairs, np.intp).reshape(-1, 2)
