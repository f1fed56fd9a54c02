"""The room as a read-only CoCon server, for software that already speaks to one."""

import zlib
from collections.abc import Mapping
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Any

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from seatwise.config.control import FeedConfig
from seatwise.control.cocon_server import (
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
from seatwise.control.seats import NumberedSeats
from seatwise.control.system import Delegate, LoginMode
from seatwise.domain.events import Change, MeetingChanged, SeatChanged, SpeakersChanged
from seatwise.domain.people import Person
from seatwise.domain.seats import timestamp
from seatwise.live.live_room import LiveRoom
from seatwise.live.speakers import MicrophoneKey, Speakers

MADE_UP = 2**30
"""Ids that Seatwise makes up lie between this and twice this, so they fit CoCon's 32 bits."""
ABOUT_SEATING = ("Delegate", "MeetingAgenda")


class FeedAccess:
    """Middleware that checks who calls. The feed has no token, so web pages must be kept out."""

    def __init__(self, app: ASGIApp, settings: FeedConfig) -> None:
        self._app = CORSMiddleware(app, settings.origins) if settings.origins else app
        self._settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        if refusal := self._refusal(scope):
            answer = PlainTextResponse(f"{refusal} under [cocon.feed].", 403)
        await answer(scope, receive, send)

    def _refusal(self, scope: Scope) -> str | None:
        settings, headers = self._settings, Headers(scope=scope)
        peer = _address(scope["client"][0]) if scope["client"] else None
        networks = settings.allowed_peers
        if peer is None or (networks and not any(peer in one for one in networks)):
            return "Your address is not in `allowed_peers`"
        if not self._is_ours(headers.get("host", "localhost").lower(), scope["server"][0]):
            return "That host name is not in `hosts`"
        origin = headers.get("origin")
        from_page = origin is not None or headers.get("sec-fetch-site", "none") != "none"
        if from_page and origin not in settings.origins:
            return "That page's origin is not in `origins`"
        return None

    def _is_ours(self, header: str, local: str) -> bool:
        """Other host names are refused, since a web page could use one for DNS rebinding."""
        host = header[1:].partition("]")[0] if header[:1] == "[" else header.partition(":")[0]
        if (address := _address(host)) and (address.is_loopback or address == _address(local)):
            return True
        return host == "localhost" or host in self._settings.hosts


def _address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(text.removeprefix("::ffff:").partition("%")[0])
    except ValueError:
        return None


def delegate_ids(people: Mapping[str, Person]) -> dict[str, int]:
    """CoCon's ids are numbers: the external id if that is one, and else a digest of the id."""

    def own(person: Person) -> int:
        text = person.external_id or ""
        return int(text) if text.isascii() and text.isdecimal() and len(text) < 10 else 0

    owners: dict[int, str] = {}
    for person in sorted(people.values(), key=lambda person: person.id):
        number = own(person)
        if not number or number in owners:
            number = _digest(person.id)
        while number in owners:
            number += 1
        owners[number] = person.id
    return {person_id: number for number, person_id in owners.items()}


class CoconFeed:
    """Answers CoCon's queries from the room, and turns the room's events into CoCon's."""

    def __init__(self, live: LiveRoom, speakers: Speakers, idle_s: float = 30) -> None:
        self._live, self._speakers = live, speakers
        self._seats = NumberedSeats(live)
        self._people: Mapping[str, Person] = {}
        self._ids: dict[str, int] = {}
        self._numbers = {seat.id: number for number, seat in self._seats().items()}
        self._told = {seat: self._brief(person) for seat, person in self._seated().items()}
        self._microphones = self._microphone_state()
        self.server = CoconServer(
            {
                "Room/GetAllSeats": lambda _: seat_list(
                    {number: seat.label for number, seat in self._seats().items()}
                ),
                "Delegate/GetAllDelegates": self._everyone,
                "Delegate/GetDelegatesInMeeting": self._attendees,
                "Delegate/GetDelegatesInCurrentMeeting": lambda query: (
                    {"IsMeetingRunning": live.meeting is not None} | self._attendees(query)
                ),
                **meeting_calls(self._meetings),
                "Meeting_Agenda/GetLoginMethodForMeeting": lambda _: LoginMode.FREE,
                "Meeting_Agenda/GetDelegateSeating": self._seating,
                "Meeting_Agenda/GetSeatsLoginStatus": lambda _: login_list(
                    self._seats(), {seat: self._id(one) for seat, one in self._seated().items()}
                ),
                "Microphone/GetState": lambda _: {"State": self._microphones},
                "Microphone/Get": lambda _: {
                    "MicrophoneMode": {"Mode": "DirectSpeak", "MaxNrActive": len(self._seats())},
                    "State": self._microphones,
                },
            },
            "Seatwise",
            idle_s,
        )
        live.events.listeners.append(self._hear)
        live.people_listeners.append(lambda: self.server.sessions.keep_people(live.people))

    def _hear(self, change: Change) -> None:
        if isinstance(change, SeatChanged):
            self._tell_seat(self._number(change.seat), change.person)
        elif isinstance(change, SpeakersChanged):
            if (state := self._microphone_state()) != self._microphones:
                self._microphones = state
                self.server.publish("MicrophoneState", state, "Microphone")
        elif isinstance(change, MeetingChanged):
            status = {
                "MeetingId": _digest(change.meeting.id),
                "State": "Running" if change.state == "started" else "Ended",
            }
            self.server.publish("MeetingStatus", status, "MeetingAgenda")

    def _tell_seat(self, number: int, person_id: str | None) -> None:
        before = self._told.pop(number, None)
        now = self._brief(person_id) if person_id and person_id in self._live.people else None
        if before and (now is None or now["Id"] != before["Id"]):
            left = {"SeatNr": number, "Delegate": "", "OnSeat": False}
            self.server.publish("DelegateOnSeat", left, *ABOUT_SEATING)
        if now:
            self._told[number] = now
        if now and now != before:
            arrived = {"SeatNr": number, "Delegate": now, "OnSeat": True, "bid": ""}
            self.server.publish("DelegateOnSeat", arrived, *ABOUT_SEATING, person_id=person_id)

    def _everyone(self, _: Query) -> dict[str, Any]:
        """Nobody has a voting right here, since a face alone never authorises a vote."""
        people = self._live.people
        return {"Delegates": [database_delegate(self._brief(id_), False) for id_ in people]}

    def _attendees(self, _: Query) -> dict[str, Any]:
        places = self._places()
        return {"Delegates": [meeting_delegate(self._brief(id_), places[id_]) for id_ in places]}

    def _seating(self, _: Query) -> dict[str, Any]:
        places = self._places().items()
        return {
            "DelegateSeating": [{"DelegateId": self._id(p), "SeatId": s or 0} for p, s in places]
        }

    def _meetings(self) -> list[dict[str, Any]]:
        if not (one := self._live.meeting):
            return []
        return [meeting_record(_digest(one.id), one.title, timestamp(one.started_at), "Running")]

    def _microphone_state(self) -> dict[str, list[int]]:
        return {
            "Speakers": [self._number(key) for key in self._speakers.speakers],
            "Requests": [self._number(key) for key in self._speakers.requests],
            "Replies": [],
        }

    def _seated(self) -> dict[int, str]:
        seated = {record.seat: record.seated_id for record in self._live.records()}
        people = {number: seated[one.id] for number, one in self._seats().items()}
        return {number: person for number, person in people.items() if person}

    def _places(self) -> dict[str, int | None]:
        seated = {person: number for number, person in self._seated().items()}
        return {person: seated.get(person) for person in self._live.people}

    def _number(self, seat: MicrophoneKey) -> int:
        """A seat that a reload removes keeps its number for its last event."""
        if isinstance(seat, str):
            return int(seat)
        known = self._seats().get(self._numbers.get(seat, -1))
        if known is None or known.id != seat:
            self._numbers |= {one.id: number for number, one in self._seats().items()}
        return self._numbers.get(seat, seat)

    def _id(self, person_id: str) -> int:
        if self._people is not self._live.people:
            self._people = self._live.people
            self._ids = delegate_ids(self._people)
        return self._ids[person_id]

    def _brief(self, person_id: str) -> dict[str, Any]:
        person = self._live.people[person_id]
        delegate = Delegate(
            str(self._id(person_id)),
            last_name=person.name,
            title=person.title or "",
            delegation=person.delegation or "",
        )
        return brief_delegate(delegate, _digest(delegate.delegation))


def _digest(text: str) -> int:
    return MADE_UP + zlib.crc32(text.encode()) % (MADE_UP - 2**20)
