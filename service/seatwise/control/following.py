"""Mirrors the control system's meetings and badges in the room."""

import time
from collections.abc import Mapping

from seatwise.control.system import Badge, ControlState, LoginMode
from seatwise.live.live_room import LiveRoom

MEETING, BADGES = "control:meeting", "control:badges"
MISSING_S = 30.0
"""A server that is starting up may list no meeting for a while, without having ended it."""


class MeetingFollower:
    def __init__(self, venue: LiveRoom) -> None:
        self._venue = venue
        self._listed_at = time.monotonic()
        self._missing = False

    def follow(self, reading: ControlState) -> None:
        """A meeting that an operator began is taken over, and one they ended stays ended."""
        venue, meeting = self._venue, reading.meeting
        if meeting or not self._missing:
            self._listed_at = time.monotonic()
        self._missing = meeting is None
        theirs, ours = venue.journal.memory.get(MEETING) or (None, None)
        if meeting and meeting.id == theirs:
            return
        if meeting or theirs in reading.ended or time.monotonic() - self._listed_at > MISSING_S:
            if venue.meeting and venue.meeting["id"] == ours:
                venue.end_meeting()
            venue.journal.remember(MEETING, None)
        if meeting:
            ours = (venue.meeting or venue.start_meeting(meeting.title or "Meeting"))["id"]
            venue.journal.remember(MEETING, [meeting.id, ours])


class BadgeFollower:
    """By the control system's seat: the delegate whose badge is in, or "" if it is not known."""

    def __init__(self, venue: LiveRoom) -> None:
        self._journal = venue.journal
        self._inserted: dict[int, str] = dict(venue.journal.memory.get(BADGES) or ())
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
        """Events were missed, so the next reading must bear each badge out."""
        self._unchecked = set(self._inserted)

    def read(self, reading: ControlState) -> None:
        self._reading = reading
        for seat in self._unchecked:
            if reading.logins.get(seat) != self._inserted[seat]:
                del self._inserted[seat]
        self._unchecked.clear()
        self._save()

    def certain(self) -> dict[int, str]:
        """These name their seats. Where no badge is asked for, a login is just the seating plan."""
        reading = self._reading
        logins = reading.logins if reading.login in (LoginMode.BADGE, LoginMode.FREE) else {}
        inserted = {seat: one or logins.get(seat, "") for seat, one in self._inserted.items()}
        moved = set(inserted.values())
        return {seat: one for seat, one in logins.items() if one not in moved} | inserted

    def possible(self, written: Mapping[int, str]) -> dict[int, str]:
        """These stop a write: also logins of an unknown kind that Seatwise did not cause."""
        logins = self._reading.logins if self._reading.login is LoginMode.UNKNOWN else {}
        others = {seat: one for seat, one in logins.items() if written.get(seat) != one}
        return others | self.certain()

    def _save(self) -> None:
        self._journal.remember(BADGES, sorted(map(list, self._inserted.items())))
