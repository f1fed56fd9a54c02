"""The HTTP tokens, in files that only this user can read: two shared, and one an operator."""

import hashlib
import json
import os
import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any
from urllib.parse import quote

from seatwise.domain.errors import SeatwiseError
from seatwise.domain.names import text_key
from seatwise.storage.folder import alone_in, explained, write_whole

OPERATOR, READ_ONLY = "operator", "read-only"
SHARED_NAME = "operator token"
"""Who acts, in the audit log, when the shared token is used."""
NAMED_FILE, ROLES_FILE = "operators.token", "roles.token"
SIGNED_OUT_FILE, WITHDRAWN_FILE = "signed-out.token", "withdrawn.token"
OVERRIDE = "SEATWISE_OPERATOR_TOKEN"
MAX_NAME_LENGTH = 80
PLAIN_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"
"""None looks like another, since operators type their tokens on tablets."""


class Role(StrEnum):
    """What an operator may do."""

    OPERATOR = "operator"
    TECHNICIAN = "technician"
    """May also make backups, which hold every face and every token."""


@dataclass(frozen=True, slots=True)
class Tokens:
    """All the tokens that are valid now."""

    operator: str = field(repr=False)
    read_only: str = field(repr=False)
    named: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Each operator's own token, by their name."""
    signed_out: Mapping[str, int] = field(default_factory=dict, repr=False)
    """The sign-ins that were ended early, by their signature, with when they would have ended."""
    roles: Mapping[str, Role] = field(default_factory=dict)
    """Of each named operator."""
    withdrawn: Mapping[str, int] = field(default_factory=dict, repr=False)
    """The hash of each token that was replaced or removed, with when that was."""

    def is_technician(self, operator: str) -> bool:
        return operator == SHARED_NAME or self.roles.get(operator) is Role.TECHNICIAN

    @property
    def operators(self) -> dict[str, str]:
        return {SHARED_NAME: self.operator, **self.named}

    def of(self, whose: str) -> str:
        """`whose` is `operator`, `read-only` or an operator's name."""
        shared = {OPERATOR: self.operator, READ_ONLY: self.read_only}
        return shared.get(text_key(whose)) or self.named[_spelling(self.named, whose)]


def load_tokens(data_dir: Path) -> Tokens:
    """Makes them the first time. `SEATWISE_OPERATOR_TOKEN` takes the place of the operator's."""
    with explained(data_dir):
        operator, read_only = (_load(data_dir, name) for name in (OPERATOR, READ_ONLY))
        named = _table(data_dir / NAMED_FILE)
        return Tokens(
            operator=os.environ.get(OVERRIDE, "").strip() or operator,
            read_only=read_only,
            named=named,
            signed_out=_table(data_dir / SIGNED_OUT_FILE),
            roles=_roles(data_dir, named),
            withdrawn=_table(data_dir / WITHDRAWN_FILE),
        )


def add_operator(data_dir: Path, name: str, role: Role | None = None) -> str:
    """Their token. Without a `role`, only an installation's first operator is a technician."""
    name = name.strip()
    if not name or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise SeatwiseError(f"Give the operator a name of 1 to {MAX_NAME_LENGTH} characters.")
    with _changing_operators(data_dir) as (named, roles):
        if text_key(name) in {OPERATOR, READ_ONLY, SHARED_NAME, *map(text_key, named)}:
            raise SeatwiseError(f"The name {name} is taken. See `seatwise operators list`.")
        is_first = not named and not (data_dir / ROLES_FILE).exists()
        roles[name] = role or (Role.TECHNICIAN if is_first else Role.OPERATOR)
        token = named[name] = _typable_token()
    return token


def set_role(data_dir: Path, name: str, role: Role) -> None:
    with _changing_operators(data_dir) as (named, roles):
        roles[_spelling(named, name)] = role


def remove_operator(data_dir: Path, name: str) -> None:
    with _changing_operators(data_dir) as (named, _):
        _withdraw(data_dir, named.pop(_spelling(named, name)))


