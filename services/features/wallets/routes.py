"""Routes for the daily grant, and for a wallet's own records."""

from fastapi import APIRouter, Request, Response

from engine.messages import Order
from engine.wallet.commands import ClaimGrant
from services.features.accounts.callers import caller
from services.features.accounts.player_routes import Me, describe
from services.platform import orders
from services.platform.commit.wallets import WALLETS
from services.platform.http.json_io import reply
from services.platform.http.openapi import Records, described
from services.platform.http.parameters import DEFAULT_RECORDS, RecordLimit, Seq
from services.platform.http.requests import context_of

router = APIRouter(prefix="/v1", tags=["players"])


@router.post("/me/grant", **described(Me, errors=[409], token="required"))
async def claim_grant(request: Request) -> Response:
    """Claims the daily grant. A wallet that is nearly empty may do so once in 24 h."""
    context, wallet = context_of(request), await caller(request)
    claimed = await orders.to_wallet(context, wallet.id, Order(wallet.id, ClaimGrant()))
    return reply(await describe(context, claimed.after.state))


@router.get("/me/events", **described(Records, token="required"))
async def wallet_records(request: Request, after: Seq = 0, limit: RecordLimit = DEFAULT_RECORDS) -> Response:
    """The records of your wallet's log, oldest first."""
    wallet = await caller(request)
    context, last = context_of(request), min(wallet.seq, after + limit)
    found = await context.reader.page(WALLETS.stream(wallet.id), after + 1, last)
    return reply(Records([stored.public for stored in found]))
