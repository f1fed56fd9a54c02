"""Makes the two databases, and brings those of an earlier format to the present one."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from seatwise.domain.errors import StorageError
from seatwise.domain.names import name_key
from seatwise.storage.folder import alone_in, is_served, sync, tidy

FORMAT_VERSION = 2
GALLERY_FILE, EVENTS_FILE = "seatwise.db", "events.db"
"""Names and faces are only in the first. Format 1 had the tables of both in it."""
BUSY_TIMEOUT_S = 15

EVENT_TABLES = """
CREATE TABLE events (
    seq INTEGER PRIMARY KEY, time REAL NOT NULL, type TEXT NOT NULL, payload TEXT NOT NULL,
    steady_s REAL
);
CREATE INDEX events_by_type ON events (type, seq);
CREATE TABLE runs ( -- a row for each start of the daemon
    id INTEGER PRIMARY KEY, epoch TEXT NOT NULL, started_at REAL NOT NULL, alive_at REAL NOT NULL,
    last_seq INTEGER NOT NULL, stopped_cleanly INTEGER NOT NULL,
    alive_steady_s REAL, steady_offset_s REAL NOT NULL
);
CREATE TABLE memory (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE audit ( -- the lines that `AuditLog.record_calls` writes
    id INTEGER PRIMARY KEY, time REAL NOT NULL, operator TEXT NOT NULL, action TEXT NOT NULL,
    details TEXT NOT NULL
);
"""
MOVED_TABLES = {"events": "*, NULL", "runs": "*, NULL, 0", "memory": "*"}
"""The tables that leave the gallery's file of format 1, with their columns in format 2."""


class LostFile(StorageError):
    """A database that has been in use is missing or empty."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is missing or empty. {how_to_replace(path)}")


def how_to_replace(path: Path) -> str:
    """Advice for a database that is lost or damaged."""
    gallery = path.with_name(GALLERY_FILE)
    without = "move its folder away" if path == gallery else f"run `seatwise restore {gallery}`"
    return f"Restore a backup or, to go on without it, {without}."


def prepare(data_dir: Path) -> None:
    """Make the databases, or bring them to the present format. A kill at any step loses nothing."""
    with alone_in(data_dir):
        tidy(data_dir)
        gallery, events = data_dir / GALLERY_FILE, data_dir / EVENTS_FILE
        if not gallery.exists() and not events.exists():
            with _new_database(gallery, version=1):
                pass  # it becomes format 2 as any other does
        status_of(gallery)
        with closing(connect(gallery)) as connection:
            if version_of(connection, gallery) < FORMAT_VERSION:
                _migrate(connection, data_dir)


def version_of(connection: sqlite3.Connection, path: Path) -> int:
    """Raises `StorageError` for a format that is too new."""
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise StorageError(
            f"{path} has format {version}, and this Seatwise reads up to format "
            f"{FORMAT_VERSION}. Upgrade Seatwise."
        )
    return int(version)


def make_event_log(data_dir: Path) -> None:
    """An empty one, for a gallery that has come without its own."""
    with _new_database(data_dir / EVENTS_FILE, FORMAT_VERSION) as events:
        events.executescript(EVENT_TABLES)


def connect(path: Path) -> sqlite3.Connection:
    """To a file that exists. Threads may take the connection in turn."""
    uri = f"{path.absolute().as_uri()}?mode=rw"
    connection = sqlite3.connect(
        uri, timeout=BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False, uri=True
    )
    try:
        connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
            "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"
            "PRAGMA journal_size_limit = 8388608;"
        )
    except sqlite3.DatabaseError:
        connection.close()
        raise
    return connection


def status_of(path: Path) -> os.stat_result:
    """Raises `LostFile`, since SQLite would take an empty file for a new database."""
    with suppress(FileNotFoundError):
        if (status := path.stat()).st_size:
            return status
    raise LostFile(path)


def put_in_place(database: Path, target: Path) -> None:
    """Move a closed database over another, whose write-ahead log must not be applied to it."""
    database.chmod(0o600)
    sync(database)
    for ending in ("-wal", "-shm"):
        target.with_name(target.name + ending).unlink(missing_ok=True)
    database.replace(target)
    sync(target.parent)


def _migrate(gallery: sqlite3.Connection, data_dir: Path) -> None:
    """The events are copied first. Until the last commit the folder is still whole as format 1."""
    if is_served(data_dir):
        raise StorageError(
            f"An older Seatwise still runs in {data_dir}. Restart the service, which upgrades it."
        )
    tables = {name for (name,) in gallery.execute("SELECT name FROM sqlite_master")}
    with _new_database(data_dir / EVENTS_FILE, FORMAT_VERSION) as events:
        events.executescript(EVENT_TABLES)
        events.execute("ATTACH ? AS old", (str(data_dir / GALLERY_FILE),))
        for table in tables & MOVED_TABLES.keys():
            events.execute(f"INSERT INTO {table} SELECT {MOVED_TABLES[table]} FROM old.{table}")

    gallery.execute("PRAGMA secure_delete = FAST")  # events hold no names, and may fill a gigabyte
    with gallery:
        gallery.execute("BEGIN IMMEDIATE")
        for table in MOVED_TABLES:
            gallery.execute(f"DROP TABLE IF EXISTS {table}")
        for change in ("insert", "update", "delete"):
            gallery.execute(f"DROP TRIGGER IF EXISTS people_{change}")
        if "people" in tables:  # format 1 left commas and underscores in the keys
            gallery.create_function("name_key", 1, name_key)
            gallery.execute("UPDATE people SET name_key = name_key(name)")
        gallery.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    with suppress(sqlite3.OperationalError):  # it only gives space back
        gallery.execute("VACUUM")


@contextmanager
def _new_database(path: Path, version: int) -> Iterator[sqlite3.Connection]:
    """It gets its name when the block has ended."""
    draft = path.with_name(f"{path.name}.new")
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
            connection.executescript(f"PRAGMA journal_mode = OFF; PRAGMA user_version = {version}")
            yield connection
            connection.execute("PRAGMA main.journal_mode = WAL")
        put_in_place(draft, path)
    finally:
        draft.unlink(missing_ok=True)
