"""A player's finished games, newest first.

Indexes `history:PLAYER` and `unlisted-history:PLAYER` have a member `ENDED_AT:TABLE:SEQ` for each, where SEQ
is its `game_ended` record. A game stays in the index that it entered, even if its table is unlisted later.
The house's bots are left out of both: see `bot_games.py`.
"""

from collections.abc import Collection
from contextlib import nullcontext, suppress
from functools import partial

from msgspec import UNSET, UnsetType
from msgspec.structs import asdict

from engine.messages import MAX_INTEGER
from engine.table import Table
from engine.table.values import VOIDED, Entrant, Result, in_isk
from engine.wallet import Wallet
from events.redis.connection import Unavailable
from events.store import indexes
from events.store.batches import all_of
from events.store.indexes import IndexEntry
from events.store.omissions import Omissions
from services.features.history import bot_games, results
from services.features.history.listings import Listings
from services.platform.commit.projection import NO_CHANGES, IndexChanges, Projection
from services.platform.commit.tables import TABLES
from services.platform.context import Context
from services.platform.errors import NotFound
from services.platform.http.gaps import Gap, Losses, separate
from services.platform.http.paging import Page, cut, sortable

_LISTED, _UNLISTED = "history", "unlisted-history"
_LARGEST_BATCH = 1000


class Played(Result, frozen=True):
    """A result in one player's history.

    What they paid was `refunded` if the game was voided, or rolled over until its table closed.
    """

    refunded: int | UnsetType = UNSET


async def page(
    context: Context,
    player: str,
    unlisted: bool,
    since: int,
    until: int | None,
    cursor: str,
    limit: int,
    *,
    whole: bool = False,
) -> Page[Played]:
    """A page of a player's games that ended in [since, until). With `whole`, a shard that is down raises."""
    omissions, losses = Omissions(context.database, allowed=not whole), Losses(context.reader)
    wallet = None
    with omissions:  # the read raises if there is no such player
        wallet = await losses.or_gap(context.wallets.read_cached(player), Gap("wallet"), must_exist=False)
    if unlisted:
        finding = members(context, player, True, since, until, cursor, limit + 1, omissions)
    else:
        finding = _public_members(context, player, since, until, cursor, limit + 1, omissions, losses)
    # A bot's games are found through its wallet and its table, and either may be lost.
    if isinstance(found := await losses.or_gap(finding, Gap("table")), Gap):
        return Page([], None, omissions.any, (found,))
    if isinstance(wallet, Gap) and not (found or cursor):
        return Page([], None, omissions.any, (Gap("wallet", player=player),))
    found, following = cut(found, limit)
    stored, lost = separate(await all_of(found, partial(result_or_gap, context, losses)))
    games = list(map(in_isk, await results.named(context, stored)))
    rolled_over = (game for game in games if not game.winners and game.reason != VOIDED)
    earliest = {game.table: game for game in sorted(rolled_over, key=lambda game: -game.number)}

    async def first_refunded(game: Result) -> int | Gap:
        gap = Gap("refund", game.ended_at, game.table)
        return await losses.or_gap(_first_refunded(context, game.table, game.number), gap)

    firsts = await all_of(earliest.values(), first_refunded)
    refunded_from = {table: one for table, one in zip(earliest, firsts, strict=True) if isinstance(one, int)}
    lost = tuple(sorted((*lost, *separate(firsts)[1]), key=lambda gap: gap.at or 0, reverse=True))

    def played(game: Result) -> Played:
        came_back = game.reason == VOIDED or game.number >= refunded_from.get(game.table, MAX_INTEGER)
        return Played(**asdict(game), refunded=(came_back and part_of(player, game).paid) or UNSET)

    return Page(list(map(played, games)), following, omissions.any, lost)


async def members(
    context: Context,
    player: str,
    unlisted: bool,
    since: int,
    until: int | None,
    cursor: str,
    most: int,
    omissions: Omissions | None = None,
) -> list[str]:
    """The index's entries for a player's games, newest first. Any of them can be a cursor.

    Even without `unlisted`, they include games at tables that were unlisted later.
    """
    names = [_index(player, listed) for listed in ((True, False) if unlisted else (True,))]
    below = min((bound for bound in (cursor, "" if until is None else sortable(until)) if bound), default="")
    if bot := await _house_bot(context, player):
        with omissions or nullcontext():
            return await _members_of_bot(context, bot, since, below, most)
        return []
    return await indexes.members(
        context.database,
        names,
        most=most,
        above=sortable(since),
        below=below,
        descending=True,
        omissions=omissions,
    )


