"""Middleware that holds for every request."""

from fastapi import Depends, HTTPException, Request, params
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seatwise.live.live_room import LiveRoom
from seatwise.live.saved_state import SavedState

READING = ("GET", "HEAD", "OPTIONS")
MAX_BODY_BYTES = 1_000_000
"""Also the most of an upload that is held in memory."""
SMALL_BODY_BYTES = 10_000
"""A body up to this is always taken. A larger one needs an operator, and room in memory."""
MAX_HELD_BYTES = 50_000_000
"""Of the bodies of all unanswered requests together."""
DEFAULT_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


class RequestGuard:
    """Refuses a change from another site and a body over its limit, and sets safe headers."""

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._held_bytes = app, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, received, held = Request(scope), 0, 0
        request.state.max_bytes = MAX_BODY_BYTES

        async def bounded() -> Message:
            nonlocal received, held
            _check_size(request, int(request.headers.get("content-length", 0)))
            message = await receive()
            received += len(message.get("body", b""))
            _check_size(request, received)
            more = min(received, MAX_BODY_BYTES) - held
            self._held_bytes, held = self._held_bytes + more, held + more
            if more and held > SMALL_BODY_BYTES and self._held_bytes > MAX_HELD_BYTES:
                raise HTTPException(503, "Too much is being sent at once. Try again in a minute.")
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in DEFAULT_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if request.method not in READING and _from_another_site(request.headers):
            refusal = JSONResponse({"detail": "Another site's page may change nothing here."}, 403)
            await refusal(scope, receive, with_headers)
            return
        try:
            await self._app(scope, bounded, with_headers)
        finally:
            self._held_bytes -= held


class DurableReplies:
    """Holds back a reply until its change and its audit line would outlast a power cut."""

    def __init__(self, app: ASGIApp, saved: SavedState) -> None:
        self._app, self._saved = app, saved

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def once_stored(message: Message) -> None:
            state = scope["state"]
            wrote = scope["method"] not in READING or state.get("audit_line")
            if message["type"] == "http.response.start" and wrote and self._saved.behind:
                stored = await self._saved.store()
                if not stored and state.get("changes_room") and message["status"] < 400:
                    message["status"] = 202  # the disk has failed since the check
            await send(message)

        await self._app(scope, receive, once_stored)


def changing_room(live: LiveRoom) -> list[params.Depends]:
    """The `dependencies` of a route that is refused if its change could not be stored."""

    async def check_storage(request: Request) -> None:
        await live.saved.check_writable()
        request.state.changes_room = True

    return [Depends(check_storage)]


def allow_body(request: Request, max_bytes: int) -> None:
    """For a route that streams an upload. Call it before reading."""
    request.state.max_bytes = max_bytes


def _check_size(request: Request, size: int) -> None:
    caller = request.state.caller
    if size > SMALL_BODY_BYTES and not (caller and caller.operator):
        raise HTTPException(403 if caller else 401, "So large a request needs an operator's token.")
    if size > request.state.max_bytes:
        limit = request.state.max_bytes // 10**6
        raise HTTPException(413, f"It is over {limit} MB. Send a smaller one.")


def _from_another_site(headers: Headers) -> bool:
    """Browsers send `Sec-Fetch-Site` only over TLS and loopback, and else `Origin`."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")
