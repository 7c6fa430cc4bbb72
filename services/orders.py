"""Puts an order to a table or a wallet, supplying what the pure deciders need from outside."""

from collections.abc import Awaitable
from functools import lru_cache

from engine import table, wallet
from engine.messages import Order
from engine.table import Gap, Inputs, Table
from engine.wallet import Wallet
from events import randomness
from events.keys import SHARDS
from events.pulse import Reading
from services.house import House
from services.journal.journal import Committed


def inputs(house: House, time: Reading) -> Inputs:
    return Inputs(
        now=time.now,
        seed=randomness.seed(),
        gaps=_gaps(time.gaps),
        reachable_at=None if house.pulse.beats else time.pulse_at,
    )


@lru_cache(maxsize=len(SHARDS))
def _gaps(spans: tuple[tuple[int, int], ...]) -> tuple[Gap, ...]:
    return tuple(Gap(*span) for span in spans)


def to_table(house: House, table_id: str, order: Order, once: str = "") -> Awaitable[Committed[Table]]:
    return house.tables.commit(
        table_id, lambda state, time: table.decide(state, order, inputs(house, time)), once
    )


def to_wallet(house: House, player: str, order: Order, once: str = "") -> Awaitable[Committed[Wallet]]:
    return house.wallets.commit(player, lambda state, time: wallet.decide(state, order, time.now), once)
