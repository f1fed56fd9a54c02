"""Adds up one meeting's events. Durations come from steady seconds, and never from dates."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from seatwise.domain.events import Speaker, StoredSeat
from seatwise.domain.looks import CameraHealth
from seatwise.domain.people import Person
from seatwise.domain.seats import Moment, SeatState


@dataclass(slots=True)
class Totals:
    """The time that one person, or one seat with no name, has been counted for."""

    seats: dict[str, None] = field(default_factory=dict)
    """Labels, in the order of first use."""
    arrived_at: datetime | None = None
    left_at: datetime | None = None
    seen_s: float = 0.0
    without_picture_s: float = 0.0
    speaking_s: float = 0.0
    turns: int = 0


@dataclass(slots=True)
class _Stay:
    """One person's present stay in one seat."""

    totals: Totals
    counted_to: float
    camera_ok: bool
    paused: bool
    interrupted_at: datetime | None = None
    """When Seatwise stopped, if the seat has had no event since."""


@dataclass(slots=True)
class _Turn:
    """One turn to speak that is still going on."""

    label: str
    person: str | None
    checking: bool
    counted_to: float | None
    """None while Seatwise is down."""
    seconds: float = 0.0
    earlier: _Turn | None = None
    """While the face is checked again: the part of this turn before that."""


class Tally:
    """The running totals of one meeting."""

    def __init__(self, known: Mapping[str, Person]) -> None:
        """An id that is not `known` is of someone erased, and counts as nobody."""
        self.people: defaultdict[str, Totals] = defaultdict(Totals)
        self.unnamed: defaultdict[str, Totals] = defaultdict(Totals)
        """Speaking time with no name, by the seat's label."""
        self._known = known
        self._stays: dict[int, _Stay] = {}
        self._paused: set[int] = set()
        self._turns: dict[tuple[object, ...], _Turn] = {}
        self._time = self._elapsed = 0.0

    def seat(self, record: StoredSeat, time: Moment) -> None:
        now = self._advance(time)
        if stay := self._stays.pop(record.seat, None):
            if stay.interrupted_at is not None and record.state is SeatState.OFFLINE:
                stay.totals.left_at = stay.interrupted_at  # too long a break to keep the seating
            else:
                _count(stay, now)
                stay.totals.left_at = time.utc
        # Someone whose name is withheld is still seated, but does not count as seen.
        if person := self._known.get(record.person or record.withheld or ""):
            totals = self.people[person.id]
            totals.seats[record.label] = totals.left_at = None
            if totals.arrived_at is None:
                totals.arrived_at = time.utc
            seen = record.camera is CameraHealth.OK and record.person is not None
            self._stays[record.seat] = _Stay(totals, now, seen, record.seat in self._paused)

    def pauses(self, seats: Iterable[int], time: Moment) -> None:
        """A paused seat keeps its sitter and its camera, but nobody looks."""
        now, self._paused = self._advance(time), set(seats)
        for seat, stay in self._stays.items():
            if stay.interrupted_at is None:
                _count(stay, now)
            stay.paused = seat in self._paused

    def speakers(self, speakers: Iterable[Speaker[str]], time: Moment) -> None:
        now, before, self._turns = self._advance(time), self._turns, {}
        self._count_turns(before.values(), now)
        for speaker in speakers:
            key = speaker.seat, speaker.label, speaker.since
            person = self._known.get(speaker.person or "")
            turn = _Turn(speaker.label, person.id if person else None, speaker.checking, now)
            if last := before.pop(key, None):
                self._join(turn, last)
            self._turns[key] = turn
        self._credit(before.values())

    def interrupt(self, time: Moment) -> None:
        """Seatwise stopped. It has no picture, and hears no microphone, until the next events."""
        now = self._advance(time)
        for stay in self._stays.values():
            if stay.interrupted_at is None:
                _count(stay, now)
                stay.camera_ok, stay.interrupted_at = False, time.utc
        self._count_turns(self._turns.values(), now)
        for turn in self._turns.values():
            turn.counted_to = None

    def close(self, time: Moment) -> None:
        self.speakers((), time)
        for stay in self._stays.values():
            _count(stay, self._elapsed)

    def _advance(self, time: Moment) -> float:
        """It never runs backward, as the times in a log of format 1 can."""
        self._elapsed += max(time.steady_s - self._time, 0.0)
        self._time = time.steady_s
        return self._elapsed

    def _join(self, turn: _Turn, last: _Turn) -> None:
        """The wait for a check belongs to whomever the check finds."""
        settled = last.earlier if last.checking else last
        if last.checking:
            turn.seconds = last.seconds
        if turn.checking:
            turn.earlier = settled
        elif settled and settled.person == turn.person:
            turn.seconds += settled.seconds
        elif settled:
            self._credit([settled])

    @staticmethod
    def _count_turns(turns: Iterable[_Turn], now: float) -> None:
        for turn in turns:
            turn.seconds += 0.0 if turn.counted_to is None else now - turn.counted_to

    def _credit(self, turns: Iterable[_Turn]) -> None:
        for turn in turns:
            if turn.earlier:
                self._credit([turn.earlier])
            totals = self.people[turn.person] if turn.person else self.unnamed[turn.label]
            totals.speaking_s += turn.seconds
            totals.turns += 1


def _count(stay: _Stay, now: float) -> None:
    if stay.camera_ok and not stay.paused:
        stay.totals.seen_s += now - stay.counted_to
    else:
        stay.totals.without_picture_s += now - stay.counted_to
    stay.counted_to = now
