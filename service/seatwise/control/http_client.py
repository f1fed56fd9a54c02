"""HTTP to a control system, with each way of failing named."""

import asyncio
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import httpx

from seatwise.config.control import ControlConfig
from seatwise.control.system import ControlError, TooSlow, Unreachable, Unsupported

MAX_REPLY_BYTES = 64_000_000
POLL_S = 40
"""The server ends an idle long poll after 30 s."""
MIN_POLL_S = 0.2


class HttpRefusal(ControlError):
    """The control system answered with an error status."""

    def __init__(self, call: str, status: int) -> None:
        fix = "Check `token` under [control]." if status in (401, 403) else "See its own log."
        super().__init__(f"The control system answered {call} with HTTP {status}. {fix}")
        self.status = status


class ControlHttpClient:
    """Calls a control system, and turns each failure into a `ControlError`."""

    def __init__(self, settings: ControlConfig) -> None:
        self._settings = settings
        token = settings.token and settings.token.get_secret_value().strip()
        self._http = httpx.AsyncClient(
            base_url=settings.url,
            headers={b"Authorization": f"Bearer {token}".encode()} if token else None,
            timeout=None,
            trust_env=False,
            verify=settings.url.startswith("https"),  # spares loading certificates for plain HTTP
        )

    async def aclose(self) -> None:
        await self._http.aclose()

    async def call(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] | None = None,
        body: object = None,
        timeout_s: float | None = None,
    ) -> bytes:
        url, timeout_s = self._settings.url, timeout_s or self._settings.timeout_s
        content = bytearray()
        try:
            async with (
                asyncio.timeout(timeout_s),
                self._http.stream(method, path, params=query, json=body) as reply,
            ):
                async for part in reply.aiter_bytes():
                    content += part
                    if len(content) > MAX_REPLY_BYTES:
                        raise ControlError(f"The reply to {path} is over {MAX_REPLY_BYTES} bytes.")
        except TimeoutError:
            raise TooSlow(
                f"{url} did not answer within {timeout_s:g} s. Check the network, or raise "
                "`timeout_s` under [control]."
            ) from None
        except httpx.HTTPError, httpx.InvalidURL:
            raise Unreachable(
                f"Nothing answers at {url}. Check `url` under [control], and that the control "
                "system's API is switched on."
            ) from None
        if reply.status_code == 404:
            raise Unsupported(f"{url} has no {path}. Check `driver` and `url` under [control].")
        if not reply.is_success:
            raise HttpRefusal(path, reply.status_code)
        return bytes(content)

    async def poll(self, path: str) -> bytes | None:
        """One long poll; None if it ends idle."""
        started = time.monotonic()
        try:
            if content := await self.call("GET", path, timeout_s=POLL_S):
                return content
        except HttpRefusal as refusal:
            if refusal.status != 408:
                raise HttpRefusal("the poll for events", refusal.status) from None
        await asyncio.sleep(MIN_POLL_S - min(time.monotonic() - started, MIN_POLL_S))
        return None


@contextmanager
def parsing_reply(what: str) -> Iterator[None]:
    """Turns a reply of the wrong shape into an error that repeats none of it."""
    try:
        yield
    except LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError:
        raise ControlError(
            f"The control system's reply about {what} cannot be read. Check `driver` and `url` "
            "under [control]."
        ) from None


def text(value: object) -> str:
    """A field as one line of valid text. Null is empty."""
    valid = str("" if value is None else value).encode(errors="replace").decode()
    return " ".join(valid.split())
