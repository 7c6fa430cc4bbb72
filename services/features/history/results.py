"""A table's finished games, oldest first.

Index `results:TABLE` has a member `GAME_NUMBER:SEQ` for each, where SEQ is its `game_ended` record. Many
tables close after one unrated game. Their state has its result, so their index is dropped to save memory.
"""

from collections.abc import Sequence

import msgspec

from engine.table import Table
from engine.table.events import GameEnded, GameSettled
from engine.table.values import Result
from events.log.record import Record
from events.store import indexes
from events.store.batches import all_of
from events.store.indexes import IndexEntry
from events.store.reader import StreamReader
from services.features.accounts import labels
from services.platform.commit.projection import NO_CHANGES, IndexChanges, Projection
from services.platform.commit.tables import TABLES
from services.platform.context import Context
from services.platform.errors import NotFound
from services.platform.http.gaps import Gap, Losses, separate
from services.platform.http.paging import Page, cut, sortable

_FAMILY = "results"


async def page(context: Context, table_id: str, cursor: str, limit: int) -> Page[Result]:
    losses = Losses(context.reader)

    async def result_or_gap(member: str) -> Result | Gap:
        number, seq = map(int, member.split(":"))
        gap = Gap("game", table=table_id, game=number)
        return await losses.or_gap(recorded_at(context.reader, table_id, seq), gap)

    listing = _members(context, table_id, cursor, limit + 1)
    if isinstance(found := await losses.or_gap(listing, Gap("table", table=table_id), must_exist=False), Gap):
        return Page([], None, lost=(found,))
    members, following = cut(found, limit)
    items, lost = separate(await all_of(members, result_or_gap))
    return Page(items, following, lost=lost)


async def named(context: Context, games: Sequence[Result]) -> list[Result]:
    """The results with their players' present names."""
    people = await labels.of(context, {one.player for game in games for one in game.players})
    return list(map(people.result, games))


async def of_game(context: Context, table_id: str, number: int) -> Result:
    """The result of a game that is known to have ended."""
    for member in await _members(context, table_id, sortable(number), most=1):
        found, seq = map(int, member.split(":"))
        if found == number:
            return await recorded_at(context.reader, table_id, seq)
    raise NotFound(f"Game {number} is missing from the index. An operator can run `croupier rebuild`.")


async def has_ended(context: Context, table_id: str, number: int) -> bool:
    """For a rated game it asks only the index, so it works even if the table's records are lost."""
    found = await _members(context, table_id, sortable(number), most=1)
    return any(member.startswith(sortable(number)) for member in found)


async def _members(context: Context, table_id: str, above: str, most: int) -> list[str]:
    shards = [TABLES.stream(table_id).shard]
    found = await indexes.members(context.database, [_index(table_id)], most=most, above=above, shards=shards)
    if found:
        return found
    table = (await context.tables.read(table_id)).state  # raises if there is no such table
    only = _only_unrated(table)
    return [_member(only)] if only and _member(only) > above else []


def _only_unrated(table: Table) -> Result | None:
    """The result of a closed table's only game, unless that was rated."""
    result = table.last_result
    return result if table.status == "closed" and result and result.number == 1 and not result.ranks else None


async def settlement(context: Context, table_id: str, number: int) -> Record:
    """A game's `game_settled` record."""
    if number <= (await context.tables.read(table_id)).state.games_finished:
        ended = await of_game(context, table_id, number)
        async for commit in context.reader.forwards(TABLES.stream(table_id), ended.last_seq, first_page=4):
            for stored in commit:
                if stored.public.type == GameSettled.TYPE and stored.public.seq > ended.last_seq:
                    return stored.public
    raise NotFound(f"This table has no settled game {number}.")


async def recorded_at(reader: StreamReader, table_id: str, seq: int) -> Result:
    """The result in a `game_ended` record."""
    stored = await reader.record(TABLES.stream(table_id), seq)
    if stored is None:
        raise NotFound("An index names a record that is gone. An operator can run `croupier rebuild`.")
    return msgspec.json.decode(stored.public.data, type=GameEnded).result


def new_result(before: Table | None, after: Table) -> Result | None:
    """The result of the game that a commit ended, if it ended one."""
    if before and (before.last_result is after.last_result or before.games_finished == after.games_finished):
        return None
    return after.last_result


def _index(table_id: str) -> str:
    return f"{_FAMILY}:{table_id}"


def _table_id(entry: IndexEntry) -> str:
    return entry.index.partition(":")[2]


def _member(result: Result) -> str:
    return f"{sortable(result.number)}:{result.last_seq}"


def _changes(before: Table | None, after: Table) -> IndexChanges:
    result = new_result(before, after)
    if only := _only_unrated(after):
        was_indexed = before and before.status != "closed" and not result
        return IndexChanges(removed=[IndexEntry(_index(after.id), _member(only))] if was_indexed else [])
    return IndexChanges(added=[IndexEntry(_index(after.id), _member(result))]) if result else NO_CHANGES


PROJECTION = Projection(source=TABLES, families=(_FAMILY,), changes=_changes, stream_id=_table_id)
