"""The one SQLite file, which the daemon and the commands may use at the same time."""

import fcntl
import os
import shutil
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from seatwise.domain.errors import SeatwiseError

FORMAT_VERSION = 1
FILE_NAME = "seatwise.db"
BUSY_TIMEOUT_S = 15
LOW_DISK_BYTES = 100_000_000
RESERVE_NAME, RESERVE_BYTES = "reserve", 1_000_000
"""SQLite needs a little room even to read, so a full disk gives this file up to open."""


class StorageError(SeatwiseError):
    """The database cannot be read or written."""


class Database:
    """One connection, which threads take in turn. Each store declares its own tables."""

    def __init__(self, data_dir: Path) -> None:
        self.path = data_dir / FILE_NAME
        self._lock = threading.RLock()
        with self._explained(), alone_in(data_dir):
            if shutil.disk_usage(data_dir).free < RESERVE_BYTES / 10:
                (data_dir / RESERVE_NAME).unlink(missing_ok=True)
            if not self.path.exists():
                self.path.touch(mode=0o600)
            self._connection = sqlite3.connect(
                self.path, timeout=BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False
            )
            self._connection.row_factory = sqlite3.Row
            (version,) = self._connection.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise StorageError(
                    f"{self.path} has format {version}, and this Seatwise reads up to format "
                    f"{FORMAT_VERSION}. Upgrade Seatwise."
                )
            self._connection.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"
                "PRAGMA journal_size_limit = 8388608;"
            )
            if version == 0:
                self._connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def declare(self, schema: str) -> None:
        """Run `CREATE ... IF NOT EXISTS` statements, all or none."""
        with self._lock, self._explained(), self._connection:
            self._connection.executescript(f"BEGIN IMMEDIATE; {schema}; COMMIT")

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent state of the file."""
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on the disk when it ends. Nested calls join the outermost."""
        with self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    @contextmanager
    def trying(self) -> Iterator[None]:
        """Whatever is written inside the block is taken back when it ends."""
        with self.writing() as connection:
            yield
            connection.rollback()

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self._lock, self._explained():
            return self._connection.execute(query, values).fetchall()

    def write(self, query: str, rows: Iterable[Sequence[object]]) -> int:
        """Run one statement for each row of values. Returns how many rows that changed."""
        with self.writing() as connection:
            return connection.executemany(query, rows).rowcount

    @contextmanager
    def exclusively(self) -> Iterator[sqlite3.Connection]:
        """The connection outside a transaction, for the statements that need that."""
        with self._lock, self._explained():
            yield self._connection

    def scrub(self) -> None:
        """Remove deleted rows from the write-ahead log too."""
        with self.exclusively() as connection:
            busy, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if busy:
            raise StorageError(f"Another program holds {self.path} open. Close it and try again.")

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explained():
            if self._connection.in_transaction:
                yield self._connection
                return
            self._connection.execute(begin)
            with self._connection:
                yield self._connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.IntegrityError, sqlite3.ProgrammingError:
            raise
        except (sqlite3.DatabaseError, OSError) as error:
            raise StorageError(
                f"Cannot use {self.path}: {error}. Check data_dir, its permissions and the free "
                "space; restore a backup if the file is damaged."
            ) from error


def is_damaged(data_dir: Path) -> bool:
    """Reads the whole file. Raises `StorageError` if something else keeps it from opening."""
    if not (data_dir / FILE_NAME).exists():
        return False
    try:
        with closing(Database(data_dir)) as database, database.reading() as connection:
            return bool(connection.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok")
    except StorageError as error:
        code = getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return True
        raise


def discard(data_dir: Path) -> None:
    for ending in ("-wal", "-shm", ""):
        (data_dir / f"{FILE_NAME}{ending}").unlink(missing_ok=True)


def keep_reserve(data_dir: Path) -> None:
    reserve = data_dir / RESERVE_NAME
    if not reserve.exists() and shutil.disk_usage(data_dir).free > 2 * RESERVE_BYTES:
        reserve.write_bytes(os.urandom(RESERVE_BYTES))  # zeros might be compressed away


@contextmanager
def alone_in(data_dir: Path) -> Iterator[None]:
    """Locks the folder, for work that two programs must not do at once, such as making a file."""
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = os.open(data_dir, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)
