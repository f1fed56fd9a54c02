"""The hall as CoCon Room Server."""

from collections.abc import Callable
from typing import Any

from seatwise.control.cocon_server import (
    DONE,
    Call,
    CoconServer,
    Query,
    brief_delegate,
    database_delegate,
    login_list,
    meeting_calls,
    meeting_delegate,
    meeting_record,
    seat_list,
)
from seatwise.control.system import LoginMode
from seatwise.tools.simulator.hall import Change, Hall

LOGIN_METHODS = {"0": LoginMode.BADGE, "1": LoginMode.NO_BADGE, "2": LoginMode.FREE}
VOTE_STATES = {"start": True, "restart": True, "pause": True, "stop": False, "clear": False}
SECRETS = {"Street": "Placeholder Street", "KeypadLoginCode": "placeholder-code"}
"""Real replies carry such things, and a client must leave them where they are."""


class SimulatedCocon:
    """Answers CoCon's calls from the simulated hall."""

    def __init__(self, hall: Hall, idle_s: float) -> None:
        self._hall = hall
        self.server = CoconServer(self._queries() | self._commands(), "Simulated hall", idle_s)
        hall.watch(self._announce)

    def _queries(self) -> dict[str, Call]:
        hall = self._hall
        return {
            "Room/GetAllSeats": lambda _: seat_list({seat: str(seat) for seat in hall.seats}),
            "Delegate/GetAllDelegates": lambda _: {
                "Delegates": [
                    database_delegate(brief_delegate(one), bool(one.voting_right)) | SECRETS
                    for one in hall.delegates.values()
                ]
            },
            "Delegate/GetDelegatesInMeeting": lambda _: self._attendees(),
            "Delegate/GetDelegatesInCurrentMeeting": lambda _: (
                {"IsMeetingRunning": hall.meeting is not None} | self._attendees()
            ),
            **meeting_calls(
                lambda: [
                    meeting_record(m.id, m.title, m.started_at, "Running" if m.running else "Ended")
                    for m in hall.meetings
                ]
            ),
            "Meeting_Agenda/GetLoginMethodForMeeting": lambda query: next(
                (one.login for one in hall.meetings if one.id == int(query["meetingid"])), ""
            ),
            "Meeting_Agenda/GetDelegateSeating": lambda _: {"DelegateSeating": self._seating()},
            "Meeting_Agenda/GetSeatsLoginStatus": lambda _: login_list(hall.seats, self._logins()),
            "Microphone/GetState": lambda _: {"State": self._microphones()},
            "Voting/GetVotingState": lambda _: {
                "State": "VotingStarted" if hall.voting else "VotingIdle"
            },
        }

    def _commands(self) -> dict[str, Call]:
        hall = self._hall
        commands: dict[str, Callable[[Query], object]] = {
            "Delegate/AddDelegate": lambda query: hall.add_delegate(
                query.get("firstname", ""), query["name"], query.get("votingright") == "true"
            ),
            "Meeting_Agenda/StartEmptyMeeting": lambda query: hall.start_meeting(
                query.get("title", ""), LOGIN_METHODS[query.get("loginmethod", "2")]
            ),
            "Meeting_Agenda/EndActiveMeeting": lambda _: hall.end_meeting(),
            "Meeting_Agenda/AddDelegateToSeat": lambda query: hall.seat(
                int(query["seatid"]), self._delegate_in(query)
            ),
            "Meeting_Agenda/RemoveDelegateFromSeat": lambda query: hall.unseat(
                hall.seat_of(delegate := self._delegate_in(query)) or 0, delegate
            ),
            "Meeting_Agenda/ApplyDelegatesToSystem": lambda _: hall.apply(),
            "Microphone/SetState": lambda query: hall.set_microphone(
                int(query["seatnr"]), query["state"].lower()
            ),
            "Voting/SetVotingState": lambda query: hall.set_voting(
                VOTE_STATES[query["state"].lower()]
            ),
            # CoCon has no such call: there, a hand does it.
            "Simulator/SetBadge": lambda query: hall.set_badge(
                int(query["seatid"]), int(query["delegateid"]) or None
            ),
        }
        return {path: _with_code(command) for path, command in commands.items()}

    def _announce(self, change: Change, subject: int) -> None:
        hall, publish = self._hall, self.server.publish
        if change == "microphones":
            publish("MicrophoneState", self._microphones(), "Microphone")
        elif change == "badge":
            holder = hall.badges.get(subject)
            known = holder in hall.delegates and hall.meeting
            badge = {"SeatNr": subject, "BadgeInserted": holder is not None, "bid": str(holder)}
            record = self._attendee(holder) if holder and known else None
            publish("BadgeEvent", badge | {"Delegate": record}, "Delegate")
        elif change == "delegates":
            one = hall.delegates[subject]
            added = {"DelegateId": subject, "FirstName": one.first_name, "Name": one.last_name}
            publish("DelegateAdded", added, "Delegate")
        elif change == "seating":
            publish("DelegatesInMeetingUpdated", {"MeetingId": len(hall.meetings)}, "MeetingAgenda")
        elif change == "meeting":
            state = "Running" if hall.meeting else "Ended"
            status = {"MeetingId": len(hall.meetings), "State": state}
            publish("MeetingStatus", status, "MeetingAgenda")
        elif change == "vote":
            publish("VotingState", {"Id": 1, "State": "Start" if hall.voting else "Stop"}, "Voting")

    def _delegate_in(self, query: Query) -> int:
        if int(query["meetingid"]) != len(self._hall.meetings):
            raise ValueError("another meeting")
        return int(query["delegateid"])

    def _attendee(self, id_: int) -> dict[str, Any]:
        brief = brief_delegate(self._hall.delegates[id_])
        return meeting_delegate(brief, self._hall.seat_of(id_)) | SECRETS

    def _attendees(self) -> dict[str, Any]:
        ids = self._hall.delegates if self._hall.meeting else ()
        return {"Delegates": [self._attendee(id_) for id_ in ids]}

    def _seating(self) -> list[dict[str, int]]:
        places = {delegate: seat for seat, delegate in self._hall.seating.items()}
        return [{"DelegateId": id_, "SeatId": places.get(id_, 0)} for id_ in self._hall.delegates]

    def _logins(self) -> dict[int, int]:
        """Where no badge is asked for, being seated logs a delegate in."""
        hall = self._hall
        unasked = hall.meeting is not None and hall.meeting.login is LoginMode.NO_BADGE
        return (hall.applied if unasked else {}) | hall.badges

    def _microphones(self) -> dict[str, list[int]]:
        return {"Speakers": self._hall.speakers, "Requests": self._hall.requests, "Replies": []}


def _with_code(command: Callable[[Query], object]) -> Call:
    def call(query: Query) -> int:
        command(query)
        return DONE

    return call
