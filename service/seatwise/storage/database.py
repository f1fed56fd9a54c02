"""A connection to one of the SQLite files, which the daemon and commands may use at once."""

import shutil
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

from seatwise.domain.errors import StorageError
from seatwise.storage.formats import (
    EVENTS_FILE,
    GALLERY_FILE,
    LostFile,
    connect,
    prepare,
    status_of,
)

MIN_FREE_BYTES = 250_000
"""Several times what the largest change to the room takes."""


class Database:
    """One connection, which threads take in turn. Each store declares its own tables.

    SQLite goes on writing to a file that has been deleted. So the path is checked before each use,
    and a file that has been put in its place is opened instead.
    """

    def __init__(self, data_dir: Path, name: str = GALLERY_FILE) -> None:
        self.path = data_dir / name
        self.openings = 0
        """Grows when the file has been replaced."""
        self._lock, self._schemas = threading.RLock(), dict[str, None]()
        with self._explained():
            if name == GALLERY_FILE:
                prepare(data_dir)
            self._open()

    @cached_property
    def events_file(self) -> Database:
        """A connection to the event log's file, which is closed with this one."""
        return Database(self.path.parent, EVENTS_FILE)

    def declare(self, schema: str) -> None:
        """Run `CREATE ... IF NOT EXISTS` statements, all or none."""
        with self.exclusively() as connection, connection:
            connection.executescript(f"BEGIN IMMEDIATE; {schema}; COMMIT")
            self._schemas[schema] = None

    def check_room(self) -> None:
        """Raises `StorageError` if the disk is too full to count on the next write."""
        with self._explained():
            if shutil.disk_usage(self.path.parent).free < MIN_FREE_BYTES:
                raise StorageError(f"The disk of {self.path.parent} is full. Free some space.")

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
        with self.exclusively() as connection:
            return connection.execute(query, values).fetchall()

    def write(self, query: str, rows: Iterable[Sequence[object]]) -> int:
        """Run one statement for each row of values. Returns how many rows that changed."""
        with self.writing() as connection:
            return connection.executemany(query, rows).rowcount

    @contextmanager
    def exclusively(self) -> Iterator[sqlite3.Connection]:
        """The connection by itself, also for the statements that allow no transaction."""
        with self._lock, self._explained():
            if not self._connection.in_transaction:
                self._follow_path()
            yield self._connection

    def close(self) -> None:
        with self._lock:
            self._connection.close()
        if "events_file" in vars(self):
            self.events_file.close()

    def _open(self) -> None:
        status = status_of(self.path)
        self._connection, self._status = connect(self.path), status
        self._connection.row_factory = sqlite3.Row
        self.openings += 1
        for schema in list(self._schemas):
            self.declare(schema)

    def _follow_path(self) -> None:
        status = status_of(self.path)
        if status.st_ino != self._status.st_ino:
            replaced = self._connection
            self._open()
            replaced.close()
        elif status.st_mtime_ns != self._status.st_mtime_ns:
            self._status = status
            self._connection.execute("PRAGMA shrink_memory")  # cached pages would hide damage

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self.exclusively() as connection:
            if connection.in_transaction:
                yield connection
                return
            connection.execute(begin)
            with connection:
                yield connection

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


def is_lost(path: Path) -> bool:
    """Whether a database is missing, empty or damaged. It reads the whole file."""
    try:
        status_of(path)
        with closing(connect(path)) as connection:
            return bool(connection.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok")
    except LostFile:
        return True
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return True
        raise StorageError(f"Cannot use {path}: {error}. Check its owner and the disk.") from None
