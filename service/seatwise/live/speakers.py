"""Who has the floor and who asks for it. Use it only on the event loop."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from seatwise.domain.looks import SeatLook, Seen
from seatwise.domain.seats import By, Moment, SeatState, timestamp
from seatwise.live.live_room import LiveRoom
from seatwise.live.records import with_names
from seatwise.room.seat import LONG_AGO, RoomSeat
from seatwise.storage.events import Event

Microphone = int | str
"""A seat's id, or the label of a seat that only the control system has."""

OPERATOR_WAIT_S = 3.0
"""A name that an operator gave waits no longer than this for the face to be checked."""
LINGER_S = 2.0
"""A camera that stops with its microphone may give a last look this long after."""
RESUME_S = 120
"""After a shorter break than this, a restart takes up the open microphones."""
SILENT: dict[str, Any] = {"speakers": [], "requests": []}


@dataclass(slots=True)
class _OpenMicrophone:
    since: str
    opened_at: float
    verify_after: float
    """The face must have been verified after this time for its name to show."""
    named: str | None = None


class Speakers:
    def __init__(self, venue: LiveRoom) -> None:
        self._venue = venue
        self._loop = asyncio.get_running_loop()
        self._turns: dict[Microphone, _OpenMicrophone] = {}
        self._closed_at: dict[Microphone, float] = {}
        self.requests: list[Microphone] = []
        self.state: dict[str, Any] = {}
        """The payload of the last speaker event, with names."""
        venue.journal.listeners.append(self._hear)
        venue.observers.append(self._see)
        self._resume()

    @property
    def speakers(self) -> list[Microphone]:
        return list(self._turns)

    def set(self, speakers: Iterable[Microphone], requests: Iterable[Microphone]) -> None:
        """The whole state. Microphones that were already open keep their turn."""
        now, wanted = Moment.now(), dict.fromkeys(speakers)
        requests = [key for key in dict.fromkeys(requests) if key not in wanted]
        if wanted.keys() == self._turns.keys() and requests == self.requests:
            return
        for key in self._turns.keys() - wanted.keys():
            del self._turns[key]
            self._closed_at[key] = now.steady_s
        for key in wanted:
            if key not in self._turns:
                self._open(key, timestamp(now.utc), now)
        self.requests = requests
        self._direct(now)

    def _resume(self) -> None:
        journal, now = self._venue.journal, Moment.now()
        saved = journal.memory.get("floor", SILENT)
        if saved == SILENT:
            self.state = self._payload(now)
        elif journal.last_break.seconds < RESUME_S:
            for key, since in saved["speakers"]:
                self._open(key, since, now)
            self.requests = saved["requests"]
        self._direct(now)

    def _open(self, key: Microphone, since: str, now: Moment) -> None:
        seat, recent_s = self._seat(key), self._venue.config.attention.calm_s + 1
        since_at = max(now.steady_s - recent_s, self._closed_at.get(key, LONG_AGO) + LINGER_S)
        watched = seat and seat.seen is not Seen.UNUSABLE and seat.looked_at > since_at
        self._turns[key] = _OpenMicrophone(
            since, now.steady_s, LONG_AGO if watched else now.steady_s
        )
        self._loop.call_later(OPERATOR_WAIT_S + 0.05, self._refresh)

    def _direct(self, now: Moment) -> None:
        with self._venue.changing() as room:
            room.set_microphones({key for key in self._turns if isinstance(key, int)}, now)
        turns = [[key, turn.since] for key, turn in self._turns.items()]
        self._venue.journal.remember("floor", {"speakers": turns, "requests": self.requests})
        self._refresh()

    def _hear(self, event: Event) -> None:
        if event.type == "seat" and event.payload["seat"] in (*self._turns, *self.requests):
            self._loop.call_soon(self._refresh)  # so that every listener gets events in order

    def _see(self, look: SeatLook, _: object) -> None:
        if look.seat in self._turns:
            self._refresh()

    def _refresh(self) -> None:
        now = Moment.now()
        payload = self._payload(now)
        if (state := with_names(payload, self._venue.people)) != self.state:
            self.state = state
            self._venue.journal.publish("speaker", payload, now.utc)

    def _payload(self, now: Moment) -> dict[str, Any]:
        speakers = [self._speaker(key, turn, now) for key, turn in self._turns.items()]
        current = speakers[-1] if speakers else {}
        return {name: current.get(name) for name in ("seat", "label", "person")} | {
            "speakers": speakers,
            "requests": [self._entry(key) for key in self.requests],
        }

    def _speaker(self, key: Microphone, turn: _OpenMicrophone, now: Moment) -> dict[str, Any]:
        seat, entry = self._seat(key), self._entry(key)
        if seat and turn.named != entry["person"]:
            turn.named = entry["person"] if _vouched_for(seat, turn, now) else None
        withheld = entry["person"] is not None and turn.named is None
        identifying = seat is not None and seat.record.state is SeatState.IDENTIFYING
        dark = seat is not None and entry["person"] is None and seat.seen is Seen.UNUSABLE
        checking = withheld or identifying or (dark and not _waited(turn, now))
        person = turn.named if seat else None
        return entry | {"person": person, "checking": checking, "since": turn.since}

    def _entry(self, key: Microphone) -> dict[str, Any]:
        if seat := self._seat(key):
            return {"seat": key, "label": seat.record.label, "person": seat.record.person_id}
        return {"seat": None, "label": str(key), "person": None}

    def _seat(self, key: Microphone) -> RoomSeat | None:
        return self._venue.room.seats.get(key) if isinstance(key, int) else None


def _vouched_for(seat: RoomSeat, turn: _OpenMicrophone, now: Moment) -> bool:
    """A held name may be stale: someone else can sit down while the camera is off."""
    sitter, by = seat.sitter, seat.record.by
    if by is By.BADGE or sitter is None or (by is By.OPERATOR and _waited(turn, now)):
        return True
    return seat.verified_since(turn.verify_after)


def _waited(turn: _OpenMicrophone, now: Moment) -> bool:
    return now.steady_s - turn.opened_at >= OPERATOR_WAIT_S
