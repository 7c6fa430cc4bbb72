"""What a table's commits have to tell its players."""

from collections.abc import Iterable, Iterator

from engine.messages import Commanded, Decision, Event
from engine.table import Table
from engine.table import events as e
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
    "expelled": ("seat_lost", "The operator took you out of {}."),
    "kicked": ("kicked", "The host removed you from {}."),
}


def _drafts(before: Table, decision: Decision[Table]) -> Iterable[Draft]:
    """A player isn't told of what they did themselves."""
    actor = next((event.by for event in decision.events if isinstance(event, Commanded)), None)
    told = (draft for event in decision.events for draft in _told(event, before, decision))
    return letters.merged(draft._replace(table=before.id) for draft in told if draft.player != actor)


def _told(event: Event, before: Table, decision: Decision[Table]) -> Iterator[Draft]:
    table = decision.state
    match event:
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
            yield _departure(event, decision)


def _pause(table: Table, *, is_over: bool) -> Iterator[Draft]:
    kind: Kind = "table_resumed" if is_over else "table_paused"
    text = f"Play at {_name(table)} has resumed." if is_over else f"Play at {_name(table)} was paused."
    return (Draft(seat.player, kind, text, is_routine=True) for seat in table.people)


def _ending(table: Table, result: Result, own: Entrant) -> Draft:
    seat, game = table.seat_of(own.player), f"{result.number} at {_name(table)}"
    has_timed_out = bool(seat and seat.timeouts)
    if result.reason == VOIDED:
        text = f"Game {game} was voided, and what you paid was refunded."
    else:
        outcome = "You won" if own.seat in result.winners else "You lost" if result.winners else "Nobody won"
        text = f"{outcome} game {game}{', after your time ran out' if has_timed_out else ''}."
        if own.paid or own.won:
            text += f" You paid {isk(own.paid)}{f' and took {isk(own.won)}' if own.won else ''}."
    # One who let their time run out wasn't looking, though a locked phone's socket may seem open for minutes.
    return Draft(own.player, "game_ended", text, is_routine=not has_timed_out)


def _departure(left: e.PlayerLeft, decision: Decision[Table]) -> Draft:
    name = _name(decision.state)
    stack = f" Your stack of {isk(left.amount)} went back to your wallet." if left.amount else ""
    if left.reason in _LOST_SEATS:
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


_CAUSES = e.GameSettled, e.PlayerLeft, e.EscrowRefunded, e.TablePaused, e.TableResumed, DealerAsked
OUTBOX = letters.outbox(TABLES, _CAUSES, _drafts)
