"""A player's statement: all that they have gained and lost, newest first.

It has no index of its own. Games come from the player's history, and grants and refunds from their wallet.
ISK that only moves between a wallet and a stack is no gain or loss, and isn't listed. Nor is its repair.
"""

import re
from functools import partial
from itertools import zip_longest
from typing import Literal, NamedTuple

from msgspec import UNSET, Struct, UnsetType

from engine.messages import MAX_INTEGER, Malformed
from engine.table.events import EscrowRefunded, GameSettled, PlayerLeft
from engine.table.values import VOIDED, Result
from engine.wallet.events import (
    BuyInRefunded,
    BuyInSent,
    IskAdjusted,
    IskGranted,
    IskReceived,
    TransferMended,
)
from events.log.record import StoredRecord
from events.store.batches import all_of
from events.store.reader import Lost
from services.features.history import history
from services.platform.commit.tables import TABLES
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context
from services.platform.errors import NotFound
from services.platform.http.gaps import Gap, Losses, separate
from services.platform.http.paging import Page

_CURSOR = re.compile(r"(\d{1,16}):(.*)")
_MAY_BE_LISTED = (IskGranted.TYPE, IskAdjusted.TYPE, IskReceived.TYPE, TransferMended.TYPE)
# Wallet records to read for each item. Joining and leaving a table writes about six.
_RECORDS_PER_ITEM = 6


class Item(Struct, frozen=True):
    """A gain or a loss.

    A `grant`'s `reason` is why it was made. A `game`'s is how it ended, and its amount is what was won less
    what was paid. A `refund` is of stakes that had rolled over when their table closed. A `tournament`'s is
    `entry_fee`, `prize`, `refund` or `repair`; its games aren't listed, since they move no ISK. An
    `adjustment`'s is the operator's own words.
    """

    at: int
    kind: Literal["grant", "game", "refund", "tournament", "adjustment"]
    amount: int
    reason: str
    table: str | None = None
    game: int | None = None
    game_id: str | None = None
    tournament: str | UnsetType = UNSET


class _Step(NamedTuple):
    """A wallet's record, or a run of lost ones, from record `first` on. Only a `source` is listed."""

    first: int
    at: int
    source: StoredRecord | Gap | None


async def page(
    context: Context, player: str, since: int, until: int | None, cursor: str, limit: int
) -> Page[Item]:
    """A page of a player's statement, from `since` to before `until`. It may be short though more follow.

    The cursor is the wallet's next record and the last game that was listed.
    """
    losses = Losses(context.reader)
    seq, listed = await _start(context, losses, player, until, cursor)
    first = max(1, seq - limit * _RECORDS_PER_ITEM + 1)
    read = await _steps(context, losses, player, range(first, seq + 1), until)
    steps = [step for step in read if step.at >= since]
    is_wallet_done = first == 1 or len(steps) < len(read)
    games = await history.members(context, player, True, since, until, listed, limit + 1)

    # Merge wallet records and games, newest first. Stop when an unread entry could be the next newest.
    taken: list[StoredRecord | Gap | str] = []
    while len(taken) < limit and (steps or (games and is_wallet_done)):
        if steps and (not games or steps[-1].at >= history.ended_at(games[0])):
            step = steps.pop()
            seq = step.first - 1
            if step.source:
                taken.append(step.source)
        else:
            taken.append(listed := games.pop(0))
    items, lost = separate(await all_of(taken, partial(_item_or_gap, context, losses, player)))
    has_more = steps or games or not is_wallet_done
    return Page(items, f"{seq}:{listed}" if has_more else None, lost=lost)


async def _start(
    context: Context, losses: Losses, player: str, until: int | None, cursor: str
) -> tuple[int, str]:
    if not (last := (await context.reader.head(WALLETS.stream(player)))[0].seq):
        raise NotFound("There is no such wallet.")
    if cursor:
        if not (found := _CURSOR.fullmatch(cursor)):
            raise Malformed("invalid_request", "cursor: Give `next` from the page before.")
        return min(last, int(found[1])), found[2]
    if until is None:
        return last, ""

    # A bisection for the first readable record from `until` on, since a wallet's times never decrease.
    low, high, too_late = 1, last, last + 1
    while low <= high:
        middle = (low + high) // 2
        stored = await _first_readable(context, losses, player, middle, high)
        if stored and stored.public.at < until:
            low = stored.public.seq + 1
        else:
            high, too_late = middle - 1, stored.public.seq if stored else too_late
    return too_late - 1, ""


async def _first_readable(
    context: Context, losses: Losses, player: str, first: int, last: int
) -> StoredRecord | None:
    async for stored in context.reader.surviving(WALLETS.stream(player), first, last):
        if not isinstance(stored, Lost):
            return stored
        await losses.confirm(stored.reason)
    return None


