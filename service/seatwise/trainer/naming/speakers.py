"""Which faces speak whose lines: speaker detection and weak labels (the paper's section 3.3).

The constants were chosen on the recordings that `benchmarks.trainer` measures.
"""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_closing, binary_opening
from scipy.sparse import csr_array
from scipy.special import logit

from seatwise.trainer.naming.learner import NO_PAIRS, UNLABELLED, Floats, Indices
from seatwise.trainer.speech.cues import Cue

MOVING = 0.8
"""The mouth motion, as `tracking.mouths` measures it, above which a mouth moves."""
RUN_S = 0.15
"""It must move for this long on end."""
JERK = 1.5
STUTTER_S = 0.35
"""A call's video repeats frames, so moves this much larger and this close together are a run."""
WINDOW_S = 2.0
"""About this much time is one independent look at whether a face speaks."""
SPEAKING = 0.45
LISTENING = 0.15
"""The shares of the time that mouths move. A listener's holds until their own is known."""
DRAWS = 3.0
"""How many independent observations of the mouth one window counts as."""
PRESENCE = 0.7
MIN_EVIDENCE = 0.5


class SpeakingTimes:
    """Who has the floor at each moment of one video.

    Of overlapping cues the later one has it, so a microphone left on does not claim every speech.
    """

    def __init__(self, cues: Sequence[Cue], names: Sequence[str]) -> None:
        self.names = len(names)
        numbers: dict[str | None, int] = {name: number for number, name in enumerate(names)}
        self._edges_s: Floats = np.unique([at for cue in cues for at in (cue.start_s, cue.end_s)])
        waiting = sorted(cues, key=lambda cue: -cue.start_s)
        active: list[tuple[float, float, int]] = []
        speakers, follows, last = [UNLABELLED], [UNLABELLED], UNLABELLED
        for start_s in self._edges_s:
            while waiting and waiting[-1].start_s <= start_s:
                cue = waiting.pop()
                number = numbers.get(cue.speaker, UNLABELLED)
                heapq.heappush(active, (-cue.start_s, cue.end_s, number))
            while active and active[0][1] <= start_s:
                heapq.heappop(active)
            # Two who share one cue cannot be told apart.
            tied = {entry[2] for entry in active[:3] if entry[:2] == active[0][:2]}
            speakers.append(active[0][2] if len(tied) == 1 else UNLABELLED)
            last = last if speakers[-1] == UNLABELLED else speakers[-1]
            follows.append(last if len(tied) == 1 else UNLABELLED)
        self._speakers, self._follows = np.array(speakers), np.array(follows)

    def turns_s(self) -> Floats:
        """When the floor passes from one name to another."""
        (named,) = np.nonzero(self._speakers != UNLABELLED)
        turns_s: Floats = self._edges_s[named[1:][np.diff(self._speakers[named]) != 0] - 1]
        return turns_s

    def at(self, times_s: Floats) -> Indices:
        """Each time's speaker, or `UNLABELLED`."""
        speakers: Indices = self._speakers[np.searchsorted(self._edges_s, times_s, side="right")]
        return speakers

    def possibly_at(self, times_s: Floats) -> Indices:
        """As `at`, but a line without a name may be one more of the last named speaker's."""
        speakers: Indices = self._follows[np.searchsorted(self._edges_s, times_s, side="right")]
        return speakers


