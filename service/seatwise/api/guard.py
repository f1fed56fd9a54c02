"""What holds for every request: no change from another site, a bounded body, safe headers."""

from fastapi import HTTPException, Request
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

READING = ("GET", "HEAD", "OPTIONS")
MAX_BODY_BYTES = 1_000_000
DEFAULT_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


class Guard:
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
