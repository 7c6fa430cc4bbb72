"""Routes for the operator's corrections."""

from fastapi import APIRouter, Request, Response

from services.features.accounts import labels
from services.features.accounts.callers import require_operator
from services.features.moderation import corrections
from services.features.moderation.corrections import Adjustment, Annulment
from services.features.moderation.player_routes import Granted
from services.platform.http.json_io import body_of, parse, reply
from services.platform.http.openapi import described
from services.platform.http.parameters import IdempotencyKey
from services.platform.http.requests import context_of, known_id

router = APIRouter(prefix="/v1", tags=["operation"])


@router.post(
    "/players/{id}/adjustments", **described(Granted, body=Adjustment, errors=[404, 409], token="required")
)
async def adjust_wallet(request: Request, id: str, key: IdempotencyKey = None) -> Response:
    """Corrects a wallet's balance, up or down. It refuses to take more than the wallet holds."""
    await require_operator(request)
    wanted = parse(await body_of(request), Adjustment)
    wallet = await corrections.adjust(context_of(request), known_id("player", id), wanted, key)
    return reply(Granted(wallet.id, await labels.name_of_wallet(context_of(request), wallet), wallet.balance))


@router.post(
    "/operator/annulments", **described(Annulment, body=Annulment, errors=[404, 409], token="required")
)
async def annul_games(request: Request, key: IdempotencyKey = None) -> Response:
    """Takes games out of the ratings, as if they had never been played. It moves no ISK."""
    await require_operator(request)
    return reply(await corrections.annul(context_of(request), parse(await body_of(request), Annulment), key))