@dataclass(frozen=True, slots=True, eq=False)
class Speech:
    """How long each face was shown, and moved its mouth. All are (faces, names), in windows."""

    shown: Floats
    moving: Floats
    """During that name's lines."""
    shown_otherwise: Floats
    moving_otherwise: Floats
    """During lines that are surely somebody else's."""

    @property
    def _tables(self) -> list[Floats]:
        return [self.shown, self.moving, self.shown_otherwise, self.moving_otherwise]

    @classmethod
    def stack(cls, parts: Sequence[Speech]) -> Speech:
        return cls(*np.concatenate([part._tables for part in parts], axis=1))

    def of(self, faces: Indices) -> Speech:
        return Speech(*(table[faces] for table in self._tables))

    def pooled(self, groups: Indices) -> Speech:
        """Of groups, given each face's group or `UNLABELLED`."""
        (faces,) = np.nonzero(groups != UNLABELLED)
        shape = groups.max() + 1, len(groups)
        members = csr_array((np.ones(len(faces)), (groups[faces], faces)), shape)
        return Speech(*(members @ table for table in self._tables))

    def evidence(self) -> Floats:
        """(faces, names): the log-odds that the face speaks that name's lines.

        A face is compared with itself during others' lines, so one that always moves gains nothing.
        """
        own = (self.moving_otherwise + 2 * LISTENING) / (self.shown_otherwise + 2)
        # Subtitles that are out of step make a listener seem lively, so that counts for less.
        listening = own.clip(0.04, LISTENING)
        slope = logit(SPEAKING) - logit(listening)
        even = np.maximum(np.log((1 - listening) / (1 - SPEAKING)) / slope, own + 0.04)
        evidence: Floats = DRAWS * slope * (self.moving - self.shown * even)
        return evidence

    def presence(self) -> Floats:
        """(faces, names): the log-odds from being on screen more than usual during those lines.

        Editors, tracking cameras and a call's speaker view all favour the speaker. This alone
        never outweighs a still mouth.
        """
        expected = np.outer(self.shown.sum(axis=1), self.shown.sum(axis=0)) / (
            self.shown.sum() or 1
        )
        lift = np.log((self.shown + 1e-6) / (expected + 1e-6))
        presence: Floats = PRESENCE * self.shown * lift.clip(0, 1.5)
        return presence

    def weak_labels(self, overlaps: Indices = NO_PAIRS) -> Indices:
        """(faces,): the name that a face clearly speaks for, or `UNLABELLED`.

        Clearly is by a margin over silence, over other names, and over the faces that it is on
        screen with, which `overlaps` pairs.
        """
        evidence = self.evidence()
        names, best = evidence.argmax(axis=1), evidence.max(axis=1)
        rivals = np.where(np.arange(evidence.shape[1]) == names[:, None], 0, evidence).max(axis=1)
        faces, others = np.vstack([overlaps, overlaps[:, ::-1]]).T
        np.maximum.at(rivals, faces, evidence[others, names[faces]])
        return np.where(best - rivals >= MIN_EVIDENCE, names, UNLABELLED)


class Mouths:
    """Whether each track's mouth moves in each of its frames."""

    def __init__(
        self,
        tracks: Sequence[tuple[Floats, NDArray[np.float32], float]],
        threshold: float = MOVING,
        most_frames: int | None = None,
    ) -> None:
        """A track is its frames' times, its motion in them, and a weight from 0 to 1."""
        self._tracks = len(tracks)
        rows = [np.empty((0, 4))]
        for number, (times_s, motion, weight) in enumerate(tracks):
            step_s = min(float(np.median(np.diff(times_s))), 0.25) if len(times_s) > 1 else 0.25
            run, gap = (np.ones(max(round(s / step_s), 1), bool) for s in (RUN_S, STUTTER_S))
            jerks = binary_closing(motion > JERK * threshold, gap)
            moves = binary_opening((motion > threshold) | jerks, run)
            columns = np.broadcast_arrays(number, times_s, moves, weight * step_s / WINDOW_S)
            rows.append(np.column_stack(columns)[~np.isnan(motion)])
        frames = np.vstack(rows)
        skip = len(frames) // most_frames + 1 if most_frames else 1
        owners, self._times_s, self._moves, windows = frames[::skip].T
        self._owners, self._windows = owners.astype(np.intp), windows * skip

    def speech(
        self, speaking_times: SpeakingTimes, rate: float = 1.0, shift_s: float = 0.0
    ) -> Speech:
        """With each cue taken to be at `rate` times its time, plus `shift_s`."""
        times_s = (self._times_s - shift_s) / rate

        def tally(speakers: Indices) -> Floats:
            cells = self._owners * speaking_times.names + speakers.clip(0)
            shown, size = (
                self._windows * (speakers != UNLABELLED),
                self._tracks * speaking_times.names,
            )
            sums = [np.bincount(cells, windows, size) for windows in (shown, shown * self._moves)]
            return np.array(sums, np.float64).reshape(2, -1, speaking_times.names)

        possibly = tally(speaking_times.possibly_at(times_s))
        return Speech(
            *tally(speaking_times.at(times_s)), *(possibly.sum(axis=2, keepdims=True) - possibly)
        )
