"""Puts the room's events and saved values on the disk, shortly after they change."""

import asyncio
import logging
import math
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import astuple, replace
from datetime import UTC, datetime
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from seatwise.domain.errors import StorageError
from seatwise.domain.seats import Moment
from seatwise.host.clock import Break, TrustedTime, Uptime, break_between, kept_by
from seatwise.storage.audit import AuditRow
from seatwise.storage.events import EventLog, StoredEvent

log = logging.getLogger(__name__)


MAX_UNSTORED = 100_000
"""While the disk fails, this many events wait for it, and older ones are dropped."""
GATHER_S, APART_S = 0.2, 0.8
"""Together, they limit a busy room to one write a second, which spares an SD card."""
ALIVE_EVERY_S, IDLE_ALIVE_EVERY_S = 30, 3600
"""How often to note that the daemon still runs. In an idle room, nothing depends on that."""
RETRY_S = 2

_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


class SavedValue[Value]:
    """One typed value that outlasts a restart. It may hold people's ids, but never their names."""

    def __init__(self, value: Value, save: Callable[[Value], None]) -> None:
        self._value, self._save = value, save

    def get(self) -> Value:
        return self._value

    def set(self, value: Value) -> bool:
        """Returns whether that was a change."""
        if changed := value != self._value:
            self._value = value
            self._save(value)
        return changed


class SavedState:
    """What this run of the daemon leaves for the next. Use it only on the event loop."""

    def __init__(self, event_log: EventLog) -> None:
        """It reads the disk, so make it before the loop serves anyone."""
        self.event_log = event_log
        self.last_run = event_log.last_run()
        self.run = event_log.next_run(datetime.now(UTC))
        self.fault: str | None = None
        """Why nothing can be stored just now."""
        self._found = event_log.saved_values()
        self._unstored: deque[StoredEvent] = deque(maxlen=MAX_UNSTORED)
        self._calls: deque[AuditRow] = deque(maxlen=MAX_UNSTORED)
        self._unsaved: dict[str, str] = {}
        self._changed, self._storing = asyncio.Event(), asyncio.Lock()
        self._thread = ThreadPoolExecutor(1, "store")  # so that no other work holds it up
        self._uptime: SavedValue[tuple[str, float]] = self.value(
            "uptime", tuple[str, float], ("", 0)
        )
        self.last_break = Break(math.inf, certain=True)
        """How long the daemon was away before this run."""
        now, uptime = Moment.now(), Uptime.now()
        steady_s = now.utc.timestamp()
        if last := self.last_run:
            before = last.alive_at, Uptime(*self._uptime.get())
            self.last_break = break_between(before, (now.utc, uptime), kept_by() is not None)
            steady_s = last.alive.steady_s + (self.last_break.measured_s or self.last_break.seconds)
        self.run = replace(self.run, steady_offset_s=steady_s - now.steady_s)

        newest_line = next((line.time for line in event_log.audit.read()), now.utc)
        known_at = last.alive_at if last else newest_line
        self._saved_time = self.value("time", TrustedTime, TrustedTime(known_at.timestamp()))
        self._time = self._saved_time.get()
        self._time_at = now.steady_s - (self.last_break.measured_s or 0)

    @property
    def last_stop(self) -> Moment:
        """When the last run ended, by this run's monotonic clock."""
        assert self.last_run
        alive = self.last_run.alive
        return Moment(alive.steady_s - self.run.steady_offset_s, alive.utc)

    def trusted_time(self) -> datetime:
        """It is certainly this late, even if the wall clock has just been set wrong."""
        now = Moment.now()
        self._time = self._time.after(now.steady_s - self._time_at, now.utc.timestamp())
        self._time_at = now.steady_s
        return min(datetime.fromtimestamp(self._time.unix_s, UTC), now.utc)

    def value[Value](self, key: str, kind: type[Value], default: Value) -> SavedValue[Value]:
        """The value that an earlier run saved under this key. Each key has one owner."""
        adapter = _adapter(kind)

        def save(value: Value) -> None:
            self._unsaved[key] = adapter.dump_json(value, exclude_unset=True).decode()
            self._changed.set()

        text = self._found.pop(key, "null")
        return SavedValue(default if text == "null" else adapter.validate_json(text), save)

    def optional[Value](self, key: str, kind: type[Value]) -> SavedValue[Value | None]:
        either: Any = kind | None
        return self.value(key, either, None)

    def keys(self, prefix: str) -> list[str]:
        """Those of earlier runs that have no owner yet."""
        return [key for key in self._found if key.startswith(prefix)]

    def add_event(self, event: StoredEvent) -> None:
        self.run = replace(self.run, last_seq=event.seq)
        self._unstored.append(event)
        self._changed.set()

    def add_call(self, row: AuditRow) -> None:
        """A line for the audit log, which is stored together with what the call changed."""
        self._calls.append(row)
        self._changed.set()

    @property
    def behind(self) -> bool:
        """Something is not on the disk yet."""
        return bool(self._unstored or self._unsaved or self._calls)

    async def keep_storing(self, in_use: Callable[[], bool]) -> None:
        while True:
            if not await self.store():
                await asyncio.sleep(RETRY_S)
                continue
            await asyncio.sleep(APART_S)
            with suppress(TimeoutError):
                async with asyncio.timeout(ALIVE_EVERY_S if in_use() else IDLE_ALIVE_EVERY_S):
                    await self._changed.wait()
            await asyncio.sleep(GATHER_S)

    async def store(self, *, final: bool = False) -> bool:
        """Put everything so far on the disk. False, with `fault` set, if that failed."""
        return await asyncio.shield(self._store(final))

    async def check_writable(self) -> None:
        """Raises `StorageError` unless a change that is made now can be stored."""
        self.event_log.database.check_room()
        try:
            await asyncio.get_running_loop().run_in_executor(self._thread, self.event_log.try_write)
            if self.fault and not await self.store():
                raise StorageError(self.fault)
        except StorageError as error:
            raise StorageError(
                f"Nothing was changed, since it could not be stored. {error}"
            ) from None

    async def whole_log(self) -> EventLog:
        """The event log, once it has every event so far."""
        if not await self.store():
            raise StorageError(f"The latest events are not stored yet. {self.fault}")
        return self.event_log

    async def _store(self, final: bool) -> bool:
        async with self._storing:
            self._uptime.set(astuple(Uptime.now()))
            self.trusted_time()
            self._saved_time.set(self._time)
            self._changed.clear()
            events, values, calls = list(self._unstored), dict(self._unsaved), list(self._calls)
            now = self.run.in_log(Moment.now())
            run = replace(
                self.run, alive_at=now.utc, alive_steady_s=now.steady_s, stopped_cleanly=final
            )
            try:
                await asyncio.get_running_loop().run_in_executor(
                    self._thread, self.event_log.append, run, events, values, calls
                )
            except StorageError as error:
                if self.fault is None:
                    log.error("Recognition goes on, but events are not being stored. %s", error)
                self.fault = str(error)
                return False
            if self.fault:
                log.info("Events are being stored again")
            self.fault = None
            while self._unstored and self._unstored[0].seq <= run.last_seq:
                self._unstored.popleft()
            for _ in calls:
                self._calls.popleft()
            self._unsaved = dict(self._unsaved.items() - values.items())
            return True
