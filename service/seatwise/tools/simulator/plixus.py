"""The hall as the Plixus Core API."""

import json
from datetime import UTC, datetime
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response

from seatwise.control.cocon_server import Sessions
from seatwise.tools.simulator.hall import Change, Hall

EVENTS = {
    "microphones": ("Discussion", "SpeakerListChanged"),
    "badge": ("Meeting", "MeetingDelegatesChanged"),
    "seating": ("Meeting", "MeetingDelegatesChanged"),
    "delegates": ("Meeting", "MeetingDelegateAdded"),
    "meeting": ("Meeting", "MeetingStateChanged"),
    "vote": ("Voting", "VotingSessionStateChanged"),
}


def plixus_app(hall: Hall, sessions: Sessions) -> FastAPI:
    app = FastAPI(openapi_url=None)
    for kind in (ValueError, LookupError):
        app.add_exception_handler(kind, lambda *_: Response(status_code=400))
    _add_events(app, hall, sessions)

    def record(id_: int) -> dict[str, Any]:
        one = hall.delegates[id_]
        names = {"firstName": one.first_name, "lastName": one.last_name}
        return {"id": one.id, "badgeId": f"badge-{id_}"} | names

    def attendees() -> list[dict[str, Any]]:
        if not hall.meetings:
            raise HTTPException(412)
        places = {one: seat for seat, one in (hall.seating | hall.badges).items()}
        present = {*hall.badges.values(), *hall.applied.values()}
        return [
            record(id_)
            | {"seatNumber": places.get(id_, 0), "votingRight": bool(one.voting_right)}
            | {"presence": "local" if id_ in present else "absent"}
            for id_, one in hall.delegates.items()
        ]

    @app.get("/api/v1/{path:path}")
    async def read(path: str) -> Any:
        if path == "meeting":
            delegates, last = attendees(), hall.meetings[-1]
            state = {"state": "running" if last.running else "ended", "delegates": delegates}
            return {"title": last.title, "startTime": last.started_at} | state
        if path == "meeting/delegates":
            return {"delegates": attendees()}
        if path == "delegates":
            return {"delegates": [record(id_) for id_ in hall.delegates]}
        return {
            "room/seats": {"seats": [{"id": seat, "label": str(seat)} for seat in hall.seats]},
            "discussion/speakers": hall.speakers,
            "discussion/requests": hall.requests,
            "voting/sessions": {"sessions": [{"state": "running" if hall.voting else "ended"}]},
        }[path]

    @app.put("/api/v1/meeting/delegates/{seat}")
    async def seat_delegate(seat: int, body: dict[str, Any]) -> dict[str, Any]:
        id_ = int(body["id"])
        right = bool(hall.delegates[id_].voting_right)
        if body != record(id_) | {"seatNumber": seat, "presence": "local", "votingRight": right}:
            raise ValueError("the write would change the delegate's record")
        hall.seat(seat, id_)
        hall.apply()
        return body

    @app.delete("/api/v1/meeting/delegates/{seat}", status_code=204)
    async def unseat_delegate(seat: int) -> None:
        hall.unseat(seat, hall.seating.get(seat, 0))
        hall.apply()

    return app


def _add_events(app: FastAPI, hall: Hall, sessions: Sessions) -> None:
    def announce(change: Change, _: int) -> None:
        if change in EVENTS:
            module, name = EVENTS[change]
            event = {"name": name, "moduleName": module, "timestamp": str(datetime.now(UTC))}
            sessions.publish(json.dumps(event | {"data": {}}).encode(), [module])

    hall.watch(announce)

    @app.post("/api/notification/connect")
    async def connect() -> dict[str, str | None]:
        return {"connectionId": sessions.connect(())}

    @app.post("/api/notification/{session}/modules/{module}/subscribe", status_code=204)
    async def subscribe(session: str, module: str) -> None:
        sessions.open[session].topics.add(module)

    @app.get("/api/notification/{session}/nextevent")
    async def next_event(session: str, request: Request) -> Response:
        status, event = await sessions.poll(session, request)
        return Response(event, status, media_type="application/json")
