"""One daemon a data folder. The kernel drops the lock however the process ends."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seatwise.domain.errors import SeatwiseError

FILE_NAME = "serve.lock"


@contextmanager
def only_daemon(data_dir: Path) -> Iterator[None]:
    with (data_dir / FILE_NAME).open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SeatwiseError(
                f"Another `seatwise serve` is using {data_dir}. Stop it, or change data_dir."
            ) from None
        yield


def is_served(data_dir: Path) -> bool:
    try:
        with (data_dir / FILE_NAME).open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
