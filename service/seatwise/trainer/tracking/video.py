"""Tracks a whole video file on all cores, going on where an earlier run stopped."""

import hashlib
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from pathlib import Path

from seatwise.capture.clip import read_clip
from seatwise.domain.errors import Refused
from seatwise.host.concurrency import usable_cores
from seatwise.trainer.tracking.segments import VideoFrame, split
from seatwise.trainer.tracking.tracker import VideoTracker
from seatwise.trainer.tracking.tracks import Piece, SegmentStore

VERSION = 4
"""Raise it whenever tracking changes, so that no run resumes from older work."""
MAX_WORKERS = 4
"""Each holds a segment, and one decoder cannot feed more."""


def store_name(path: Path, tracker: VideoTracker) -> str:
    """Changes with the file's content or the method; not with a move."""
    status = path.stat()
    with path.open("rb") as file:
        digest = hashlib.sha256(file.read(1 << 20))
    digest.update(f"{status.st_size} {status.st_mtime_ns} {VERSION}".encode())
    return f"{tracker.features.fingerprint}-{digest.hexdigest()[:16]}.sqlite"


def frames_of(path: Path) -> Iterator[VideoFrame]:
    """Up to the end, or to where the file is damaged. Raises `Refused` if that is its start."""
    last_s = None
    try:
        for time_s, picture in read_clip(path):
            if last_s is None or time_s > last_s:
                yield VideoFrame(last_s := time_s, picture)
    except Refused:
        if last_s is None:
            raise
    if last_s is None:
        raise Refused("it has no pictures; save it again as MP4")


def track_video(
    path: Path, tracker: VideoTracker, store: SegmentStore, workers: int | None = None
) -> Iterator[None]:
    """Fills the store, and yields once for each second of video that is in it."""
    told, workers = 0, workers or min(usable_cores(), MAX_WORKERS)
    for done_s in _fill(path, tracker, store, workers) if not store.finished else ():
        yield from (None for _ in range(told, int(done_s)))
        told = int(done_s)


def _fill(path: Path, tracker: VideoTracker, store: SegmentStore, workers: int) -> Iterator[float]:
    running: deque[tuple[Future[list[Piece]], float]] = deque()

    def collect(leave: int) -> Iterator[float]:
        while len(running) > leave:
            future, end_s = running.popleft()
            store.add(future.result(), end_s)
            yield end_s

    pool = ThreadPoolExecutor(workers, "tracker")
    try:
        # Decoding the finished part again is cheap, and gives exactly the same segments.
        for segment in islice(split(frames_of(path)), store.segments, None):
            running.append((pool.submit(tracker.pieces, segment), segment.times_s[-1]))
            del segment
            yield from collect(leave=workers)
        yield from collect(leave=0)
        store.finish()
    finally:
        pool.shutdown(cancel_futures=True)
