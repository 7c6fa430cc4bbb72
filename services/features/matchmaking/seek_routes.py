"""Quick pairing."""

from fastapi import APIRouter, Request, Response

from services.features.matchmaking import seeks
from services.features.matchmaking.seeks import Seek, Wish
from services.platform.commit.loading import NotFound
from services.platform.http.json_io import body_of, parse, reply
from services.platform.http.node import address_of, bill, caller, limits_of, node_of
from services.platform.http.openapi import described
from services.platform.http.parameters import IdempotencyKey

router = APIRouter(prefix="/v1/me/seek", tags=["pairing"])


@router.post("", **described(Seek, body=Wish, status=201, errors=[409], token="required"))
async def begin_seek(request: Request, key: IdempotencyKey = None) -> Response:
    """Waits for a rated game, for as long as your feed is open or you keep asking for this seek."""
    player = await caller(request)
    limits_of(request).challenges.charge(player.id, address_of(request))
    wish = parse(await body_of(request), Wish)
    with bill(request, player.id):
        return reply(await seeks.begin(node_of(request).context, player, wish, key), 201)


@router.get("", **described(Seek, errors=[404], token="required"))
async def read_seek(request: Request) -> Response:
    if seek := await seeks.renew(node_of(request).context, (await caller(request)).id):
        return reply(seek)
    raise NotFound("You aren't waiting for a game.")


@router.delete("", **described(None, status=204, errors=[409], token="required"))
async def end_seek(request: Request) -> Response:
    await seeks.end(node_of(request).context, (await caller(request)).id)
    return Response(status_code=204)


@router.put("/bots", **described(Seek, errors=[404, 409], token="required"))
async def take_bots(request: Request) -> Response:
    """Plays the house's bots instead, unrated."""
    return reply(await seeks.take_bots(node_of(request).context, (await caller(request)).id))
