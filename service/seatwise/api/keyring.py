"""Tells whose a token or a sign-in cookie is, and slows down guessing."""

import asyncio
import hashlib
import hmac
import logging
import math
from dataclasses import dataclass
from pathlib import Path

from seatwise.domain.errors import SeatwiseError
from seatwise.storage.tokens import Tokens, load_tokens

log = logging.getLogger(__name__)

SIGNED_IN_S = 16 * 3600
RELOAD_S = 0.5
MAX_GUESSES, GUESSES_S = 10, 60
MAX_ADDRESSES = 10_000


@dataclass(frozen=True, slots=True)
class Caller:
    operator: str | None
    """The operator's name; None for the read-only token."""


class Guesses:
    """The different wrong tokens of each address. A client with a stale token counts once."""

    def __init__(self) -> None:
        self._wrong: dict[str, dict[int, float]] = {}

    def wait_s(self, address: str, now: float) -> int:
        """How long until the address may try again; 0 if it may now."""
        times = self._recent(address, now).values()
        return math.ceil(min(times) + GUESSES_S - now) if len(times) >= MAX_GUESSES else 0

    def add(self, address: str, token: str, now: float) -> None:
        recent = self._wrong[address] = self._recent(address, now)
        if len(recent) < MAX_GUESSES:
            recent[hash(token)] = now
        if len(self._wrong) > MAX_ADDRESSES:
            del self._wrong[next(iter(self._wrong))]

    def _recent(self, address: str, now: float) -> dict[int, float]:
        return {key: at for key, at in self._wrong.get(address, {}).items() if now - at < GUESSES_S}


class Keyring:
    """A cookie is signed with its operator's token: it outlasts a restart, but no rotation."""

    def __init__(self, tokens: Tokens, data_dir: Path) -> None:
        self.tokens, self.guesses = tokens, Guesses()
        self._data_dir = data_dir
        self._fault: str | None = None

    def holder(self, token: str) -> Caller | None:
        for name, known in (*self.tokens.operators.items(), (None, self.tokens.read_only)):
            if hmac.compare_digest(token.encode(errors="replace"), known.encode()):
                return Caller(name)
        return None

    def cookie(self, operator: str, now_s: float) -> str:
        return _signed(self.tokens.operators[operator], str(int(now_s) + SIGNED_IN_S))

    def signed_in(self, cookie: str, now_s: float) -> Caller | None:
        ends_at = cookie.partition(".")[0]
        for name, token in self.tokens.operators.items():
            if hmac.compare_digest(cookie.encode(), _signed(token, ends_at).encode()):
                return Caller(name) if now_s < int(ends_at) else None
        return None

    async def reload(self) -> None:
        try:
            self.tokens = await asyncio.to_thread(load_tokens, self._data_dir)
            self._fault = None
        except SeatwiseError as error:
            if str(error) != self._fault:
                log.error("The tokens stay as they were. %s", error)
            self._fault = str(error)

    async def follow_files(self) -> None:
        while True:
            await asyncio.sleep(RELOAD_S)
            await self.reload()


def _signed(token: str, text: str) -> str:
    return f"{text}.{hmac.new(token.encode(), text.encode(), hashlib.sha256).hexdigest()}"
