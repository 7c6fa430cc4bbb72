"""Finds when each player's account was opened, and with how much ISK, from their wallet's first records."""

import sqlite3
from contextlib import suppress

from msgspec import json

from engine.wallet.commands import MendTransfer
from engine.wallet.events import IskGranted, WalletOpened
from events.redis.database import Damaged
from events.store.batches import for_each
from events.store.reader import StreamReader
from services.platform.commit.wallets import WALLETS


async def fill_in(scratch: sqlite3.Connection, reader: StreamReader) -> list[str]:
    """Sets the accounts' `opened` and `granted`. Returns a sentence if some stay unknown."""

    async def look_up(account: sqlite3.Row) -> None:
        with suppress(Damaged, ValueError):
            first = await reader.record(wallet := WALLETS.stream(account["player"]), 1)
            # A wallet that was lost and opened again is younger than its account.
            if first and json.decode(first.public.data, type=WalletOpened).command != MendTransfer.TYPE:
                update = "UPDATE accounts SET opened = ? WHERE player = ?"
                scratch.execute(update, [first.public.at, account["player"]])
                if (second := await reader.record(wallet, 2)) and second.public.type == IskGranted.TYPE:
                    granted = json.decode(second.public.data, type=IskGranted).amount
                    update = "UPDATE accounts SET granted = ? WHERE player = ?"
                    scratch.execute(update, [granted, account["player"]])

    await for_each(scratch.execute("SELECT player FROM accounts"), look_up)
    [unknown] = scratch.execute("SELECT count(*) FROM accounts WHERE opened IS NULL").fetchone()
    return (
        [f"Accounts of unknown age, as their wallet's first record can't be read: {unknown:,}."]
        if unknown
        else []
    )
