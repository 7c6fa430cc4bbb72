"""Keeping a browser's login in a cookie. No other route sets one, so a forged sign-in changes nothing."""

from contextlib import suppress

from fastapi import APIRouter, Request, Response
from msgspec import Struct

from services.actions import sessions
from services.actions.sessions import Unauthorized
from services.api.http import login_cookie
from services.api.http.json_io import reply
from services.api.node import caller, node_of, token_of
from services.api.openapi import described

router = APIRouter(prefix="/v1", tags=["browser"])


class CookieHolder(Struct, frozen=True):
    """The id of the player whom this browser's cookie signs in, if any."""

    player: str | None


@router.put("/cookie", **described(None, status=204, token="required"))
async def set_cookie(request: Request) -> Response:
    """For Croupier's own page: puts the caller's token in the login cookie."""
    await caller(request)
    response = Response(status_code=204)
    login_cookie.write(request, response, token_of(request))
    return response


@router.post("/cookie/renewal", **described(CookieHolder, errors=[403]))
async def renew_cookie(request: Request) -> Response:
    """For Croupier's own page: says whose the login cookie is, and starts its lifetime afresh."""
    if token := login_cookie.read(request):
        with suppress(Unauthorized):
            player = await sessions.authenticate(node_of(request).context, token)
            response = reply(CookieHolder(player.id))
            login_cookie.write(request, response, token)
            return response
    return reply(CookieHolder(None))


@router.delete("/cookie", **described(None, status=204, errors=[403]))
async def delete_cookie(request: Request) -> Response:
    """For Croupier's own page: deletes the login cookie, if it is that of the player whom the page shows."""
    token, response = login_cookie.read(request), Response(status_code=204)
    if token and sessions.player_of(token) == request.headers.get(login_cookie.PLAYER_HEADER):
        login_cookie.write(request, response, None)
    return response
