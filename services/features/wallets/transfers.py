"""Moves ISK between two streams of any types. The source records it first. The destination answers once.

Every step can be repeated, by any process at any time, so a worker can finish what a dead node began.
"""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from engine.messages import SERVICE, Command, Event, Funds, Order, Refusal, Stake, UnknownVersion
from engine.table import Table
from engine.table.commands import ConfirmTransfer
from engine.table.events import BuyInRejected
from engine.table.retired import StoredBuyIn
from engine.table.values import OutgoingTransfer
from engine.tournament import Tournament
from engine.tournament.commands import Join
from engine.tournament.events import JoinRejected
from engine.wallet import Wallet
from engine.wallet.commands import ConcludeBuyIn, Receive
from engine.wallet.state import Outbound, Payment
from events.redis.connection import Unavailable
from events.redis.keys import Stream
from services.features.games import bot_stakes
from services.platform import orders
from services.platform.commit.committer import Committed
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tables import TABLES
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.commit.wallets import WALLETS, peer_of, repair_key
from services.platform.context import Context
from services.platform.errors import NotFound

LEFT_TO_A_WORKER = (Unavailable, UnknownVersion, NotFound)
"""Errors that a request can ignore in a transfer's later steps, since a worker will finish those."""


class Transfer(Struct, frozen=True):
    """ISK that `source` has recorded as sent."""

    id: str
    source: Stream
    destination: Stream
    offer: Order
    """The order that asks the destination to take the ISK."""
    conclusion: Callable[[Sequence[Event]], Command]
    """Makes the command that tells the source how the destination answered."""


async def deliver(context: Context, transfer: Transfer) -> Committed[Any]:
    """Offers the ISK to its destination. The answer is the same however often it is offered."""
    destination = transfer.destination
    committer = context.committer(destination)
    decide = bot_stakes.decider(context) if committer.type is TABLES else None
    return await orders.submit(context, committer, destination.id, transfer.offer, transfer.id, decide)


async def conclude(context: Context, transfer: Transfer, answer: Committed[Any]) -> None:
    """Tells the transfer's source how its destination answered, so that it can refund or forget it."""
    order = Order(SERVICE, transfer.conclusion(answer.events))
    with suppress(Refusal):  # another process has concluded the transfer
        await orders.submit(context, context.committer(transfer.source), transfer.source.id, order)


async def complete(context: Context, transfers: Iterable[Transfer]) -> None:
    """Delivers and concludes every transfer that it can, and then raises the first failure."""

    async def both_steps(transfer: Transfer) -> None:
        await conclude(context, transfer, await deliver(context, transfer))

    for outcome in await asyncio.gather(*map(both_steps, transfers), return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome


async def finish_buy_ins(context: Context, found: StateAt[Wallet]) -> None:
    """A wallet's due work: completes the transfers that a request began and didn't finish."""
    await complete(context, from_wallet(found.state))


def payment(wallet: Wallet, id: str, destination: Stream, command: Command, amount: int) -> Transfer:
    """A transfer from a wallet to a seat or a tournament's Escrow. A bot's command comes from its sponsor."""
    stake = Stake(wallet.id, amount) if wallet.sponsor else None
    return Transfer(
        id=id,
        source=WALLETS.stream(wallet.id),
        destination=destination,
        offer=Order(wallet.sponsor or wallet.id, command, Funds(id, "", stake, wallet.automated)),
        conclusion=lambda answer: ConcludeBuyIn(id, accepted=rejection(answer) is None),
    )


async def refuse_if_mended(context: Context, player: str, transfer: str) -> None:
    """Stops the retry of a buy-in that `ledger --mend` has repaired. Its ISK may be back in the wallet."""
    if await context.wallets.find_repeat(player, repair_key(transfer, 1)):
        raise Refusal("id_reused", "The operator has corrected the payment with that id. Use a new id.")


async def deliver_or_refuse(context: Context, transfer: Transfer) -> Committed[Any]:
    """Completes a payment from a wallet, for a request. Raises the refusal if the payment is rejected."""
    answer = await deliver(context, transfer)
    with suppress(*LEFT_TO_A_WORKER):
        await conclude(context, transfer, answer)
    if rejected := rejection(answer.events):
        raise Refusal(rejected.code, rejected.detail)
    return answer


def rejection(answer: Sequence[Event]) -> BuyInRejected | JoinRejected | None:
    return next((event for event in answer if isinstance(event, BuyInRejected | JoinRejected)), None)


def from_wallet(wallet: Wallet) -> list[Transfer]:
    return [
        payment(wallet, id, Stream.named(peer_of(sent)), _command_of(sent), sent.amount)
        for id, sent in wallet.outbox.items()
    ]


def _command_of(sent: Outbound) -> Command:
    return (
        msgspec.convert(sent.command, Join) if sent.tournament else msgspec.convert(sent.command, StoredBuyIn)
    )


def from_table(table: Table) -> list[Transfer]:
    return [_cash_out(TABLES.stream(table.id), id, sent, None) for id, sent in table.outbox.items()]


def from_tournament(tournament: Tournament) -> list[Transfer]:
    source = TOURNAMENTS.stream(tournament.id)
    return [
        _cash_out(source, id, sent, "prize" if sent.is_prize else "refund")
        for id, sent in tournament.outbox.items()
    ]


def _cash_out(source: Stream, id: str, sent: OutgoingTransfer, kind: Payment | None) -> Transfer:
    return Transfer(
        id=id,
        source=source,
        destination=WALLETS.stream(sent.player),
        offer=Order(SERVICE, Receive(id, source.id, sent.amount, sent.vacated, kind)),
        conclusion=lambda _: ConfirmTransfer(id),
    )
