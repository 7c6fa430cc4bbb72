"""Players and their wallets."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from msgspec import Meta, Struct

from engine.messages import Order
from engine.table.viewing import View
from engine.wallet import Wallet, why_no_grant
from engine.wallet.commands import ClaimGrant
from engine.wallet.deciding import next_grant_at
from services.actions import orders, players
from services.api.http.json_io import body_of, encode, parse, reply
from services.api.live.frames import ShownRecord
from services.api.node import address_of, bill, caller, limits_of, node_of
from services.api.openapi import described
from services.api.routes.parameters import DEFAULT_PAGE, DEFAULT_RECORDS, Cursor, PageLimit, RecordLimit, Seq
from services.commit.wallets import WALLETS
from services.context import Context
from services.projections import lobby, names, open_tables, records
from services.projections.paging import Page, cut

router = APIRouter(prefix="/v1", tags=["players"])


class Registration(Struct, frozen=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(min_length=1, max_length=200)]


class Player(Struct, frozen=True):
    id: str
    name: str


class Registered(Player, frozen=True):
    """A new player. The token is shown this once, and only its hash is kept."""

    token: str


class Me(Player, frozen=True):
    """Your wallet. `tables` are the ids of those where you have a seat, and `seq` is its latest record.

    Unless you `can_claim` the daily grant, `why_no_grant` says why in a sentence. `next_grant_at` is a day
    after your last claim, if that is still to come.
    """

    balance: int
    tables: list[str]
    seq: int
    can_claim: bool
    why_no_grant: str | None
    next_grant_at: int | None


class Records(Struct, frozen=True):
    items: Sequence[ShownRecord]


@router.post("/players", **described(Registered, body=Registration, status=201, errors=[409]))
async def register(request: Request) -> Response:
    """Choose a name, and get a wallet and a token."""
    limits_of(request).registrations.charge_address(address_of(request))
    name = parse(await body_of(request), Registration).name
    with bill(request, None):
        wallet, token = await players.register(node_of(request).context, name)
    return reply(Registered(wallet.id, wallet.name, token), 201)


@router.get("/me", **described(Me, token="required"))
async def me(request: Request) -> Response:
    return reply(await _me(node_of(request).context, await caller(request)))


@router.post("/me/grant", **described(Me, errors=[409], token="required"))
async def claim_grant(request: Request) -> Response:
    """Once in 24 h, a wallet that is as good as empty may claim ISK to start again."""
    context, wallet = node_of(request).context, await caller(request)
    claimed = await orders.to_wallet(context, wallet.id, Order(wallet.id, ClaimGrant()))
    return reply(await _me(context, claimed.after.state))


async def _me(context: Context, wallet: Wallet) -> Me:
    now = (await context.clock.recent(WALLETS.stream(wallet.id).shard)).now
    refusal = why_no_grant(wallet, now)
    return Me(
        wallet.id,
        wallet.name,
        wallet.balance,
        wallet.tables,
        wallet.seq,
        can_claim=refusal is None,
        why_no_grant=refusal.detail if refusal else None,
        next_grant_at=next_grant_at(wallet, now),
    )


@router.get("/me/tables", **described(Page[View], token="required"))
async def own_tables(request: Request, cursor: Cursor = "", limit: PageLimit = DEFAULT_PAGE) -> Response:
    """The tables at which you have a seat, and those that you made and are still open, by id."""
    node, wallet = node_of(request), await caller(request)
    ids = sorted({*wallet.tables, *await open_tables.made_by(node.context, wallet.id)})
    members, following = cut([id for id in ids if id > cursor], limit)
    return reply(
        await lobby.shown(node.context, members, following, lambda one: encode(node.view(one, wallet.id)))
    )


@router.get("/me/events", **described(Records, token="required"))
async def wallet_records(request: Request, after: Seq = 0, limit: RecordLimit = DEFAULT_RECORDS) -> Response:
    wallet = await caller(request)
    context, last = node_of(request).context, min(wallet.seq, after + limit)
    found = await records.stored_page(context, WALLETS.stream(wallet.id), after + 1, last)
    return reply(Records([stored.public for stored in found]))


@router.get("/players", **described(Page[Player], errors=[404]))
async def find_players(
    request: Request,
    name: Annotated[str | None, Query(max_length=200, description="The whole name, in any case")] = None,
    prefix: Annotated[str, Query(max_length=200, description="The start of the name")] = "",
    cursor: Cursor = "",
    limit: PageLimit = DEFAULT_PAGE,
) -> Response:
    context = node_of(request).context
    if name is None:
        page = await names.page(context, prefix, cursor, limit)
        return reply(Page([Player(wallet.id, wallet.name) for wallet in page.items], page.next))
    found = await names.find(context, name)
    return reply(Page([Player(found.id, found.name)] if found else [], None))
