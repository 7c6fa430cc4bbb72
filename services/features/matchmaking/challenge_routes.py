"""Challenging someone by name."""

from collections.abc import Sequence

from fastapi import APIRouter, Request, Response
from msgspec import Struct

from engine.table.commands import Commitment
from events.store.omissions import Omissions
from services.features.matchmaking import challenges
from services.features.matchmaking.challenges import Challenge, Offer
from services.features.tables import tables
from services.platform.http.json_io import body_of, parse, reply
from services.platform.http.node import address_of, bill, caller, known_id, limits_of, node_of
from services.platform.http.openapi import described
from services.platform.http.parameters import IdempotencyKey
from services.platform.http.problems import TooMany

router = APIRouter(prefix="/v1/challenges", tags=["challenges"])


class Acceptance(Struct, frozen=True, forbid_unknown_fields=True):
    commitment: Commitment | None = None


class Challenges(Struct, frozen=True, omit_defaults=True):
    """If `partial`, some of the service's storage is down, and challenges may be missing."""

    items: Sequence[Challenge]
    partial: bool = False


@router.post("", **described(Challenge, body=Offer, status=201, errors=[404, 409], token="required"))
async def challenge(request: Request, key: IdempotencyKey = None) -> Response:
    """Nothing leaves your wallet until it is accepted. You will be the table's host."""
    context, limits, player = node_of(request).context, limits_of(request), await caller(request)
    limits.challenges.charge(player.id, address_of(request))
    offer = parse(await body_of(request), Offer)
    if (most := limits.open_tables) and not await tables.has_room_for_a_table(context, player, None, most):
        raise TooMany("too_many_tables", f"{most} tables that you made are still open. Close one.")
    with bill(request, player.id):
        made = await challenges.create(
            context, player, offer, key, address_of(request) if limits.on else None
        )
    return reply(made, 201)


@router.get("", **described(Challenges, token="required"))
async def list_challenges(request: Request) -> Response:
    """Those from you and to you that are open, or were answered in the last ten minutes."""
    context, player = node_of(request).context, await caller(request)
    omissions = Omissions(context.database)
    return reply(Challenges(await challenges.of_player(context, player.id, omissions), omissions.any))


@router.get("/{id}", **described(Challenge, errors=[404], token="required"))
async def read_challenge(request: Request, id: str) -> Response:
    player = await caller(request)
    return reply(await challenges.read(node_of(request).context, player.id, known_id("challenge", id)))


@router.post("/{id}/accept", **described(Challenge, body=Acceptance, errors=[404, 409], token="required"))
async def accept_challenge(request: Request, id: str) -> Response:
    """Makes the table, and seats both of you."""
    context, player = node_of(request).context, await caller(request)
    commitment = parse(await body_of(request) or b"{}", Acceptance).commitment
    with bill(request, player.id):
        return reply(await challenges.accept(context, player, known_id("challenge", id), commitment))


@router.delete("/{id}", **described(Challenge, errors=[404, 409], token="required"))
async def refuse_challenge(request: Request, id: str) -> Response:
    """Declines it, or cancels your own."""
    player = await caller(request)
    return reply(await challenges.refuse(node_of(request).context, player.id, known_id("challenge", id)))
