"""The server's side of CoCon's protocol, which the feed and the simulator share."""

import asyncio
import json
import time
import uuid
from collections import deque
from collections.abc import Callable, Collection, Container, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from seatwise import __version__
from seatwise.control.system import Delegate

MAX_SESSIONS = 512
MAX_QUEUED = 10_000
"""A session that falls this far behind is ended, so that its client reconnects and asks again."""
EXPIRY_S = 180
Query = Mapping[str, str]
"""With its keys in lower case."""
Call = Callable[[Query], object]
"""Gives a result code, or what goes under the call's name. A bad parameter raises."""

MODELS = {
    *("room", "microphone", "meetingagenda", "voting", "timer", "delegate", "audio"),
    *("interpretation", "logging", "buttonled_event", "interactive", "external"),
    *("intercom", "video"),
}
DONE, BAD_PARAMETER = 0, 1
REPLY_KEYS = {"GetMeetingsForToday": "GetMeetings", "Unsubscribe": "UnSubscribe"}


@dataclass(slots=True)
class Session:
    """One client of the long poll, with the events that wait for it."""

    topics: set[str]
    used_at: float = field(default_factory=time.monotonic)
    queue: deque[tuple[bytes, str | None]] = field(default_factory=deque)
    """Each event, with the id of the person whom it names."""
    waiter: asyncio.Future[None] | None = None

    def wake(self) -> None:
        if self.waiter and not self.waiter.done():
            self.waiter.set_result(None)


class Sessions:
    """All the clients of the long poll."""

    def __init__(self, idle_s: float = 30) -> None:
        self.open: dict[str, Session] = {}
        self._idle_s = idle_s

    def connect(self, topics: Iterable[str]) -> str | None:
        """The new session's id. At the limit, the least used one ends; None if all are polling."""
        if len(self.open) >= MAX_SESSIONS:
            unused = [id_ for id_, session in self.open.items() if session.waiter is None]
            if not unused:
                return None
            self.end(min(unused, key=lambda id_: self.open[id_].used_at))
        id_ = str(uuid.uuid4())
        self.open[id_] = Session(set(topics))
        return id_

    def end(self, id_: str) -> bool:
        if session := self.open.pop(id_, None):
            session.wake()
        return session is not None

    def close(self) -> None:
        for id_ in list(self.open):
            self.end(id_)

    def publish(self, event: bytes, topics: Collection[str], person_id: str | None = None) -> None:
        expired = time.monotonic() - EXPIRY_S
        for id_, session in list(self.open.items()):
            if session.used_at < expired or len(session.queue) >= MAX_QUEUED:
                self.end(id_)
            elif not session.topics.isdisjoint(topics):
                session.queue.append((event, person_id))
                session.wake()

    def keep_people(self, known: Container[str]) -> None:
        """Drop the waiting events that name anyone else."""
        for session in self.open.values():
            session.queue = deque(one for one in session.queue if one[1] is None or one[1] in known)

    async def poll(self, id_: str, request: Request) -> tuple[int, bytes]:
        """200 with the next event, 408 if none came, or 400 for a session that is not open."""
        if session := self.open.get(id_):
            session.used_at = time.monotonic()
            if not session.queue and not await self._wait(session, request):
                return 408, b""
        if session is None or id_ not in self.open:
            return 400, b""
        return (200, session.queue.popleft()[0]) if session.queue else (408, b"")

    async def _wait(self, session: Session, request: Request) -> bool:
        """False if the client left or polled again. No event is then sent on this connection."""
        session.wake()
        waiter = session.waiter = asyncio.get_running_loop().create_future()
        gone = asyncio.ensure_future(_disconnection(request))
        try:
            await asyncio.wait(
                (waiter, gone), timeout=self._idle_s, return_when=asyncio.FIRST_COMPLETED
            )
            return session.waiter is waiter and not gone.done()
        finally:
            gone.cancel()
            if session.waiter is waiter:
                session.waiter = None


