"""The event log, and the values that the daemon saves for its next start.

Both hold people's ids and never their names, so erasing a person changes nothing here.

Durations are counted in steady seconds, which go on across restarts and never follow a step of the
wall clock. Rows of format 1 have none, and their wall time stands in.
"""

import math
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from seatwise.domain.events import SHAPES, Change
from seatwise.domain.seats import Moment
from seatwise.storage.audit import AuditLog, AuditRow
from seatwise.storage.database import Database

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
    steady_s: float | None = None

    @property
    def moment(self) -> Moment:
        return Moment(self.steady_s or self.time.timestamp(), self.time)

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
    alive_steady_s: float | None = None
    steady_offset_s: float = 0.0
    """What is added to this run's monotonic clock to give steady seconds."""

    @property
    def alive(self) -> Moment:
        return Moment(self.alive_steady_s or self.alive_at.timestamp(), self.alive_at)

    def in_log(self, moment: Moment) -> Moment:
        """A moment of this run, in steady seconds."""
        return Moment(moment.steady_s + self.steady_offset_s, moment.utc)


class EventLog:
    """The tables of events, of runs, and of the values that are saved for the next run."""

    def __init__(self, database: Database) -> None:
        """`database` is the gallery's, beside which the event log has its own file."""
        self.database, self.audit = database.events_file, AuditLog(database)

    def runs(self) -> list[Run]:
        return self._runs("ORDER BY id")

    def last_run(self) -> Run | None:
        return next(iter(self._runs("ORDER BY id DESC LIMIT 1")), None)

    def next_run(self, now: datetime) -> Run:
        """Events are published before they are stored, so only a clean stop keeps the epoch."""
        last = self.last_run()
        epoch = last.epoch if last and last.stopped_cleanly else uuid.uuid4().hex[:12]
        return Run(epoch, now, now, last.last_seq if last else 0, stopped_cleanly=False)

    def append(
        self,
        run: Run,
        events: Sequence[StoredEvent],
        values: Mapping[str, str],
        calls: Sequence[AuditRow] = (),
    ) -> None:
        with self.database.writing() as connection:
            if calls:
                self.audit.record_calls(calls)
            connection.executemany(
                "INSERT OR REPLACE INTO events VALUES (?, ?, ?, ?, ?)",
                [(e.seq, e.time.timestamp(), e.type, e.payload, e.steady_s) for e in events],
            )
            connection.executemany(
                "INSERT OR REPLACE INTO memory VALUES (?, ?)",
                values.items(),
            )
            started, alive = run.started_at.timestamp(), run.alive_at.timestamp()
            row = run.epoch, started, alive, run.last_seq, run.stopped_cleanly
            connection.execute(
                "INSERT OR REPLACE INTO runs VALUES "
                "((SELECT id FROM runs WHERE id = (SELECT max(id) FROM runs) AND started_at = ?), "
                "?, ?, ?, ?, ?, ?, ?)",
                (started, *row, run.alive_steady_s, run.steady_offset_s),
            )

    def try_write(self) -> None:
        """Raises `StorageError` if the file takes no write. It does not wait for the disk."""
        with self.database.trying():
            self.database.write("INSERT OR REPLACE INTO memory VALUES (?, ?)", [("", "null")])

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

    def mentioning(self, ids: Sequence[str]) -> list[StoredEvent]:
        return self._events(f"{' OR '.join(['instr(payload, ?)'] * len(ids))} ORDER BY seq", *ids)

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
        return [StoredEvent(seq, _time(time), *rest) for seq, time, *rest in rows]

    def _runs(self, clause: str) -> list[Run]:
        rows = self.database.rows(f"SELECT * FROM runs {clause}")
        return [
            Run(epoch, _time(started), _time(alive), last_seq, bool(clean), *steady)
            for _, epoch, started, alive, last_seq, clean, *steady in rows
        ]


def _time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
