"""The event log, and the values that the daemon saves for its next start.

Both hold people's ids and never their names, so erasing a person leaves nothing here.
"""

import math
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from seatwise.domain.events import SHAPES, Change
from seatwise.storage.database import Database

SCHEMA = """
CREATE TABLE IF NOT EXISTS events (
    seq INTEGER PRIMARY KEY, time REAL NOT NULL, type TEXT NOT NULL, payload TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS events_by_type ON events (type, seq);
CREATE TABLE IF NOT EXISTS runs ( -- a row for each start of the daemon
    id INTEGER PRIMARY KEY, epoch TEXT NOT NULL, started_at REAL NOT NULL, alive_at REAL NOT NULL,
    last_seq INTEGER NOT NULL, stopped_cleanly INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS memory (key TEXT PRIMARY KEY, value TEXT NOT NULL)
"""
PRUNE_STEP = 5000
MAX_RUNS = 100_000


@dataclass(frozen=True, slots=True)
class StoredEvent:
    """One row of the event log."""

    seq: int
    time: datetime
    type: str
    payload: str
    """A `Change` as JSON."""

    def change(self) -> Change:
        return SHAPES[self.type][0].model_validate_json(self.payload)


@dataclass(frozen=True, slots=True)
class Run:
    """The daemon's life from one start to one stop."""

    epoch: str
    started_at: datetime
    alive_at: datetime
    """The last time that it is known to have been running."""
    last_seq: int
    stopped_cleanly: bool


class EventLog:
    """The tables of events, of runs, and of the values that are saved for the next run."""

    def __init__(self, database: Database) -> None:
        self.database = database
        database.declare(SCHEMA)

    def runs(self) -> list[Run]:
        return self._runs("ORDER BY id")

    def last_run(self) -> Run | None:
        return next(iter(self._runs("ORDER BY id DESC LIMIT 1")), None)

    def next_run(self, now: datetime) -> Run:
        """Events are published before they are stored, so only a clean stop keeps the epoch."""
        last = self.last_run()
        epoch = last.epoch if last and last.stopped_cleanly else uuid.uuid4().hex[:12]
        return Run(epoch, now, now, last.last_seq if last else 0, stopped_cleanly=False)

    def append(self, run: Run, events: Sequence[StoredEvent], values: Mapping[str, str]) -> None:
        with self.database.writing() as connection:
            connection.executemany(
                "INSERT OR REPLACE INTO events VALUES (?, ?, ?, ?)",
                [(e.seq, e.time.timestamp(), e.type, e.payload) for e in events],
            )
            connection.executemany(
                "INSERT OR REPLACE INTO memory VALUES (?, ?)",
                values.items(),
            )
            started, alive = run.started_at.timestamp(), run.alive_at.timestamp()
            connection.execute(
                "INSERT OR REPLACE INTO runs VALUES "
                "((SELECT id FROM runs WHERE id = (SELECT max(id) FROM runs) AND started_at = ?), "
                "?, ?, ?, ?, ?)",
                (started, run.epoch, started, alive, run.last_seq, run.stopped_cleanly),
            )

    def saved_values(self) -> dict[str, str]:
        """As JSON, by key."""
        return dict(map(tuple, self.database.rows("SELECT * FROM memory")))

    def read(
        self, after: int = 0, until: int = 2**62, kind: str | None = None, limit: int = -1
    ) -> list[StoredEvent]:
        """The events with `after < seq <= until`, of one type if `kind` is given."""
        of_kind = "type = ?" if kind else "? IS NULL"
        clause = f"seq > ? AND seq <= ? AND {of_kind} ORDER BY seq LIMIT ?"
        return self._events(clause, after, until, kind, limit)

    def last_before(self, seq: int, kind: str) -> StoredEvent | None:
        found = self._events("type = ? AND seq < ? ORDER BY seq DESC LIMIT 1", kind, seq)
        return found[0] if found else None

    def mentioning(self, person_id: str) -> list[StoredEvent]:
        return self._events("instr(payload, ?) ORDER BY seq", person_id)

    def replace_id(self, old_id: str, new_id: str) -> None:
        query = "UPDATE events SET payload = replace(payload, ?1, ?2) WHERE instr(payload, ?1)"
        self.database.write(query, [(f'"{old_id}"', f'"{new_id}"')])

    def prune(self, before: datetime | None, most: int) -> None:
        """Drop the oldest events: those before that time, and those beyond the newest `most`.

        Only a beginning is cut, so what stays has no gap, whatever the clock did. The space is
        used again for new events.
        """
        with self.database.reading() as connection:
            (first,) = connection.execute("SELECT ifnull(min(seq), 0) FROM events").fetchone()
            (last,) = connection.execute("SELECT ifnull(max(seq), 0) FROM events").fetchone()
            recent = connection.execute(
                "SELECT seq FROM events WHERE time >= ? ORDER BY seq LIMIT 1",
                (before.timestamp() if before else -math.inf,),
            ).fetchone()
        keep_from = max(recent[0] if recent else last + 1, last - most + 1)
        for start in range(first, keep_from, PRUNE_STEP):  # in steps, to keep the WAL small
            with self.database.writing() as connection:
                end = min(start + PRUNE_STEP, keep_from)
                connection.execute("DELETE FROM events WHERE seq < ?", (end,))
        with self.database.writing() as connection:
            connection.execute(
                "DELETE FROM runs WHERE id < (SELECT max(id) FROM runs) "
                "AND (last_seq < ? OR id <= (SELECT max(id) FROM runs) - ?)",
                (keep_from - 1, MAX_RUNS),
            )

    def _events(self, clause: str, *values: object) -> list[StoredEvent]:
        rows = self.database.rows(f"SELECT * FROM events WHERE {clause}", *values)
        return [StoredEvent(seq, _time(time), kind, payload) for seq, time, kind, payload in rows]

    def _runs(self, clause: str) -> list[Run]:
        rows = self.database.rows(f"SELECT * FROM runs {clause}")
        return [
            Run(epoch, _time(started), _time(alive), last_seq, bool(clean))
            for _, epoch, started, alive, last_seq, clean in rows
        ]


def _time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
