"""Middleware that holds for every request."""

from fastapi import HTTPException, Request
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seatwise.live.saved_state import SavedState

READING = ("GET", "HEAD", "OPTIONS")
MAX_BODY_BYTES = 1_000_000
DEFAULT_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


class RequestGuard:
    """Refuses a change from another site and a body over its limit, and sets safe headers."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, received = Request(scope), 0
        request.state.max_bytes = MAX_BODY_BYTES

        async def bounded() -> Message:
            nonlocal received
            _check_size(request, int(request.headers.get("content-length", 0)))
            message = await receive()
            received += len(message.get("body", b""))
            _check_size(request, received)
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
        else:
            await self._app(scope, bounded, with_headers)


class DurableReplies:
    """Holds back the reply to a change until the change would outlast a power cut.

    On a failing disk the change still holds in the room, and `SavedState.fault` reports that.
    """

    def __init__(self, app: ASGIApp, saved: SavedState) -> None:
        self._app, self._saved = app, saved

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def once_stored(message: Message) -> None:
            done = message["type"] == "http.response.start" and message["status"] < 400
            if done and self._saved.behind:
                await self._saved.store()
            await send(message)

        await self._app(scope, receive, send if scope["method"] in READING else once_stored)


def allow_body(request: Request, max_bytes: int) -> None:
    """For a route that streams an upload. Call it before reading."""
    request.state.max_bytes = max_bytes


def _check_size(request: Request, size: int) -> None:
    if size > request.state.max_bytes:
        limit = request.state.max_bytes // 10**6
        raise HTTPException(413, f"It is over {limit} MB. Send a smaller one.")


def _from_another_site(headers: Headers) -> bool:
    """Browsers send `Sec-Fetch-Site` only over TLS and loopback, and else `Origin`."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")