def rotate_token(data_dir: Path, whose: str) -> str:
    """The new token. The old one stops working, and so do sign-ins that were made with it."""
    if text_key(whose) == OPERATOR and os.environ.get(OVERRIDE, "").strip():
        raise SeatwiseError(f"{OVERRIDE} sets this token. Change it there, and restart `serve`.")
    old = load_tokens(data_dir).of(whose)
    with _locked(data_dir):
        _withdraw(data_dir, old)
        if text_key(whose) in (OPERATOR, READ_ONLY):
            _write(data_dir / f"{text_key(whose)}.token", token := secrets.token_urlsafe(32))
        else:
            with _changing(data_dir / NAMED_FILE) as named:
                token = named[_spelling(named, whose)] = _typable_token()
    return token


def adopt_withdrawals(data_dir: Path, theirs: Tokens) -> None:
    """End the tokens and sign-ins that a backup knows as withdrawn. Its successors take over."""
    ours = load_tokens(data_dir)
    withdrawn = {**ours.withdrawn, **theirs.withdrawn}

    def valid(token: str | None) -> str | None:
        return token if token and _hash(token) not in withdrawn else None

    with _changing_operators(data_dir) as (named, _):
        _write(data_dir / WITHDRAWN_FILE, json.dumps(withdrawn, indent=1))
        with _changing(data_dir / SIGNED_OUT_FILE) as signed_out:
            signed_out |= theirs.signed_out
        for whose in (OPERATOR, READ_ONLY):
            if not valid(_load(data_dir, whose)):
                token = valid(theirs.of(whose)) or secrets.token_urlsafe(32)
                _write(data_dir / f"{whose}.token", token)
        for name in [name for name, token in named.items() if not valid(token)]:
            del named[name]
            if successor := valid(theirs.named.get(name)):
                named[name] = successor


def adopt_tokens(data_dir: Path, theirs: Tokens) -> None:
    """Take over a backup's tokens and operators, but none that either side has withdrawn."""
    adopt_withdrawals(data_dir, theirs)
    with _changing_operators(data_dir) as (named, roles):
        withdrawn = _table(data_dir / WITHDRAWN_FILE)
        for whose in (OPERATOR, READ_ONLY):
            if _hash(theirs.of(whose)) not in withdrawn:
                _write(data_dir / f"{whose}.token", theirs.of(whose))
        for name, token in theirs.named.items():
            if _hash(token) not in withdrawn and token not in named.values():
                for namesake in [one for one in named if text_key(one) == text_key(name)]:
                    del named[namesake]
                named[name], roles[name] = token, theirs.roles[name]


def end_sign_in(data_dir: Path, signature: str, ends_at_s: int) -> None:
    """So that a copy of its cookie stops working too."""
    with _locked(data_dir), _changing(data_dir / SIGNED_OUT_FILE) as signed_out:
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


def _roles(data_dir: Path, named: Mapping[str, str]) -> dict[str, Role]:
    """Version 0.1.0 had no roles. Its first operator counts as the technician."""
    path = data_dir / ROLES_FILE
    given = _table(path) if path.exists() else dict.fromkeys(list(named)[:1], Role.TECHNICIAN)
    technicians = {name for name, role in given.items() if role == Role.TECHNICIAN}
    return {name: Role.TECHNICIAN if name in technicians else Role.OPERATOR for name in named}


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _withdraw(data_dir: Path, token: str) -> None:
    with _changing(data_dir / WITHDRAWN_FILE) as withdrawn:
        withdrawn[_hash(token)] = int(time.time())


@contextmanager
def _locked(data_dir: Path) -> Iterator[None]:
    with explained(data_dir), alone_in(data_dir):
        yield


@contextmanager
def _changing(path: Path) -> Iterator[dict[str, Any]]:
    """Use it inside `_locked`."""
    table = _table(path)
    yield table
    _write(path, json.dumps(table, indent=1))


@contextmanager
def _changing_operators(data_dir: Path) -> Iterator[tuple[dict[str, str], dict[str, Role]]]:
    """Each operator's token and role."""
    with _locked(data_dir), _changing(data_dir / NAMED_FILE) as named:
        roles = _roles(data_dir, named)
        yield named, roles
        _write(data_dir / ROLES_FILE, json.dumps({name: roles[name] for name in named}, indent=1))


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
    write_whole(path, f"{text}\n".encode())
