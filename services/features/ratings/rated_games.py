"""The games that count for ratings, in the one order in which they are rated.

Index `rated` has a member `ENDED_AT:TABLE:SEQ` for each, where SEQ is its `game_ended` record.
"""

import asyncio

from msgspec import json
from msgspec.structs import replace

from engine.table import Table
from engine.table.events import TurnTaken, TurnTimedOut
from engine.table.flow.results import absentees
from engine.table.values import LEFT_RANK, Result
from events.redis.database import Database
from events.redis.keys import SHARDS
from events.store import indexes
from events.store.indexes import IndexEntry
from events.store.reader import StreamReader
from events.store.shard_clock import shard_time
from services.features.history import results
from services.platform.commit.projection import NO_CHANGES, IndexChanges, Projection
from services.platform.commit.tables import TABLES
from services.platform.http.paging import sortable

SETTLED_AFTER_MS = 2500
"""An append is refused 2 s after it was decided, so by then no earlier game can turn up in any shard."""

_INDEX = "rated"


async def after(database: Database, member: str, most: int) -> list[str]:
    """The rated games that come next after `member`, and are old enough that none can come before them."""
    if not (found := await indexes.members(database, [_INDEX], most=most, above=member)):
        return []
    times = await asyncio.gather(*(shard_time(database, shard) for shard in SHARDS))
    certain = sortable(min(time.now for time in times) - SETTLED_AFTER_MS)
    if found[0] >= certain:
        return []
    # Read again, since an earlier game may have come between the first read and the clocks.
    return await indexes.members(database, [_INDEX], most=most, above=member, below=certain)


async def count_through(database: Database, member: str) -> int:
    counts = (database.call(shard, "ZLEXCOUNT", shard.index(_INDEX), "-", f"[{member}") for shard in SHARDS)
    return sum(await asyncio.gather(*counts))


async def result_of(reader: StreamReader, member: str) -> Result:
    _, table, seq = member.split(":")
    result = await results.recorded_at(reader, table, int(seq))
    return result if result.places else replace(result, absent=await _absentees(reader, result))


async def _absentees(reader: StreamReader, result: Result) -> tuple[int, ...]:
    """Who never moved in a game. Results under table rules 1 and 2 don't say, so it reads the records."""
    seats, ranks = [one.seat for one in result.players], result.ranks or {}
    moved: set[int] = set()
    gone = {one.seat for one in result.players if ranks.get(one.player) == LEFT_RANK}
    async for stored in reader.records(TABLES.stream(result.table), result.first_seq, result.last_seq):
        if stored.public.type == TurnTimedOut.TYPE:
            gone.add(json.decode(stored.public.data, type=TurnTimedOut).seat)
        elif stored.public.type == TurnTaken.TYPE:
            moved.add(json.decode(stored.public.data, type=TurnTaken).seat)
            if len(moved) == len(seats):
                break
    return absentees(seats, moved, gone)


def _changes(before: Table | None, after: Table) -> IndexChanges:
    if not (after.settings.rated and (result := results.new_result(before, after)) and result.ranks):
        return NO_CHANGES
    return IndexChanges(
        added=[IndexEntry(_INDEX, f"{sortable(result.ended_at)}:{result.table}:{sortable(result.last_seq)}")]
    )


PROJECTION = Projection(
    source=TABLES,
    families=(_INDEX,),
    changes=_changes,
    stream_id=lambda entry: f"{entry.member}:".split(":")[1],
)
