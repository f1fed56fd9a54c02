"""The simulated system's state. It is strict where the real one's behaviour is not known."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, PrivateAttr

from seatwise.control.system import Delegate, LoginMode

Change = Literal["microphones", "badge", "delegates", "seating", "meeting", "vote", "applied"]


class HallMeeting(BaseModel):
    """A meeting in the simulated control system."""

    id: int
    title: str
    started_at: str
    login: LoginMode
    running: bool = True


class Hall(BaseModel):
    """A bad request raises `ValueError` or `LookupError`."""

    seats: list[int]
    delegates: dict[int, Delegate] = {}
    meetings: list[HallMeeting] = []
    seating: dict[int, int] = {}
    applied: dict[int, int] = {}
    """The seating that the units show."""
    badges: dict[int, int] = {}
    speakers: list[int] = []
    requests: list[int] = []
    voting: bool = False
    writes: list[tuple[str, int, int]] = []
    """Each request to seat or unseat, valid or not: the action, the seat and the delegate."""
    _watchers: list[Callable[[Change, int], None]] = PrivateAttr(default_factory=list)

    @property
    def meeting(self) -> HallMeeting | None:
        return self.meetings[-1] if self.meetings and self.meetings[-1].running else None

    def watch(self, watcher: Callable[[Change, int], None]) -> None:
        """`watcher` is told each change, with the seat or delegate that it concerns."""
        self._watchers.append(watcher)

    def seat_of(self, delegate: int) -> int | None:
        return next((seat for seat, one in self.seating.items() if one == delegate), None)

    def add_delegate(self, first_name: str, last_name: str, voting_right: bool = False) -> int:
        id_ = max(self.delegates, default=0) + 1
        self.delegates[id_] = Delegate(
            str(id_), first_name, last_name=last_name, voting_right=voting_right
        )
        self._tell("delegates", id_)
        return id_

    def start_meeting(self, title: str, login: LoginMode = LoginMode.NO_BADGE) -> None:
        if self.meeting:
            raise ValueError("a meeting is running")
        id_, now = len(self.meetings) + 1, datetime.now(UTC).isoformat()
        self.meetings.append(HallMeeting(id=id_, title=title, started_at=now, login=login))
        self._tell("meeting")

    def end_meeting(self) -> None:
        self._running().running = self.voting = False
        self.seating, self.applied = {}, {}
        self._tell("meeting")

    def set_voting(self, voting: bool) -> None:
        self.voting = voting
        self._tell("vote")

    def set_microphone(self, seat: int, state: str) -> None:
        """`state` is on, off, request or toggle. A seat that does not exist is no error."""
        state = {"toggle": "off" if seat in self.speakers else "on"}.get(state, state)
        joins = {"on": self.speakers, "request": self.requests, "off": None}[state]
        for seats in (self.speakers, self.requests):
            if seats is joins and seat in self.seats and seat not in seats:
                seats.append(seat)
            elif seats is not joins and seat in seats:
                seats.remove(seat)
        self._tell("microphones")

    def set_badge(self, seat: int, delegate: int | None) -> None:
        self.badges.pop(seat, None)
        if delegate is not None:
            self.badges[seat] = delegate
        self._tell("badge", seat)

    def seat(self, seat: int, delegate: int) -> None:
        self.writes.append(("seat", seat, delegate))
        self._running()
        free = seat in self.seats and seat not in self.seating
        if not free or delegate not in self.delegates or self.seat_of(delegate):
            raise ValueError("the seat or the delegate is unknown or taken")
        self.seating[seat] = delegate
        self._tell("seating")

    def unseat(self, seat: int, delegate: int) -> None:
        self.writes.append(("unseat", seat, delegate))
        if self._running().login is LoginMode.FREE:
            raise ValueError("not with free seating")
        del self.seating[seat]
        self._tell("seating")

    def apply(self) -> None:
        self.applied = dict(self.seating)
        self._tell("applied")

    def _running(self) -> HallMeeting:
        if self.meeting is None:
            raise ValueError("no meeting is running")
        return self.meeting

    def _tell(self, change: Change, subject: int = 0) -> None:
        for watcher in self._watchers:
            watcher(change, subject)
