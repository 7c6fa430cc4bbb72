"""Exports a table's log, or one game's, with only the secrets that its viewer may see."""

from collections.abc import AsyncIterator, Iterable

from engine.table import Table, naming
from engine.table.events import GameSettled, GameStarted, TableRestored
from events.log import export_format
from events.log.record import GENESIS, Head, Record
from events.redis.keys import Stream
from services.features.accounts.labels import LabelCache
from services.features.history import results
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tables import TABLES, opened_through
from services.platform.context import Context
from services.platform.errors import NotFound

_CHUNK_BYTES = 64 * 1024


async def export(
    context: Context, table_id: str, viewer: str | None, game: int | None
) -> AsyncIterator[bytes]:
    """The export's bytes, in chunks. Any refusal is raised here, before the first chunk."""
    header, found = await log(context, table_id, viewer, game)

    async def chunks() -> AsyncIterator[bytes]:
        yield header
        async for page in found:
            yield export_format.record_lines(page)

    return chunks()


async def log(
    context: Context, table_id: str, viewer: str | None, game: int | None
) -> tuple[bytes, AsyncIterator[list[Record]]]:
    """A log's first line, and its records in pages."""
    latest, stream = await context.tables.read(table_id), TABLES.stream(table_id)
    previous, head = await span(context, latest, game) if game else (GENESIS, latest.head)
    await context.reader.archive.check(stream, previous.seq + 1, head.seq)
    receipt = (await context.keyring.current()).sign(table_id, head)
    found = pages(context, stream, previous.seq + 1, head.seq, viewer, opened_through(latest.state))
    names = await names_of(context, await _people_in(context, latest.state, previous.seq + 1, head.seq))
    return export_format.header_line(table_id, head, previous if game else None, game, receipt, names), found


async def names_of(context: Context, players: Iterable[str]) -> dict[str, str]:
    """Present names by id, for a header. Those that can't be read now are left out."""
    found, _ = await context.shared(LabelCache).read(players)
    return {id: found[id].name for id in sorted(found)}


async def _people_in(context: Context, table: Table, first: int, last: int) -> set[str]:
    """Everyone who appears in these records of a table. Finding them takes a first pass over the records."""
    if table.match:
        return {score.player for score in table.match.scores}
    # From record 1, everyone is seen to arrive. A later start needs the snapshots too.
    kinds = {kind.TYPE for kind in naming.ARRIVALS} | ({GameStarted.TYPE} if first > 1 else set())
    ids: set[str] = set()
    async for stored in context.reader.records(TABLES.stream(table.id), first, last):
        if stored.public.type in kinds:
            ids.update(naming.arrivals([TABLES.event(table, stored)]))
    return ids


async def pages(
    context: Context, stream: Stream, first: int, last: int, viewer: str | None, opened: int
) -> AsyncIterator[list[Record]]:
    page, size = [], 0
    async for stored in context.reader.records(stream, first, last):
        page.append(stored.shown_to(viewer, opened))
        if (size := size + stored.size) >= _CHUNK_BYTES or stored.public.seq == last:
            yield page
            page, size = [], 0


async def span(context: Context, latest: StateAt[Table], number: int) -> tuple[Head, Head]:
    """Where one game's log starts and ends: the record before its seed's commitment, and its settlement."""
    table, stream = latest.state, TABLES.stream(latest.state.id)
    if table.game is None or number > table.game.number:
        raise NotFound(f"This table has no game {number}.")
    seed_seq, head = table.game.seed_seq, latest.head
    if number <= table.games_finished:
        result = await results.of_game(context, table.id, number)
        seed_seq = result.seed_seq
        async for commit in context.reader.forwards(stream, result.last_seq, first_page=4):
            if any(stored.public.type == GameSettled.TYPE for stored in commit):
                head = commit[-1].public.head if commit[-1].public.seq < head.seq else head
                break
    [opening] = await context.reader.commits_from(stream, seed_seq, most=1)
    if any(stored.public.type == TableRestored.TYPE for stored in opening):
        # A restore replaced the seed, so start at the previous game's snapshot or the table's creation.
        first_seq = (await results.of_game(context, table.id, number - 1)).first_seq if number > 1 else 1
        [opening] = await context.reader.commits_from(stream, first_seq, most=1)
    before = await context.reader.record(stream, opening[0].public.seq - 1)
    return before.public.head if before else GENESIS, head
