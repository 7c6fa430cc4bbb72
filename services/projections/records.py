"""A table's records as one viewer may see them: a page at a time, or as an exported log."""

from collections.abc import AsyncIterator

from engine.table import Table
from engine.table.events import GameSettled
from events.log import export_format
from events.log.record import GENESIS, Head, Record
from services.commit.loading import NotFound
from services.commit.stream_type import StateAt
from services.commit.tables import TABLES, opened_through
from services.context import Context
from services.projections import results

_RECORDS_PER_CHUNK = 500


async def page(
    context: Context, latest: StateAt[Table], viewer: str | None, after: int, limit: int
) -> list[Record]:
    stream, opened = TABLES.stream(latest.state.id), opened_through(latest.state)
    found = context.reader.records(stream, after + 1, min(latest.head.seq, after + limit))
    return [stored.shown_to(viewer, opened) async for stored in found]


async def export(
    context: Context, table_id: str, viewer: str | None, game: int | None
) -> AsyncIterator[bytes]:
    """A log, in chunks. Whatever can be refused is refused before the first."""
    latest = await context.tables.read(table_id)
    previous, head = await _span(context, latest, game) if game else (GENESIS, latest.head)
    await context.reader.archive.check(TABLES.stream(table_id), previous.seq + 1, head.seq)
    receipt = (await context.keyring.current()).sign(table_id, head)

    async def chunks() -> AsyncIterator[bytes]:
        yield export_format.header_line(table_id, head, previous if game else None, game, receipt)
        for after in range(previous.seq, head.seq, _RECORDS_PER_CHUNK):
            limit = min(_RECORDS_PER_CHUNK, head.seq - after)
            yield export_format.record_lines(await page(context, latest, viewer, after, limit))

    return chunks()


async def _span(context: Context, latest: StateAt[Table], number: int) -> tuple[Head, Head]:
    """The ends of one game's log: just before the commit that promised its seed, and its settling."""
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
    before = await context.reader.record(stream, opening[0].public.seq - 1)
    return before.public.head if before else GENESIS, head
