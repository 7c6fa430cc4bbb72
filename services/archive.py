"""Finds tables, players and finished games, a page at a time, and exports logs."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct

from engine.names import name_key
from engine.table import Table
from engine.table.events import GameEnded, GameSettled
from engine.table.facts import Result
from engine.wallet import Wallet
from events import indexes, logfile
from events.record import GENESIS, Head, Record
from services.house import House
from services.journal.kind import Folded
from services.journal.reading import NotFound
from services.journal.tables import (
    TABLES,
    history_index,
    lobby_index,
    opened_through,
    results_index,
    sortable,
)
from services.journal.wallets import NAME_SEPARATOR, NAMES_INDEX

Item = TypeVar("Item")

_RECORDS_PER_CHUNK = 500


class Page(Struct, Generic[Item], frozen=True):
    """`next` is the cursor for the following page, or null on the last."""

    items: Sequence[Item]
    next: str | None


def _paged(members: list[str], limit: int) -> tuple[list[str], str | None]:
    """Callers fetch one member more than the limit, to learn whether there is a next page."""
    return members[:limit], members[limit - 1] if len(members) > limit else None


async def lobby(
    house: House, game: str | None, status: str | None, cursor: str, limit: int
) -> Page[Folded[Table]]:
    index = lobby_index(game, status)
    found = await indexes.members(house.database, [index], most=limit + 1, below=cursor, descending=True)
    members, following = _paged(found, limit)
    tables = await asyncio.gather(*(house.tables.read(member.split(":")[1]) for member in members))
    return Page([folded for folded in tables if status in (None, folded.state.status)], following)


async def players(house: House, prefix: str, cursor: str, limit: int) -> Page[Wallet]:
    """In order of name. The cursor is the id of the last player on the page before."""
    start = name_key(prefix)
    above = start
    if cursor:
        last = (await house.wallets.glance(cursor)).state
        above = max(start, name_key(last.name) + NAME_SEPARATOR + last.id)
    found = await indexes.members(
        house.database, [NAMES_INDEX], most=limit + 1, above=above, below=start + chr(0x10FFFF)
    )
    ids, following = _paged([member.rpartition(NAME_SEPARATOR)[2] for member in found], limit)
    return Page([folded.state for folded in await asyncio.gather(*map(house.wallets.glance, ids))], following)


async def results(house: House, table_id: str, cursor: str, limit: int) -> Page[Result]:
    await house.tables.glance(table_id)
    shards = [TABLES.stream(table_id).shard]
    found = await indexes.members(
        house.database, [results_index(table_id)], most=limit + 1, above=cursor, shards=shards
    )
    members, following = _paged(found, limit)
    return Page(
        await asyncio.gather(*(_result(house, table_id, m.split(":")[1]) for m in members)), following
    )


async def history(
    house: House, player: str, own: bool, since: int, until: int | None, cursor: str, limit: int
) -> Page[Result]:
    """Games that ended from `since` to just before `until`. Only a player's `own` shows unlisted tables."""
    await house.wallets.glance(player)
    names = [history_index(player, listed) for listed in ((True, False) if own else (True,))]
    below = min((bound for bound in (cursor, "" if until is None else sortable(until)) if bound), default="")
    found = await indexes.members(
        house.database, names, most=limit + 1, above=sortable(since), below=below, descending=True
    )
    members, following = _paged(found, limit)
    return Page(await asyncio.gather(*(_result(house, *m.split(":")[1:]) for m in members)), following)


async def records(
    house: House, latest: Folded[Table], viewer: str | None, after: int, limit: int
) -> list[Record]:
    stream, opened = TABLES.stream(latest.state.id), opened_through(latest.state)
    last = min(latest.head.seq, after + limit)
    return [kept.shown_to(viewer, opened) async for kept in house.store.records(stream, after + 1, last)]


async def export(house: House, table_id: str, viewer: str | None, game: int | None) -> AsyncIterator[bytes]:
    """A log, in chunks. Whatever can be refused is refused before the first."""
    latest = await house.tables.read(table_id)
    previous, head = await _span(house, latest, game) if game else (GENESIS, latest.head)

    async def chunks() -> AsyncIterator[bytes]:
        yield logfile.header_line(table_id, head, previous if game else None, game)
        for after in range(previous.seq, head.seq, _RECORDS_PER_CHUNK):
            limit = min(_RECORDS_PER_CHUNK, head.seq - after)
            yield logfile.record_lines(await records(house, latest, viewer, after, limit))

    return chunks()


async def _span(house: House, latest: Folded[Table], number: int) -> tuple[Head, Head]:
    """From just before the commit that promised this game's seed, to the one that settled it."""
    table, stream = latest.state, TABLES.stream(latest.state.id)
    if table.game is None or number > table.game.number:
        raise NotFound(f"This table has no game {number}.")
    seed_seq, head = table.game.seed_seq, latest.head
    if number <= table.games_finished:
        found = await results(house, table.id, cursor=sortable(number), limit=1)
        if not found.items or found.items[0].number != number:
            raise NotFound(
                f"Game {number} is missing from the index. An operator can run `croupier rebuild`."
            )
        seed_seq = found.items[0].seed_seq
        async for commit in house.store.forwards(stream, found.items[0].last_seq, first_page=4):
            if any(kept.public.type == GameSettled.TYPE for kept in commit):
                head = commit[-1].public.head if commit[-1].public.seq < head.seq else head
                break
    [opening] = await house.store.commits_from(stream, seed_seq, most=1)
    before = await house.store.record(stream, opening[0].public.seq - 1)
    return before.public.head if before else GENESIS, head


async def _result(house: House, table_id: str, seq: str) -> Result:
    kept = await house.store.record(TABLES.stream(table_id), int(seq))
    if kept is None:
        raise NotFound("An index names a record that is gone. An operator can run `croupier rebuild`.")
    return msgspec.json.decode(kept.public.data, type=GameEnded).result
