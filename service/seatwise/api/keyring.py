"""Tells whose a token or a sign-in cookie is, and slows down guessing."""

import asyncio
import hashlib
import hmac
import logging
import math
import secrets
import time
from dataclasses import dataclass, field
from pathlib import Path

from seatwise.domain.errors import SeatwiseError
from seatwise.storage.tokens import Tokens, end_sign_in, load_tokens

log = logging.getLogger(__name__)

SIGNED_IN_S = 16 * 3600
RELOAD_S = 0.5
MAX_GUESSES, GUESSES_S = 10, 60
MAX_ADDRESSES = 10_000
UNGUESSABLE_LENGTH = 20
"""A token of this length is never kept waiting by others' guesses from its address."""


@dataclass(frozen=True, slots=True)
class Caller:
    """Whoever has sent a valid token or cookie."""

    operator: str | None
    """The operator's name; None for the read-only token."""
    credential: str = field(repr=False)

    @property
    def name(self) -> str:
        return self.operator or "read-only token"


class TooManyGuesses(SeatwiseError):
    """An address has sent too many wrong tokens, and must wait."""

    def __init__(self, wait_s: int) -> None:
        super().__init__(f"Too many wrong tokens. Try again in {wait_s} seconds.")
        self.wait_s = wait_s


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
    """The valid tokens. A cookie is signed with one, so it outlasts a restart but no rotation."""

    def __init__(self, tokens: Tokens, data_dir: Path, port: int) -> None:
        self.tokens, self._guesses = tokens, Guesses()
        self.cookie_name = f"seatwise-{port}"
        """Browsers share cookies between ports, and one host may run several rooms."""
        self._data_dir, self._reloading = data_dir, asyncio.Lock()
        self._fault: str | None = None

    async def check(self, token: str, address: str, *, signing_in: bool = False) -> Caller | None:
        """Raises `TooManyGuesses` for an address that keeps guessing."""
        now = time.monotonic()
        wait_s = self._guesses.wait_s(address, now)
        if wait_s and (signing_in or len(token) < UNGUESSABLE_LENGTH):
            raise TooManyGuesses(wait_s)
        if self.holder(token) is None:
            self._guesses.add(address, token, now)
            if not wait_s:
                await self.reload()  # it may have been made a moment ago
        return self.holder(token)

    def holder(self, token: str) -> Caller | None:
        for name, known in (*self.tokens.operators.items(), (None, self.tokens.read_only)):
            if hmac.compare_digest(token.encode(errors="replace"), known.encode()):
                return Caller(name, token)
        return None

    def still_admits(self, caller: Caller) -> bool:
        return bool(
            self.holder(caller.credential) or self.signed_in(caller.credential, time.time())
        )

    def cookie(self, operator: str, now_s: float) -> str:
        """`END.NONCE.SIGNATURE`. The nonce lets one sign-in end without the operator's others."""
        text = f"{int(now_s) + SIGNED_IN_S}.{secrets.token_hex(8)}"
        return _signed(self.tokens.operators[operator], text)

    def signed_in(self, cookie: str, now_s: float) -> Caller | None:
        text, _, signature = cookie.rpartition(".")
        for name, token in self.tokens.operators.items():
            if hmac.compare_digest(cookie.encode(), _signed(token, text).encode()):
                ended = signature in self.tokens.signed_out or now_s >= _ends_at_s(cookie)
                return None if ended else Caller(name, cookie)
        return None

    async def sign_out(self, cookie: str) -> None:
        if self.signed_in(cookie, time.time()):
            signature = cookie.rpartition(".")[2]
            await asyncio.to_thread(end_sign_in, self._data_dir, signature, _ends_at_s(cookie))
            await self.reload()

    async def reload(self) -> None:
        try:
            async with self._reloading:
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


def _ends_at_s(cookie: str) -> int:
    return int(cookie.partition(".")[0])


def _signed(token: str, text: str) -> str:
    return f"{text}.{hmac.new(token.encode(), text.encode(), hashlib.sha256).hexdigest()}"
