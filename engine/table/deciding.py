"""Turns a command into events, or into a refusal."""

from msgspec import to_builtins

from engine.game import Aside, Move, Preference
from engine.messages import (
    OPERATOR,
    SERVICE,
    Command,
    Commanded,
    Decision,
    Forbidden,
    Funds,
    Malformed,
    Order,
    Refusal,
    Stake,
)
from engine.names import allowing_flags, allows_flags
from engine.table import commands as c
from engine.table import events as e
from engine.table import hooks, retired, scheduling, versions
from engine.table.draft import Draft, Inputs
from engine.table.evolving import evolve
from engine.table.flow import clocks, commitment_wait, entropy, life_cycle, operating, pausing, restoring
from engine.table.hosting import playing, registry
from engine.table.hosting.play import TablePlay
from engine.table.seats import matches, seating
from engine.table.seats.permissions import require_host, require_starter, seated, staying
from engine.table.settings import Settings, completed
from engine.table.state import Table

CREATE_TABLE = "create_table"

_ASIDES = (*c.REPEATABLE, retired.SetEntropy)


def create(
    table_id: str,
    by: str,
    settings: Settings,
    inputs: Inputs,
    exhibition: bool = False,
    limited: bool = False,
) -> Decision[Table] | Refusal:
    """A new table, under the newest versions of the table's rules and of its game."""
    try:
        game = registry.offered(settings.game)
        settings = completed(settings, game)
    except Refusal as refusal:
        return refusal
    numbers = versions.FORMATS[-1], versions.newest().version, game.version
    created = e.TableCreated(table_id, *numbers, by, CREATE_TABLE, inputs.now, settings, exhibition, limited)
    return first_commit(created, inputs)


def first_commit(created: e.TableCreated, inputs: Inputs) -> Decision[Table]:
    draft = Draft(evolve(None, created), inputs)
    life_cycle.commit_to_seed(draft, game=1)
    if match := created.match:
        for seat, one in enumerate(match.scores):
            draft.emit(e.PlayerSeated(seat, one.player, one.name, match.stack, "", automated=one.automated))
        expected = (seat for seat, one in enumerate(match.scores) if one.commits)
        commitment_wait.begin(draft, expected, created.at)
    return Decision([created, *draft.events], draft.table)


def decide(table: Table, order: Order, inputs: Inputs) -> Decision[Table] | Refusal:
    if table.ruleset.flags_in_names == allows_flags():
        return _decide(table, order, inputs)
    with allowing_flags(table.ruleset.flags_in_names):
        return _decide(table, order, inputs)


def _decide(table: Table, order: Order, inputs: Inputs) -> Decision[Table] | Refusal:
    draft = Draft(table, inputs)
    opening = _commanded(table, order, draft.now)
    draft.emit(opening)
    try:
        if order.by == SERVICE:
            _handle_service_command(draft, order)
        elif isinstance(order.command, Move):
            _require_open_to(table, order.by, opening.aside, draft.now)
            clocks.extend_turns(draft)
            _move(draft, order.by, order.command)
        elif retired.sets_entropy(order.command) and not table.ruleset.takes_open_entropy:
            raise retired.refusal(order.command.TYPE)
        elif isinstance(order.command, c.BuyIn):
            _buy_in(draft, table, order, order.command)
        elif type(order.command) in c.FOR_OPERATOR or _is_operator_as_host(order):
            _handle_operator_command(draft, order)
        elif (
            isinstance(order.command, c.Leave | c.EndPause)
            and table.pause
            and not table.is_paused_by_operator
        ):
            _handle_player_command(draft, table, order)
        else:
            # A reveal is exempt from the limit on asides: a deal takes only one, and it mustn't be lost.
            _require_open_to(
                table, order.by, opening.aside and not isinstance(order.command, c.RevealEntropy), draft.now
            )
            clocks.extend_turns(draft)
            _handle_player_command(draft, table, order)
        if table.match:
            life_cycle.close_if_unplayable(draft)
    except Refusal as refusal:
        return refusal
    return Decision(draft.events, draft.table, draft.befores)


def check_buy_in(table: Table, player: str, buy_in: c.BuyIn, now: int) -> int | Refusal:
    """Returns the seat that a buy-in would go to, or why it would be refused.

    It is checked before the wallet is debited, and again when the ISK arrives at the table.
    """
    try:
        _require_open_to(table, player, aside=True, now=now)
        matches.require_allowed(table, buy_in)
        if isinstance(buy_in, c.AddBot):
            require_host(table, player)
        return seating.seat_for(table, player, buy_in)
    except Refusal as refusal:
        return refusal


def _commanded(table: Table, order: Order, now: int) -> Commanded:
    command = order.command
    sent = to_builtins(command)
    if isinstance(command, Move):
        return Commanded(order.by, command.TYPE, now, aside=isinstance(command, Aside), secret=sent)
    return Commanded(
        by=order.by,
        command=command.TYPE,
        at=now,
        args=command.arguments(),
        funds=order.funds,
        aside=isinstance(command, _ASIDES) and command.TYPE not in table.ruleset.unbudgeted,
        secret=None if order.by == SERVICE else sent,
    )


def _require_open_to(table: Table, player: str, aside: bool, now: int) -> None:
    if table.status == "closed":
        raise Refusal("table_closed", "This table is closed.")
    if table.pause:
        by = "An operator has" if table.is_paused_by_operator else "The players have"
        raise Refusal("table_paused", f"{by} paused this table.")
    if aside and not table.may_send_aside(player, now):
        raise Refusal(
            "too_many_commands",
            f"You have sent {table.ruleset.asides_per_hand} commands other than moves since the last deal.",
        )


