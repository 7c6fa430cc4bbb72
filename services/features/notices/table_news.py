"""What a table's commits have to tell its players."""

from collections.abc import Iterable, Iterator

from engine.messages import Commanded, Decision, Event
from engine.table import Table
from engine.table import events as e
from engine.table.flow.pausing import SLOW_TURN_MS
from engine.table.house_rules.events import DealerAsked
from engine.table.values import VOIDED, Entrant, Result
from engine.table.words.life_cycle import CLOSURES
from services.features.notices import letters
from services.features.notices.letters import Draft, isk, quoted
from services.features.notices.notices import Kind
from services.platform.commit.tables import TABLES

_LOST_SEATS: dict[e.Departure, tuple[Kind, str]] = {
    "timed_out": ("seat_lost", "You lost your seat at {}, as your time ran out too often."),
    "idle": ("seat_lost", "You lost your seat at {}, as nobody moved for a day."),
    "unattended": (
        "seat_lost",
        "You lost your seat at {}, as every person there kept timing out.",
    ),
    "expelled": ("seat_lost", "Staff took you out of {}."),
    "kicked": ("kicked", "The host removed you from {}."),
}


def _drafts(before: Table, decision: Decision[Table]) -> Iterable[Draft]:
    """A player isn't told of what they did themselves."""
    actor = next((event.by for event in decision.events if isinstance(event, Commanded)), None)
    told = (draft for event in decision.events for draft in _told(event, before, decision))
    merged = letters.merged(draft._replace(table=before.id) for draft in told if draft.player != actor)
    # A slow table's page is often left open in a forgotten tab, so a socket there shows nothing.
    is_slow = (before.settings.turn_ms or 0) >= SLOW_TURN_MS
    return [draft._replace(is_routine=False) for draft in merged] if is_slow else merged


def _told(event: Event, before: Table, decision: Decision[Table]) -> Iterator[Draft]:
    table = decision.state
    match event:
        case e.TableResumed() if table.pause:
            return  # the operator's pause has replaced the players'
        case e.TablePaused() | e.TableResumed():
            yield from _pause(table, is_over=isinstance(event, e.TableResumed))
        case DealerAsked() if table.book.dealer:
            text = f"You were asked for a ruling, as the Dealer at {_name(table)}."
            yield Draft(table.book.dealer.player, "question", text, is_routine=True)
        case _ if table.match:
            return  # its ISK is only a score, and the tournament tells how the match went
        case e.GameSettled() if result := table.last_result:
            for entrant in result.players:
                if not before.dealt.players[entrant.seat].bot:
                    yield _ending(before, result, entrant)
        case e.EscrowRefunded(None, player, amount):
            yield Draft(player, "refund", f"{isk(amount)} that you paid in at {_name(table)} was refunded.")
        case e.PlayerLeft(seat, player) if not (seat in before.seats and before.seats[seat].bot):
            yield _departure(event, before, decision)
            if not table.is_hosted and table.status != "closed" and len(table.seats) == 1:
                text = f"Your opponent has left {_name(table)}, where you still have a seat."
                yield from (Draft(one.player, "opponent_left", text, is_routine=True) for one in table.people)
        case e.SeatHeld(seat, "kicked") if not before.seats[seat].bot:
            text = f"The host removed you from {_name(table)}. You may finish the game that is under way."
            yield Draft(before.seats[seat].player, "kicked", text)


def _pause(table: Table, *, is_over: bool) -> Iterator[Draft]:
    kind: Kind = "table_resumed" if is_over else "table_paused"
    text = f"Play at {_name(table)} has resumed." if is_over else f"Play at {_name(table)} was paused."
    return (Draft(seat.player, kind, text, is_routine=True) for seat in table.people)


def _ending(table: Table, result: Result, own: Entrant) -> Draft:
    seat, game = table.seat_of(own.player), f"{result.number} at {_name(table)}"
    has_timed_out = bool(seat and seat.timeouts)
    if result.reason == VOIDED:
        cause = ", as a player was taken out of it" if "expelled" in table.departures.values() else ""
        text = f"Game {game} was voided{cause}, and what you paid was refunded."
    else:
        outcome = "You won" if own.seat in result.winners else "You lost" if result.winners else "Nobody won"
        text = f"{outcome} game {game}{_cause(table, result, own, has_timed_out)}."
        if own.paid or own.won:
            text += f" You paid {isk(own.paid)}{f' and took {isk(own.won)}' if own.won else ''}."
    # One who let their time run out wasn't looking, though a locked phone's socket may seem open for minutes.
    return Draft(own.player, "game_ended", text, is_routine=not has_timed_out)


def _cause(table: Table, result: Result, own: Entrant, has_timed_out: bool) -> str:
    if own.seat not in result.winners:
        return ", after your time ran out" if has_timed_out else ""
    if all(table.has_left(one.seat) for one in result.players if one.seat not in result.winners):
        return ", as everyone else had gone" if len(result.players) > len(result.winners) else ""
    return ", though your time ran out" if has_timed_out else ""


def _departure(left: e.PlayerLeft, before: Table, decision: Decision[Table]) -> Draft:
    name = _name(decision.state)
    stack = f" Your stack of {isk(left.amount)} went back to your wallet." if left.amount else ""
    was_told = before.departures.get(left.seat) == "kicked"
    if left.reason in _LOST_SEATS and not was_told:
        kind, template = _LOST_SEATS[left.reason]
        return Draft(left.player, kind, template.format(name) + stack)
    for closed in decision.events:
        if isinstance(closed, e.TableClosed) and left.reason == "closed":
            text = f"{name} closed, {CLOSURES[closed.reason]}.{stack}"
            return Draft(left.player, "table_closed", text, is_routine=closed.reason == "games")
    return Draft(left.player, "game_ended", f"You have left {name}.{stack}", is_routine=True)


def _name(table: Table) -> str:
    """A notice is stored, so it holds no name that may have been made from players' names."""
    return quoted(table.rules.name if table.ruleset.may_be_named_after_players else table.settings.name)


_CAUSES = (
    e.GameSettled,
    e.SeatHeld,
    e.PlayerLeft,
    e.EscrowRefunded,
    e.TablePaused,
    e.TableResumed,
    DealerAsked,
)
OUTBOX = letters.outbox(TABLES, _CAUSES, _drafts)
