"""Routes for your own wallet, and for finding other players."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from msgspec import Meta, Struct

from engine.messages import Malformed, Refusal
from engine.wallet import Wallet, why_no_grant
from engine.wallet.deciding import next_grant_at
from services.features.accounts import accounts, directory, labels, moderators, name_index, names, players
from services.features.accounts.callers import caller
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context
from services.platform.http.json_io import body_of, parse, reply
from services.platform.http.openapi import described
from services.platform.http.paging import Page
from services.platform.http.parameters import DEFAULT_PAGE, Cursor, PageLimit
from services.platform.http.requests import bill, context_of, known_id, quota_of
from services.platform.limits.rates import Rate, RateLimit

TypedName = Annotated[str, Meta(min_length=1, max_length=200)]

_ONE_A_MINUTE = Rate(1 / 60, 2000)  # slow, because each name can leave something in Redis for good
REGISTRATIONS = RateLimit("new players and names", player=_ONE_A_MINUTE, address=_ONE_A_MINUTE)

router = APIRouter(prefix="/v1", tags=["players"])


class Changes(Struct, frozen=True, forbid_unknown_fields=True):
    """Changes to your player. A field that is left out is unchanged. Becoming a `bot` can't be undone."""

    name: TypedName | None = None
    bot: bool | None = None


class Player(Struct, frozen=True):
    id: str
    name: str


class Registered(Player, frozen=True):
    """A player and a new token. The token is shown only this once, since only its hash is stored."""

    token: str


class Me(Player, frozen=True):
    """Your wallet. `tables` are the ids of those where you have a seat, and `seq` is its latest record.

    Unless you `can_claim` the daily grant, `why_no_grant` says why in a sentence. `next_grant_at` is a day
    after your last claim, if that is still to come. `has_openid` says whether you have linked a login at the
    service's OpenID provider.
    """

    balance: int
    tables: list[str]
    seq: int
    can_claim: bool
    why_no_grant: str | None
    next_grant_at: int | None
    has_password: bool
    has_openid: bool
    muted: Sequence[str]
    bot: bool
    tournaments: list[str]
    moderator: bool
    silenced: bool


class Profile(Player, frozen=True):
    """What anyone may know of a player. `former_names` are oldest first."""

    former_names: Sequence[str]
    created_at: int
    bot: bool
    house_bot: bool
    expired: bool
    """Whether the account has ended: it was `erased`, or a guest's who never played. Its name is free."""
    erased: bool


@router.get("/me", **described(Me, token="required"))
async def me(request: Request) -> Response:
    """Your name, balance and seats."""
    return reply(await describe(context_of(request), await caller(request)))


@router.patch("/me", **described(Me, body=Changes, errors=[409], token="required", costly=True))
async def change_me(request: Request) -> Response:
    """Renames you, or declares you a bot. That shows wherever you appear. Your id doesn't change."""
    context, wallet = context_of(request), await caller(request)
    asked = parse(await body_of(request), Changes)
    if asked.name not in (None, await labels.name_of(context, wallet.id)):
        quota_of(request).charge_address(REGISTRATIONS)
    if asked.bot is False and wallet.automated:
        raise Refusal("bot_for_good", "An account that has been declared a bot stays one.")
    with bill(request, wallet.id):
        if asked.name is not None:
            await players.rename(context, wallet.id, asked.name)
        if asked.bot:
            wallet = await players.declare_bot(context, wallet.id)
    return reply(await describe(context, wallet))


async def describe(context: Context, wallet: Wallet) -> Me:
    now = (await context.clock.recent(WALLETS.stream(wallet.id).shard)).now
    refusal, account = why_no_grant(wallet, now), await accounts.of(context, wallet.id).read()
    return Me(
        wallet.id,
        await labels.name_of(context, wallet.id),
        wallet.balance,
        wallet.tables,
        wallet.seq,
        can_claim=refusal is None,
        why_no_grant=refusal.detail if refusal else None,
        next_grant_at=next_grant_at(wallet, now),
        has_password=bool(account.password_hash),
        has_openid=account.is_linked_at(context.settings.oidc_issuer),
        muted=account.muted,
        bot=wallet.automated,
        tournaments=wallet.tournaments,
        moderator=await moderators.includes(context, wallet.id),
        silenced=account.silenced,
    )


@router.get("/players", **described(Page[Player], errors=[404]))
async def find_players(
    request: Request,
    name: Annotated[str | None, Query(max_length=200, description="The whole name, in any case")] = None,
    prefix: Annotated[str, Query(max_length=200, description="The start of the name")] = "",
    cursor: Cursor = "",
    limit: PageLimit = DEFAULT_PAGE,
) -> Response:
    """Finds a player by `name`, or lists those whose names start with `prefix`."""
    context = context_of(request)
    if name is None:
        page = await name_index.page(context, prefix, cursor, limit)
        items = [Player(*named) for named in page.items]
        return reply(Page(items, page.next, page.partial))
    if prefix:
        raise Malformed("invalid_request", "Give `name` or `prefix`, not both.")
    found = await names.find(context, name)
    return reply(Page([Player(found.id, await labels.name_of(context, found.id))] if found else [], None))


@router.get("/players/{id}/profile", **described(Profile, errors=[404]))
async def player_profile(request: Request, id: str) -> Response:
    """What anyone may know about a player."""
    context = context_of(request)
    wallet = (await context.wallets.read(known_id("player", id))).state
    name, identity = await labels.name_of_wallet(context, wallet), await directory.read(context.database, id)
    former = [one for one in identity.former_names if one != name] if identity else []
    is_ours = wallet.sponsor is not None
    is_a_bot = wallet.automated or is_ours
    return reply(
        Profile(wallet.id, name, former, wallet.created_at, is_a_bot, is_ours, wallet.expired, wallet.erased)
    )
