"""Seats players who have agreed to play at a new table. Any process can finish what another began."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct

from engine.messages import Refusal
from engine.table.commands import Close, Sit
from engine.table.settings import Settings
from services.actions import sessions, tables
from services.context import Context

_SIT_ID = "croupier:matched"


class Entry(Struct, frozen=True):
    """What a player sits down with."""

    player: str
    buy_in: int
    commitment: str | None = None


async def seat_together(
    context: Context, table_id: str, settings: Settings, entries: Sequence[Entry], address: str | None
) -> None:
    """The first is the host. If anyone can't sit, the table is closed and that refusal is raised."""
    await tables.create_at(context, table_id, entries[0].player, settings, address)
    for entry in entries:
        wallet = (await context.wallets.read(entry.player)).state
        sit = Sit(entry.buy_in, commitment=entry.commitment, id=_SIT_ID)
        try:
            await tables.submit(context, table_id, sessions.admitted(wallet), sit)
        except Refusal as refusal:
            with suppress(Refusal):
                await tables.submit(
                    context, table_id, (await context.wallets.read(entries[0].player)).state, Close()
                )
            raise Refusal("cannot_sit", f"{wallet.name} can't sit down just now.") from refusal
