"""Quick pairing."""

from fastapi import APIRouter, Request, Response

from services.features.accounts.callers import caller
from services.features.matchmaking import seeks
from services.features.matchmaking.challenge_routes import CHALLENGES
from services.features.matchmaking.seek_store import Seek
from services.features.matchmaking.seeks import Wish
from services.platform.errors import NotFound
from services.platform.http.json_io import body_of, parse, reply
from services.platform.http.openapi import described
from services.platform.http.parameters import IdempotencyKey
from services.platform.http.requests import bill, context_of, quota_of

router = APIRouter(prefix="/v1/me/seek", tags=["pairing"])


@router.post("", **described(Seek, body=Wish, status=201, errors=[409], token="required"))
async def begin_seek(request: Request, key: IdempotencyKey = None) -> Response:
    """Waits for a rated game, for as long as your feed is open or you keep asking for this seek."""
    player = await caller(request)
    quota_of(request).charge(CHALLENGES, player.id)
    wish = parse(await body_of(request), Wish)
    with bill(request, player.id):
        return reply(await seeks.begin(context_of(request), player, wish, key), 201)


@router.get("", **described(Seek, errors=[404], token="required"))
async def read_seek(request: Request) -> Response:
    """Your seek. Reading it keeps it alive."""
    if seek := await seeks.renew(context_of(request), (await caller(request)).id):
        return reply(seek)
    raise NotFound("You aren't waiting for a game.")


@router.delete("", **described(None, status=204, errors=[409], token="required"))
async def end_seek(request: Request) -> Response:
    """Stops waiting for a game."""
    await seeks.end(context_of(request), (await caller(request)).id)
    return Response(status_code=204)


@router.put("/bots", **described(Seek, errors=[404, 409], token="required"))
async def take_bots(request: Request) -> Response:
    """Plays the house's bots instead, unrated."""
    return reply(await seeks.take_bots(context_of(request), (await caller(request)).id))
