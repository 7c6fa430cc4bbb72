"""Staff's routes for one player. Their commands to a table use the ordinary table routes."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from msgspec import UNSET, Meta, Struct, UnsetType

from engine.messages import OPERATOR, Forbidden, Malformed, PositiveIsk
from services.features.accounts import accounts, acts, admission, labels, moderators
from services.features.accounts.acts import LONGEST_REASON, Cause
from services.features.accounts.callers import Reason, require_operator, require_staff
from services.features.accounts.player_routes import Player, Registered
from services.features.moderation import operator
from services.platform.context import Context
from services.platform.formats import moments
from services.platform.http.json_io import body_of, parse, reply
from services.platform.http.openapi import described
from services.platform.http.parameters import IdempotencyKey, moment_in
from services.platform.http.requests import context_of, known_id

_LATEST_END = moments.parse("9999-01-01")

router = APIRouter(prefix="/v1/players", tags=["operation"])


class Gift(Struct, frozen=True, forbid_unknown_fields=True):
    amount: PositiveIsk


class Granted(Player, frozen=True):
    """The player's wallet just after the grant or adjustment."""

    balance: int


class BanTerms(Struct, frozen=True, forbid_unknown_fields=True):
    """The player is shown both. `until` may be an ISO 8601 time too. Without it, the ban has no end."""

    reason: Annotated[str, Meta(max_length=LONGEST_REASON)] | None = None
    until: int | Annotated[str, Meta(max_length=64)] | None = None


class Standing(Player, frozen=True):
    """A player, for staff. `tables` and `tournaments` are the ids of those that the player is in.

    `online` says whether they have a socket open. Only the operator is shown the `balance`.
    """

    created_at: int
    online: bool
    moderator: bool
    silenced: bool
    banned: bool
    ban_reason: str | None
    banned_until: int | None
    banned_by_operator: bool
    tables: list[str]
    tournaments: list[str]
    ended: bool
    """Whether the account was erased, or was a guest's and has expired."""
    invited_by: Player | None
    """The member whose invitation they came in by, if any."""
    balance: int | UnsetType = UNSET


async def standing(context: Context, player: str, viewer: str) -> Standing:
    wallet, account = (await context.wallets.read(player)).state, await accounts.of(context, player).read()
    origin = await admission.origin_of(context, player).read()
    inviters = [origin.by] if origin and origin.by != OPERATOR else []
    people = await labels.of(context, inviters)
    return Standing(
        player,
        await labels.name_of_wallet(context, wallet),
        created_at=wallet.created_at,
        online=await accounts.is_connected(context, player),
        moderator=await moderators.includes(context, player),
        silenced=account.silenced,
        banned=wallet.banned,
        ban_reason=account.ban_reason if wallet.banned and account.ban_reason else None,
        banned_until=wallet.banned_until,
        banned_by_operator=wallet.banned and not account.is_ban_a_moderators,
        tables=wallet.tables,
        tournaments=wallet.tournaments,
        ended=wallet.expired,
        invited_by=next((Player(id, people.name(id)) for id in inviters), None),
        balance=wallet.balance if viewer == OPERATOR else UNSET,
    )


@router.get("/{id}", **described(Standing, errors=[404], token="required"))
async def player_standing(request: Request, id: str) -> Response:
    """For staff: a player's standing, such as whether they are banned."""
    by = await require_staff(request)
    return reply(await standing(context_of(request), known_id("player", id), by))


@router.post(
    "/{id}/ban", **described(Standing, body=BanTerms, needs_body=False, errors=[404, 409], token="required")
)
async def ban_player(request: Request, id: str) -> Response:
    """Refuses the player's token. A worker then takes them out of every game, and they keep their ISK.

    Banning a player who is banned already replaces the reason and the end. Only the operator can change or
    lift a ban of their own.
    """
    context, by = context_of(request), await require_staff(request, against=id)
    terms = parse((await body_of(request)).strip() or b"{}", BanTerms)
    reason, until = acts.tidy(terms.reason), _end(terms)
    if by != OPERATOR:
        await _require_impartial(context, by, known_id("player", id))
    if await operator.ban(context, known_id("player", id), reason, until, by):
        detail = f"until {moments.in_words(until)}" if until else None
        await acts.record(context, by, "ban", player=id, detail=detail, reason=reason)
    return reply(await standing(context, id, by))


async def _require_impartial(context: Context, moderator: str, player: str) -> None:
    """A ban can void a game or decide a match, which a moderator must not gain by."""
    own, theirs = [(await context.wallets.read(id)).state for id in (moderator, player)]
    advice = "so other staff must ban them. You can silence them meanwhile."
    if {*own.tables} & {*theirs.tables}:
        raise Forbidden("not_operator", f"You share a table with them, {advice}")
    for id in {*own.tournaments} & {*theirs.tournaments}:
        tournament = (await context.tournaments.read(id)).state
        if tournament.is_still_in(moderator) and tournament.is_still_in(player):
            raise Forbidden("not_operator", f"You are both still in a running tournament, {advice}")


def _end(terms: BanTerms) -> int | None:
    until = None if terms.until is None else moment_in("until", terms.until)
    if until and until > _LATEST_END:
        raise Malformed("invalid_request", "`until` is too far off. For a ban with no end, leave it out.")
    return until


@router.post("/{id}/unban", **described(Standing, errors=[404, 409], token="required"))
async def unban_player(request: Request, id: str, reason: Reason = None) -> Response:
    """For staff: lifts a player's ban."""
    context, by = context_of(request), await require_staff(request, against=id)
    if await operator.unban(context, known_id("player", id), by):
        await acts.record(context, by, "unban", player=id, reason=reason)
    return reply(await standing(context, id, by))


@router.post("/{id}/grants", **described(Granted, body=Gift, errors=[403, 404, 409], token="required"))
async def grant_isk(request: Request, id: str, key: IdempotencyKey = None, reason: Reason = None) -> Response:
    """For the operator: adds new ISK to a player's wallet."""
    await require_operator(request)
    context, amount = context_of(request), parse(await body_of(request), Gift).amount
    after = await operator.grant(context, known_id("player", id), amount, key)
    detail, cause = f"{amount:,} ISK", Cause(after.state.at, after.head.hash)
    await acts.record(context, OPERATOR, "grant", player=id, detail=detail, reason=reason, cause=cause)
    return reply(Granted(id, await labels.name_of_wallet(context, after.state), after.state.balance))


@router.post("/{id}/revoke", **described(Registered, errors=[403, 404, 409], token="required"))
async def revoke_token(request: Request, id: str, reason: Reason = None) -> Response:
    """Ends a player's sessions, password and recovery code. The reply has a new token, to hand over."""
    await require_operator(request)
    context = context_of(request)
    wallet, token = await operator.revoke(context, known_id("player", id))
    await acts.record(context, OPERATOR, "revoke", player=id, reason=reason)
    return reply(Registered(id, await labels.name_of_wallet(context, wallet), token))
