"""The audit log: who did what. It refers to attendees by id."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from seatwise.storage.database import Database

SCHEMA = """
CREATE TABLE IF NOT EXISTS audit (
    id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, operator TEXT NOT NULL,
    action TEXT NOT NULL, details TEXT NOT NULL
)
"""
PAGE = 500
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


@dataclass(frozen=True, slots=True)
class AuditRecord:
    """One line of the audit log, as it is stored."""

    id: int
    time: datetime
    operator: str
    action: str
    """An `Action`, or a word that an earlier version used."""
    details: Mapping[str, Any]


class AuditLog:
    """The table of audit records."""

    def __init__(self, database: Database) -> None:
        self._database = database
        database.declare(SCHEMA)

    def record(self, operator: str, action: Action, /, **details: Any) -> None:
        """`details` are ids and numbers, apart from `CHANGES`. Empty ones are left out."""
        kept = {key: value for key, value in details.items() if value not in (None, [], {})}
        row = (datetime.now(UTC).timestamp(), operator, action, json.dumps(kept))
        with self._database.writing() as connection:
            connection.execute("INSERT INTO audit VALUES (NULL, ?, ?, ?, ?)", row)

    def read(self, before: int = 2**62, about: str = "") -> Iterator[AuditRecord]:
        """The newest first, a page at a time. `about` is a person's id."""
        query = "SELECT * FROM audit WHERE id < ? AND instr(details, ?) ORDER BY id DESC LIMIT ?"
        while rows := self._database.rows(query, before, about, PAGE):
            for row_id, time, operator, action, details in rows:
                at = datetime.fromtimestamp(time, UTC)
                yield AuditRecord(row_id, at, operator, action, json.loads(details))
            before = rows[-1]["id"]

    def keep_values(self, is_kept: Callable[[str, Mapping[str, Any]], bool]) -> None:
        """Remove the other old and new values. `is_kept` gets a person's id and their changes."""
        with self._database.writing() as connection:
            for record in self.read(about=f'"{CHANGES}"'):
                changes = record.details.get(CHANGES, {})
                kept = {one: values for one, values in changes.items() if is_kept(one, values)}
                if len(kept) < len(changes):
                    details = json.dumps({**record.details, CHANGES: kept})
                    query = "UPDATE audit SET details = ? WHERE id = ?"
                    connection.execute(query, (details, record.id))

    def prune(self, before: datetime) -> None:
        with self._database.writing() as connection:
            connection.execute("DELETE FROM audit WHERE time < ?", (before.timestamp(),))
