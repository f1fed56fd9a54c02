"""Who has the floor and who asks for it. Use it only on the event loop."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from seatwise.domain.errors import SeatwiseError
from seatwise.domain.events import (
    Change,
    Floor,
    FloorSnapshot,
    Microphone,
    SeatChanged,
    Speaker,
    SpeakersChanged,
    Time,
    with_names,
)
from seatwise.domain.looks import SeatLook, Seen
from seatwise.domain.seats import By, Moment, SeatState
from seatwise.live.live_room import LiveRoom
from seatwise.room.seat import LONG_AGO, RoomSeat

MicrophoneKey = int | str
"""A seat's id, or the label of a seat that only the control system has."""
MicrophoneSetting = Literal["on", "off", "request"]

OPERATOR_WAIT_S = 3.0
"""A name that an operator gave waits no longer than this for the face to be checked."""
LINGER_S = 2.0
"""A camera that stops with its microphone may give a last look this long after."""
RESUME_S = 120
"""After a shorter break than this, a restart takes up the open microphones."""


@dataclass(slots=True)
class _OpenMicrophone:
    """One turn to speak."""

    since: datetime
    opened_at: float
    verify_after: float
    """The face must have been verified after this time for its name to show."""
    named: str | None = None


class _SavedMicrophones(BaseModel):
    """The open microphones with their times, and the queue, for the next start."""

    speakers: list[tuple[MicrophoneKey, Time]] = []
    requests: list[MicrophoneKey] = []


class Speakers:
    """The open microphones and the queue, with the names that may be shown for them."""

    def __init__(self, live: LiveRoom) -> None:
        self._live = live
        self._loop = asyncio.get_running_loop()
        self._turns: dict[MicrophoneKey, _OpenMicrophone] = {}
        self._closed_at: dict[MicrophoneKey, float] = {}
        self.requests: list[MicrophoneKey] = []
        self._saved = live.saved.value("floor", _SavedMicrophones, _SavedMicrophones())
        self._published: Floor | None = None
        live.events.listeners.append(self._hear)
        live.observers.append(self._see)
        self._resume()

    @property
    def speakers(self) -> list[MicrophoneKey]:
        return list(self._turns)

    def snapshot(self) -> FloorSnapshot:
        """What the last speaker event said."""
        assert self._published
        events = self._live.events
        return FloorSnapshot(epoch=events.epoch, seq=events.seq, **dict(self._published))

    def set(self, speakers: Iterable[MicrophoneKey], requests: Iterable[MicrophoneKey]) -> None:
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
                self._open(key, now.utc, now)
        self.requests = requests
        self._tell_room(now)

    def set_by_hand(self, speakers: list[int], requests: list[int]) -> None:
        """The same, for a caller of the API in a room with no control system."""
        self._check_settable([*speakers, *requests])
        self.set(speakers, requests)

    def set_one_by_hand(self, seat_id: int, state: MicrophoneSetting) -> None:
        self._check_settable([seat_id])
        speakers, requests = (
            [*keys, seat_id] if state == wanted else [key for key in keys if key != seat_id]
            for wanted, keys in (("on", self.speakers), ("request", self.requests))
        )
        self.set(speakers, requests)

    def _check_settable(self, seat_ids: Iterable[int]) -> None:
        if self._live.config.control:
            raise SeatwiseError("The control system gives the microphones. Switch them there.")
        for seat_id in seat_ids:
            self._live.check_seat(seat_id)

    def _resume(self) -> None:
        saved, now = self._saved.get(), Moment.now()
        if not (saved.speakers or saved.requests):
            self._published = with_names(Floor, dict(self._state(now)), {})
        elif self._live.saved.last_break.seconds < RESUME_S:
            for key, since in saved.speakers:
                self._open(key, since, now)
            self.requests = saved.requests
        self._tell_room(now)

    def _open(self, key: MicrophoneKey, since: datetime, now: Moment) -> None:
        seat, recent_s = self._seat(key), self._live.config.attention.calm_s + 1
        since_at = max(now.steady_s - recent_s, self._closed_at.get(key, LONG_AGO) + LINGER_S)
        watched = seat and seat.seen is not Seen.UNUSABLE and seat.looked_at > since_at
        verify_after = LONG_AGO if watched else now.steady_s
        self._turns[key] = _OpenMicrophone(since, now.steady_s, verify_after)
        self._loop.call_later(OPERATOR_WAIT_S + 0.05, self._refresh)

    def _tell_room(self, now: Moment) -> None:
        with self._live.changing() as seating:
            seating.room.set_microphones({key for key in self._turns if isinstance(key, int)}, now)
        turns = [(key, turn.since) for key, turn in self._turns.items()]
        self._saved.set(_SavedMicrophones(speakers=turns, requests=self.requests))
        self._refresh()

    def _hear(self, change: Change) -> None:
        if isinstance(change, SeatChanged) and change.seat in (*self._turns, *self.requests):
            self._loop.call_soon(self._refresh)  # so that every listener gets events in order

    def _see(self, look: SeatLook, _: object) -> None:
        if look.seat in self._turns:
            self._refresh()

    def _refresh(self) -> None:
        now = Moment.now()
        state = self._state(now)
        if (named := with_names(Floor, state.model_dump(), self._live.people)) != self._published:
            self._published = named
            self._live.events.publish(state, now)

    def _state(self, now: Moment) -> SpeakersChanged:
        speakers = [self._speaker(key, turn, now) for key, turn in self._turns.items()]
        last = speakers[-1] if speakers else None
        return SpeakersChanged(
            seat=last.seat if last else None,
            label=last.label if last else None,
            person=last.person if last else None,
            speakers=speakers,
            requests=[self._microphone(key) for key in self.requests],
        )

    def _speaker(self, key: MicrophoneKey, turn: _OpenMicrophone, now: Moment) -> Speaker[str]:
        seat, microphone = self._seat(key), self._microphone(key)
        if seat and turn.named != microphone.person:
            turn.named = microphone.person if _vouched_for(seat, turn, now) else None
        withheld = microphone.person is not None and turn.named is None
        identifying = seat is not None and seat.record.state is SeatState.IDENTIFYING
        dark = seat is not None and microphone.person is None and seat.seen is Seen.UNUSABLE
        return Speaker[str](
            seat=microphone.seat,
            label=microphone.label,
            person=turn.named if seat else None,
            checking=withheld or identifying or (dark and not _waited(turn, now)),
            since=turn.since,
        )

    def _microphone(self, key: MicrophoneKey) -> Microphone[str]:
        if seat := self._seat(key):
            return Microphone[str](
                seat=seat.id, label=seat.record.label, person=seat.record.person_id
            )
        return Microphone[str](seat=None, label=str(key), person=None)

    def _seat(self, key: MicrophoneKey) -> RoomSeat | None:
        return self._live.seating.room.seats.get(key) if isinstance(key, int) else None


def _vouched_for(seat: RoomSeat, turn: _OpenMicrophone, now: Moment) -> bool:
    """Whether the name may show. Someone else can sit down while the camera is off."""
    sitter, by = seat.sitter, seat.record.by
    if by is By.BADGE or sitter is None or (by is By.OPERATOR and _waited(turn, now)):
        return True
    return seat.verified_since(turn.verify_after)


def _waited(turn: _OpenMicrophone, now: Moment) -> bool:
    return now.steady_s - turn.opened_at >= OPERATOR_WAIT_S
