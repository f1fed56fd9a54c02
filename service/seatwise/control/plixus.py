"""The driver for the Plixus Core API."""

import json
from collections.abc import AsyncIterator, Mapping
from typing import Any
from urllib.parse import quote

from seatwise.control.http_client import ControlHttpClient, HttpRefusal, parsing_reply, text
from seatwise.control.system import (
    ControlEvent,
    ControlHint,
    ControlMeeting,
    ControlMicrophones,
    ControlState,
    Delegate,
    Unsupported,
)

MODULES = ("Discussion", "Meeting", "Voting")
NO_VOTE = ("scheduled", "ended")
NO_MEETING = 412


class PlixusDriver:
    """Reads and writes Televic's Plixus Core API."""

    def __init__(self, http: ControlHttpClient) -> None:
        self._http = http
        self._credentials: dict[str, dict[str, Any]] = {}
        """Each delegate's badge and voting right, which a write must send back unchanged."""

    async def seats(self) -> set[int]:
        with parsing_reply("seats"):
            return {int(seat["id"]) for seat in (await self._get("room/seats"))["seats"]}

    async def delegates(self) -> list[Delegate]:
        with parsing_reply("delegates"):
            everyone = (await self._get("delegates"))["delegates"]
            records = {str(one["id"]): one for one in everyone}
            for one in (await self._if_meeting("meeting/delegates")).get("delegates", ()):
                records[str(one["id"])] = records.get(str(one["id"]), {}) | one
            for record in records.values():
                self._keep(record)
            return [
                Delegate(
                    id_,
                    first_name=text(record.get("firstName")),
                    last_name=text(record.get("lastName")),
                    voting_right=self._credentials[id_].get("votingRight"),
                )
                for id_, record in records.items()
            ]

    async def microphones(self) -> ControlMicrophones:
        with parsing_reply("microphones"):
            speakers = _seat_list(await self._get("discussion/speakers"))
            return ControlMicrophones(speakers, _seat_list(await self._get("discussion/requests")))

    async def read(self) -> ControlState:
        with parsing_reply("the meeting"):
            record = await self._if_meeting("meeting")
            if not record:
                return ControlState()
            title = text(record.get("title"))
            meeting = ControlMeeting(
                text(record.get("id") or record.get("startTime") or title), title
            )
            if record["state"] not in ("running", "paused"):
                return ControlState(ended={meeting.id} if record["state"] == "ended" else set())
            seating, logins = {}, {}
            for one in (await self._get("meeting/delegates"))["delegates"]:
                self._keep(one)
                if (seat := int(one.get("seatNumber") or 0)) > 0:
                    seating[seat] = str(one["id"])
                    if one.get("badgeId") and one.get("presence") == "local":
                        logins[seat] = seating[seat]
            return ControlState(meeting, seating=seating, logins=logins)

    async def voting(self) -> bool:
        with parsing_reply("the vote"):
            sessions = (await self._get("voting/sessions"))["sessions"]
            return any(session["state"] not in NO_VOTE for session in sessions)

    async def listen(self) -> AsyncIterator[ControlEvent]:
        """An event only says what to read again, since its payload differs between versions."""
        with parsing_reply("events"):
            reply = json.loads(await self._http.call("POST", "/api/notification/connect"))
            session = f"/api/notification/{quote(str(reply['connectionId']), safe='')}"
        for module in MODULES:
            await self._http.call("POST", f"{session}/modules/{module}/subscribe")
        yield ControlHint.CONNECTED
        while True:
            if body := await self._http.poll(f"{session}/nextevent"):
                with parsing_reply("events"):
                    event = json.loads(body)
                    module, name = event["moduleName"].lower(), event["name"].lower()
                if module == "discussion":
                    yield await self.microphones()
                else:
                    yield (
                        ControlHint.DELEGATES
                        if "added" in name or "state" in name
                        else ControlHint.OTHER
                    )

    async def seat(self, meeting: ControlMeeting, delegate: Delegate, seat: int) -> None:
        body = self._credentials.get(delegate.id, {}) | {
            "id": delegate.id,
            "firstName": delegate.first_name,
            "lastName": delegate.last_name,
            "seatNumber": seat,
            "presence": "local",
        }
        await self._http.call("PUT", f"/api/v1/meeting/delegates/{seat}", body=body)

    async def unseat(self, meeting: ControlMeeting, delegate: Delegate, seat: int) -> None:
        await self._http.call("DELETE", f"/api/v1/meeting/delegates/{seat}")

    async def apply(self) -> None:
        """Each write reaches the units by itself."""

    def _keep(self, record: Mapping[str, Any]) -> None:
        kept = self._credentials.setdefault(str(record["id"]), {})
        kept |= {key: record[key] for key in ("badgeId", "votingRight") if key in record}

    async def _get(self, path: str) -> Any:
        return json.loads(await self._http.call("GET", f"/api/v1/{path}") or "null")

    async def _if_meeting(self, path: str) -> Any:
        """Empty if there is no meeting."""
        try:
            return await self._get(path) or {}
        except (HttpRefusal, Unsupported) as error:
            if isinstance(error, HttpRefusal) and error.status != NO_MEETING:
                raise
            return {}


def _seat_list(reply: Any) -> list[int]:
    """A bare list, or an object around one."""
    (seats,) = reply.values() if isinstance(reply, dict) else (reply,)
    return [int(seat) for seat in seats]
