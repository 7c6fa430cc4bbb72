"""Moves ISK between streams. The source has recorded it; here the destination decides, exactly once.

Every step can be repeated, by any process at any time, so a worker can finish what a dead node began.
"""

import asyncio
from collections.abc import Awaitable, Iterable
from contextlib import suppress

import msgspec

from engine.messages import SERVICE, Funds, Order, Refusal, Stake
from engine.table import Table
from engine.table.commands import BuyIn, ConfirmTransfer
from engine.table.events import BuyInRejected
from engine.table.facts import Homeward
from engine.wallet import Wallet
from engine.wallet.commands import ConcludeBuyIn, Receive
from services import orders
from services.house import House
from services.journal.journal import Committed


async def present(
    house: House, wallet: Wallet, transfer: str, table_id: str, buy_in: BuyIn, amount: int
) -> Committed[Table]:
    """The table's answer to a buy-in that the wallet has paid for. A bot's is its sponsor's command."""
    stake = Stake(wallet.id, amount) if wallet.sponsor else None
    order = Order(wallet.sponsor or wallet.id, buy_in, Funds(transfer, wallet.name, stake))
    return await orders.to_table(house, table_id, order, once=transfer)


def rejection(answer: Committed[Table]) -> BuyInRejected | None:
    return next((event for event in answer.events if isinstance(event, BuyInRejected)), None)


async def conclude(house: House, wallet: Wallet, transfer: str, answer: Committed[Table]) -> None:
    with suppress(Refusal):  # someone else got there first
        conclusion = ConcludeBuyIn(transfer, accepted=rejection(answer) is None)
        await orders.to_wallet(house, wallet.id, Order(SERVICE, conclusion))


async def finish_buy_ins(house: House, wallet: Wallet) -> None:
    async def finish(transfer: str) -> None:
        sent = wallet.outbox[transfer]
        buy_in = msgspec.convert(sent.command, BuyIn)
        answer = await present(house, wallet, transfer, sent.table, buy_in, sent.amount)
        await conclude(house, wallet, transfer, answer)

    await _each(map(finish, wallet.outbox))


async def send_home(house: House, table: Table) -> None:
    async def deliver(transfer: str, homeward: Homeward) -> None:
        receive = Receive(transfer, table.id, homeward.amount, homeward.vacated)
        await orders.to_wallet(house, homeward.player, Order(SERVICE, receive), once=transfer)
        with suppress(Refusal):  # someone else got there first
            await orders.to_table(house, table.id, Order(SERVICE, ConfirmTransfer(transfer)))

    await _each(deliver(*item) for item in table.outbox.items())


async def _each(transfers: Iterable[Awaitable[None]]) -> None:
    """Sees all of them to their end before it raises the first failure."""
    for outcome in await asyncio.gather(*transfers, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
