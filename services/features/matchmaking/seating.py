"""Seats players who have agreed to play at a new table. Any process can finish what another began."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct

from engine.messages import Refusal
from engine.table.commands import AddBot, Close, Sit
from engine.table.settings import Settings
from services.features.accounts import sessions
from services.features.tables import tables
from services.platform.context import Context

_COMMAND_ID = "croupier:matched"


class Entry(Struct, frozen=True):
    """What a player sits down with."""

    player: str
    buy_in: int
    commitment: str | None = None


async def seat_together(
    context: Context, table_id: str, settings: Settings, entries: Sequence[Entry], address: str | None
) -> tuple[str, Refusal] | None:
    """The first is the host, and bots take any other seats. If one can't sit, the table is closed.

    Then this gives who, and why.
    """
    await tables.create_at(context, table_id, entries[0].player, settings, address)
    wallets = [(await context.wallets.read(entry.player)).state for entry in entries]
    sits = [Sit(entry.buy_in, commitment=entry.commitment, id=_COMMAND_ID) for entry in entries]
    bots = [
        (wallets[0], AddBot(id=f"{_COMMAND_ID}:{seat}")) for seat in range(len(entries), settings.seats or 0)
    ]
    for wallet, command in (*zip(wallets, sits, strict=True), *bots):
        try:
            await tables.submit(context, table_id, sessions.admitted(wallet), command)
        except Refusal as refusal:
            with suppress(Refusal):
                await tables.submit(context, table_id, wallets[0], Close())
            return wallet.id, refusal
    return None
