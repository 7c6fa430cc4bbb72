"""What players do to tables, whether they ask over HTTP or a socket."""

import hmac
from contextlib import suppress
from hashlib import sha256
from secrets import token_hex

from msgspec import to_builtins

from engine import table, wallet
from engine.messages import OPERATOR, SERVICE, Command, Commanded, Decision, Order, Refusal, UnknownVersion
from engine.names import player_id
from engine.table import Table
from engine.table.book.commands import NameDealer
from engine.table.commands import AddBot, BuyIn, CheckClocks, TopUp, cost
from engine.table.events import EscrowRefunded, PlayerLeft
from engine.table.playing import TooLate
from engine.table.seating import bot_stack
from engine.table.settings import Settings, completed, offered
from engine.wallet import Wallet
from engine.wallet.commands import SendBuyIn
from engine.wallet.events import BuyInSent
from events import indexes
from events.link import Unavailable
from events.pulse import Reading
from events.record import canonical
from services import orders, transfers
from services.house import House
from services.journal.journal import Committed
from services.journal.kind import Folded
from services.journal.reading import NotFound
from services.journal.tables import OPEN_INDEX, command_receipt, made_index

_ID_LENGTH = 24  # hex digits: 96 bits, since an unlisted table's id is its only lock
_PLAYER_ID_LENGTH = 16

_LEFT_TO_A_WORKER = (Unavailable, UnknownVersion, NotFound)
"""Once a table has committed, its answer stands, whatever is wrong with a wallet."""


async def create_table(house: House, player: Wallet, settings: Settings, key: str | None) -> Folded[Table]:
    """With the same `key`, the same player gets the same table."""
    table_id = _private_id(player, key and f"table:{key}")
    exhibition = player.id == OPERATOR
    created = await house.tables.create(
        table_id,
        lambda time: table.create(table_id, player.id, settings, orders.inputs(house, time), exhibition),
    )
    if created:
        return created
    existing = await house.tables.read(table_id)
    if (await house.tables.at(table_id, 1)).state.settings != completed(settings, offered(settings.game)):
        raise _id_reused()
    return existing


async def has_room_for_a_table(house: House, player: Wallet, key: str | None, most_open: int) -> bool:
    """A repeated key makes no table, so it needs no room."""
    if await indexes.count_in_both(house.database, made_index(player.id), OPEN_INDEX) < most_open:
        return True
    stream = house.tables.kind.stream(_private_id(player, key and f"table:{key}"))
    return await house.store.last_seq(stream) > 0


async def submit(house: House, table_id: str, player: Wallet, command: Command) -> Folded[Table]:
    """The table just after the command's commit. Raises the refusal, if there is one."""
    if isinstance(command, BuyIn):
        return await _buy_in(house, table_id, player, command)
    if isinstance(command, NameDealer) and command.name is not None:
        await house.wallets.glance(player_id(command.name))  # or there is no such player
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
    found = (await house.tables.read(table_id)).state
    prospect = table.check_buy_in(found, player.id, command)
    # No two wallets may share a transfer, even when one id is used for both a bot and a seat.
    purpose = "bot" if isinstance(command, AddBot) else "buy-in"
    transfer = _private_id(player, command.id and f"{purpose}:{table_id}:{command.id}")
    if command.id and (
        earlier := await house.tables.recall(table_id, command_receipt(player.id, command.id))
    ):
        funds = _require_same(earlier, command).funds
        transfer = funds.transfer if funds else transfer
    if isinstance(command, AddBot):
        amount = bot_stack(found)
        payer = await _bot_wallet(house, player, transfer, amount, prospect)
    else:
        payer, amount = player, cost(command)
    send = SendBuyIn(transfer, table_id, amount, to_builtins(command), not isinstance(command, TopUp))

    def debit(state: Wallet, time: Reading) -> Decision[Wallet] | Refusal:
        return (
            prospect
            if isinstance(prospect, Refusal)
            else wallet.decide(state, Order(player.id, send), time.now)
        )

    debited = await house.wallets.commit(payer.id, debit, once=transfer)
    if not any(isinstance(e, BuyInSent) and e.command == send.command for e in debited.events):
        raise _id_reused()
    answer = await transfers.present(house, payer, transfer, table_id, command, amount)
    with suppress(*_LEFT_TO_A_WORKER):
        await transfers.conclude(house, payer, transfer, answer)
    if rejected := transfers.rejection(answer):
        raise Refusal(rejected.code, rejected.detail)
    return answer.folded


async def _bot_wallet(
    house: House, host: Wallet, transfer: str, grant: int, prospect: int | Refusal
) -> Wallet:
    """Named after its transfer, so a repeated command finds the same wallet and grants nothing more."""
    bot = sha256(f"bot:{transfer}".encode()).hexdigest()[:_PLAYER_ID_LENGTH]
    if not isinstance(prospect, Refusal):
        await house.wallets.create(bot, lambda time: wallet.create_for_bot(bot, host.id, grant, time.now))
    try:
        return (await house.wallets.read(bot)).state
    except NotFound:
        if isinstance(prospect, Refusal):
            raise prospect from None
        raise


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
