"""The event log, and the little that the daemon remembers across a restart.

Payloads hold people's ids and never their names, so erasing a person leaves nothing here.
"""

import json
import math
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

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
class Event:
    seq: int
    time: datetime
    type: str
    payload: Mapping[str, Any]
    """A key `person` or `previous`, at any depth, holds a person's id or None."""


@dataclass(frozen=True, slots=True)
class Run:
    epoch: str
    started_at: datetime
    alive_at: datetime
    """The last time that it is known to have been running."""
    last_seq: int
    stopped_cleanly: bool


class EventLog:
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

    def append(self, run: Run, events: Sequence[Event], memory: Mapping[str, Any]) -> None:
        with self.database.writing() as connection:
            connection.executemany(
                "INSERT OR REPLACE INTO events VALUES (?, ?, ?, ?)",
                [(e.seq, e.time.timestamp(), e.type, json.dumps(e.payload)) for e in events],
            )
            connection.executemany(
                "INSERT OR REPLACE INTO memory VALUES (?, ?)",
                [(key, json.dumps(value)) for key, value in memory.items()],
            )
            started = run.started_at.timestamp()
            connection.execute(
                "INSERT OR REPLACE INTO runs VALUES "
                "((SELECT id FROM runs WHERE id = (SELECT max(id) FROM runs) AND started_at = ?), "
                "?, ?, ?, ?, ?)",
                (
                    *(started, run.epoch, started, run.alive_at.timestamp()),
                    *(run.last_seq, run.stopped_cleanly),
                ),
            )

    def memory(self) -> dict[str, Any]:
        with self.database.reading() as connection:
            return {
                key: json.loads(value) for key, value in connection.execute("SELECT * FROM memory")
            }

    def read(self, after: int = 0, until: int = 2**62, kind: str | None = None) -> list[Event]:
        """The events with `after < seq <= until`, of one type if `kind` is given."""
        query = "SELECT * FROM events WHERE seq > ? AND seq <= ? AND "
        query += "type = ?" if kind else "? IS NULL"
        with self.database.reading() as connection:
            rows = connection.execute(f"{query} ORDER BY seq", (after, until, kind)).fetchall()
        return [Event(seq, _time(time), type_, json.loads(text)) for seq, time, type_, text in rows]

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

    def _runs(self, clause: str) -> list[Run]:
        with self.database.reading() as connection:
            rows = connection.execute(f"SELECT * FROM runs {clause}").fetchall()
        return [
            Run(epoch, _time(started), _time(alive), last_seq, bool(clean))
            for _, epoch, started, alive, last_seq, clean in rows
        ]


def _time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
