"""The driver for CoCon Room Server."""

import json
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from seatwise.control.http_client import ControlHttpClient, parsing_reply, text
from seatwise.control.system import (
    Badge,
    ControlError,
    ControlEvent,
    ControlHint,
    ControlMeeting,
    ControlMicrophones,
    ControlState,
    Delegate,
    LoginMode,
    Unsupported,
)

MODELS = ("Microphone", "MeetingAgenda", "Voting", "Delegate")
AGENDA = "Meeting_Agenda"
CODES = {1: "a parameter is wrong (code 1)", -1: "it failed inside (code -1)"}
NO_VOTE = {"idle", "stop", "stopped", "clear", "cleared", "closed", "ended"}
ABOUT_DELEGATES = {"DelegateAdded", "DelegateUpdated", "DelegateRemoved", "MeetingStatus"}
ABOUT_SEATING = {"DelegateSeatingUpdated", "DelegatesInMeetingUpdated", "DelegateOnSeat"}


def decode(body: bytes) -> Any:
    """CoCon wraps its JSON in a JSON string, and a result code may come either way."""
    value = json.loads(body)
    return json.loads(value) if isinstance(value, str) else value


class CoconDriver:
    """Reads and writes Televic's CoCon Room Server."""

    def __init__(self, http: ControlHttpClient) -> None:
        self._http = http
        self._vote_announced: bool | None = None
        """What the last event of this session said."""

    async def seats(self) -> set[int]:
        with parsing_reply("seats"):
            room = {}
            with suppress(Unsupported):
                info = await self._ask("Room/GetActiveRoomInfo")
                room = {"RoomId": info.get("ActiveRoom", info)["RoomId"]}
            seats = (await self._ask("Room/GetAllSeats", **room))["Seats"]
            return {int(seat["SeatId"]) for seat in seats}

    async def delegates(self) -> list[Delegate]:
        """Voting rights are in the database's list, and groups in the meeting's."""
        with parsing_reply("delegates"):
            everyone = (await self._ask("Delegate/GetAllDelegates"))["Delegates"] or []
            records = {str(record["Id"]): record for record in everyone}
            with suppress(Unsupported):
                meeting = await self._ask("Delegate/GetDelegatesInCurrentMeeting")
                for record in meeting.get("Delegates") or []:
                    records[str(record["Id"])] = record | records.get(str(record["Id"]), {})
            return [_delegate(record) for record in records.values()]

    async def microphones(self) -> ControlMicrophones:
        with parsing_reply("microphones"):
            return _microphones((await self._ask("Microphone/GetState"))["State"])

    async def read(self) -> ControlState:
        with parsing_reply("meetings"):
            meetings = (await self._ask(f"{AGENDA}/GetAllMeetings"))["Meetings"] or []
            ended = {str(one["Id"]) for one in meetings if one["State"] == "Ended"}
            running = [one for one in meetings if one["State"] in ("Running", "Paused")]
            if not running:
                return ControlState(ended=ended)
            record = max(running, key=lambda one: (one["State"] == "Running", int(one["Id"])))
            meeting = ControlMeeting(str(record["Id"]), text(record.get("Title")))
        with parsing_reply("seating"):
            mode = await self._ask(f"{AGENDA}/GetLoginMethodForMeeting", MeetingId=meeting.id)
            seating = await self._ask(f"{AGENDA}/GetDelegateSeating", MeetingId=meeting.id)
            logins = (await self._ask(f"{AGENDA}/GetSeatsLoginStatus"))["Seats"] or []
            return ControlState(
                meeting,
                ended,
                LoginMode(mode) if mode in list(LoginMode) else LoginMode.UNKNOWN,
                _by_seat(seating["DelegateSeating"] or []),
                _by_seat([seat for seat in logins if _true(seat["LoginState"])]),
            )

    async def voting(self) -> bool:
        try:
            with parsing_reply("the vote"):
                return _is_vote((await self._ask("Voting/GetVotingState"))["State"])
        except Unsupported:
            if self._vote_announced is None:
                raise ControlError(
                    "This CoCon cannot be asked whether a vote is open, so nothing is written yet. "
                    "Writing starts once it has announced the end of a vote."
                ) from None
            return self._vote_announced

    async def listen(self) -> AsyncIterator[ControlEvent]:
        self._vote_announced = None
        with parsing_reply("events"):
            session = str(decode(await self._http.call("GET", "/CoCon/Connect"))["id"])
            for model in MODELS:
                query = {"Model": model, "id": session, "details": "true"}
                await self._http.call("GET", "/CoCon/Subscribe/", query)
        yield ControlHint.CONNECTED
        while True:
            if body := await self._http.poll(f"/CoCon/Notification/id={quote(session, safe='')}"):
                with parsing_reply("events"):
                    news = [self._news(name, payload) for name, payload in decode(body).items()]
                for item in filter(None, news):
                    yield item

    async def seat(self, meeting: ControlMeeting, delegate: Delegate, seat: int) -> None:
        query = {"MeetingId": meeting.id, "DelegateId": delegate.id, "SeatId": seat}
        await self._command(f"{AGENDA}/AddDelegateToSeat", **query)

    async def unseat(self, meeting: ControlMeeting, delegate: Delegate, seat: int) -> None:
        query = {"MeetingId": meeting.id, "DelegateId": delegate.id}
        await self._command(f"{AGENDA}/RemoveDelegateFromSeat", **query)

    async def apply(self) -> None:
        await self._command(f"{AGENDA}/ApplyDelegatesToSystem")

    async def _command(self, call: str, **query: object) -> None:
        if await self._ask(call, **query) not in (0, "0"):
            raise ControlError(f"CoCon answered {call} with no result code.")

    async def _ask(self, call: str, **query: object) -> Any:
        """The reply without its one outer key, which is not always the call's name."""
        body = await self._http.call("GET", f"/CoCon/{call}{'/' if query else ''}", query)
        with parsing_reply(call):
            reply = decode(body)
            if isinstance(reply, dict):
                (reply,) = reply.values()
        if isinstance(reply, int) and reply != 0:
            raise ControlError(f"CoCon refused {call}: {CODES.get(reply, f'code {reply}')}.")
        return reply

    def _news(self, name: str, payload: Any) -> ControlEvent | None:
        if name == "MicrophoneState":
            return _microphones(payload)
        if name == "BadgeEvent":
            holder = str((payload.get("Delegate") or {}).get("Id") or "")
            inserted = _true(payload["BadgeInserted"])
            return Badge(int(payload["SeatNr"]), holder if inserted else None)
        if name == "VotingState":
            self._vote_announced = _is_vote(payload["State"])
            return ControlHint.OTHER
        if name == "Notification" and "400" in str(payload):
            raise ControlError("CoCon has ended the session.")
        if name in ABOUT_DELEGATES:
            return ControlHint.DELEGATES
        return ControlHint.OTHER if name in ABOUT_SEATING else None


def _delegate(record: Mapping[str, Any]) -> Delegate:
    right = record.get("VotingRight")
    return Delegate(
        str(record["Id"]),
        first_name=text(record.get("FirstName")),
        middle_name=text(record.get("MiddleName")),
        last_name=text(record.get("Name")),
        title=text(record.get("Title")),
        delegation=", ".join(text(group["Name"]) for group in record.get("Groups") or []),
        voting_right=None if right is None else _true(right),
    )


def _microphones(state: Mapping[str, Any]) -> ControlMicrophones:
    speakers, requests = ([int(n) for n in state[key] or []] for key in ("Speakers", "Requests"))
    return ControlMicrophones(speakers, requests)


def _by_seat(pairs: list[Mapping[str, Any]]) -> dict[int, str]:
    """Seat 0 is no seat, and delegate 0 is nobody."""
    numbers = ((int(pair["SeatId"] or 0), int(pair["DelegateId"] or 0)) for pair in pairs)
    return {seat: str(delegate) for seat, delegate in numbers if seat > 0 and delegate > 0}


def _is_vote(state: str) -> bool:
    return state.lower().removeprefix("voting") not in NO_VOTE


def _true(value: object) -> bool:
    return str(value).lower() in ("true", "1")
