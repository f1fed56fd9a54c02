"""What each enrolment did, kept so that it can be undone."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from seatwise.storage.database import Database

SCHEMA = """
CREATE TABLE IF NOT EXISTS batch_people ( -- the people whom a batch brought in
    person_id TEXT PRIMARY KEY REFERENCES people ON DELETE CASCADE, batch TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS batches (batch TEXT PRIMARY KEY, stored_at TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS batch_details ( -- batches of version 0.1.0 have no row here
    number INTEGER PRIMARY KEY, batch TEXT NOT NULL UNIQUE, operator TEXT NOT NULL, source TEXT
);
CREATE TABLE IF NOT EXISTS batch_entries (
    person_id TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    batch TEXT NOT NULL REFERENCES batch_details (batch) ON DELETE CASCADE,
    listed INTEGER NOT NULL, old_values TEXT NOT NULL, new_values TEXT NOT NULL,
    PRIMARY KEY (person_id, batch)
);
CREATE INDEX IF NOT EXISTS batch_entries_by_batch ON batch_entries (batch);
CREATE TABLE IF NOT EXISTS batch_samples ( -- samples that a later batch brought again
    sample_id INTEGER NOT NULL REFERENCES samples ON DELETE CASCADE, batch TEXT NOT NULL,
    PRIMARY KEY (sample_id, batch)
)
"""
LIST_QUERY = """
SELECT batch, count(DISTINCT person_id), count(origin), max(origin),
    coalesce(stored_at, min(added_at)) AS at, operator, source
FROM (
    SELECT batch, person_id, origin, added_at FROM samples WHERE batch NOT NULL
    UNION ALL SELECT batch, person_id, NULL, NULL FROM batch_people
    UNION ALL SELECT batch, person_id, NULL, NULL FROM batch_entries WHERE listed
) LEFT JOIN batches USING (batch) LEFT JOIN batch_details USING (batch)
WHERE ? IN ('', batch) GROUP BY batch ORDER BY at DESC, number DESC, batch DESC
"""


@dataclass(frozen=True, slots=True)
class Batch:
    """One enrolment that can be undone."""

    id: str
    people: int
    samples: int
    origin: str | None
    at: str
    """RFC 3339."""
    operator: str | None
    source: str | None
    """The name of its roster, folder or file."""


@dataclass(slots=True)
class BatchEntry:
    """What one batch said of one person, whether or not that was a change."""

    person_id: str
    batch: str
    listed: bool
    """False if it only said whether they are one of today's attendees."""
    old_values: dict[str, Any]
    new_values: dict[str, Any]


class Batches:
    """The tables of batches. `people/undo.py` has the rules."""

    def __init__(self, database: Database) -> None:
        self._database = database
        database.declare(SCHEMA)

    def all(self) -> list[Batch]:
        """The newest first."""
        return [Batch(*row) for row in self._database.rows(LIST_QUERY, "")]

    def find(self, batch: str) -> Batch | None:
        return next((Batch(*row) for row in self._database.rows(LIST_QUERY, batch) if batch), None)

    def begin(self, batch: str, operator: str, source: str | None) -> None:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        source = source and source.encode(errors="replace").decode()  # a path may be any bytes
        self._database.write("INSERT OR IGNORE INTO batches VALUES (?, ?)", [(batch, now)])
        query = "INSERT OR IGNORE INTO batch_details VALUES (NULL, ?, ?, ?)"
        self._database.write(query, [(batch, operator, source)])

    def sources(self) -> dict[str, str]:
        """By batch, also of those that were undone."""
        query = "SELECT batch, source FROM batch_details WHERE source NOT NULL"
        return dict(map(tuple, self._database.rows(query)))

    def erase_sources(self, batches: Iterable[str]) -> None:
        query = "UPDATE batch_details SET source = NULL WHERE batch = ?"
        self._database.write(query, [(batch,) for batch in batches])

    def people_added_by(self, batch: str) -> set[str]:
        query = "SELECT person_id FROM batch_people WHERE batch = ?"
        return {row[0] for row in self._database.rows(query, batch)}

    def set_added_by(self, person_id: str, batch: str | None) -> None:
        """With None, no undo erases this person."""
        self._database.write("DELETE FROM batch_people WHERE person_id = ?", [(person_id,)])
        if batch:
            self._database.write("INSERT INTO batch_people VALUES (?, ?)", [(person_id, batch)])

    def people_in(self, batch: str) -> set[str]:
        query = "SELECT person_id FROM batch_entries WHERE batch = ?"
        return {row[0] for row in self._database.rows(query, batch)}

    def entries_of(self, person_id: str) -> list[BatchEntry]:
        """The oldest first."""
        query = (
            "SELECT batch, listed, old_values, new_values FROM batch_entries "
            "JOIN batch_details USING (batch) WHERE person_id = ? ORDER BY number"
        )
        return [
            BatchEntry(person_id, batch, bool(listed), json.loads(old), json.loads(new))
            for batch, listed, old, new in self._database.rows(query, person_id)
        ]

    def save_entries(self, entries: Iterable[BatchEntry]) -> None:
        rows = [
            (
                one.person_id,
                one.batch,
                one.listed,
                *map(json.dumps, (one.old_values, one.new_values)),
            )
            for one in entries
        ]
        self._database.write("INSERT OR REPLACE INTO batch_entries VALUES (?, ?, ?, ?, ?)", rows)

    def note_brought_again(self, batch: str, sample_ids: Iterable[int]) -> None:
        query = "INSERT OR IGNORE INTO batch_samples SELECT id, ?1 FROM samples "
        rows = [(batch, sample_id) for sample_id in sample_ids]
        self._database.write(query + "WHERE id = ?2 AND batch != ?1", rows)

    def remove_samples(self, batch: str) -> list[str]:
        """Returns their owners. A sample that another batch brought again passes to that one."""
        with self._database.writing() as connection:
            connection.execute("DELETE FROM batch_samples WHERE batch = ?", (batch,))
            connection.execute(
                "UPDATE samples SET batch = (SELECT batch FROM batch_samples WHERE sample_id = id "
                "ORDER BY rowid) WHERE batch = ? AND id IN (SELECT sample_id FROM batch_samples)",
                (batch,),
            )
            query = "DELETE FROM samples WHERE batch = ? RETURNING person_id"
            return [row[0] for row in connection.execute(query, (batch,)).fetchall()]

    def end(self, batch: str) -> None:
        """Its name stays, for the audit log."""
        for table in ("batch_entries", "batch_people"):
            self._database.write(f"DELETE FROM {table} WHERE batch = ?", [(batch,)])

    def prune(self, before: datetime) -> None:
        """Forget the old values and file names of batches from before that time."""
        query = (
            "DELETE FROM batch_details WHERE batch IN "
            "(SELECT batch FROM batches WHERE julianday(stored_at) < julianday(?))"
        )
        self._database.write(query, [(before.isoformat(),)])
