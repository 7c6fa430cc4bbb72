"""Players and their wallets."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from msgspec import Meta, Struct

from engine.messages import Malformed, Order, Refusal
from engine.table.viewing import View
from engine.wallet import Wallet, why_no_grant
from engine.wallet.commands import ClaimGrant
from engine.wallet.deciding import next_grant_at
from events.store.omissions import Omissions
from services.features.accounts import accounts, names, players
from services.features.tables import lobby, open_tables, records
from services.features.tables.live.frames import ShownRecord
from services.features.tournaments import listing
from services.platform.commit import orders
from services.platform.commit.paging import Page, cut
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context
from services.platform.http.json_io import body_of, encode, parse, reply
from services.platform.http.node import address_of, bill, caller, known_id, limits_of, node_of
from services.platform.http.openapi import described
from services.platform.http.parameters import (
    DEFAULT_PAGE,
    DEFAULT_RECORDS,
    Cursor,
    PageLimit,
    RecordLimit,
    Seq,
)

TypedName = Annotated[str, Meta(min_length=1, max_length=200)]

router = APIRouter(prefix="/v1", tags=["players"])


class Changes(Struct, frozen=True, forbid_unknown_fields=True):
    """What is left out stays as it is. To declare yourself a `bot` can't be undone."""

    name: TypedName | None = None
    bot: bool | None = None


class Player(Struct, frozen=True):
    id: str
    name: str


class Registered(Player, frozen=True):
    """A player and a new token. That is shown this once, and only its hash is kept."""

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
    has_password: bool
    muted: Sequence[str]
    bot: bool
    tournaments: list[str]


class Profile(Player, frozen=True):
    """What anyone may know of a player. `former_names` are oldest first."""

    former_names: Sequence[str]
    created_at: int
    bot: bool
    house_bot: bool


class Records(Struct, frozen=True):
    items: Sequence[ShownRecord]


@router.get("/me", **described(Me, token="required"))
async def me(request: Request) -> Response:
    return reply(await _me(node_of(request).context, await caller(request)))


@router.patch("/me", **described(Me, body=Changes, errors=[409], token="required"))
async def change_me(request: Request) -> Response:
    """Your id stays, and so does your name at the seats that you have."""
    context, wallet = node_of(request).context, await caller(request)
    limits_of(request).registrations.charge_address(address_of(request))
    asked = parse(await body_of(request), Changes)
    if asked.bot is False and wallet.automated:
        raise Refusal("bot_for_good", "An account that has been declared a bot stays one.")
    with bill(request, wallet.id):
        if asked.name is not None:
            wallet = await players.rename(context, wallet, asked.name)
        if asked.bot:
            wallet = await players.declare_bot(context, wallet.id)
    return reply(await _me(context, wallet))


@router.post("/me/grant", **described(Me, errors=[409], token="required"))
async def claim_grant(request: Request) -> Response:
    """Once in 24 h, a wallet that is as good as empty may claim ISK to start again."""
    context, wallet = node_of(request).context, await caller(request)
    claimed = await orders.to_wallet(context, wallet.id, Order(wallet.id, ClaimGrant()))
    return reply(await _me(context, claimed.after.state))


async def _me(context: Context, wallet: Wallet) -> Me:
    now = (await context.clock.recent(WALLETS.stream(wallet.id).shard)).now
    refusal, account = why_no_grant(wallet, now), await accounts.of(context, wallet.id).read()
    return Me(
        wallet.id,
        wallet.name,
        wallet.balance,
        wallet.tables,
        wallet.seq,
        can_claim=refusal is None,
        why_no_grant=refusal.detail if refusal else None,
        next_grant_at=next_grant_at(wallet, now),
        has_password=bool(account.password_hash),
        muted=account.muted,
        bot=wallet.automated,
        tournaments=wallet.tournaments,
    )


@router.get("/me/tables", **described(Page[View], token="required"))
async def own_tables(request: Request, cursor: Cursor = "", limit: PageLimit = DEFAULT_PAGE) -> Response:
    """The tables at which you have a seat, and those that you made and are still open, by id."""
    node, wallet = node_of(request), await caller(request)
    context, omissions = node.context, Omissions(node.context.database)
    entered = await listing.read_all(context, wallet.tournaments, omissions)
    matches = filter(None, (one.state.table_of(wallet.id) for one in entered))
    ids = sorted({*wallet.tables, *matches, *await open_tables.made_by(context, wallet.id, omissions)})
    members, following = cut([id for id in ids if id > cursor], limit)
    return reply(
        await lobby.shown(
            context, members, following, lambda one: encode(node.view(one, wallet.id)), omissions
        )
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
        return reply(Page([Player(wallet.id, wallet.name) for wallet in page.items], page.next, page.partial))
    if prefix:
        raise Malformed("invalid_request", "Give `name` or `prefix`, not both.")
    found = await names.find(context, name)
    return reply(Page([Player(found.id, found.name)] if found else [], None))


@router.get("/players/{id}/profile", **described(Profile, errors=[404]))
async def player_profile(request: Request, id: str) -> Response:
    wallet = (await node_of(request).context.wallets.read(known_id("player", id))).state
    former = [name for name in wallet.former_names if name != wallet.name]
    is_ours = wallet.sponsor is not None
    return reply(
        Profile(wallet.id, wallet.name, former, wallet.created_at, wallet.automated or is_ours, is_ours)
    )
