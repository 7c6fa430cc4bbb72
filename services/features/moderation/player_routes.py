"""The operator's routes for players. The operator's table commands use the ordinary table routes."""

from fastapi import APIRouter, Request, Response
from msgspec import Struct

from engine.messages import PositiveIsk
from engine.wallet import Wallet
from services.features.accounts import accounts, labels
from services.features.accounts.callers import require_operator
from services.features.accounts.player_routes import Player, Registered
from services.features.moderation import operator
from services.platform.http.json_io import body_of, parse, reply
from services.platform.http.openapi import described
from services.platform.http.parameters import IdempotencyKey
from services.platform.http.requests import context_of, known_id

router = APIRouter(prefix="/v1/players", tags=["operation"])


class Gift(Struct, frozen=True, forbid_unknown_fields=True):
    amount: PositiveIsk


class Granted(Player, frozen=True):
    """The player's wallet just after the grant or adjustment."""

    balance: int


class Standing(Player, frozen=True):
    """A player, for the operator. `tables` are the ids of those where they have a seat."""

    banned: bool
    silenced: bool
    balance: int
    tables: list[str]


@router.get("/{id}", **described(Standing, errors=[404], token="required"))
async def player_standing(request: Request, id: str) -> Response:
    await require_operator(request)
    return await _standing(request, (await context_of(request).wallets.read(known_id("player", id))).state)


@router.post("/{id}/ban", **described(Standing, errors=[404, 409], token="required"))
async def ban_player(request: Request, id: str) -> Response:
    """Refuses the player's token. A worker then takes them out of every game, and they keep their ISK."""
    await require_operator(request)
    return await _standing(
        request, await operator.set_banned(context_of(request), known_id("player", id), True)
    )


@router.post("/{id}/unban", **described(Standing, errors=[404, 409], token="required"))
async def unban_player(request: Request, id: str) -> Response:
    await require_operator(request)
    return await _standing(
        request, await operator.set_banned(context_of(request), known_id("player", id), False)
    )


async def _standing(request: Request, wallet: Wallet) -> Response:
    silenced = (await accounts.of(context_of(request), wallet.id).read()).silenced
    return reply(
        Standing(
            wallet.id,
            await labels.name_of_wallet(context_of(request), wallet),
            wallet.banned,
            silenced,
            wallet.balance,
            wallet.tables,
        )
    )


@router.post("/{id}/grants", **described(Granted, body=Gift, errors=[403, 404, 409], token="required"))
async def grant_isk(request: Request, id: str, key: IdempotencyKey = None) -> Response:
    await require_operator(request)
    amount = parse(await body_of(request), Gift).amount
    wallet = await operator.grant(context_of(request), known_id("player", id), amount, key)
    return reply(Granted(wallet.id, await labels.name_of_wallet(context_of(request), wallet), wallet.balance))


@router.post("/{id}/revoke", **described(Registered, errors=[403, 404, 409], token="required"))
async def revoke_token(request: Request, id: str) -> Response:
    """Ends a player's sessions, password and recovery code. The reply has a new token, to hand over."""
    await require_operator(request)
    wallet, token = await operator.revoke(context_of(request), known_id("player", id))
    return reply(Registered(wallet.id, await labels.name_of_wallet(context_of(request), wallet), token))
