"""People and their samples. Vectors are only a cache, keyed by the engine's fingerprint."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from seatwise.domain.errors import Refused
from seatwise.domain.names import name_key
from seatwise.domain.people import (
    LEARNED,
    LIVE,
    Consent,
    Person,
    Sample,
    StoredSample,
    Vector,
    Vectors,
)
from seatwise.storage.audit import AuditLog
from seatwise.storage.batches import Batches
from seatwise.storage.database import Database

SCHEMA = """
CREATE TABLE IF NOT EXISTS people (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, name_key TEXT NOT NULL, external_id TEXT UNIQUE,
    title TEXT, delegation TEXT, consent_at TEXT, consent_notice TEXT, consent_by TEXT,
    declined INTEGER NOT NULL, exempt_from_learning INTEGER NOT NULL, erase_at TEXT
);
CREATE INDEX IF NOT EXISTS people_by_name ON people (name_key);
CREATE TABLE IF NOT EXISTS samples (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person_id TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    digest TEXT NOT NULL, quality REAL NOT NULL, origin TEXT NOT NULL, batch TEXT,
    added_at TEXT NOT NULL, UNIQUE (person_id, digest)
);
CREATE INDEX IF NOT EXISTS samples_by_batch ON samples (batch);
CREATE TABLE IF NOT EXISTS crops (
    sample_id INTEGER PRIMARY KEY REFERENCES samples ON DELETE CASCADE, jpeg BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS vectors (
    sample_id INTEGER NOT NULL REFERENCES samples ON DELETE CASCADE, fingerprint TEXT NOT NULL,
    vector BLOB, -- little-endian float32; NULL where this engine sees no face in the crop
    PRIMARY KEY (sample_id, fingerprint)
);
CREATE TABLE IF NOT EXISTS former_names ( -- from before a person was renamed or merged
    person_id TEXT REFERENCES people ON DELETE CASCADE, name_key TEXT, name TEXT NOT NULL,
    PRIMARY KEY (person_id, name_key)
);
CREATE INDEX IF NOT EXISTS former_names_by_name ON former_names (name_key);
CREATE TABLE IF NOT EXISTS merges ( -- the ids that a person had before they were merged
    old_id TEXT PRIMARY KEY, person_id TEXT NOT NULL REFERENCES people ON DELETE CASCADE
);
CREATE INDEX IF NOT EXISTS merges_by_person ON merges (person_id);
CREATE TABLE IF NOT EXISTS refusals ( -- the `face` lines of erased.txt that this file has obeyed
    person_id TEXT REFERENCES people ON DELETE CASCADE, at TEXT, PRIMARY KEY (person_id, at)
);
CREATE TABLE IF NOT EXISTS absent ( -- the people who are not on today's roster
    person_id TEXT PRIMARY KEY REFERENCES people ON DELETE CASCADE
);
CREATE INDEX IF NOT EXISTS people_by_end_date ON people (julianday(erase_at))
    WHERE erase_at NOT NULL;
CREATE TABLE IF NOT EXISTS unfinished_erasures ( -- see `people/erasure.py`
    id INTEGER PRIMARY KEY AUTOINCREMENT, line TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS removed_samples ( -- so that no restore brings them back
    id INTEGER, added_at TEXT, UNIQUE (id, added_at)
);
CREATE TRIGGER IF NOT EXISTS samples_removed AFTER DELETE ON samples
BEGIN INSERT OR IGNORE INTO removed_samples VALUES (OLD.id, OLD.added_at); END;
CREATE TABLE IF NOT EXISTS changed_people ( -- the last change to each person
    revision INTEGER PRIMARY KEY AUTOINCREMENT, person_id TEXT NOT NULL UNIQUE
);
CREATE TABLE IF NOT EXISTS gallery_revision (id INTEGER PRIMARY KEY, revision INTEGER NOT NULL);
INSERT OR IGNORE INTO gallery_revision VALUES (0, 0);
""" + "".join(
    f"""
    CREATE TRIGGER IF NOT EXISTS samples_{change} AFTER {change} ON samples
    BEGIN UPDATE gallery_revision SET revision = revision + 1; END;
    CREATE TRIGGER IF NOT EXISTS people_{change} AFTER {change} ON people BEGIN
        DELETE FROM changed_people WHERE person_id = {row}.id;
        INSERT INTO changed_people VALUES (NULL, {row}.id);
    END;"""
    for change, row in (("insert", "NEW"), ("update", "NEW"), ("delete", "OLD"))
)


@dataclass(frozen=True, slots=True)
class Revision:
    """One state of the gallery. It changes with every change, whichever process makes that."""

    opening: int = 0
    """Differs once the file has been replaced. No file has 0."""
    people: int = 0
    samples: int = 0

    def has_faces_of(self, other: Revision) -> bool:
        return (self.opening, self.samples) == (other.opening, other.samples)


@dataclass(frozen=True, slots=True)
class Faces:
    """The vectors of many samples, with their owners.

    Row i of `vectors` is a sample of `person_ids[i]`.
    """

    person_ids: list[str]
    vectors: Vectors
    at_seats: frozenset[str] = frozenset()
    """The people who were enrolled only from a seat's camera."""


class Gallery:
    """The tables of people and samples. The rules for changing them are in `people/`."""

    def __init__(self, database: Database) -> None:
        self.database = database
        database.declare(SCHEMA)
        self.batches, self.audit = Batches(database), AuditLog(database)

    def revision(self) -> Revision:
        query = "SELECT ifnull(max(revision), 0) FROM changed_people"
        (counts,) = self.database.rows(f"SELECT ({query}), revision FROM gallery_revision")
        return Revision(self.database.openings, *counts)

    def changes_since(self, revision: Revision) -> tuple[list[Person], set[str] | None]:
        """Who has been added or changed, and the ids that have gone.

        For a revision of another file, that is everyone, and None: nothing earlier holds.
        """
        with self.database.reading():
            if revision.opening != self.database.openings:
                return self._people(""), None
            query = "SELECT person_id FROM changed_people WHERE revision > ?"
            people = self._people(f"WHERE id IN ({query})", revision.people)
            changed = {row[0] for row in self.database.rows(query, revision.people)}
        return people, changed - {person.id for person in people}

    def people(self, ids: Iterable[str] | None = None) -> list[Person]:
        """Everyone, or those with these ids, sorted by name."""
        if ids is None:
            people = self._people("")
        else:
            people = self._people(
                "WHERE id IN (SELECT value FROM json_each(?))", json.dumps([*ids])
            )
        return sorted(people, key=lambda one: one.sort_key)

    def person(self, person_id: str) -> Person | None:
        return next(iter(self._people("WHERE id = ?", person_id)), None)

    def named(self, name: str) -> list[Person]:
        return self._people("WHERE name_key = ? ORDER BY rowid", name_key(name))

    def formerly_named(self, name: str) -> list[Person]:
        owners = "SELECT person_id FROM former_names WHERE name_key = ?"
        return self._people(f"WHERE id IN ({owners}) ORDER BY rowid", name_key(name))

    def former_names(self, person_id: str) -> list[str]:
        query = "SELECT name FROM former_names WHERE person_id = ?"
        return [row[0] for row in self.database.rows(query, person_id)]

    def add_former_names(self, person_id: str, names: Iterable[str]) -> None:
        rows = [(person_id, name_key(name), name) for name in names]
        self.database.write("INSERT OR IGNORE INTO former_names VALUES (?, ?, ?)", rows)

    def with_external_id(self, external_id: str) -> Person | None:
        return next(iter(self._people("WHERE external_id = ?", external_id)), None)

    def sample_counts(self) -> dict[str, int]:
        rows = self.database.rows("SELECT person_id, count(*) FROM samples GROUP BY person_id")
        return {row[0]: row[1] for row in rows}

    def faceless(self, fingerprint: str) -> set[str]:
        """The people who have no sample in which this engine sees a face."""
        query = (
            "SELECT id FROM people EXCEPT SELECT person_id FROM samples JOIN vectors "
            "ON sample_id = id WHERE fingerprint = ? AND vector NOT NULL"
        )
        return {row[0] for row in self.database.rows(query, fingerprint)}

    def samples(self, person_id: str) -> list[StoredSample]:
        rows = self.database.rows(
            "SELECT * FROM samples WHERE person_id = ? ORDER BY id", person_id
        )
        return [
            StoredSample(id_, owner, digest, quality, origin, batch, datetime.fromisoformat(added))
            for id_, owner, digest, quality, origin, batch, added in rows
        ]

    def owner_of(self, sample_id: int) -> str | None:
        rows = self.database.rows("SELECT person_id FROM samples WHERE id = ?", sample_id)
        return rows[0][0] if rows else None

    def crop(self, sample_id: int) -> bytes | None:
        rows = self.database.rows("SELECT jpeg FROM crops WHERE sample_id = ?", sample_id)
        return rows[0][0] if rows else None

    def faces(
        self, fingerprint: str, person_id: str | None = None, *, except_origin: str = ""
    ) -> Faces:
        """The cached vectors of everyone, or of one person."""
        query = (
            "SELECT person_id, origin, vector FROM samples JOIN vectors ON sample_id = id "
            "WHERE fingerprint = ? AND vector NOT NULL AND origin != ? "
            f"AND {'person_id = ?' if person_id else '? IS NULL'} ORDER BY id"
        )
        owners, values, from_files = [], bytearray(), set()
        with self.database.reading() as connection:
            rows = connection.execute(query, (fingerprint, except_origin, person_id))
            for owner, origin, vector in rows:
                owners.append(owner)
                values += vector
                if origin not in (LIVE, LEARNED):
                    from_files.add(owner)
        vectors = np.frombuffer(values, "<f4").reshape(len(owners), -1 if owners else 0)
        return Faces(owners, vectors, frozenset(owners) - from_files)

    def uncached(self, fingerprint: str) -> list[int]:
        """The samples that this engine has not looked at."""
        query = "SELECT id FROM samples EXCEPT SELECT sample_id FROM vectors WHERE fingerprint = ?"
        return [row[0] for row in self.database.rows(query, fingerprint)]

    def cache(self, fingerprint: str, vectors: Iterable[tuple[int, Vector | None]]) -> None:
        rows = [
            (fingerprint, None if vector is None else vector.astype("<f4").tobytes(), sample_id)
            for sample_id, vector in vectors
        ]
        query = "INSERT OR REPLACE INTO vectors SELECT id, ?, ? FROM samples WHERE id = ?"
        self.database.write(query, rows)

    def save(self, person: Person) -> Person:
        """Add or change a person. Someone who declines is stored with no consent and no samples."""
        person = person.without_refused_consent()
        consent = person.consent
        columns = {
            "id": person.id,
            "name": person.name,
            "name_key": name_key(person.name),
            "external_id": person.external_id,
            "title": person.title,
            "delegation": person.delegation,
            "consent_at": consent and consent.given_at.isoformat(),
            "consent_notice": consent and consent.notice,
            "consent_by": consent and consent.recorded_by,
            "declined": person.declined,
            "exempt_from_learning": person.exempt_from_learning,
            "erase_at": person.erase_at and person.erase_at.isoformat(),
        }
        with self.database.writing() as connection:
            if person.declined:
                self.remove_samples(sample.id for sample in self.samples(person.id))
            if self.person(person.id) == person:
                return person
            holder = self.with_external_id(person.external_id) if person.external_id else None
            if holder and holder.id != person.id:
                raise Refused(f"the id {person.external_id} belongs to {holder.name}; use another")
            connection.execute(
                f"INSERT INTO people VALUES ({', '.join(f':{name}' for name in columns)}) "
                f"ON CONFLICT (id) DO UPDATE SET {', '.join(f'{n} = :{n}' for n in columns)}",
                columns,
            )
        return person

    def add(
        self, person: Person, samples: Sequence[Sample], origin: str, batch: str | None = None
    ) -> int:
        """Store the person, if new, with their samples in one step. Returns how many were new."""
        added = 0
        with self.database.writing() as connection:
            stored = self.person(person.id)
            if (stored or person).declined:
                raise Refused(f"{person.name} has declined face recognition; seat them by hand")
            if stored is None:
                self.save(person)
            for sample in samples:
                for (sample_id,) in connection.execute(
                    "INSERT OR IGNORE INTO samples VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING id",
                    (person.id, sample.digest, sample.quality, origin, batch, _now()),
                ).fetchall():
                    connection.execute("INSERT INTO crops VALUES (?, ?)", (sample_id, sample.crop))
                    self.cache(sample.fingerprint, [(sample_id, sample.vector)])
                    added += 1
        return added

    def remove_samples(self, sample_ids: Iterable[int]) -> None:
        rows = [(sample_id,) for sample_id in sample_ids]
        self._erase("DELETE FROM samples WHERE id = ?", rows)

    def remove_people(self, person_ids: Iterable[str]) -> None:
        """Only their rows. `people/erasure.py` does the rest."""
        rows = [(person_id,) for person_id in person_ids]
        self._erase("DELETE FROM people WHERE id = ?", rows)

    def note_erasure(self, lines: Iterable[str] = ("",)) -> None:
        """The file may hold traces of something, and these lines are due in the record."""
        query = "INSERT INTO unfinished_erasures VALUES (NULL, ?)"
        self.database.write(query, [(line,) for line in lines])

    def unfinished_erasures(self) -> dict[int, str]:
        return dict(map(tuple, self.database.rows("SELECT * FROM unfinished_erasures")))

    def note_finished(self, erasures: Iterable[int]) -> None:
        query = "DELETE FROM unfinished_erasures WHERE id = ?"
        self.database.write(query, [(one,) for one in erasures])

    def absorb(self, kept_id: str, other_id: str) -> None:
        """Give the other's samples and ids to the first, and remove the other's row."""
        for query in (
            "UPDATE OR IGNORE samples SET person_id = ? WHERE person_id = ?",
            "UPDATE merges SET person_id = ? WHERE person_id = ?",
            "INSERT INTO merges (person_id, old_id) VALUES (?, ?)",
        ):
            self.database.write(query, [(kept_id, other_id)])
        self.remove_people([other_id])

    def merges(self) -> dict[str, str]:
        """Whom each merged id now stands for."""
        return {row[0]: row[1] for row in self.database.rows("SELECT * FROM merges")}

    def former_ids(self, person_id: str) -> list[str]:
        query = "SELECT old_id FROM merges WHERE person_id = ?"
        return [row[0] for row in self.database.rows(query, person_id)]

    def absent(self) -> set[str]:
        """The people whom today's list of attendees leaves out."""
        return {row[0] for row in self.database.rows("SELECT person_id FROM absent")}

    def is_expected(self, person_id: str) -> bool:
        return not self.database.rows("SELECT 1 FROM absent WHERE person_id = ?", person_id)

    def set_expected(self, person_id: str, expected: bool) -> None:
        add, remove = (
            "INSERT OR IGNORE INTO absent VALUES (?)",
            "DELETE FROM absent WHERE person_id = ?",
        )
        self.database.write(remove if expected else add, [(person_id,)])

    def due_for_erasure(self, now: datetime) -> list[str]:
        due = "erase_at NOT NULL AND julianday(erase_at) <= julianday(?)"
        query = f"SELECT id FROM people WHERE {due}"
        return [row[0] for row in self.database.rows(query, now.isoformat())]

    def _erase(self, query: str, rows: Iterable[Sequence[object]]) -> None:
        with self.database.writing():
            if self.database.write(query, rows):
                self.note_erasure()

    def _people(self, clause: str, *values: object) -> list[Person]:
        return [
            _person(row) for row in self.database.rows(f"SELECT * FROM people {clause}", *values)
        ]


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _person(row: sqlite3.Row) -> Person:
    consent = None
    if row["consent_at"]:
        given_at = datetime.fromisoformat(row["consent_at"])
        consent = Consent(given_at, row["consent_notice"], row["consent_by"])
    return Person(
        name=row["name"],
        id=row["id"],
        external_id=row["external_id"],
        title=row["title"],
        delegation=row["delegation"],
        consent=consent,
        declined=bool(row["declined"]),
        exempt_from_learning=bool(row["exempt_from_learning"]),
        erase_at=row["erase_at"] and datetime.fromisoformat(row["erase_at"]),
    )
