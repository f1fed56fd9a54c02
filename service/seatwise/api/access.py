"""Who may call what, and signing in to the console."""

import time
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response, params
from fastapi.security import HTTPBearer
from pydantic import BaseModel
from starlette.types import ASGIApp, Receive, Scope, Send

from seatwise.api.auditing import audited
from seatwise.api.keyring import SIGNED_IN_S, Caller, Keyring, TooManyGuesses
from seatwise.storage.audit import Action

CHALLENGE = {"WWW-Authenticate": "Bearer"}


class Authentication:
    """Middleware that finds out who calls. Each route then says whom it lets through."""

    def __init__(self, app: ASGIApp, keyring: Keyring) -> None:
        self._app, self._keyring = app, keyring

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        request.state.caller = request.state.refusal = None
        try:
            request.state.caller = await self._caller(request)
        except TooManyGuesses as refusal:
            request.state.refusal = refusal
        await self._app(scope, receive, send)

    async def _caller(self, request: Request) -> Caller | None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and token:
            return await self._keyring.check(token.strip(), _address(request))
        if token := request.query_params.get("token", ""):
            # Only the read-only token works in the URL, for pages that cannot set a header.
            caller = await self._keyring.check(token, _address(request))
            return None if caller and caller.operator else caller
        cookie = request.cookies.get(self._keyring.cookie_name)
        if cookie and request.headers.get("sec-fetch-site", "none") in ("same-origin", "none"):
            return self._keyring.signed_in(cookie, time.time())
        return None


async def _reader(
    request: Request, _: Annotated[object, Depends(HTTPBearer(auto_error=False))], token: str = ""
) -> Caller:
    """The last two parameters only put the ways to send a token into the API's description."""
    if request.state.refusal:
        raise request.state.refusal
    caller: Caller | None = request.state.caller
    if caller is None:
        detail = "Sign in, or send a token as `Authorization: Bearer TOKEN`: `seatwise token show`."
        raise HTTPException(401, detail, CHALLENGE)
    return caller


Reader = Annotated[Caller, Depends(_reader)]


async def _operator(caller: Reader) -> str:
    if caller.operator is None:
        raise HTTPException(403, "The read-only token cannot do this. Use an operator's.")
    return caller.operator


Operator = Annotated[str, Depends(_operator)]
"""The name of the operator who calls."""
READERS, OPERATORS = [Depends(_reader)], [Depends(_operator)]
"""The `dependencies` of routes for any token, and of those for operators only."""


def technicians(keyring: Keyring) -> list[params.Depends]:
    """The `dependencies` of routes for technicians only."""

    async def check_role(operator: Operator) -> None:
        if not keyring.tokens.is_technician(operator):
            detail = "Only a technician may do this. See `seatwise operators role`."
            raise HTTPException(403, detail)

    return [Depends(check_role)]


class Credentials(BaseModel):
    """What an operator signs in with."""

    token: str


class SignedIn(BaseModel):
    """Who is signed in."""

    operator: str
    technician: bool


def routes(keyring: Keyring) -> APIRouter:
    router = APIRouter(prefix="/api/v1/sign-in", tags=["operators"])

    def signed_in(operator: str) -> SignedIn:
        return SignedIn(operator=operator, technician=keyring.tokens.is_technician(operator))

    @router.post("", dependencies=audited(Action.SIGN_IN))
    async def sign_in(body: Credentials, request: Request, response: Response) -> SignedIn:
        """Trade an operator's token for a cookie, which scripts and other sites cannot use."""
        request.state.caller = None
        caller = await keyring.check(body.token.strip(), _address(request), signing_in=True)
        if caller is None or caller.operator is None:
            detail = "That is not an operator's token. Get yours with `seatwise token show NAME`."
            raise HTTPException(401, detail, CHALLENGE)
        request.state.caller = caller
        response.set_cookie(
            keyring.cookie_name,
            keyring.cookie(caller.operator, time.time()),
            max_age=SIGNED_IN_S,
            secure=request.url.scheme == "https",
            httponly=True,
            samesite="strict",
        )
        return signed_in(caller.operator)

    @router.get("")
    async def who_is_signed_in(operator: Operator) -> SignedIn:
        return signed_in(operator)

    @router.delete("", status_code=204, dependencies=audited(Action.SIGN_OUT))
    async def sign_out(request: Request, response: Response, _: Operator) -> None:
        """A copy of the cookie stops working too."""
        await keyring.sign_out(request.cookies.get(keyring.cookie_name, ""))
        response.delete_cookie(keyring.cookie_name)

    return router


def _address(request: Request) -> str:
    return request.client.host if request.client else ""