async def _disconnection(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


def encode(document: object) -> bytes:
    """JSON inside a JSON string. It is compact, since some clients cut ids out by position."""
    return json.dumps(json.dumps(document, separators=(",", ":"))).encode()


class CoconServer:
    """Answers CoCon's calls, and sends its events.

    An ASGI application. Paths and parameters are taken in any case, with or without a slash.
    """

    def __init__(self, calls: Mapping[str, Call], room: str, idle_s: float = 30) -> None:
        self.sessions = Sessions(idle_s)
        active = {"RoomId": 1, "Name": room, "CoConServerVersion": __version__}
        everything: dict[str, Call] = {
            "Subscribe": lambda query: self._subscribe(query, True),
            "Unsubscribe": lambda query: self._subscribe(query, False),
            "Disconnect": lambda query: DONE if self.sessions.end(query["id"]) else BAD_PARAMETER,
            "GetCoconServerVersion": lambda _: {"Version": __version__},
            "Room/GetActiveRoomInfo": lambda _: {
                "ActiveRoom": active | {"CRPVersion": "", "DBName": ""}
            },
            "Room/GetStatusOfCuAndDbConnection": lambda _: dict.fromkeys(
                ("CuState", "DbState"), "Connected"
            ),
            **calls,
        }
        self._calls = {
            f"/cocon/{path.lower()}": (path.rpartition("/")[2], call)
            for path, call in everything.items()
        }

    def publish(
        self, name: str, payload: object, *models: str, person_id: str | None = None
    ) -> None:
        topics = [model.lower() for model in models]
        self.sessions.publish(encode({name: payload}), topics, person_id)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        status, body = await self._answer(Request(scope, receive))
        headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
        await Response(body, status, headers, "application/json")(scope, receive, send)

    async def _answer(self, request: Request) -> tuple[int, bytes]:
        path = request.scope["path"].lower().rstrip("/")
        query = {key.lower(): value for key, value in request.query_params.items()}
        if path == "/cocon/connect":
            id_ = self.sessions.connect(MODELS - {"buttonled_event"})
            return 200 if id_ else 503, encode({"Connect": bool(id_), "id": id_ or ""})
        if path.startswith("/cocon/notification"):
            id_ = path.partition("id=")[2] or query.get("id", "").lower()
            status, event = await self.sessions.poll(id_, request)
            return status, event or encode({"Notification": f"Error {status}"})
        if path not in self._calls:
            return 404, encode({"Error": "This server has no such call."})
        name, call = self._calls[path]
        try:
            result = call(query)
        except LookupError, ValueError:
            result = BAD_PARAMETER
        key = REPLY_KEYS.get(name, name)
        return 200, encode(result if isinstance(result, int) else {key: result})

    def _subscribe(self, query: Query, wanted: bool) -> dict[str, Any]:
        """One known client subscribes before it connects. New sessions have every topic anyway."""
        model, id_ = query["model"], query.get("id", "").lower()
        session, known = self.sessions.open.get(id_), model.lower() in MODELS
        if session and known:
            (session.topics.add if wanted else session.topics.discard)(model.lower())
        reply = {"Model": model, "result": known and (session is not None or (wanted and not id_))}
        return reply | {"details": query.get("details", "").lower() != "false"} if wanted else reply


def brief_delegate(delegate: Delegate, group_id: int = 1) -> dict[str, Any]:
    """As in `DelegateOnSeat`."""
    return {
        "Id": int(delegate.id),
        "Title": delegate.title,
        "FirstName": delegate.first_name,
        "Name": delegate.last_name,
        "MiddleName": delegate.middle_name,
        "Groups": [{"Id": group_id, "Name": delegate.delegation}] if delegate.delegation else [],
    }


def meeting_delegate(brief: Mapping[str, Any], seat: int | None) -> dict[str, Any]:
    blank = ("Street", "PostCode", "City", "BirthDate", "FingerprinterData", "KeypadLoginCode")
    null = ("StreetNumber", "Country", "District", "BadgeNumber")
    rest = dict.fromkeys((*blank, "Biography"), "") | dict.fromkeys(null)
    return {**brief, **rest, "SeatNumber": seat}


def database_delegate(brief: Mapping[str, Any], voting_right: bool) -> dict[str, Any]:
    record = meeting_delegate(brief, None) | dict.fromkeys(
        ("UserName", "Password", "Email", "PhoneNr")
    )
    del record["Groups"], record["SeatNumber"], record["Biography"]
    return record | {"VotingRight": voting_right, "VotingWeight": int(voting_right)}


def seat_list(labels: Mapping[int, str]) -> dict[str, Any]:
    return {
        "Seats": [
            {"IsChairMan": False, "SeatId": str(seat), "SeatName": label, "UnitId": str(seat)}
            for seat, label in labels.items()
        ]
    }


def login_list(seats: Iterable[int], logins: Mapping[int, int]) -> dict[str, Any]:
    return {
        "Seats": [
            {"SeatId": seat, "DelegateId": logins.get(seat, 0), "LoginState": seat in logins}
            for seat in seats
        ]
    }


def meeting_record(id_: int, title: str, started_at: str, state: str) -> dict[str, Any]:
    """CoCon's times are local, with no zone."""
    start = datetime.fromisoformat(started_at).astimezone().strftime("%Y/%m/%d %H:%M:%S")
    return {"Id": id_, "Title": title, "Description": "", "StartTime": start, "State": state}


def meeting_calls(records: Callable[[], list[dict[str, Any]]]) -> dict[str, Call]:
    def listed(extra: str) -> Call:
        return lambda _: {"Meetings": [record | {extra: ""} for record in records()]}

    return {
        "Meeting_Agenda/GetAllMeetings": listed("EndTime"),
        "Meeting_Agenda/GetMeetingsForToday": listed("Nameplate_Layout"),
    }
