"""Who may read the feed. It has no token, so a web page must not be able to reach it either."""

from ipaddress import IPv4Address, IPv6Address, ip_address

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from seatwise.config.control import FeedConfig


class FeedAccess:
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
        """A foreign name is how a page would reach a loopback server, by DNS rebinding."""
        host = header[1:].partition("]")[0] if header[:1] == "[" else header.partition(":")[0]
        if (address := _address(host)) and (address.is_loopback or address == _address(local)):
            return True
        return host == "localhost" or host in self._settings.hosts


def _address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(text.removeprefix("::ffff:").partition("%")[0])
    except ValueError:
        return None
