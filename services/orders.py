"""Puts an order to a table or a wallet, supplying what the pure deciders need from outside."""

from secrets import token_hex

from engine import table, wallet
from engine.messages import Order
from engine.table import Gap, Inputs, Table
from engine.wallet import Wallet
from events.pulse import Reading
from services.house import House
from services.journal.journal import Committed


def inputs(house: House, time: Reading) -> Inputs:
    return Inputs(
        now=time.now,
        seed=token_hex(32),
        gaps=tuple(Gap(*span) for span in time.gaps),
        reachable_at=None if house.pulse.beats else time.pulse_at,
    )


async def to_table(house: House, table_id: str, order: Order, once: str = "") -> Committed[Table]:
    return await house.tables.commit(
        table_id, lambda state, time: table.decide(state, order, inputs(house, time)), once
    )


async def to_wallet(house: House, player: str, order: Order, once: str = "") -> Committed[Wallet]:
    return await house.wallets.commit(player, lambda state, time: wallet.decide(state, order, time.now), once)
