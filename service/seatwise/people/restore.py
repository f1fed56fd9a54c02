"""Restores a backup, without bringing back anyone who was erased or any withdrawn token.

The backup is unpacked and checked in the data folder's scratch space before anything is changed.
Each later step is whole or not done, so a restore that was interrupted can be run again.
"""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from pydantic import TypeAdapter

from seatwise.config import moving
from seatwise.config.file import load_config
from seatwise.domain.errors import SeatwiseError
from seatwise.people import erasure
from seatwise.people.backup import CONFIG_NAME, FILES_FOLDER, TOKENS_NAME
from seatwise.people.restore_plan import RestorePlan, plan_restore, with_later_wishes
from seatwise.storage import archive
from seatwise.storage.audit import Action
from seatwise.storage.database import Database, is_lost
from seatwise.storage.folder import explained, only_daemon, scratch_folder, write_whole
from seatwise.storage.formats import EVENTS_FILE, GALLERY_FILE, make_event_log, put_in_place
from seatwise.storage.gallery import Gallery
from seatwise.storage.recovery_key import adopt_key, stored_key
from seatwise.storage.tokens import Tokens, adopt_tokens, adopt_withdrawals

LOCAL_TABLES = {"gallery_revision", "changed_people", "unfinished_erasures", "sqlite_sequence"}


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
    try:
        config = load_config(config_file) if config_file.exists() else None
    except SeatwiseError as error:
        raise SeatwiseError(f"{error}\nTo restore the backup's, move this file away.") from None
    data_dir = config.data_dir if config else config_file.absolute().parent / "data"
    with ExitStack() as stack:
        ours = None
        if not is_lost(data_dir / GALLERY_FILE):
            ours = Gallery(stack.enter_context(closing(Database(data_dir))))
            erasure.finish_erasures(ours)
        (folder := stack.enter_context(scratch_folder(data_dir)) / "backup").mkdir()
        own = None if key else stored_key(data_dir)
        secret = _unpack(file, [own.secret, *own.earlier] if own else [key] if key else [], folder)
        for source in (data_dir, file.parent):
            erasure.add_to_record(folder, erasure.read_record(source))
        with closing(Database(folder)) as database:
            plan = plan_restore(Gallery(database), ours, data_dir)

        plan.has_setup = (folder / CONFIG_NAME).exists()
        plan.takes_config = plan.has_setup and (everything or not (config and config.seats))
        is_bare = plan.takes_config or not (ours and ours.people())
        plan.takes_tokens = is_bare and (folder / TOKENS_NAME).exists()
        if plan.takes_config and config and config.seats:
            plan.losses.append(f"{config_file} and the certificate will be replaced.")
        if not config and not plan.has_setup:
            raise SeatwiseError(f"{file} has no configuration. Run `seatwise init` first.")
        accept(plan)

        if plan.takes_event_log:
            stack.enter_context(only_daemon(data_dir))
        if (folder / TOKENS_NAME).exists():
            tokens = TypeAdapter(Tokens).validate_json((folder / TOKENS_NAME).read_bytes())
            (adopt_tokens if plan.takes_tokens else adopt_withdrawals)(data_dir, tokens)
        if plan.takes_tokens and key and secret:
            adopt_key(data_dir, secret)
        with explained(data_dir):
            _take_databases(folder, ours, data_dir, plan.takes_event_log)
            if plan.takes_config:
                _take_config(folder, config_file, data_dir)
    with closing(Database(data_dir)) as database:
        restored = Gallery(database)
        erasure.erase_again(restored)  # someone may have been erased meanwhile
        erasure.finish_if_possible(restored)
        restored.audit.skip_past_calls()
        restored.audit.record(operator, Action.RESTORE, people_restored=plan.people)
    return plan


def _unpack(file: Path, secrets: Sequence[str], folder: Path) -> str | None:
    """Returns the key that opened it. The database from a dead board's card will do too."""
    secret = None
    try:
        with explained(file):
            encrypted = archive.is_encrypted(file)
        with explained(folder.parents[1]):  # the data folder, which may be full
            if encrypted:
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
        if not copy.execute("SELECT 1 FROM sqlite_master WHERE name = 'people'").fetchone():
            raise ValueError("it is empty, or not from Seatwise")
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
                before = {person.id: person for person in ours.people()}
                _copy_tables(connection, with_audit=history)
                for person in ours.people():
                    wished = with_later_wishes(person, before.get(person.id, person))
                    if wished != person:
                        ours.save(wished)
                erasure.erase_audit_values(ours)
                ours.note_erasure()
        finally:
            connection.execute("DETACH backup")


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
