"""Exports a whole tournament as one file."""

from collections.abc import AsyncIterator

from events.log import export_format
from services.features.history import exports
from services.platform.commit import tournaments
from services.platform.context import Context


async def export_tournament(context: Context, id: str) -> AsyncIterator[bytes]:
    """A tournament's log and then its tables', as a spectator may see them."""
    latest, stream = await context.tournaments.read(id), tournaments.TOURNAMENTS.stream(id)
    await context.reader.archive.check(stream, 1, latest.head.seq)
    receipt = (await context.keyring.current()).sign(stream.name, latest.head)

    names = await exports.names_of(context, latest.state.entrants)

    async def chunks() -> AsyncIterator[bytes]:
        yield export_format.tournament_header_line(stream.name, latest.head, receipt, names)
        async for page in exports.pages(
            context, stream, 1, latest.head.seq, None, tournaments.opened_through(latest.state)
        ):
            yield export_format.record_lines(page)
        for round in latest.state.rounds:
            for table in round.pairings if round.is_open else round.placings:
                async for chunk in await exports.export(context, table, None, None):
                    yield chunk

    return chunks()
