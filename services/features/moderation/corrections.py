"""The operator's corrections. Each is a new record with a reason, and enters the journal and the acts."""

from contextlib import suppress
from typing import Annotated

from msgspec import Meta, Struct

from engine.messages import MAX_INTEGER, MAX_ISK, OPERATOR, Malformed, Order, Refusal
from engine.operator_log import GamesAnnulled
from engine.wallet import Wallet
from engine.wallet.commands import Adjust
from engine.wallet.events import IskAdjusted
from events.store.archive.errors import BadSegment
from services.features.accounts import acts
from services.features.accounts.acts import Cause
from services.features.chat.chat import tidy_text
from services.features.history import results
from services.features.journal import operator_log
from services.platform import orders
from services.platform.commit.journal import annulment_key
from services.platform.commit.wallets import grant_key
from services.platform.context import Context
from services.platform.errors import NotFound
from services.platform.http.requests import known_id

Reason = Annotated[str, Meta(min_length=1, max_length=500, description="Why. It is logged for good")]


class Adjustment(Struct, frozen=True, forbid_unknown_fields=True):
    """ISK to add to a wallet, or with a negative `amount` to take from it. The player sees the `reason`."""

    amount: Annotated[int, Meta(ge=-MAX_ISK, le=MAX_ISK)]
    reason: Reason


class Annulment(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Games to take out of the ratings: one `game` at a `table`, or all that a `player` has finished."""

    reason: Reason
    table: str | None = None
    game: Annotated[int, Meta(ge=1, le=MAX_INTEGER)] | None = None
    player: str | None = None


async def adjust(context: Context, player: str, wanted: Adjustment, key: str | None) -> Wallet:
    """Returns the wallet just after. With the same `key`, the adjustment is made once."""
    if not wanted.amount:
        raise Malformed("invalid_request", "`amount` can't be 0.")
    amount, reason = wanted.amount, tidy_text(wanted.reason, "reason")
    order = Order(OPERATOR, Adjust(amount, reason, id=key))
    committed = await orders.to_wallet(context, player, order, grant_key(key) if key else "")
    if IskAdjusted(amount, reason, key) not in committed.events:
        raise Refusal("id_reused", "You have already used that key for something else.")
    wallet, head = committed.after.state, committed.after.head
    detail, cause = f"{amount:+,} ISK", Cause(wallet.at, head.hash)
    await acts.record(context, OPERATOR, "adjust", player=player, detail=detail, reason=reason, cause=cause)
    return wallet


async def annul(context: Context, wanted: Annulment, key: str | None) -> Annulment:
    """Logs the annulment. A worker then rates every game again, without the annulled ones."""
    match wanted:
        case Annulment(_, str(table), int(game), None):
            await _require_rated(context, known_id("table", table), game)
        case Annulment(_, None, None, str(player)):
            await context.wallets.read(known_id("player", player))
        case _:
            raise Malformed("invalid_request", "Give either `table` and `game`, or `player`.")
    terms = tidy_text(wanted.reason, "reason"), wanted.table, wanted.game, wanted.player
    logged = await operator_log.record(
        context, lambda now: GamesAnnulled(now, *terms, key), annulment_key(key) if key else ""
    )
    if not (isinstance(logged, GamesAnnulled) and logged == GamesAnnulled(logged.at, *terms, key)):
        raise Refusal("id_reused", "You have already used that key for another annulment.")
    await acts.record(
        context,
        OPERATOR,
        "annul",
        player=wanted.player,
        table=wanted.table,
        detail=f"game {wanted.game}" if wanted.game else "all their rated games",
        reason=logged.reason,
        cause=Cause(logged.at, repr(logged)),
    )
    return Annulment(*terms)


async def _require_rated(context: Context, table: str, game: int) -> None:
    if not await results.has_ended(context, table, game):
        raise NotFound(f"This table has no finished game {game}.")
    with suppress(BadSegment, NotFound):  # the journal still has a game whose table's records are lost
        if not (await results.of_game(context, table, game)).ranks:
            raise Refusal("not_rated", "That game wasn't rated.")
