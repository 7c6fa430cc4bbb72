"""Challenging someone by name."""

from collections.abc import Sequence

from fastapi import APIRouter, Request, Response
from msgspec import Struct

from engine.table.commands import Commitment
from events.store.omissions import Omissions
from services.features.accounts.callers import caller
from services.features.matchmaking import acceptance, challenges
from services.features.matchmaking.challenges import Challenge, ChallengeOffer
from services.features.tables import tables
from services.platform.http.json_io import body_of, parse, reply
from services.platform.http.openapi import described
from services.platform.http.parameters import IdempotencyKey
from services.platform.http.requests import bill, context_of, known_id, quota_of
from services.platform.limits.rates import Rate, RateLimit

CHALLENGES = RateLimit("challenges", player=Rate(1, 50), address=Rate(10, 400))

router = APIRouter(prefix="/v1/challenges", tags=["challenges"])


class Acceptance(Struct, frozen=True, forbid_unknown_fields=True):
    commitment: Commitment | None = None


class Challenges(Struct, frozen=True, omit_defaults=True):
    """A list of challenges. If `partial`, some of the service's storage is down, and some may be missing."""

    items: Sequence[Challenge]
    partial: bool = False


@router.post("", **described(Challenge, body=ChallengeOffer, status=201, errors=[404, 409], token="required"))
async def challenge(request: Request, key: IdempotencyKey = None) -> Response:
    """Challenges a player. Nothing leaves your wallet until they accept."""
    context, quota, player = context_of(request), quota_of(request), await caller(request)
    quota.charge(CHALLENGES, player.id)
    offer = parse(await body_of(request), ChallengeOffer)
    if quota.is_limited:
        await tables.require_room_for_a_table(context, player, None)
    with bill(request, player.id):
        made = await challenges.create(
            context, player, offer, key, quota.address if quota.is_limited else None
        )
    return await _shown(request, made, 201)


@router.get("", **described(Challenges, token="required"))
async def list_challenges(request: Request) -> Response:
    """Challenges from you and to you that are open, or were answered in the last ten minutes."""
    context, player = context_of(request), await caller(request)
    omissions = Omissions(context.database)
    return reply(Challenges(await challenges.of_player(context, player.id, omissions), omissions.any))


@router.get("/{id}", **described(Challenge, errors=[404], token="required"))
async def read_challenge(request: Request, id: str) -> Response:
    """A challenge that you sent or received."""
    player = await caller(request)
    return await _shown(
        request, await challenges.read(context_of(request), player.id, known_id("challenge", id))
    )


@router.post("/{id}/accept", **described(Challenge, body=Acceptance, errors=[404, 409], token="required"))
async def accept_challenge(request: Request, id: str) -> Response:
    """Makes the table, and seats both of you. It ends any seek that either of you has."""
    context, player = context_of(request), await caller(request)
    commitment = parse(await body_of(request) or b"{}", Acceptance).commitment
    with bill(request, player.id):
        return await _shown(
            request, await acceptance.accept(context, player, known_id("challenge", id), commitment)
        )


@router.delete("/{id}", **described(Challenge, errors=[404, 409], token="required"))
async def refuse_challenge(request: Request, id: str) -> Response:
    """Declines a challenge, or cancels your own."""
    player = await caller(request)
    return await _shown(
        request, await challenges.refuse(context_of(request), player.id, known_id("challenge", id))
    )


async def _shown(request: Request, challenge: Challenge, status: int = 200) -> Response:
    return reply(await challenges.named(context_of(request), challenge), status)
