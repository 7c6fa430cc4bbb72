"""What players do to tables, whether they ask over HTTP or a socket."""

import hmac
from contextlib import suppress
from hashlib import sha256
from secrets import token_hex

from msgspec import to_builtins

from engine import table, wallet
from engine.messages import SERVICE, Command, Commanded, Decision, Order, Refusal, UnknownVersion
from engine.table import Table
from engine.table.commands import BuyIn, CheckClocks, Sit, cost
from engine.table.events import EscrowRefunded, PlayerLeft
from engine.table.playing import TooLate
from engine.table.settings import Settings, completed, offered
from engine.wallet import BuyInSent, SendBuyIn, Wallet
from events.link import Unavailable
from events.pulse import Reading
from events.record import canonical
from services import orders, transfers
from services.house import House
from services.journal.journal import Committed
from services.journal.kind import Folded
from services.journal.reading import NotFound
from services.journal.tables import command_receipt

_ID_LENGTH = 24  # hex digits: 96 bits, since an unlisted table's id is its only lock

_LEFT_TO_A_WORKER = (Unavailable, UnknownVersion, NotFound)
"""Once a table has committed, its answer stands, whatever is wrong with a wallet."""


async def create_table(house: House, player: Wallet, settings: Settings, key: str | None) -> Folded[Table]:
    """With the same `key`, the same player gets the same table."""
    table_id = _private_id(player, key and f"table:{key}")
    created = await house.tables.create(
        table_id, lambda time: table.create(table_id, player.id, settings, orders.inputs(house, time))
    )
    if created:
        return created
    existing = await house.tables.read(table_id)
    if (await house.tables.at(table_id, 1)).state.settings != completed(settings, offered(settings.game)):
        raise _id_reused()
    return existing


async def submit(house: House, table_id: str, player: Wallet, command: Command) -> Folded[Table]:
    """The table just after the command's commit. Raises the refusal, if there is one."""
    if isinstance(command, BuyIn):
        return await _buy_in(house, table_id, player, command)
    once = command_receipt(player.id, command.id) if command.id else ""
    try:
        committed = await orders.to_table(house, table_id, Order(player.id, command), once)
    except TooLate:
        with suppress(Refusal):  # a worker saw it first
            await orders.to_table(house, table_id, Order(SERVICE, CheckClocks()))
        raise
    if committed.repeated:
        _require_same(committed, command)
    after = committed.folded
    if after.state.outbox and any(isinstance(e, PlayerLeft | EscrowRefunded) for e in committed.events):
        with suppress(*_LEFT_TO_A_WORKER):
            await transfers.send_home(house, after.state)
    return after


async def _buy_in(house: House, table_id: str, player: Wallet, command: BuyIn) -> Folded[Table]:
    # Asking the table first keeps an ordinary refusal out of both logs. Only a lost race is recorded.
    prospect = table.check_buy_in((await house.tables.read(table_id)).state, player.id, command)
    transfer = _private_id(player, command.id and f"buy-in:{table_id}:{command.id}")
    if command.id and (
        earlier := await house.tables.recall(table_id, command_receipt(player.id, command.id))
    ):
        funds = _require_same(earlier, command).funds
        transfer = funds.transfer if funds else transfer
    send = SendBuyIn(transfer, table_id, cost(command), to_builtins(command), isinstance(command, Sit))

    def debit(state: Wallet, time: Reading) -> Decision[Wallet] | Refusal:
        return (
            prospect
            if isinstance(prospect, Refusal)
            else wallet.decide(state, Order(player.id, send), time.now)
        )

    debited = await house.wallets.commit(player.id, debit, once=transfer)
    if not any(isinstance(e, BuyInSent) and e.command == send.command for e in debited.events):
        raise _id_reused()
    answer = await transfers.present(house, player, transfer, table_id, command)
    with suppress(*_LEFT_TO_A_WORKER):
        await transfers.conclude(house, player, transfer, answer)
    if rejected := transfers.rejection(answer):
        raise Refusal(rejected.code, rejected.detail)
    return answer.folded


def _require_same(earlier: Committed[Table], command: Command) -> Commanded:
    opening = earlier.events[0]
    if not isinstance(opening, Commanded) or canonical(opening.secret) != canonical(command):
        raise _id_reused()
    return opening


def _id_reused() -> Refusal:
    return Refusal("id_reused", "You have already used that id for something else.")


def _private_id(player: Wallet, key: str | None) -> str:
    """The same for the same player and key, but nobody else can work it out, nor the key from it."""
    if key is None or player.token_hash is None:
        return token_hex(_ID_LENGTH // 2)
    return hmac.new(player.token_hash.encode(), key.encode(), sha256).hexdigest()[:_ID_LENGTH]
