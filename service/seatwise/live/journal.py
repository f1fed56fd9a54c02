"""Numbers the events, gives them to subscribers at once, and stores them soon after."""

import asyncio
import json
import logging
import math
from collections import deque
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from seatwise.domain.people import Person
from seatwise.domain.seats import SeatState, timestamp
from seatwise.host.clock import Break, Uptime, break_between, kept_by
from seatwise.live.records import with_names
from seatwise.storage.database import StorageError
from seatwise.storage.events import Event, EventLog, Run

log = logging.getLogger(__name__)

RESUMABLE = 10_000
MAX_UNSTORED = 100_000
"""While the disk fails, this many events wait for it, and older ones are dropped."""
HEARTBEAT_S = 2
GATHER_S = 0.2
APART_S = 0.8
"""With `GATHER_S`, a busy room costs the SD card one write a second."""
ALIVE_EVERY_S = 30
IDLE_ALIVE_EVERY_S = 3600
"""With nobody seated and no meeting, nothing depends on when the power failed."""
RETRY_S = 2


@dataclass(frozen=True, slots=True)
class Message:
    """An event, a heartbeat or a reset, as it goes on the wire."""

    seq: int
    text: str


class Journal:
    def __init__(self, event_log: EventLog) -> None:
        """Reads the disk, so make it before the loop serves anyone."""
        self.event_log = event_log
        self.last_run = event_log.last_run()
        self._run = event_log.next_run(datetime.now(UTC))
        self.epoch, self.seq = self._run.epoch, self._run.last_seq
        self.memory = event_log.memory()
        """What `remember` was given, in this run or an earlier one."""
        self.last_break = Break(math.inf, certain=True)
        """How long the daemon was away before this run."""
        if self.last_run:
            before = self.last_run.alive_at, Uptime(*self.memory.get("uptime", ("", 0)))
            after = self._run.started_at, Uptime.now()
            self.last_break = break_between(before, after, kept_by() is not None)
        self.listeners: list[Callable[[Event], None]] = []
        """Called on the loop with each event. They must return at once."""
        self.fault: str | None = None
        """Why nothing can be stored just now."""
        self._people: Mapping[str, Person] = {}
        self._recent = deque(event_log.read(self.seq - RESUMABLE), RESUMABLE)
        if self._recent and self._recent[0].seq + len(self._recent) - 1 != self.seq:
            self._recent.clear()
        self._texts: dict[int, str] = {}
        self._unstored: deque[Event] = deque(maxlen=MAX_UNSTORED)
        self._unremembered: dict[str, Any] = {}
        self._news, self._dirty = asyncio.Event(), asyncio.Event()
        self._storing = asyncio.Lock()
        self._beats = 0
        self._closed = False

    def set_people(self, people: Mapping[str, Person]) -> None:
        self._people = people
        self._texts.clear()

    def publish(self, kind: str, payload: Mapping[str, Any], time: datetime) -> Event:
        self.seq += 1
        event = Event(self.seq, time, kind, payload)
        self._texts.pop(self.seq - RESUMABLE, None)
        self._recent.append(event)
        self._unstored.append(event)
        self._dirty.set()
        self._announce()
        for listener in self.listeners:
            listener(event)
        return event

    def remember(self, key: str, value: Any) -> None:
        """Keep a JSON value for the next start. It may hold ids, but no names."""
        if self.memory.get(key) != value:
            self.memory[key] = self._unremembered[key] = value
            self._dirty.set()

    async def follow(self, after: str | None = None) -> AsyncIterator[list[Message]]:
        """Everything after the resume point `epoch:seq`, or from now on, until `close`.

        A subscriber is only a position in the recent events, so a slow one costs no memory. One
        that falls behind them gets a reset.
        """
        epoch, _, number = (after or f"{self.epoch}:{self.seq}").partition(":")
        usable = epoch == self.epoch and number.isdecimal() and len(number) < 19
        position, beats = int(number) if usable else -1, -1
        while not self._closed:
            news, behind = self._news, self.seq - position
            messages = []
            if position < 0 or not 0 <= behind <= len(self._recent):
                messages.append(self._signal("reset"))
            else:
                events = reversed(list(islice(reversed(self._recent), behind)))
                messages += [Message(event.seq, self._text(event)) for event in events]
            if beats != self._beats:
                messages.append(self._signal("heartbeat"))
            position, beats = self.seq, self._beats
            if messages:
                yield messages
            await news.wait()

    async def beat(self) -> None:
        while True:
            await asyncio.sleep(HEARTBEAT_S)
            self._beats += 1
            self._announce()

    async def keep_storing(self) -> None:
        while True:
            if not await asyncio.shield(self.store()):
                await asyncio.sleep(RETRY_S)
                continue
            await asyncio.sleep(APART_S)
            with suppress(TimeoutError):
                async with asyncio.timeout(ALIVE_EVERY_S if self._in_use else IDLE_ALIVE_EVERY_S):
                    await self._dirty.wait()
            await asyncio.sleep(GATHER_S)

    async def store(self, *, final: bool = False) -> bool:
        """Put everything so far on the disk. False, with `fault` set, if that failed."""
        async with self._storing:
            self._dirty.clear()
            events, memory, now = list(self._unstored), dict(self._unremembered), datetime.now(UTC)
            run = replace(self._run, alive_at=now, last_seq=self.seq, stopped_cleanly=final)
            try:
                await asyncio.to_thread(self._append, run, events, memory)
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
            for key, value in memory.items():
                if self._unremembered[key] == value:
                    del self._unremembered[key]
            return True

    @property
    def behind(self) -> bool:
        """Something is not on the disk yet."""
        return bool(self._unstored or self._unremembered)

    def close(self) -> None:
        """End every `follow`."""
        self._closed = True
        self._announce()

    @property
    def _in_use(self) -> bool:
        seats = (saved for key, saved in self.memory.items() if key.startswith("seat:") and saved)
        taken = (saved["state"] not in (SeatState.OFFLINE, SeatState.EMPTY) for saved in seats)
        return bool(self.memory.get("meeting")) or any(taken)

    def _append(self, run: Run, events: list[Event], memory: dict[str, Any]) -> None:
        self.event_log.append(run, events, memory | {"uptime": astuple(Uptime.now())})

    def _announce(self) -> None:
        self._news.set()
        self._news = asyncio.Event()

    def _text(self, event: Event) -> str:
        if event.seq not in self._texts:
            payload = with_names(event.payload, self._people)
            self._texts[event.seq] = self._json(event.type, event.seq, event.time, payload)
        return self._texts[event.seq]

    def _signal(self, kind: str) -> Message:
        return Message(self.seq, self._json(kind, self.seq, datetime.now(UTC), {}))

    def _json(self, kind: str, seq: int, time: datetime, payload: Mapping[str, Any]) -> str:
        head = {"type": kind, "epoch": self.epoch, "seq": seq, "time": timestamp(time)}
        return json.dumps(head | dict(payload), separators=(",", ":"))