async def _steps(
    context: Context, losses: Losses, player: str, seqs: range, until: int | None
) -> list[_Step]:
    """These records of a wallet, oldest first.

    A run of lost records may span several pages. It makes one gap, at the time of the record that follows it.
    """
    found = [one async for one in context.reader.surviving(WALLETS.stream(player), seqs.start, seqs.stop)]
    steps: list[_Step] = []
    for one, following in zip_longest(found, found[1:]):
        if isinstance(one, StoredRecord):
            is_listed = one.public.type in _MAY_BE_LISTED or _is_an_entry_fee(one)
            steps.append(_Step(one.public.seq, one.public.at, one if is_listed else None))
            continue
        await losses.confirm(one.reason)
        if isinstance(following, StoredRecord):
            at = following.public.at if until is None else min(following.public.at, until - 1)
            steps.append(_Step(one.first, at, Gap("wallet", at, player=player)))
        else:
            ends_the_wallet = following is None and one.last in seqs
            steps.append(
                _Step(one.first, MAX_INTEGER, Gap("wallet", player=player) if ends_the_wallet else None)
            )
    return [step for step in steps if step.first in seqs]


async def _item_or_gap(
    context: Context, losses: Losses, player: str, source: StoredRecord | Gap | str
) -> Item | Gap | None:
    if isinstance(source, StoredRecord):
        return await _wallet_item(context, losses, player, source)
    found = await history.result_or_gap(context, losses, source) if isinstance(source, str) else source
    if isinstance(found, Gap):
        return found
    return None if found.tournament else _game(player, found)


async def _wallet_item(
    context: Context, losses: Losses, player: str, source: StoredRecord
) -> Item | Gap | None:
    at = source.public.at
    match WALLETS.event(None, source):
        case IskGranted(amount, reason):
            return Item(at, "grant", amount, reason)
        case IskAdjusted(amount, reason):
            return Item(at, "adjustment", amount, reason)
        case BuyInSent(_, tournament, amount) if amount:
            return Item(at, "tournament", -amount, "entry_fee", tournament=tournament)
        case BuyInRefunded(_, amount, str(tournament)) if amount:
            return Item(at, "tournament", amount, "refund", tournament=tournament)
        case IskReceived(_, tournament, amount, _, str(payment)):
            return Item(at, "tournament", amount, payment, tournament=tournament) if amount else None
        case TransferMended(_, tournament, change, tournament=True):
            return Item(at, "tournament", change, "repair", tournament=tournament) if change else None
        case IskReceived(transfer, table) | TransferMended(transfer, table):
            return await losses.or_gap(
                _refund(context, player, table, transfer, source), Gap("refund", at, table)
            )
    return None


async def _refund(
    context: Context, player: str, table: str, transfer: str, source: StoredRecord
) -> Item | None:
    if source.public.type == TransferMended.TYPE and not await _is_first_of(
        context, player, transfer, source
    ):
        return None  # a refund in this transfer is listed at the wallet's earlier record of it
    amount = await _refund_in(context, player, table, transfer)
    return Item(source.public.at, "refund", amount, "table_closed", table) if amount else None


async def _is_first_of(context: Context, player: str, transfer: str, stored: StoredRecord) -> bool:
    """Whether this record is in the wallet's first commit about the transfer."""
    first = await context.wallets.find_repeat(player, transfer)
    return first is not None and first.after.head.seq >= stored.public.seq


def _is_an_entry_fee(stored: StoredRecord) -> bool:
    is_a_buy_in = stored.public.type in (BuyInSent.TYPE, BuyInRefunded.TYPE)
    return is_a_buy_in and bool(getattr(WALLETS.event(None, stored), "tournament", None))


def _game(player: str, game: Result) -> Item:
    own = history.part_of(player, game)
    net = 0 if game.reason == VOIDED else own.won - own.paid
    return Item(game.ended_at, "game", net, game.reason, game.table, game.number, game.game)


async def _refund_in(context: Context, player: str, table_id: str, transfer: str) -> int:
    """How much of the ISK that a table sent home was refunded as it closed, going by the table's own log.

    A table names a transfer after the record that starts it. If the table has lost that record, the transfer
    holds no refund. In that record's commit, refunds to a seat before `game_settled` are of a voided game,
    which counts them itself.
    """
    _, dot, seq = transfer.rpartition(".")
    if not dot:  # only a buy-in's id has no dot
        return 0
    to_the_stack = 0
    for commit in await context.reader.commits_from(TABLES.stream(table_id), int(seq), most=1):
        for stored in commit:
            if stored.public.type == GameSettled.TYPE:
                to_the_stack = 0
            elif stored.public.type in (EscrowRefunded.TYPE, PlayerLeft.TYPE):
                match TABLES.event(None, stored):
                    case EscrowRefunded(int(), whose, amount) if whose == player:
                        to_the_stack += amount
                    case EscrowRefunded(None, whose, amount, sent) if (whose, sent) == (player, transfer):
                        return amount
                    case PlayerLeft(player=whose, transfer=sent) if (whose, sent) == (player, transfer):
                        return to_the_stack
    return 0
