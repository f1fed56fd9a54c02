"""A backup is one SQLite file: the database at one instant, and the record of erasures."""

import os
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from seatwise.domain.errors import SeatwiseError
from seatwise.domain.people import Person
from seatwise.people.erasure import RECORD_NAME, erase_again, erase_audit_values, wipe
from seatwise.storage.audit import Action
from seatwise.storage.database import (
    FILE_NAME,
    FORMAT_VERSION,
    Database,
    StorageError,
    discard,
    is_damaged,
)
from seatwise.storage.events import EventLog
from seatwise.storage.gallery import Gallery
from seatwise.storage.lock import is_served, only_daemon

HISTORY = {"events", "runs", "memory", "audit"}
LOCAL = {"gallery_revision", "sqlite_sequence"}
SCHEMA = """
CREATE TABLE IF NOT EXISTS removed_samples (id INTEGER, added_at TEXT, UNIQUE (id, added_at));
CREATE TRIGGER IF NOT EXISTS samples_removed AFTER DELETE ON samples
BEGIN INSERT OR IGNORE INTO removed_samples VALUES (OLD.id, OLD.added_at); END
"""
"""From the first backup on, each removal of a sample is noted, so that no restore undoes it."""


def back_up(gallery: Gallery, target: Path) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    data_dir = gallery.database.path.parent
    if target.resolve().is_relative_to(data_dir.resolve()):
        raise SeatwiseError(
            f"A backup in {data_dir} would outlast erasures there, and not outlast its disk. "
            "Name another folder."
        )
    with suppress(StorageError):  # a failing disk is the best reason for a backup
        gallery.database.declare(SCHEMA)
    try:
        with tempfile.TemporaryDirectory(prefix=".seatwise-", dir=target.parent) as scratch:
            draft = Path(scratch, FILE_NAME)
            draft.touch(mode=0o600)
            with gallery.database.exclusively() as connection:
                # Unlike a copy of the pages, this carries no trace of deleted rows.
                connection.execute("VACUUM INTO ?", (str(draft.absolute()),))
            with closing(sqlite3.connect(draft)) as copy, copy:
                copy.execute("CREATE TABLE erasures (record BLOB)")
                copy.execute("INSERT INTO erasures VALUES (?)", (_erasures(data_dir),))
            _sync(draft)
            draft.replace(target)
        _sync(target.parent)
    except (OSError, sqlite3.DatabaseError, SeatwiseError) as error:
        cause = getattr(error, "strerror", None) or error.__cause__ or error
        raise SeatwiseError(
            f"Cannot write {target}: {cause}. Check that the folder exists and has room."
        ) from None


@dataclass(frozen=True, slots=True)
class StagedBackup:
    """A checked private copy of a backup, without the people who were erased since."""

    gallery: Gallery
    erased: int


@dataclass(frozen=True, slots=True)
class Restored:
    """What a restore did."""

    people: int
    erased: int
    """People in the backup who have been erased since, and stay so."""
    has_history: bool
    """The backup has meetings and events that this installation lacked."""
    took_history: bool
    """They were restored too, which needs the daemon to be stopped."""


def restore_backup(
    file: Path, data_dir: Path, operator: str, accept: Callable[[str], None]
) -> Restored:
    """`accept` is told of each loss beforehand, and raises to stop the restore."""
    with ExitStack() as stack:
        backup, serving = stack.enter_context(staged(file, data_dir)), is_served(data_dir)
        if is_damaged(data_dir):
            if serving:
                raise SeatwiseError("The database is damaged. Stop the service, and restore again.")
            accept("The database is damaged, and will be deleted.")
            discard(data_dir)
        gallery = Gallery(stack.enter_context(closing(Database(data_dir))))
        people = {person.id for person in backup.gallery.people()}
        if newer := sum(person.id not in people for person in gallery.people()):
            accept(f"People who are not in the backup will be removed: {newer}.")
        has_history = brings_history(backup, gallery)
        if took_history := has_history and not serving:
            stack.enter_context(only_daemon(data_dir))
        restore(backup, gallery, history=took_history)
        gallery.audit.record(operator, Action.RESTORE, people_restored=len(people))
    return Restored(len(people), backup.erased, has_history, took_history)


@contextmanager
def staged(backup: Path, data_dir: Path) -> Iterator[StagedBackup]:
    with tempfile.TemporaryDirectory(prefix="seatwise-") as scratch:
        folder = Path(scratch)
        inside = _copy_checked(backup, folder / FILE_NAME)
        for record in (_erasures(data_dir), inside, _erasures(backup.parent)):
            _add_erasures(folder, record)
        with closing(Database(folder)) as database:
            gallery = _declared(database)
            yield StagedBackup(gallery, erase_again(gallery))


