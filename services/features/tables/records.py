"""A table's records as one viewer may see them: a page at a time, or as an exported log."""

from collections.abc import AsyncIterator

from engine.table import Table
from engine.table.events import GameSettled, TableRestored
from events.log import export_format
from events.log.record import GENESIS, Head, Record, StoredRecord
from events.redis.keys import Stream
from events.store.pacing import pace
from services.features.history import results
from services.platform.commit import tournaments
from services.platform.commit.loading import NotFound
from services.platform.commit.stream_type import BULKY_BYTES, StateAt
from services.platform.commit.tables import TABLES, opened_through
from services.platform.context import Context

PAGE_BYTES = 1024 * 1024
_CHUNK_BYTES = 64 * 1024


async def stored_page(
    context: Context, stream: Stream, first: int, last: int, most_bytes: int = PAGE_BYTES
) -> list[StoredRecord]:
    """Records `first` to `last`, or fewer if they are large."""
    found, size = [], 0
    async for stored in context.reader.records(stream, first, last):
        found.append(stored)
        if stored.size > BULKY_BYTES:
            await pace()
        if (size := size + stored.size) >= most_bytes:
            break
    return found


async def page(
    context: Context, latest: StateAt[Table], viewer: str | None, after: int, limit: int
) -> list[Record]:
    stream, opened = TABLES.stream(latest.state.id), opened_through(latest.state)
    found = await stored_page(context, stream, after + 1, min(latest.head.seq, after + limit))
    return [stored.shown_to(viewer, opened) for stored in found]


async def export(
    context: Context, table_id: str, viewer: str | None, game: int | None
) -> AsyncIterator[bytes]:
    """A log as its file, in chunks. Whatever can be refused is refused before the first."""
    header, pages = await log(context, table_id, viewer, game)

    async def chunks() -> AsyncIterator[bytes]:
        yield header
        async for page in pages:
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
    pages = _pages(context, stream, previous.seq + 1, head.seq, viewer, opened_through(latest.state))
    return export_format.header_line(table_id, head, previous if game else None, game, receipt), pages


async def export_tournament(context: Context, id: str) -> AsyncIterator[bytes]:
    """A tournament's log and then its tables', as a spectator may see them."""
    latest, stream = await context.tournaments.read(id), tournaments.TOURNAMENTS.stream(id)
    await context.reader.archive.check(stream, 1, latest.head.seq)
    receipt = (await context.keyring.current()).sign(stream.name, latest.head)

    async def chunks() -> AsyncIterator[bytes]:
        yield export_format.tournament_header_line(stream.name, latest.head, receipt)
        async for page in _pages(
            context, stream, 1, latest.head.seq, None, tournaments.opened_through(latest.state)
        ):
            yield export_format.record_lines(page)
        for round in latest.state.rounds:
            for table in round.pairings if round.is_open else round.placings:
                async for chunk in await export(context, table, None, None):
                    yield chunk

    return chunks()


async def _pages(
    context: Context, stream: Stream, first: int, last: int, viewer: str | None, opened: int
) -> AsyncIterator[list[Record]]:
    page, size = [], 0
    async for stored in context.reader.records(stream, first, last):
        page.append(stored.shown_to(viewer, opened))
        if (size := size + stored.size) >= _CHUNK_BYTES or stored.public.seq == last:
            await pace()
            yield page
            page, size = [], 0


async def span(context: Context, latest: StateAt[Table], number: int) -> tuple[Head, Head]:
    """The ends of one game's log: just before the commit that first promised its seed, and its settling."""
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
        # That seed replaced another. Folding can begin only where the game before, or the table, began.
        first_seq = (await results.of_game(context, table.id, number - 1)).first_seq if number > 1 else 1
        [opening] = await context.reader.commits_from(stream, first_seq, most=1)
    before = await context.reader.record(stream, opening[0].public.seq - 1)
    return before.public.head if before else GENESIS, head