async def _house_bot(context: Context, player: str) -> Wallet | None:
    with suppress(Unavailable, NotFound):  # a person's history doesn't need their wallet
        wallet = (await context.wallets.read_cached(player)).state
        return wallet if wallet.sponsor else None
    return None


async def _members_of_bot(context: Context, bot: Wallet, since: int, below: str, most: int) -> list[str]:
    """A bot's games, in the form of the index's members, so that cursors work as they do for a person."""
    moment, found = below.partition(":")[0], list[str]()
    through = int(moment) if moment.isdecimal() and len(moment) == len(sortable(0)) else MAX_INTEGER
    async for game in bot_games.newest_first(context, bot, since, through):
        if not below or _member(game) < below:
            found.append(_member(game))
        if len(found) == most:
            break
    return found


async def _public_members(
    context: Context,
    player: str,
    since: int,
    until: int | None,
    cursor: str,
    most: int,
    omissions: Omissions,
    losses: Losses,
) -> list[str]:
    """A full page of games at listed tables. A short page's cursor could reveal an unlisted table."""
    listings, size = Listings(context, omissions, losses), most
    found: list[str] = []
    while True:
        batch = await members(context, player, False, since, until, cursor, size, omissions)
        found += await _still_listed(listings, batch)
        if len(found) >= most or len(batch) < size:
            return found[:most]
        cursor, size = batch[-1], min(2 * size, _LARGEST_BATCH)


async def public_games_at(
    context: Context, player: str, moments: Collection[int], omissions: Omissions
) -> list[Result | Gap]:
    """The games in a player's public history that ended at any of these times."""
    wanted, cursor = set(moments), ""
    found: list[str] = []
    while wanted:
        batch = await members(
            context, player, False, min(wanted), max(wanted) + 1, cursor, _LARGEST_BATCH, omissions
        )
        found += [member for member in batch if ended_at(member) in wanted]
        if len(batch) < _LARGEST_BATCH:
            break
        cursor = batch[-1]
        wanted = {moment for moment in wanted if moment <= ended_at(cursor)}
    losses = Losses(context.reader)
    listed = await _still_listed(Listings(context, omissions, losses), found)
    return await all_of(listed, partial(result_or_gap, context, losses))


async def _still_listed(listings: Listings, found: list[str]) -> list[str]:
    listed = await listings.listed_among({_table_and_seq(member)[0]: ended_at(member) for member in found})
    return [member for member in found if _table_and_seq(member)[0] in listed]


def ended_at(member: str) -> int:
    return int(member.partition(":")[0])


async def result_or_gap(context: Context, losses: Losses, member: str) -> Result | Gap:
    table, seq = _table_and_seq(member)
    gap = Gap("game", ended_at(member), table)
    return await losses.or_gap(results.recorded_at(context.reader, table, int(seq)), gap)


def part_of(player: str, game: Result) -> Entrant:
    return next(entrant for entrant in game.players if entrant.player == player)


async def _first_refunded(context: Context, table_id: str, earliest: int) -> int:
    """The first game, from `earliest` on, whose stakes were still in Escrow when the table closed."""
    table = (await context.tables.read(table_id)).state
    if table.status != "closed":
        return MAX_INTEGER
    number = table.games_finished
    while number >= earliest and not (await results.of_game(context, table_id, number)).winners:
        number -= 1
    return number + 1


def _index(player: str, listed: bool) -> str:
    return f"{_LISTED if listed else _UNLISTED}:{player}"


def _member(result: Result) -> str:
    return f"{sortable(result.ended_at)}:{result.table}:{sortable(result.last_seq)}"


def _table_and_seq(member: str) -> tuple[str, str]:
    table, _, seq = member.partition(":")[2].partition(":")
    return table, seq


def _changes(before: Table | None, after: Table) -> IndexChanges:
    if (result := results.new_result(before, after)) is None:
        return NO_CHANGES
    member, listed = _member(result), after.settings.listed
    bots = {seat.player for seat in after.dealt.players.values() if seat.bot}
    people = {entrant.player for entrant in result.players} - bots
    return IndexChanges(added=[IndexEntry(_index(person, listed), member) for person in people])


PROJECTION = Projection(
    source=TABLES,
    families=(_LISTED, _UNLISTED),
    changes=_changes,
    stream_id=lambda entry: _table_and_seq(entry.member)[0],
)
