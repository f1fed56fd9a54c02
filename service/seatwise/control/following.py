"""Mirrors the control system's meetings and badges in the room."""

import time
from collections.abc import Mapping

from seatwise.control.system import Badge, ControlState, LoginMode
from seatwise.domain.seats import Moment
from seatwise.live.live_room import LiveRoom

MISSING_S = 30.0
"""A server that is starting up may list no meeting for a while, without having ended it."""


class MeetingFollower:
    """Starts and ends the room's meetings with the control system's."""

    def __init__(self, live: LiveRoom) -> None:
        self._live = live
        self._listed_at = time.monotonic()
        self._missing = False
        self._followed = live.saved.optional("control:meeting", tuple[str, str])
        """The id of its meeting, and of ours that stands for it."""

    def follow(self, reading: ControlState) -> None:
        """A meeting that an operator began is taken over, and one they ended stays ended."""
        live, meeting = self._live, reading.meeting
        if meeting or not self._missing:
            self._listed_at = time.monotonic()
        self._missing = meeting is None
        theirs, ours = self._followed.get() or (None, None)
        if meeting and meeting.id == theirs and ours != live.interrupted_meeting_id:
            return
        if meeting or theirs in reading.ended or time.monotonic() - self._listed_at > MISSING_S:
            if live.meeting and live.meeting.id == ours:
                live.end_meeting(Moment.now())
            self._followed.set(None)
        if meeting:
            ours = (live.meeting or live.start_meeting(meeting.title or "Meeting")).id
            self._followed.set((meeting.id, ours))


class BadgeFollower:
    """Follows the badges that are put in and taken out."""

    def __init__(self, live: LiveRoom) -> None:
        self._saved = live.saved.value("control:badges", list[tuple[int, str]], [])
        self._inserted = dict(self._saved.get())
        """By the control system's seat: the delegate whose badge is in, or "" if not known."""
        self._unchecked = set(self._inserted)
        self._reading = ControlState()

    def hear(self, badge: Badge) -> None:
        self._unchecked.discard(badge.seat)
        self._inserted = {
            seat: holder
            for seat, holder in self._inserted.items()
            if seat != badge.seat and not (holder and holder == badge.holder)
        }
        if badge.holder is not None:
            self._inserted[badge.seat] = badge.holder
        self._save()

    def doubt(self) -> None:
        """Events were missed, so each badge is dropped unless the next reading confirms it."""
        self._unchecked = set(self._inserted)

    def read(self, reading: ControlState) -> None:
        self._reading = reading
        for seat in self._unchecked:
            if reading.logins.get(seat) != self._inserted[seat]:
                del self._inserted[seat]
        self._unchecked.clear()
        self._save()

    def certain(self) -> dict[int, str]:
        """The badges that name their seats. A login counts only if the meeting asks for badges."""
        reading = self._reading
        logins = reading.logins if reading.login in (LoginMode.BADGE, LoginMode.FREE) else {}
        inserted = {seat: one or logins.get(seat, "") for seat, one in self._inserted.items()}
        moved = set(inserted.values())
        return {seat: one for seat, one in logins.items() if one not in moved} | inserted

    def possible(self, written: Mapping[int, str]) -> dict[int, str]:
        """The badges that stop a write. A login that Seatwise did not cause may be one too."""
        logins = self._reading.logins if self._reading.login is LoginMode.UNKNOWN else {}
        others = {seat: one for seat, one in logins.items() if written.get(seat) != one}
        return others | self.certain()

    def _save(self) -> None:
        self._saved.set(sorted(self._inserted.items()))
