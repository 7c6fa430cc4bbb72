"""What players do to tables, whether they ask over HTTP or a socket."""

from contextlib import suppress
from hashlib import sha256

import structlog
from msgspec import to_builtins
from msgspec.structs import replace

from engine import table, wallet
from engine.game import Move
from engine.messages import OPERATOR, SERVICE, Command, Commanded, Decision, Order, Refusal
from engine.table import Table
from engine.table.commands import AddBot, BuyIn, CheckClocks, CloseUnfilled, Sit, SitIn, TopUp, cost
from engine.table.events import EscrowRefunded, PlayerLeft
from engine.table.hosting import bots
from engine.table.hosting.playing import TooLate
from engine.table.hosting.registry import offered
from engine.table.house_rules.commands import NameDealer, ProposeRules
from engine.table.seats.seating import bot_stack
from engine.table.settings import Settings, completed
from engine.wallet import Wallet
from engine.wallet.commands import SendBuyIn
from engine.wallet.events import BuyInSent
from events.log.record import canonical
from events.store.shard_clock import ClockReading
from services.features.accounts import ids, mutes, names, silence
from services.features.games import bot_stakes
from services.features.tables import conduct, dealers, free_text, makers, open_tables
from services.features.wallets import transfers
from services.platform import orders
from services.platform.commit.committer import Committed
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tables import TABLES, command_key
from services.platform.context import Context
from services.platform.errors import NotFound, TooMany
from services.platform.limits import capacity

MOST_OPEN = 100
_PLAYER_ID_LENGTH = 16

log = structlog.get_logger()


async def create_table(
    context: Context, player: Wallet, settings: Settings, key: str | None, address: str | None = None
) -> StateAt[Table]:
    """Makes a table. With the same `key`, the same player gets the same one."""
    if free_text.in_settings(offered(settings.game), settings.name, settings.options, settings.invited):
        await silence.require_voice(context, player.id, "name a table, or put text in its options")
    table_id = await ids.new_id(context, player, key and f"table:{key}", TABLES.stream)
    return await create_at(context, table_id, player.id, settings, address)


async def create_at(
    context: Context, table_id: str, by: str, settings: Settings, address: str | None
) -> StateAt[Table]:
    """Makes the table with this id, unless it has been made.

    A table that is made for an `address` is rate-limited: what workers store for it counts toward that
    address's write budget.
    """
    stream = context.tables.type.stream(table_id)
    origin = {"exhibition": by == OPERATOR, "limited": address is not None}
    await capacity.require_room(context, stream)
    created = await context.tables.create(
        table_id,
        lambda time: table.create(table_id, by, settings, orders.inputs(context, time), **origin),
    )
    if address:
        await makers.note(context.database, stream, address)
    if created:
        return created
    existing = await context.tables.read(table_id)
    if (await context.tables.at(table_id, 1)).state.settings != completed(settings, offered(settings.game)):
        raise _id_reused()
    return existing


async def close_unfilled(context: Context, table_id: str) -> None:
    """Closes a table whose players couldn't all be seated, and sends home the stacks of those who were.

    It does nothing if the table has started, is closed, or was never made.
    """
    with suppress(NotFound, Refusal):
        after = (await orders.to_table(context, table_id, Order(SERVICE, CloseUnfilled()))).after
        with suppress(*transfers.LEFT_TO_A_WORKER):
            await transfers.complete(context, transfers.from_table(after.state))


async def require_room_for_a_table(context: Context, player: Wallet, key: str | None) -> None:
    """Raises if the player has too many open tables, unless this key has made its table already."""
    if await open_tables.count(context, player.id) >= MOST_OPEN and not (
        key and await context.reader.last_seq(TABLES.stream(ids.private_id(player, f"table:{key}")))
    ):
        raise TooMany("too_many_tables", f"{MOST_OPEN} tables that you made are still open. Close one.")


async def submit(context: Context, table_id: str, player: Wallet, command: Command) -> StateAt[Table]:
    """Commits a player's command, and returns the table just after it. Raises any refusal."""
    if isinstance(command, NameDealer) and command.name is not None:
        if (dealer := await names.find(context, command.name)) is None:
            raise NotFound("There is no such player.")
        command = replace(command, name="", player=dealer.id)
    await conduct.require_no_words(context, table_id, player.id, command)
    if isinstance(command, BuyIn):
        return await _buy_in(context, table_id, player, command)
    if isinstance(command, NameDealer) and command.name is not None and command.player:
        await mutes.require_welcome(context, player.id, command.player, "Dealer")
        if (await context.tables.read(table_id)).state.host == player.id:
            await dealers.note(context, command.player, table_id)
    if isinstance(command, SitIn):
        await conduct.require_no_muted_opponent(context, table_id, player.id)
    return await _send(context, table_id, player, command)