def brings_history(backup: StagedBackup, gallery: Gallery) -> bool:
    """Whether the backup has a past that this installation lacks, and would displace no meeting."""
    theirs, ours = EventLog(backup.gallery.database).last_run(), EventLog(gallery.database)
    known = theirs is None or any(run.started_at == theirs.started_at for run in ours.runs())
    return not known and not ours.read(kind="meeting")


def restore(backup: StagedBackup, gallery: Gallery, *, history: bool) -> None:
    """One transaction, which a running daemon takes up like an enrolment.

    With `history` the event log is replaced too, so no daemon may be running.
    """
    database, source = gallery.database, backup.gallery.database.path
    _declared(database)
    _add_erasures(database.path.parent, _erasures(source.parent))
    with database.exclusively() as connection:
        connection.execute("ATTACH ? AS backup", (str(source),))
        try:
            with database.writing():
                wishes = gallery.people()
                _copy_tables(connection, history)
                _keep_stricter(gallery, wishes)
                erase_audit_values(gallery)
        finally:
            connection.execute("DETACH backup")
    erase_again(gallery)  # someone may have been erased meanwhile
    wipe(gallery)


def _keep_stricter(gallery: Gallery, wishes: list[Person]) -> None:
    """What people have asked for since the backup still holds."""
    for wish in wishes:
        if person := gallery.person(wish.id):
            stricter = replace(
                person,
                declined=person.declined or wish.declined,
                exempt_from_learning=person.exempt_from_learning or wish.exempt_from_learning,
                erase_at=wish.erase_at,
            )
            gallery.save(stricter)


def _copy_tables(connection: sqlite3.Connection, history: bool) -> None:
    query = "SELECT name FROM {}.sqlite_master WHERE type = 'table'"
    ours, theirs = (
        {row[0] for row in connection.execute(query.format(name))} for name in ("main", "backup")
    )
    tables = sorted(ours & theirs - LOCAL - (set() if history else HISTORY))
    connection.execute("PRAGMA defer_foreign_keys = ON")
    if history:
        connection.execute(
            "INSERT INTO backup.audit SELECT NULL, time, operator, action, details FROM main.audit"
        )
        connection.execute(  # so that a new epoch starts
            "UPDATE backup.runs SET stopped_cleanly = 0 WHERE id = "
            "(SELECT max(id) FROM backup.runs)"
        )
    connection.execute(
        "INSERT OR IGNORE INTO backup.removed_samples SELECT * FROM main.removed_samples"
    )
    for table in [*tables, "removed_samples"]:  # last, since these deletions are no erasures
        connection.execute(f"DELETE FROM main.{table}")
    for table in tables:
        connection.execute(f"INSERT INTO main.{table} SELECT * FROM backup.{table}")
    connection.execute("DELETE FROM main.samples WHERE (id, added_at) IN main.removed_samples")


def _copy_checked(backup: Path, target: Path) -> bytes:
    """Returns the erasures that it records. The database from a dead board's card will do too."""
    if not backup.is_file():
        raise SeatwiseError(f"There is no backup at {backup}. Name a file from `seatwise backup`.")
    try:
        # Immutable needs no writable folder, but would miss the WAL that a crash leaves.
        mode = "mode=ro" if backup.with_name(f"{backup.name}-wal").exists() else "immutable=1"
        source = sqlite3.connect(f"{backup.absolute().as_uri()}?{mode}", uri=True)
        with closing(source), closing(sqlite3.connect(target)) as copy:
            source.backup(copy)
            (version,) = copy.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise SeatwiseError(f"{backup} is from a newer Seatwise. Upgrade this one first.")
            (state,) = copy.execute("PRAGMA integrity_check(1)").fetchone()
            if state != "ok":
                raise sqlite3.DatabaseError("it is damaged")
            copy.execute("SELECT id, name FROM people")
            copy.execute("CREATE TABLE IF NOT EXISTS erasures (record BLOB)")
            return b"\n".join(row[0] for row in copy.execute("SELECT record FROM erasures"))
    except sqlite3.DatabaseError as error:
        raise SeatwiseError(
            f"Cannot restore from {backup}: {error}. Nothing was changed; use a whole file from "
            "`seatwise backup`."
        ) from None


def _declared(database: Database) -> Gallery:
    EventLog(database)
    gallery = Gallery(database)
    database.declare(SCHEMA)
    return gallery


def _erasures(folder: Path) -> bytes:
    with _explained(record := folder / RECORD_NAME):
        return record.read_bytes() if record.exists() else b""


def _add_erasures(data_dir: Path, record: bytes) -> None:
    known = {b"", *_erasures(data_dir).splitlines()}
    if new := [line for line in record.splitlines() if line not in known]:
        with _explained(path := data_dir / RECORD_NAME):
            path.touch(mode=0o600)
            with path.open("ab") as file:
                file.write(b"\n" + b"\n".join(new))
            _sync(path)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SeatwiseError(
            f"Cannot use {path}: {error.strerror}. Check its permissions and the free space."
        ) from None


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
