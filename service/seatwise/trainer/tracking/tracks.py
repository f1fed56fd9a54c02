"""Face tracks, how their pieces join, and how they are kept on disk so that a run can resume."""

import io
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from seatwise.domain.people import Vectors
from seatwise.domain.picture import Box
from seatwise.trainer.tracking.paths import SIMILAR

SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS pieces (id INTEGER PRIMARY KEY, segment INTEGER, track BLOB);
CREATE TABLE IF NOT EXISTS crops (id INTEGER PRIMARY KEY, jpeg BLOB);
CREATE TABLE IF NOT EXISTS progress AS SELECT 0 AS segments, 0.0 AS seconds, 0 AS finished;
"""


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


Piece = tuple[VideoTrack, list[bytes]]
"""A part of a track, with the best crops of its face. They get ids when they are stored."""


class SegmentStore:
    """The pieces of one video, for one thread."""

    def __init__(self, path: Path | None) -> None:
        """Without a path, SQLite uses a temporary file that has no name."""
        self._connection = sqlite3.connect(path or "", timeout=0)
        self._connection.executescript(SCHEMA)
        segments, seconds, finished = self._connection.execute("SELECT * FROM progress").fetchone()
        self.segments, self.seconds, self.finished = int(segments), float(seconds), bool(finished)

    def add(self, pieces: Sequence[Piece], end_s: float) -> None:
        """The next segment's."""
        with self._connection:
            insert = self._connection.execute
            for track, crops in pieces:
                ids = [insert("INSERT INTO crops VALUES (NULL, ?)", [c]).lastrowid for c in crops]
                packed = _pack(replace(track, crop_ids=np.array(ids)))
                insert("INSERT INTO pieces VALUES (NULL, ?, ?)", (self.segments, packed))
            self.segments, self.seconds = self.segments + 1, end_s
            self._connection.execute(
                "UPDATE progress SET segments = ?, seconds = ?", (self.segments, end_s)
            )

    def finish(self) -> None:
        with self._connection:
            self._connection.execute("UPDATE progress SET finished = 1")
        self.finished = True

    def pieces(self) -> Iterator[list[VideoTrack]]:
        """Segment by segment."""
        rows = self._connection.execute("SELECT segment, track FROM pieces ORDER BY id")
        for _, own in groupby(rows, key=lambda row: row[0]):
            yield [_unpack(track) for _, track in own]

    def crop(self, crop_id: int) -> bytes:
        query = "SELECT jpeg FROM crops WHERE id = ?"
        return bytes(self._connection.execute(query, (crop_id,)).fetchone()[0])

    def close(self) -> None:
        self._connection.close()


def _pack(track: VideoTrack) -> bytes:
    file = io.BytesIO()
    for field in fields(VideoTrack):
        np.save(file, getattr(track, field.name))
    return file.getvalue()


def _unpack(packed: bytes) -> VideoTrack:
    file = io.BytesIO(packed)
    return VideoTrack(*(np.load(file) for _ in fields(VideoTrack)))
