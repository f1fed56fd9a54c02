"""Keeps each finished segment on disk, so that memory stays flat and a run can resume."""

import io
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from itertools import groupby
from pathlib import Path

import numpy as np

from seatwise.trainer.tracking.tracker import Piece
from seatwise.trainer.tracking.tracks import VideoTrack

SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS pieces (id INTEGER PRIMARY KEY, segment INTEGER, track BLOB);
CREATE TABLE IF NOT EXISTS crops (id INTEGER PRIMARY KEY, jpeg BLOB);
CREATE TABLE IF NOT EXISTS progress AS SELECT 0 AS segments, 0.0 AS seconds, 0 AS finished;
"""


class SegmentStore:
    """The pieces of one video, for one thread."""

    def __init__(self, path: Path) -> None:
        self._connection = sqlite3.connect(path, timeout=0)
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
