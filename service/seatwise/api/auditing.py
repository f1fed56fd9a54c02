"""Writes a line to the audit log for each call to a route that declares an action."""

import math
import time
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from fastapi import Depends, Request, params
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seatwise.live.live_room import LiveRoom
from seatwise.storage.audit import Action, audit_row

REPEAT_S = 600


class Logged(Enum):
    """Which calls to a route get a line."""

    ALWAYS = auto()
    IF_REFUSED = auto()
    """The function that the route calls writes the line of a success, as it does for a command."""
    ONCE = auto()
    """Calls that come in hundreds, such as for pictures: one line stands for all in `REPEAT_S`."""


@dataclass(slots=True)
class _PendingLine:
    """The line of a call that is being answered."""

    action: Action
    logged: Logged
    details: dict[str, Any] = field(default_factory=dict)


def audited(action: Action, logged: Logged = Logged.ALWAYS) -> list[params.Depends]:
    """The `dependencies` of a route whose calls go into the audit log."""

    async def declare_action(request: Request) -> None:
        request.state.audit_line = _PendingLine(action, logged)

    return [Depends(declare_action)]


def note(request: Request, **details: Any) -> None:
    """Add ids and numbers, never a name, to this call's line. It has the path's draft already."""
    request.state.audit_line.details |= details


class Auditing:
    """Middleware that makes a call's line. `DurableReplies` stores it before the reply."""

    def __init__(self, app: ASGIApp, live: LiveRoom) -> None:
        self._app, self._live = app, live
        self._written_at: dict[str, float] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def recording(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._record(scope, message["status"])
            await send(message)

        await self._app(scope, receive, recording)

    def _record(self, scope: Scope, status: int) -> None:
        line, caller = (scope["state"].get(key) for key in ("audit_line", "caller"))
        if line is None or caller is None:
            return
        details = {"draft": scope["path_params"].get("draft")} | line.details
        if status >= 400:
            # Only changes that an operator tried. A mistyped id might be a name, so it is left out.
            if scope["method"] == "GET" or caller.operator is None:
                return
            seat, person = (
                details.get(key, scope["path_params"].get(key)) for key in ("seat", "person")
            )
            details = {
                "refused": status,
                "seat": int(seat) if str(seat).isdecimal() and len(str(seat)) < 10 else None,
                "person": person if person in self._live.people else None,
            }
        elif line.logged is Logged.IF_REFUSED:
            return
        if line.logged is Logged.ONCE and self._repeats(f"{caller.name} {line.action} {details}"):
            return
        self._live.saved.add_call(audit_row(caller.name, line.action, details))

    def _repeats(self, call: str) -> bool:
        now = time.monotonic()
        if now - self._written_at.get(call, -math.inf) < REPEAT_S:
            return True
        recent = {key: at for key, at in self._written_at.items() if now - at < REPEAT_S}
        self._written_at = recent | {call: now}
        return False
