"""A player's finished games, newest first.

Indexes `history:PLAYER` and `unlisted-history:PLAYER` have a member `ENDED_AT:TABLE:SEQ` for each, where SEQ
is its `game_ended` record.
"""

import asyncio

from engine.table import Table
from engine.table.values import Result
from events.store import indexes
from events.store.indexes import IndexEntry
from services.commit.projection import NO_CHANGES, Changes, Projection
from services.commit.tables import TABLES
from services.context import Context
from services.projections import results
from services.projections.paging import Page, cut, sortable

_LISTED, _UNLISTED = "history", "unlisted-history"


async def page(
    context: Context, player: str, own: bool, since: int, until: int | None, cursor: str, limit: int
) -> Page[Result]:
    """Games that ended from `since` to just before `until`. Only a player's `own` shows unlisted tables."""
    await context.wallets.read_cached(player)  # or there is no such player
    names = [_index(player, listed) for listed in ((True, False) if own else (True,))]
    below = min((bound for bound in (cursor, "" if until is None else sortable(until)) if bound), default="")
    found = await indexes.members(
        context.database, names, most=limit + 1, above=sortable(since), below=below, descending=True
    )
    members, following = cut(found, limit)
    games = (results.recorded_at(context, table, int(seq)) for table, seq in map(_table_and_seq, members))
    return Page(await asyncio.gather(*games), following)


def _index(player: str, listed: bool) -> str:
    return f"{_LISTED if listed else _UNLISTED}:{player}"


def _member(result: Result) -> str:
    return f"{sortable(result.ended_at)}:{result.table}:{sortable(result.last_seq)}"


def _table_and_seq(member: str) -> tuple[str, str]:
    table, _, seq = member.partition(":")[2].partition(":")
    return table, seq


def _changes(before: Table | None, after: Table) -> Changes:
    if (result := results.new_result(before, after)) is None:
        return NO_CHANGES
    member, listed = _member(result), after.settings.listed
    return Changes(added=[IndexEntry(_index(entrant.player, listed), member) for entrant in result.players])


PROJECTION = Projection(
    source=TABLES,
    families=(_LISTED, _UNLISTED),
    changes=_changes,
    stream_id=lambda entry: _table_and_seq(entry.member)[0],
)
