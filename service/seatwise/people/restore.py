"""Restores a backup, without bringing back anyone who was erased or any withdrawn token.

The backup is unpacked and checked in the data folder's scratch space before anything is changed.
Each later step is whole or not done, so a restore that was interrupted can be run again.
"""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import TypeAdapter

from seatwise.config import moving
from seatwise.config.file import load_config
from seatwise.domain.errors import SeatwiseError
from seatwise.domain.people import Person
from seatwise.people import erasure
from seatwise.people.backup import CONFIG_NAME, FILES_FOLDER, TOKENS_NAME
from seatwise.storage import archive
from seatwise.storage.audit import Action
from seatwise.storage.database import Database, is_lost
from seatwise.storage.events import EventLog
from seatwise.storage.folder import explained, is_served, only_daemon, scratch_folder, write_whole
from seatwise.storage.formats import EVENTS_FILE, GALLERY_FILE, make_event_log, put_in_place
from seatwise.storage.gallery import Gallery
from seatwise.storage.recovery_key import adopt_key, stored_key
from seatwise.storage.tokens import Tokens, adopt_tokens

LOCAL_TABLES = {"gallery_revision", "changed_people", "unfinished_erasures", "sqlite_sequence"}


@dataclass(slots=True)
class RestorePlan:
    """What a restore does."""

    people: int
    erased: int
    """People in the backup who have been erased since, and stay so."""
    has_history: bool = False
    """The backup has meetings and events that this installation lacks."""
    takes_history: bool = False
    """They are restored too, which needs the daemon to be stopped."""
    has_setup: bool = False
    """The backup has a configuration, as those of format 1 do not."""
    takes_tokens: bool = False
    takes_config: bool = False
    losses: list[str] = field(default_factory=list)
    """What goes for good, each as a sentence."""


def restore_backup(
    file: Path,
    config_file: Path,
    operator: str,
    accept: Callable[[RestorePlan], None],
    *,
    key: str | None = None,
    everything: bool = False,
) -> RestorePlan:
    """`accept` gets the plan before anything is changed, and raises to stop the restore."""
    if not file.is_file():
        raise SeatwiseError(f"There is no backup at {file}. Name a file from `seatwise backup`.")
    config = load_config(config_file) if config_file.exists() else None
    data_dir = config.data_dir if config else config_file.absolute().parent / "data"
    with ExitStack() as stack:
        (folder := stack.enter_context(scratch_folder(data_dir)) / "backup").mkdir()
        own = None if key else stored_key(data_dir)
        secret = _unpack(file, [own.secret, *own.earlier] if own else [key] if key else [], folder)
        ours = None
        if not is_lost(data_dir / GALLERY_FILE):
            ours = Gallery(stack.enter_context(closing(Database(data_dir))))
            erasure.finish_erasures(ours)
        for source in (data_dir, file.parent):
            erasure.add_to_record(folder, erasure.read_record(source))
        with closing(Database(folder)) as database:
            plan = _plan(Gallery(database), ours, data_dir)

        plan.has_setup = (folder / CONFIG_NAME).exists()
        plan.takes_config = plan.has_setup and (everything or not (config and config.seats))
        is_bare = plan.takes_config or not (ours and ours.people())
        plan.takes_tokens = is_bare and (folder / TOKENS_NAME).exists()
        if plan.takes_config and config and config.seats:
            plan.losses.append(f"{config_file} and the certificate will be replaced.")
        if not config and not plan.has_setup:
            raise SeatwiseError(f"{file} has no configuration. Run `seatwise init` first.")
        accept(plan)

        if plan.takes_history:
            stack.enter_context(only_daemon(data_dir))
        if plan.takes_tokens:
            tokens = TypeAdapter(Tokens).validate_json((folder / TOKENS_NAME).read_bytes())
            adopt_tokens(data_dir, tokens)
            if key and secret:
                adopt_key(data_dir, secret)
        with explained(data_dir):
            _take_databases(folder, ours, data_dir, plan.takes_history)
            if plan.takes_config:
                _take_config(folder, config_file, data_dir)
    with closing(Database(data_dir)) as database:
        audit = Gallery(database).audit
        audit.skip_past_calls()
        audit.record(operator, Action.RESTORE, people_restored=plan.people)
    return plan


def _unpack(file: Path, secrets: Sequence[str], folder: Path) -> str | None:
    """Returns the key that opened it. The database from a dead board's card will do too."""
    secret = None
    try:
        with explained(file):
            if archive.is_encrypted(file):
                secret = archive.unpack(file, secrets, folder)
            else:
                _copy_plain(file, folder)
        if is_lost(folder / GALLERY_FILE):
            raise ValueError("its gallery is damaged")
    except (ValueError, sqlite3.DatabaseError) as error:
        raise SeatwiseError(
            f"Cannot restore from {file}: {error}. Nothing was changed; use a whole file from "
            "`seatwise backup`."
        ) from None
    return secret


