"""Keeping a browser's login in a cookie. No other route sets one, so a forged sign-in changes nothing."""

from contextlib import suppress

from fastapi import APIRouter, Request, Response
from msgspec import Struct

from services.features.accounts import login_cookie, sessions
from services.features.accounts.callers import caller
from services.platform.errors import Unauthorized
from services.platform.http.json_io import reply
from services.platform.http.openapi import described
from services.platform.http.requests import context_of, token_of

router = APIRouter(prefix=login_cookie.PATH, tags=["browser"])


class KeptToken(Struct, frozen=True):
    """The token in this browser's cookie, if it has one that still works."""

    token: str | None


@router.put("", **described(None, status=204, token="required"))
async def set_cookie(request: Request) -> Response:
    """For Croupier's own page: puts the caller's token in the login cookie."""
    await caller(request, even_if_banned=True)
    response = Response(status_code=204)
    login_cookie.write(request, response, token_of(request))
    return response


@router.post("/renewal", **described(KeptToken, errors=[403]))
async def renew_cookie(request: Request) -> Response:
    """For Croupier's own page: gives the token in the login cookie, and starts its lifetime afresh."""
    if token := login_cookie.read(request):
        with suppress(Unauthorized):
            await sessions.authenticate(context_of(request), token, even_if_banned=True)
            response = reply(KeptToken(token))
            login_cookie.write(request, response, token)
            return response
    return reply(KeptToken(None))


@router.delete("", **described(None, status=204, errors=[403], token="required"))
async def delete_cookie(request: Request) -> Response:
    """For Croupier's own page: deletes the login cookie if it holds the caller's token."""
    await caller(request, even_if_banned=True)
    response = Response(status_code=204)
    if login_cookie.read(request) == token_of(request):
        login_cookie.write(request, response, None)
    return response