async def _send(context: Context, table_id: str, player: Wallet, command: Command) -> StateAt[Table]:
    idempotency_key = command_key(player.id, command.id) if command.id else ""
    order = Order(player.id, command)
    decide = bot_stakes.decider(context) if isinstance(command, ProposeRules) else None
    try:
        committed = await orders.submit(context, context.tables, table_id, order, idempotency_key, decide)
    except Refusal as refusal:
        if isinstance(command, Move):
            await _note_if_late(context, table_id, player.id, command, refusal)
        if isinstance(refusal, TooLate):
            with suppress(Refusal):  # a worker has recorded the time-out already
                await orders.to_table(context, table_id, Order(SERVICE, CheckClocks()))
        raise
    if committed.repeated:
        _require_same(committed, command)
    after = committed.after
    if after.state.outbox and any(isinstance(e, PlayerLeft | EscrowRefunded) for e in committed.events):
        with suppress(*transfers.LEFT_TO_A_WORKER):
            await transfers.complete(context, transfers.from_table(after.state))
    return after


async def _note_if_late(context: Context, table_id: str, player: str, move: Move, refusal: Refusal) -> None:
    """Logs a move that was refused as too late. A refusal leaves no record, and the player may dispute it."""
    state = (await context.tables.read_cached(table_id)).state
    if not (state.game and (seat := state.seat_of(player))):
        return
    # Once its time-out is in the log, a late move finds its turn gone, or its seat off the clock.
    is_past = refusal.code == "stale_turn" or seat.seat not in state.game.clocks
    if isinstance(refusal, TooLate) or (seat.timeouts and is_past):
        log.info(
            "move_late", table=table_id, seat=seat.seat, code=refusal.code, turn=move.turn, seq=state.seq
        )


async def _buy_in(context: Context, table_id: str, player: Wallet, command: BuyIn) -> StateAt[Table]:
    # Check the table first, so that an ordinary refusal writes nothing to the wallet's log or the table's.
    found = (await context.tables.read(table_id)).state
    if isinstance(command, AddBot) and not found.rules.strong_bot:
        # The game has no strong bot. The rules would still label it strong, to match existing logs.
        command = replace(command, level=bots.level_for(found.rules, command.level))
    prospect = table.check_buy_in(found, player.id, command, context.clock.now(TABLES.stream(table_id).shard))
    if not isinstance(prospect, Refusal):
        prospect = bot_stakes.check(found, command, context.settings.max_bot_stake) or prospect
    if isinstance(command, Sit) and not isinstance(prospect, Refusal):
        prospect = await conduct.why_unwelcome(context, found, player.id) or prospect
    # No two wallets may share a transfer, even when one id is used for both a bot and a seat.
    purpose = "bot" if isinstance(command, AddBot) else "buy-in"
    transfer = ids.private_id(player, command.id and f"{purpose}:{table_id}:{command.id}")
    if command.id and (
        earlier := await context.tables.find_repeat(table_id, command_key(player.id, command.id))
    ):
        funds = _require_same(earlier, command).funds
        transfer = funds.transfer if funds else transfer
    if isinstance(command, AddBot):
        amount = bot_stack(found)
        payer = await _bot_wallet(context, player, transfer, amount, prospect)
    else:
        payer, amount = player, cost(command)
    send = SendBuyIn(transfer, table_id, amount, to_builtins(command), not isinstance(command, TopUp))

    def debit(state: Wallet, time: ClockReading) -> Decision[Wallet] | Refusal:
        return (
            prospect
            if isinstance(prospect, Refusal)
            else wallet.decide(state, Order(player.id, send), time.now)
        )

    debited = await context.wallets.commit(payer.id, debit, idempotency_key=transfer)
    if not any(isinstance(e, BuyInSent) and e.command == send.command for e in debited.events):
        raise _id_reused()
    if debited.repeated:
        await transfers.refuse_if_mended(context, payer.id, transfer)
    paid = transfers.payment(debited.after.state, transfer, TABLES.stream(table_id), command, amount)
    answer: Committed[Table] = await transfers.deliver_or_refuse(context, paid)
    return answer.after


async def _bot_wallet(
    context: Context, host: Wallet, transfer: str, grant: int, prospect: int | Refusal
) -> Wallet:
    """A new bot's wallet. It is named after its transfer, so a repeated command grants nothing more."""
    bot = sha256(f"bot:{transfer}".encode()).hexdigest()[:_PLAYER_ID_LENGTH]
    if not isinstance(prospect, Refusal):
        await context.wallets.create(bot, lambda time: wallet.create_for_bot(bot, host.id, grant, time.now))
    try:
        return (await context.wallets.read(bot)).state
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