def _copy_plain(file: Path, folder: Path) -> None:
    with closing(sqlite3.connect(folder / GALLERY_FILE)) as copy:
        version = archive.copy_database(file, copy)
        copy.execute("SELECT id, name FROM people")
        # A backup of format 1 has the record of erasures in a table.
        copy.execute("CREATE TABLE IF NOT EXISTS erasures (record BLOB)")
        for (record,) in copy.execute("SELECT record FROM erasures").fetchall():
            erasure.add_to_record(folder, record.decode(errors="replace").splitlines())
        copy.execute("DROP TABLE erasures")
    if version > 1:
        try:
            with closing(sqlite3.connect(folder / EVENTS_FILE)) as copy:
                archive.copy_database(file.with_name(EVENTS_FILE), copy)
                copy.execute("SELECT * FROM events")
        except sqlite3.DatabaseError:
            make_event_log(folder)


def _plan(backup: Gallery, ours: Gallery | None, data_dir: Path) -> RestorePlan:
    """It also erases from the backup whoever has been erased since."""
    erasure.finish_erasures(backup)
    erased, people = erasure.erase_again(backup), {person.id for person in backup.people()}
    plan, serving = RestorePlan(len(people), erased), is_served(data_dir)
    if newer := sum(person.id not in people for person in (ours.people() if ours else ())):
        plan.losses.append(f"People who are not in the backup will be removed: {newer}.")
    if ours is None and _has_content(data_dir / GALLERY_FILE):
        plan.losses.append("The database is damaged, and will be deleted.")

    if is_lost(data_dir / EVENTS_FILE):
        if serving:
            raise SeatwiseError("The event log is lost. Stop the service, and restore again.")
        if _has_content(data_dir / EVENTS_FILE):
            plan.losses.append("The event log is damaged, and will be deleted.")
        plan.has_history = True
    elif theirs := EventLog(backup.database).last_run():
        with closing(Database(data_dir, EVENTS_FILE)) as events:
            query = (
                "SELECT 1 FROM runs WHERE started_at = ? UNION SELECT 1 FROM events WHERE type = ?"
            )
            plan.has_history = not events.rows(query, theirs.started_at.timestamp(), "meeting")
    plan.takes_history = plan.has_history and not serving
    return plan


def _has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _take_databases(folder: Path, ours: Gallery | None, data_dir: Path, history: bool) -> None:
    erasure.add_to_record(data_dir, erasure.read_record(folder))
    if history:
        _take_events(folder / EVENTS_FILE, data_dir / EVENTS_FILE)
    if ours is None:
        put_in_place(folder / GALLERY_FILE, data_dir / GALLERY_FILE)
        return
    with ours.database.exclusively() as connection:
        connection.execute("ATTACH ? AS backup", (str(folder / GALLERY_FILE),))
        try:
            # One transaction, which a running daemon takes up like an enrolment.
            with ours.database.writing():
                wishes = ours.people()
                _copy_tables(connection, with_audit=history)
                _keep_stricter(ours, wishes)
                erasure.erase_audit_values(ours)
                ours.note_erasure()
        finally:
            connection.execute("DETACH backup")
    erasure.erase_again(ours)  # someone may have been erased meanwhile
    erasure.finish_if_possible(ours)


def _take_events(backup: Path, ours: Path) -> None:
    with closing(sqlite3.connect(backup)) as events:
        if not is_lost(ours):
            events.execute("ATTACH ? AS ours", (str(ours),))
            _append_audit(events, source="ours", target="main")
        # So that a new epoch starts.
        events.execute("UPDATE runs SET stopped_cleanly = 0 WHERE id = (SELECT max(id) FROM runs)")
        events.commit()
    put_in_place(backup, ours)


def _append_audit(connection: sqlite3.Connection, source: str, target: str) -> None:
    columns = "time, operator, action, details"
    connection.execute(
        f"INSERT INTO {target}.audit SELECT NULL, {columns} FROM {source}.audit "
        f"WHERE ({columns}) NOT IN (SELECT {columns} FROM {target}.audit) ORDER BY id"
    )


def _copy_tables(connection: sqlite3.Connection, with_audit: bool) -> None:
    query = "SELECT name FROM {}.sqlite_master WHERE type = 'table'"
    ours, theirs = (
        {row[0] for row in connection.execute(query.format(name))} for name in ("main", "backup")
    )
    tables = sorted(ours & theirs - LOCAL_TABLES - (set() if with_audit else {"audit"}))
    connection.execute("PRAGMA defer_foreign_keys = ON")
    if with_audit:
        _append_audit(connection, source="main", target="backup")
    connection.execute(
        "INSERT OR IGNORE INTO backup.removed_samples SELECT * FROM main.removed_samples"
    )
    for table in [*tables, "removed_samples"]:  # last, since these deletions are no erasures
        connection.execute(f"DELETE FROM main.{table}")
    for table in tables:
        connection.execute(f"INSERT INTO main.{table} SELECT * FROM backup.{table}")
    connection.execute("DELETE FROM main.samples WHERE (id, added_at) IN main.removed_samples")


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


def _take_config(folder: Path, config_file: Path, data_dir: Path) -> None:
    named = sorted((folder / FILES_FOLDER).glob("*"))
    for path in named:
        place = moving.place_of(path.name, data_dir)
        for one in path.iterdir() if path.is_dir() else [path]:
            (target := place / one.relative_to(path)).parent.mkdir(exist_ok=True)
            write_whole(target, one.read_bytes())
    text = (folder / CONFIG_NAME).read_text("utf-8-sig")
    text = moving.moved(text, config_file, data_dir, [path.name for path in named])
    write_whole(config_file, text.encode())
