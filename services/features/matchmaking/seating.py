"""Seats players who have agreed to play, for a challenge or a seek.

The challenge or seek records the agreement first, and stays due until it has recorded the outcome. Every step
here can be repeated, so a worker finishes whatever another process began.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct

from engine.messages import Forbidden, Refusal
from engine.table.commands import AddBot, Sit
from engine.table.settings import Settings
from services.features.tables import tables
from services.platform.context import Context
from services.platform.errors import NotFound

GIVE_UP_AFTER_MS = 60_000

_COMMAND_ID = "croupier:matched"


class Entry(Struct, frozen=True):
    """What a player sits down with."""

    player: str
    buy_in: int
    commitment: str | None = None


class CannotSit(NamedTuple):
    player: str
    refusal: Refusal


async def seat_together(
    context: Context,
    table_id: str,
    settings: Settings,
    entries: Sequence[Entry],
    address: str | None,
    agreed_at: int,
) -> CannotSit | None:
    """Makes the table and seats the players. If the table has spare seats, its host adds bots to them.

    If someone can't sit, it closes the table, which refunds the others, and returns who and why. It does the
    same if they agreed long ago, since they may no longer be there to play.
    """
    if await context.now() > agreed_at + GIVE_UP_AFTER_MS:
        return await _give_up(context, table_id, entries)
    try:
        await tables.create_at(context, table_id, entries[0].player, settings, address)
    except Refusal as refusal:
        return CannotSit(entries[0].player, refusal)
    wallets = [(await context.wallets.read(entry.player)).state for entry in entries]
    sits = [Sit(entry.buy_in, commitment=entry.commitment, id=_COMMAND_ID) for entry in entries]
    bots = [
        (wallets[0], AddBot(id=f"{_COMMAND_ID}:{seat}")) for seat in range(len(entries), settings.seats or 0)
    ]
    for wallet, command in (*zip(wallets, sits, strict=True), *bots):
        try:
            if wallet.banned:  # the other players may see this refusal, so it gives no reason
                raise Forbidden("banned", "That player is banned.")
            await tables.submit(context, table_id, wallet, command)
        except Refusal as refusal:
            await tables.close_unfilled(context, table_id)
            return CannotSit(wallet.id, refusal)
    return None


async def _give_up(context: Context, table_id: str, entries: Sequence[Entry]) -> CannotSit | None:
    with suppress(NotFound):  # the table was never made
        table = (await context.tables.read(table_id)).state
        if table.game or len(table.seats) == table.size:
            return None
        await tables.close_unfilled(context, table_id)
    return CannotSit(entries[0].player, Refusal("cannot_sit", "Your table couldn't be made in time."))
