"""What players do to tournaments."""

from contextlib import suppress

from msgspec import json, to_builtins
from msgspec.structs import replace

from engine import tournament, wallet
from engine.messages import Command, Commanded, Decision, Forbidden, Malformed, Order, Refusal
from engine.table.commands import Leave
from engine.table.hosting.registry import offered
from engine.tournament import Tournament
from engine.tournament.commands import Join, Withdraw
from engine.tournament.deciding import check_join
from engine.tournament.settings import Terms, completed
from engine.wallet import Wallet
from engine.wallet.commands import SendBuyIn
from events.store.shard_clock import ClockReading
from services.features.accounts import ids, mutes, players, silence
from services.features.tables import free_text, tables
from services.features.wallets import transfers
from services.platform import orders
from services.platform.commit import usage
from services.platform.commit.committer import Committed
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tables import command_key
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.context import Context
from services.platform.errors import NotFound
from services.platform.limits import capacity

MOST_ENTERED = 20
LARGEST_OPTIONS_BYTES = 8192  # kept small, since every table of the tournament stores a copy

_TABLES_BYTES = 10_000  # charged to each entrant, for the tables that workers will create


async def create(context: Context, host: Wallet, terms: Terms, key: str | None) -> StateAt[Tournament]:
    """Makes a tournament. With the same `key`, the same player gets the same one."""
    if earlier := await find_repeat(context, host, terms, key):
        return earlier
    if _options_bytes(terms) > LARGEST_OPTIONS_BYTES:
        raise Malformed("invalid_request", f"A tournament's options may take {LARGEST_OPTIONS_BYTES} bytes.")
    if free_text.in_settings(offered(terms.game), terms.name, terms.options, terms.invited):
        await silence.require_voice(context, host.id, "name a tournament, or put text in its options")
    id = await ids.new_id(context, host, key and f"tournament:{key}", TOURNAMENTS.stream)
    await capacity.require_room(context, TOURNAMENTS.stream(id))
    created = await context.tournaments.create(
        id, lambda time: tournament.create(id, host.id, terms, orders.inputs(context, time))
    )
    return created or await context.tournaments.read(id)


async def find_repeat(
    context: Context, host: Wallet, terms: Terms, key: str | None
) -> StateAt[Tournament] | None:
    if key is None:
        return None
    try:
        found = await context.tournaments.read(ids.private_id(host, f"tournament:{key}"))
    except NotFound:
        return None
    made = found.state
    if (
        terms.game != made.terms.game
        or completed(terms, made.rules, made.created_at, made.ruleset) != made.terms
    ):
        raise Refusal("id_reused", "You have already used that key for another tournament.")
    return found


async def submit(context: Context, id: str, player: Wallet, command: Command) -> StateAt[Tournament]:
    """Commits a player's command, and returns the tournament just after it."""
    if isinstance(command, Join):
        return await _join(context, id, player, command)
    # A tournament's log is public, so the player's own command id is replaced with a keyed hash.
    command = replace(command, id=command.id and ids.private_id(player, f"{id}:{command.id}"), turn=None)
    key = command_key(player.id, command.id) if command.id else ""
    committed = await orders.submit(context, context.tournaments, id, Order(player.id, command), key)
    if isinstance(opening := committed.events[0], Commanded) and opening.command != command.TYPE:
        raise Refusal("id_reused", "You have already used that id for something else.")
    if isinstance(command, Withdraw):
        with suppress(Refusal, *transfers.LEFT_TO_A_WORKER):  # finish now, so that the reply shows it
            await _finish_withdrawal(context, committed.after.state, player)
    return committed.after


def _options_bytes(terms: Terms) -> int:
    return len(json.encode(terms.options))


async def _finish_withdrawal(context: Context, state: Tournament, player: Wallet) -> None:
    """Refunds the fee, or leaves the current table, without waiting for a worker to do so."""
    if state.status == "open":
        await transfers.complete(context, transfers.from_tournament(state))
    for pairing in state.rounds[-1].unfinished if state.rounds else ():
        if player.id in pairing.players:
            await tables.submit(context, pairing.table, player, Leave())


async def _join(context: Context, id: str, player: Wallet, command: Join) -> StateAt[Tournament]:
    state = (await context.tournaments.read(id)).state
    transfer = ids.private_id(player, command.id and f"entry:{id}:{command.id}")
    join = replace(command, id=None, turn=None)  # drop the client's id, since a tournament's log is public
    if command.partner is not None:
        await players.require_partner(context, player.id, command.partner)
    is_unwelcome = player.id != state.host and player.id in await mutes.muted_by(context, state.host)
    send = SendBuyIn(transfer, id, state.terms.entry_fee, to_builtins(join), takes_seat=True, tournament=True)

    def debit(latest: Wallet, time: ClockReading) -> Decision[Wallet] | Refusal:
        # Check the tournament first, so that an ordinary refusal writes nothing to either log.
        if refusal := check_join(state, player.id, command.partner):
            return refusal
        if is_unwelcome:
            return Forbidden("unwelcome", "You can't enter this tournament.")
        if len(latest.tournaments) >= MOST_ENTERED:
            return Refusal("too_many_entries", f"You are in {MOST_ENTERED} tournaments already.")
        return wallet.decide(latest, Order(player.id, send), time.now)

    debited = await context.wallets.commit(player.id, debit, idempotency_key=transfer)
    if debited.repeated:
        await transfers.refuse_if_mended(context, player.id, transfer)
    else:
        usage.charge(_TABLES_BYTES + _options_bytes(state.terms) * state.terms.games)
    paid = transfers.payment(debited.after.state, transfer, TOURNAMENTS.stream(id), join, send.amount)
    answer: Committed[Tournament] = await transfers.deliver_or_refuse(context, paid)
    return answer.after
