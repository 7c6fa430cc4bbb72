"""Who is calling a route: a player, a moderator, the operator, or a spectator with no token."""

from typing import Annotated

import structlog
from fastapi import Query
from starlette.requests import HTTPConnection

from engine.messages import OPERATOR, Forbidden, Malformed
from engine.wallet import Wallet
from services.features.accounts import acts, moderators, sessions, silence
from services.platform.context import Context
from services.platform.errors import Unauthorized
from services.platform.http.requests import claims_login, context_of, is_operators, quota_of, token_of
from services.platform.limits.quota import REQUESTS
from services.platform.limits.rates import Rate, RateLimit

_WHY = "Why, for the record of staff's acts"
Reason = Annotated[str | None, Query(max_length=acts.LONGEST_REASON, description=_WHY)]
STAFFS_REASON = {
    "name": "reason",
    "in": "query",
    "required": False,
    "description": _WHY,
    "schema": {"type": "string", "maxLength": acts.LONGEST_REASON},
}
"""Describes `reason` for a route that players use too. The route reads it with `reason_of`."""

_SLOW = Rate(1 / 20, 300)  # so that a moderator can't push their own acts out of the record
ACTS = RateLimit("acts of moderation", player=_SLOW, address=Rate(10, 1000))


def operator_wallet(context: Context) -> Wallet:
    """A stand-in, with the id `OPERATOR`, for code that takes the wallet of whoever acts."""
    token_hash = sessions.hashed(context.settings.operator_token or "")
    return Wallet(OPERATOR, "", token_hash, created_at=0, seq=0, at=0, stated_seq=0)


async def actor(request: HTTPConnection, *, even_if_banned: bool = False) -> Wallet:
    """The player or operator who is calling. The operator gets a stand-in wallet with the id `OPERATOR`."""
    known: Wallet | None = request.scope.get("actor")  # the gate of a club may have asked already
    if known and (even_if_banned or not known.banned):
        return known
    context, token = context_of(request), token_of(request)
    if is_operators(context.settings, token):
        found = operator_wallet(context)
    else:
        found = await sessions.authenticate(context, token, even_if_banned=even_if_banned)
        # Count the request only after authenticating, so that nobody can use up another player's rate.
        if quota_of(request).is_limited:
            REQUESTS.charge_player(found.id)
    structlog.contextvars.bind_contextvars(caller=found.id)
    request.scope["actor"] = found
    return found


async def actor_id(request: HTTPConnection) -> str | None:
    """The id of the player or operator who is calling, or None if they sent no token.

    It is None too if they ask to be shown only what a spectator sees, as a club's members can.
    """
    who = (await actor(request)).id if claims_login(request) else None
    return None if request.headers.get("croupier-viewer") == "spectator" else who


async def caller(request: HTTPConnection, *, even_if_banned: bool = False) -> Wallet:
    """The player who is calling. It refuses the operator, who has no wallet."""
    player = await actor(request, even_if_banned=even_if_banned)
    if player.id == OPERATOR:
        raise no_wallet()
    return player


async def viewer(request: HTTPConnection) -> str | None:
    """The caller's id, or None for a spectator. The operator is a spectator, and a bad token is an error."""
    who = await actor_id(request)
    return None if who == OPERATOR else who


async def require_operator(request: HTTPConnection) -> None:
    if not context_of(request).settings.operator_token:
        raise Forbidden("not_operator", "This service has no operator's token set.")
    if (await actor(request)).id != OPERATOR:
        raise Forbidden("not_operator", "Only the service's operator can do that.")


async def require_staff(request: HTTPConnection, *, against: str | None = None) -> str:
    """Returns the caller's id, if they are the operator or a moderator.

    `against` is the id of the player whom the caller acts on. Only the operator may act on staff.
    """
    who = (await actor(request)).id
    if who != OPERATOR:
        if not await moderators.includes(context_of(request), who):
            raise Forbidden("not_operator", "Only the service's operator or a moderator can do that.")
        if against is not None and await is_staff(request, against):
            raise Forbidden("not_operator", "Only the operator can do that to a moderator or the operator.")
        if request.scope.get("method") != "GET":
            await silence.require_voice(context_of(request), who, "act as a moderator")
            quota_of(request).charge(ACTS, who)
    return who


async def is_staff(request: HTTPConnection, who: str) -> bool:
    """Whether this id is the operator's or a moderator's."""
    return who == OPERATOR or await moderators.includes(context_of(request), who)


def reason_of(request: HTTPConnection) -> str | None:
    if not request.scope["query_string"] or (reason := request.query_params.get("reason")) is None:
        return None
    if len(reason) > acts.LONGEST_REASON:
        raise Malformed(
            "invalid_request", f"`reason` must be text of at most {acts.LONGEST_REASON} characters."
        )
    return reason


def refuse_reason(reason: str | None) -> None:
    """For a request that is no act of staff, and whose `reason` would be lost."""
    if reason is not None:
        raise Malformed("invalid_request", "`reason` is only for an act of the operator or a moderator.")


def no_wallet() -> Unauthorized:
    return Unauthorized("The operator has no wallet. Send a player's token.")
