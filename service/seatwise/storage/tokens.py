"""The HTTP tokens, in files that only this user can read: two shared, and one an operator."""

import json
import os
import secrets
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from seatwise.domain.errors import SeatwiseError
from seatwise.domain.names import text_key
from seatwise.storage.database import alone_in

OPERATOR, READ_ONLY = "operator", "read-only"
SHARED_NAME = "operator token"
"""Who acts, in the audit log, when the shared token is used."""
NAMED_FILE, SIGNED_OUT_FILE = "operators.token", "signed-out.token"
OVERRIDE = "SEATWISE_OPERATOR_TOKEN"
MAX_NAME_LENGTH = 80
PLAIN_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"
"""None looks like another, since operators type their tokens on tablets."""


@dataclass(frozen=True, slots=True)
class Tokens:
    """All the tokens that are valid now."""

    operator: str = field(repr=False)
    read_only: str = field(repr=False)
    named: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Each operator's own token, by their name."""
    signed_out: Mapping[str, int] = field(default_factory=dict, repr=False)
    """The sign-ins that were ended early, by their signature, with when they would have ended."""

    @property
    def operators(self) -> dict[str, str]:
        return {SHARED_NAME: self.operator, **self.named}

    def of(self, whose: str) -> str:
        """`whose` is `operator`, `read-only` or an operator's name."""
        shared = {OPERATOR: self.operator, READ_ONLY: self.read_only}
        return shared.get(text_key(whose)) or self.named[_spelling(self.named, whose)]


def load_tokens(data_dir: Path) -> Tokens:
    """Makes them the first time. `SEATWISE_OPERATOR_TOKEN` takes the place of the operator's."""
    with _explained(data_dir):
        operator, read_only = (_load(data_dir, name) for name in (OPERATOR, READ_ONLY))
        operator = os.environ.get(OVERRIDE, "").strip() or operator
        named, signed_out = (_table(data_dir / name) for name in (NAMED_FILE, SIGNED_OUT_FILE))
        return Tokens(operator, read_only, named, signed_out)


def add_operator(data_dir: Path, name: str) -> str:
    """Their token, with which they sign in and call the API."""
    name = name.strip()
    if not name or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise SeatwiseError(f"Give the operator a name of 1 to {MAX_NAME_LENGTH} characters.")
    with _changing(data_dir / NAMED_FILE) as named:
        if text_key(name) in {OPERATOR, READ_ONLY, SHARED_NAME, *map(text_key, named)}:
            raise SeatwiseError(f"The name {name} is taken. See `seatwise operators list`.")
        token = named[name] = _typable_token()
    return token


def remove_operator(data_dir: Path, name: str) -> None:
    with _changing(data_dir / NAMED_FILE) as named:
        del named[_spelling(named, name)]


def rotate_token(data_dir: Path, whose: str) -> str:
    """The new token. The old one stops working, and so do sign-ins that were made with it."""
    if text_key(whose) == OPERATOR and os.environ.get(OVERRIDE, "").strip():
        raise SeatwiseError(f"{OVERRIDE} sets this token. Change it there, and restart `serve`.")
    with _changing(data_dir / NAMED_FILE) as named:
        if text_key(whose) in (OPERATOR, READ_ONLY):
            token = secrets.token_urlsafe(32)
            _write(data_dir / f"{text_key(whose)}.token", token)
        else:
            token = named[_spelling(named, whose)] = _typable_token()
    return token


def end_sign_in(data_dir: Path, signature: str, ends_at_s: int) -> None:
    """So that a copy of its cookie stops working too."""
    with _changing(data_dir / SIGNED_OUT_FILE) as signed_out:
        for expired in [one for one, end_s in signed_out.items() if end_s < time.time()]:
            del signed_out[expired]
        signed_out[signature] = ends_at_s


def sign_in_link(url: str, token: str) -> str:
    """The token is in the fragment, which a browser sends to no server or proxy."""
    return f"{url}/console/#token={quote(token, safe='')}"


def _typable_token() -> str:
    return "-".join("".join(secrets.choice(PLAIN_LETTERS) for _ in range(5)) for _ in range(4))


def _spelling(named: Mapping[str, str], name: str) -> str:
    for known in named:
        if text_key(known) == text_key(name):
            return known
    raise SeatwiseError(f"No operator is called {name}. See `seatwise operators list`.")


def _table(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except ValueError, TypeError:
        raise SeatwiseError(f"{path} is damaged. Delete it, and add the operators again.") from None


@contextmanager
def _changing(path: Path) -> Iterator[dict[str, Any]]:
    with _explained(path.parent), alone_in(path.parent):
        table = _table(path)
        yield table
        _write(path, json.dumps(table, indent=1))


def _load(data_dir: Path, name: str) -> str:
    def read() -> str:
        return path.read_text().strip() if path.exists() else ""

    path = data_dir / f"{name}.token"
    if not read():
        with alone_in(data_dir):
            if not read():
                _write(path, secrets.token_urlsafe(32))
    return read()


def _write(path: Path, text: str) -> None:
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
        draft.write(text + "\n")
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(path)


@contextmanager
def _explained(data_dir: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SeatwiseError(
            f"Cannot use the tokens in {data_dir}: {error.strerror}. Run as the folder's owner."
        ) from None
