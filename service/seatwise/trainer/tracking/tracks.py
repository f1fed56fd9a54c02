"""Face tracks, and how the pieces of a long shot join into them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from seatwise.domain.people import Vectors
from seatwise.domain.picture import Box
from seatwise.trainer.tracking.paths import SIMILAR


@dataclass(frozen=True, slots=True, eq=False)
class VideoTrack:
    """One face through a shot, or through a segment of it."""

    times_s: NDArray[np.float64]
    """(frames,): every frame of the video in which it is followed."""
    boxes: NDArray[np.float32]
    """(frames, 4): x, y, width, height in source pixels."""
    motion_times_s: NDArray[np.float64]
    motion: NDArray[np.float32]
    """(analysed frames,): how much the mouth has moved; NaN where that cannot be told."""
    scores: NDArray[np.float32]
    """(detections,): the detector's confidence."""
    vectors: Vectors
    """(samples, features)."""
    weights: NDArray[np.float32]
    """(samples,): the quality of each, from 0 to 1."""
    crop_ids: NDArray[np.int64]
    """(crops,): the best pictures of the face, in the store."""
    crop_weights: NDArray[np.float32]

    @property
    def duration_s(self) -> float:
        return float(self.times_s[-1] - self.times_s[0])

    @property
    def confirmed(self) -> bool:
        """The paper's T_quality, which comes down to a count of the detections that agree."""
        return len(self.scores) >= 2

    def box(self, frame: int) -> Box:
        return Box(*self.boxes[frame].tolist())

    def box_at(self, time_s: float) -> Box:
        """Outside the track, that of its nearer end."""
        return self.box(min(int(np.searchsorted(self.times_s, time_s)), len(self.times_s) - 1))


def join(
    segments: Iterable[Sequence[VideoTrack]], differ: Callable[[VideoTrack, VideoTrack], bool]
) -> list[VideoTrack]:
    """Chain the pieces that meet in the frame which two segments share, unless they `differ`."""
    chains: list[list[VideoTrack]] = []
    ends: list[list[VideoTrack]] = []
    for pieces in segments:
        waiting, ends = ends, []
        for piece in pieces:
            chain = max(waiting, key=lambda chain: _meeting(chain[-1], piece), default=None)
            if chain and _meeting(chain[-1], piece) >= SIMILAR and not differ(chain[-1], piece):
                waiting.remove(chain)
            else:
                chains.append(chain := [])
            chain.append(piece)
            ends.append(chain)
    return sorted(map(_joined, chains), key=lambda track: track.times_s[0])


def _meeting(before: VideoTrack, after: VideoTrack) -> float:
    return before.box(-1).similarity(after.box(0)) if before.times_s[-1] == after.times_s[0] else 0


def _joined(chain: Sequence[VideoTrack]) -> VideoTrack:
    by_frame = "times_s", "boxes", "motion_times_s", "motion"
    return VideoTrack(
        *(
            np.concatenate(
                [getattr(chain[0], name)]
                + [getattr(piece, name)[int(name in by_frame) :] for piece in chain[1:]]
            )
            for name in (field.name for field in fields(VideoTrack))
        )
    )
