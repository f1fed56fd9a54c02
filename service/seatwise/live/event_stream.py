"""Numbers the room's events, and gives them to listeners and subscribers at once."""

import asyncio
import json
from collections import deque
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice

from seatwise.domain.events import SHAPES, Change, Envelope, Signal, with_names
from seatwise.domain.people import Person
from seatwise.domain.seats import Moment
from seatwise.host.concurrency import call_each
from seatwise.live.saved_state import SavedState
from seatwise.storage.events import StoredEvent

RESUMABLE = 10_000
"""How many events a subscriber may have missed and still get them."""
HEARTBEAT_S = 2


@dataclass(frozen=True, slots=True)
class Message:
    """An event, a heartbeat or a reset, as the JSON text that subscribers get."""

    seq: int
    text: str


class EventStream:
    """The recent events. Use it only on the event loop."""

    def __init__(self, saved: SavedState) -> None:
        """It reads the disk, so make it before the loop serves anyone."""
        self._saved = saved
        self.epoch, self.seq = saved.run.epoch, saved.run.last_seq
        self.listeners: list[Callable[[Change], None]] = []
        """Called with each event. They must return at once."""
        self._people: Mapping[str, Person] = {}
        self._recent = deque(saved.event_log.read(self.seq - RESUMABLE), RESUMABLE)
        if self._recent and self._recent[0].seq + len(self._recent) - 1 != self.seq:
            self._recent.clear()
        self._texts: dict[int, str] = {}
        self._news = asyncio.Event()
        self._beats = 0
        self._closed = False

    @property
    def position(self) -> str:
        """The resume point `epoch:seq`, after which the next event comes."""
        return f"{self.epoch}:{self.seq}"

    def set_people(self, people: Mapping[str, Person]) -> None:
        self._people = people
        self._texts.clear()

    def publish(self, change: Change, now: Moment) -> None:
        self.seq += 1
        payload, at = change.model_dump_json(exclude_unset=True), self._saved.run.in_log(now)
        event = StoredEvent(self.seq, at.utc, change.type, payload, at.steady_s)
        self._texts.pop(self.seq - RESUMABLE, None)
        self._recent.append(event)
        self._saved.add_event(event)
        self._announce()
        call_each(self.listeners, change)

    async def follow(self, after: str | None = None) -> AsyncIterator[list[Message]]:
        """Everything after a resume point, or from now on, until `close`.

        A subscriber is only a position in the recent events, so a slow one costs no memory. One
        that falls behind them gets a reset.
        """
        epoch, _, number = (after or self.position).partition(":")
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

    def close(self) -> None:
        """End every `follow`."""
        self._closed = True
        self._announce()

    def _announce(self) -> None:
        self._news.set()
        self._news = asyncio.Event()

    def _text(self, event: StoredEvent) -> str:
        if event.seq not in self._texts:
            self._texts[event.seq] = self._json(SHAPES[event.type][1], event)
        return self._texts[event.seq]

    def _signal(self, kind: str) -> Message:
        signal = StoredEvent(self.seq, datetime.now(UTC), kind, "{}")
        return Message(self.seq, self._json(Signal, signal))

    def _json(self, shape: type[Envelope], event: StoredEvent) -> str:
        envelope = {"type": event.type, "epoch": self.epoch, "seq": event.seq, "time": event.time}
        published = with_names(shape, json.loads(event.payload) | envelope, self._people)
        return published.model_dump_json(exclude_unset=True, ensure_ascii=True)
