"""The audit log: who did what. It refers to attendees by id.

A change to people has its line in the gallery's file, in the same transaction. Any other call to
the API has its line in the event log's file, so that it never waits for the gallery.
"""

import heapq
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from seatwise.domain.errors import StorageError
from seatwise.storage.database import Database

SCHEMA = """
CREATE TABLE IF NOT EXISTS audit (
    id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, operator TEXT NOT NULL,
    action TEXT NOT NULL, details TEXT NOT NULL
)
"""
PAGE = 500
ID_STEP = 1_000_000
"""The ids of the gallery's lines are this far apart, and those of the calls fall in between."""
CHANGES = "changes"
"""The only detail that may hold personal data: by person and field, the old and the new value."""


class Action(StrEnum):
    """What can be done. The values are stored, so they never change."""

    ADD_PERSON = "add person"
    CHANGE_PERSON = "change person"
    RECORD_CONSENT = "record consent"
    MERGE_PEOPLE = "merge people"
    EXPORT_PERSON = "export person"
    ERASE_PERSON = "erase person"
    ERASE_EVERYONE = "erase everyone"
    VIEW_FACES = "view faces"
    REMOVE_SAMPLE = "remove sample"
    IMPORT_DELEGATES = "import delegates"

    ENROL = "enroll"
    START_ENROLMENT = "start enrolment"
    UPLOAD_ROSTER = "upload roster"
    UPLOAD_PHOTOS = "upload photos"
    UPLOAD_RECORDING = "upload recording"
    EDIT_DRAFT = "edit draft"
    LEAVE_PHOTO_OUT = "leave photo out"
    CAPTURE_FACES = "capture faces"
    STORE_ENROLMENT = "store enrolment"
    DISCARD_ENROLMENT = "discard enrolment"
    UNDO_BATCH = "undo batch"

    UNLEARN = "unlearn"
    EXEMPT_FROM_LEARNING = "exempt from learning"
    ALLOW_LEARNING = "allow learning"

    CORRECT_SEAT = "correct seat"
    CONFIRM_SEAT = "confirm seat"
    CONFIRM_UNVERIFIED = "confirm unverified"
    OVERRULE_PICTURE_CHECK = "overrule picture check"
    NOT_THIS_PERSON = "not this person"
    UNDO_NOT_THIS_PERSON = "undo not this person"
    CLEAR_SEAT = "clear seat"
    PAUSE_SEAT = "pause seat"
    PAUSE_ROOM = "pause room"
    VIEW_CAMERA = "view camera"

    START_MEETING = "start meeting"
    END_MEETING = "end meeting"
    EXPORT_ATTENDANCE_CSV = "export attendance csv"
    EXPORT_ATTENDANCE_XLSX = "export attendance xlsx"
    EXPORT_ATTENDANCE_JSON = "export attendance json"
    EXPORT_AUDIT_LOG = "export audit log"

    SIGN_IN = "sign in"
    SIGN_OUT = "sign out"
    ADD_OPERATOR = "add operator"
    REMOVE_OPERATOR = "remove operator"
    SHOW_TOKEN = "show token"
    ROTATE_TOKEN = "rotate token"
    BACKUP = "backup"
    RESTORE = "restore"
    SET_ROLE = "set role"
    SHOW_RECOVERY_KEY = "show recovery key"
    CONFIRM_RECOVERY_KEY = "confirm recovery key"


@dataclass(frozen=True, slots=True)
class AuditRecord:
    """One line of the audit log, as it is stored."""

    id: int
    time: datetime
    operator: str
    action: str
    """An `Action`, or a word that an earlier version used."""
    details: Mapping[str, Any]


type AuditRow = tuple[float, str, str, str]


def audit_row(operator: str, action: Action, details: Mapping[str, Any]) -> AuditRow:
    """`details` are ids and numbers, apart from `CHANGES`. Empty ones are left out."""
    kept = {key: value for key, value in details.items() if value not in (None, [], {})}
    return datetime.now(UTC).timestamp(), operator, action, json.dumps(kept)


class AuditLog:
    """The two tables of audit records, read as one."""

    def __init__(self, database: Database) -> None:
        self._gallery = database
        database.declare(SCHEMA)

    @property
    def _calls(self) -> Database:
        return self._gallery.events_file

    def record(self, operator: str, action: Action, /, **details: Any) -> None:
        row = audit_row(operator, action, details)
        self._gallery.write("INSERT INTO audit VALUES (NULL, ?, ?, ?, ?)", [row])

    def record_calls(self, rows: Sequence[AuditRow]) -> None:
        """They must hold no `CHANGES`, since no erasure reaches their file."""
        after = 0
        with suppress(StorageError):  # without the gallery, only the order suffers
            after = self._gallery.rows("SELECT ifnull(max(id), 0) FROM audit")[0][0] * ID_STEP
        next_id = "(SELECT max(ifnull(max(id), 0), ?) + 1 FROM audit)"
        query = f"INSERT INTO audit VALUES ({next_id}, ?, ?, ?, ?)"
        self._calls.write(query, [(after, *row) for row in rows])

    def skip_past_calls(self) -> None:
        """For a gallery's file that is older than the event log: its next line sorts last."""
        (last,) = self._calls.rows("SELECT ifnull(max(id), 0) FROM audit")[0]
        query = "UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = 'audit'"
        self._gallery.write(query, [(last // ID_STEP,)])

    def read(self, before: int = 2**62, about: str = "") -> Iterator[AuditRecord]:
        """The newest first, a page at a time. `about` is a person's id."""
        tables = _read(self._gallery, ID_STEP, before, about), _read(self._calls, 1, before, about)
        return heapq.merge(*tables, key=lambda record: -record.id)

    def keep_values(self, is_kept: Callable[[str, Mapping[str, Any]], bool]) -> None:
        """Remove the other old and new values. `is_kept` gets a person's id and their changes."""
        with self._gallery.writing() as connection:
            for record in _read(self._gallery, 1, 2**62, about=f'"{CHANGES}"'):
                changes = record.details.get(CHANGES, {})
                kept = {one: values for one, values in changes.items() if is_kept(one, values)}
                if len(kept) < len(changes):
                    details = json.dumps({**record.details, CHANGES: kept})
                    query = "UPDATE audit SET details = ? WHERE id = ?"
                    connection.execute(query, (details, record.id))

    def prune(self, before: datetime) -> None:
        for database in (self._gallery, self._calls):
            database.write("DELETE FROM audit WHERE time < ?", [(before.timestamp(),)])


def _read(database: Database, id_step: int, before: int, about: str) -> Iterator[AuditRecord]:
    query = "SELECT * FROM audit WHERE id < ? AND instr(details, ?) ORDER BY id DESC LIMIT ?"
    before = -(-before // id_step)
    while rows := database.rows(query, before, about, PAGE):
        for row_id, time, operator, action, details in rows:
            at = datetime.fromtimestamp(time, UTC)
            yield AuditRecord(row_id * id_step, at, operator, action, json.loads(details))
        before = rows[-1]["id"]
