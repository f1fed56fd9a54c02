"""Clears the last traces of deleted rows from a SQLite file, without rewriting the file.

`secure_delete` overwrites a deleted row. But when SQLite has moved a row between pages earlier, a
copy can stay in the old page's unallocated region (https://sqlite.org/fileformat2.html, "B-tree
Pages"). SQLite never reads that region, so it can be set to zero in place. `VACUUM` would do too,
but it writes every face three times, and keeps every other write waiting for the disk.

This runs as a program of its own, with only the standard library: a process loses SQLite's locks
on a file as soon as it closes any other descriptor of that file.
"""

import os
import sqlite3
import struct
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}
"""By a b-tree page's first byte. Any other page starts with the top byte of a page number, which is
0 or 1 in a file of under `MAX_PAGES`. The first page starts with "S", and holds only the schema."""
MAX_PAGES = 2**25
PAGES_A_READ = 256


def clear_traces(path: Path, timeout_s: float) -> None:
    """Also empties the write-ahead log. Raises `OSError`."""
    command = [sys.executable, "-I", "-S", __file__, str(path.absolute()), str(timeout_s)]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        raise OSError(result.stderr.strip().rpartition("\n")[2] or "it was interrupted")


def _clear(path: Path, timeout_s: float) -> None:
    uri = f"{path.as_uri()}?mode=rw"
    with (
        path.open("r+b", buffering=0) as file,  # it is closed last
        closing(
            sqlite3.connect(uri, timeout=timeout_s, isolation_level=None, uri=True)
        ) as database,
    ):
        _lock_with_empty_log(database, path, time.monotonic() + timeout_s)
        page_bytes, pages, version, auto_vacuum = (
            database.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("page_size", "page_count", "user_version", "auto_vacuum")
        )
        if auto_vacuum or pages >= MAX_PAGES:
            raise sqlite3.OperationalError("its kinds of page cannot be told apart")
        if not os.path.samestat(path.stat(), os.fstat(file.fileno())):
            raise sqlite3.OperationalError("the file has just been replaced")
        for start in range(0, pages * page_bytes, PAGES_A_READ * page_bytes):
            chunk = os.pread(file.fileno(), PAGES_A_READ * page_bytes, start)
            for at in range(0, len(chunk), page_bytes):
                low, high = _unallocated(chunk, at, page_bytes)
                if chunk.count(0, low, high) < high - low:
                    os.pwrite(file.fileno(), bytes(high - low), start + low)
        os.fsync(file.fileno())
        # After a commit, every other connection drops the pages that it has cached.
        database.execute(f"PRAGMA user_version = {version}")
        database.execute("COMMIT")


def _lock_with_empty_log(database: sqlite3.Connection, path: Path, deadline: float) -> None:
    """Then the file is the whole database, and nobody else can write to it."""
    while time.monotonic() < deadline:
        busy, *_ = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if busy:
            continue
        database.execute("BEGIN IMMEDIATE")
        if path.with_name(f"{path.name}-wal").stat().st_size == 0:
            return
        database.execute("ROLLBACK")
    raise sqlite3.OperationalError("another program is using the file")


def _unallocated(chunk: bytes, at: int, page_bytes: int) -> tuple[int, int]:
    """From the end of a page's cell pointers to the start of its cells."""
    if header_bytes := HEADER_BYTES.get(chunk[at]):
        cells, content_at = struct.unpack_from(">HH", chunk, at + 3)
        if (low := header_bytes + 2 * cells) <= content_at <= page_bytes:
            return at + low, at + content_at
    return 0, 0


if __name__ == "__main__":
    _clear(Path(sys.argv[1]), float(sys.argv[2]))
