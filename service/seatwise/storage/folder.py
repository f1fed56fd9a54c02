"""The data folder itself: its locks, its scratch space, and files that are written whole."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from seatwise.domain.errors import SeatwiseError, StorageError

SERVE_LOCK = "serve.lock"
SCRATCH = "scratch"
"""A folder for unfinished work. If a killed program leaves it behind, the next one removes it."""
LOW_DISK_BYTES = 100_000_000
RESERVE_NAME, RESERVE_BYTES = "reserve", 1_000_000
"""SQLite needs a little room even to read, so a full disk gives this file up to open."""


def tidy(data_dir: Path) -> None:
    """Call it inside `alone_in`, before the databases are opened."""
    with suppress(StorageError):
        _clear_scratch(data_dir)
    if shutil.disk_usage(data_dir).free < RESERVE_BYTES / 10:
        (data_dir / RESERVE_NAME).unlink(missing_ok=True)


def keep_reserve(data_dir: Path) -> None:
    reserve = data_dir / RESERVE_NAME
    if not reserve.exists() and shutil.disk_usage(data_dir).free > 2 * RESERVE_BYTES:
        reserve.write_bytes(os.urandom(RESERVE_BYTES))  # zeros might be compressed away


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes that path once it is whole. Only this user can read it."""
    with tempfile.TemporaryDirectory(prefix=".seatwise-", dir=path.parent) as scratch:
        (draft := Path(scratch, "unfinished")).touch(mode=0o600)
        yield draft
        sync(draft)
        draft.replace(path)
    sync(path.parent)


def write_whole(path: Path, content: bytes) -> None:
    with explained(path), replacing(path) as draft:
        draft.write_bytes(content)


def sync(path: Path) -> None:
    with _opened(path) as descriptor:
        os.fsync(descriptor)


@contextmanager
def explained(
    path: Path, advice: str = "Run as its owner, and check the free space."
) -> Iterator[None]:
    """Turns a failure to use a file into a `StorageError`."""
    try:
        yield
    except OSError as error:
        raise StorageError(f"Cannot use {path}: {error.strerror}. {advice}") from None


@contextmanager
def alone_in(data_dir: Path) -> Iterator[None]:
    """Locks the folder, for work that two programs must not do at once, such as making a file."""
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _opened(data_dir) as folder:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield


@contextmanager
def scratch_folder(data_dir: Path) -> Iterator[Path]:
    """For files with names and faces, which must not be left anywhere else."""
    folder = data_dir / SCRATCH
    with ExitStack() as stack:
        with explained(data_dir), alone_in(data_dir):
            _clear_scratch(data_dir)
            folder.mkdir(mode=0o700)
            fcntl.flock(stack.enter_context(_opened(folder)), fcntl.LOCK_EX)
        stack.callback(shutil.rmtree, folder)
        yield folder


def clear_scratch(data_dir: Path) -> None:
    """Remove what an interrupted restore has left. Raises `StorageError` while one is at work."""
    with alone_in(data_dir):
        _clear_scratch(data_dir)


@contextmanager
def only_daemon(data_dir: Path) -> Iterator[None]:
    """The kernel drops this lock however the process ends."""
    with (data_dir / SERVE_LOCK).open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SeatwiseError(
                f"Another `seatwise serve` is using {data_dir}. Stop it, or change data_dir."
            ) from None
        yield


def is_served(data_dir: Path) -> bool:
    return _is_locked(data_dir / SERVE_LOCK)


def _clear_scratch(data_dir: Path) -> None:
    if _is_locked(data_dir / SCRATCH):
        raise StorageError(f"A restore is at work in {data_dir}. Wait for it.")
    shutil.rmtree(data_dir / SCRATCH, ignore_errors=True)


def _is_locked(path: Path) -> bool:
    try:
        with _opened(path) as descriptor:
            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