def _buy_in(draft: Draft, before: Table, order: Order, buy_in: c.BuyIn) -> None:
    """Accepts or rejects ISK that has left a wallet. The wallet refunds only on a recorded rejection."""
    match buy_in, order.funds:
        case c.AddBot(), Funds(transfer, _, Stake(player, amount)):
            pass
        case c.Sit() | c.TopUp() as own, Funds(transfer, _, None):
            player, amount = order.by, c.cost(own)
        case _:
            raise Refusal("insufficient_funds", "A buy-in must be paid for from a wallet.")
    prospect = check_buy_in(before, order.by, buy_in, draft.now)
    if order.funds.bot and order.funds.bot.capped:
        prospect = Refusal("stakes_too_high", "The stakes here have risen past what bots may play for.")
    match prospect:
        case Refusal(code=code, detail=detail):
            draft.emit(e.BuyInRejected(player, amount, transfer, code, detail))
        case seat:
            seating.accept(draft, seat, buy_in, player, amount, order.funds)
            life_cycle.start_if_full(draft)


def _move(draft: Draft, player: str, move: Move) -> None:
    table = draft.table
    if type(move) not in table.rules.moves:
        raise _unknown_command(move)
    if isinstance(move, Preference):
        seating.prefer(draft, staying(table, player), move)
    else:
        playing.move(draft, seated(table, player), move)


def _handle_player_command(draft: Draft, before: Table, order: Order) -> None:
    table, player = draft.table, order.by
    matches.require_allowed(table, order.command)
    if isinstance(order.command, c.Invite | c.Bar | c.Kick | c.Close):
        require_host(table, player)
    match order.command:
        case retired.SetEntropy(entropy=text):
            entropy.set_openly(draft, staying(table, player), text)
        case c.CommitEntropy(commitment=commitment):
            entropy.commit(draft, staying(table, player), commitment)
        case c.RevealEntropy(entropy=text, commitment=commitment):
            entropy.reveal(draft, seated(table, player), text, commitment)
        case c.SitOut():
            seating.sit_out(draft, staying(table, player))
        case c.SitIn():
            seating.sit_in(draft, staying(table, player))
            life_cycle.start_if_full(draft)
        case c.Leave():
            pausing.before_leaving(draft, seated(table, player))
            seating.leave(draft, seated(table, player))
        case c.RequestPause(length_ms=length_ms):
            pausing.request(draft, seated(table, player), length_ms or c.USUAL_PAUSE_MS)
        case c.AcceptPause(request=request):
            pausing.accept(draft, seated(table, player), request)
        case c.DeclinePause(request=request):
            pausing.decline(draft, seated(table, player), request)
        case c.EndPause():
            pausing.end(draft, seated(table, player))
        case c.Start():
            require_starter(before, player, draft.now)
            life_cycle.start_first_game(draft)
        case c.Invite(player=guest):
            seating.invite(draft, guest)
        case c.Bar(player=unwanted) if table.ruleset.most_barred:
            seating.bar(draft, unwanted)
        case c.Kick() as kick:
            seating.kick(draft, kick)
        case c.Close():
            life_cycle.close(draft, "host")
        case other:
            if not hooks.handle_command(draft, order, TablePlay(draft)):
                raise _unknown_command(other)
            playing.update_clocks(draft)


def _unknown_command(command: Command) -> Malformed:
    return Malformed("unknown_command", f"A player can't send {command.TYPE} at this table.")


def _is_operator_as_host(order: Order) -> bool:
    """True if the operator sends a kick or a close, which otherwise only the table's host may send."""
    return order.by == OPERATOR and isinstance(order.command, c.Kick | c.Close)


def _handle_operator_command(draft: Draft, order: Order) -> None:
    if order.by != OPERATOR:
        raise Forbidden("not_operator", "Only the service's operator can do that.")
    if draft.table.status == "closed" and not isinstance(order.command, c.Unlist):
        raise Refusal("table_closed", "This table is closed.")
    match order.command:
        case c.Pause():
            pausing.pause(draft)
        case c.Resume():
            pausing.resume(draft)
        case c.Void():
            operating.void(draft)
        case c.Kick() as kick:
            operating.kick(draft, kick)
        case c.Unlist():
            operating.unlist(draft)
        case c.Close():
            operating.close(draft)


def _handle_service_command(draft: Draft, order: Order) -> None:
    match order.command:
        case c.CheckClocks():
            scheduling.check_clocks(draft)
        case c.Settle():
            life_cycle.settle(draft)
        case c.Deal():
            scheduling.deal(draft)
        case c.MoveAsStandIn():
            scheduling.move_as_stand_in(draft)
        case c.ExpelPlayer(player=player):
            operating.expel(draft, player)
        case c.ConfirmTransfer(transfer=transfer):
            if transfer not in draft.table.outbox:
                raise Refusal("nothing_due", "No such transfer is on its way.")
            draft.emit(e.TransferConfirmed(transfer))
        case c.DateTransfers():
            if draft.table.dates_transfers or draft.table.match or draft.table.status == "closed":
                raise Refusal("nothing_due", "This table will start no transfer with an undated id.")
            draft.emit(e.TransfersDated())
        case c.ConfirmReport():
            if not draft.table.owes_a_report:
                raise Refusal("nothing_due", "No report is on its way.")
            draft.emit(e.MatchReported())
        case c.CallOff():
            operating.call_off(draft)
        case c.CloseUnfilled():
            life_cycle.close_unfilled(draft)
        case c.Restore(backup_at=backup_at):
            restoring.restore(draft, backup_at)
        case other:
            raise Malformed("unknown_command", f"Only a player can send {other.TYPE}.")
