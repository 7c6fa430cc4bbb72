"""What a bot is shown, and how it chooses."""

from msgspec import convert

from engine.game import Bot, Dice, Move, Sight
from engine.messages import Level
from engine.registry import AnyGame
from engine.table.deciding import ASIDES_PER_HAND
from engine.table.state import Table
from engine.table.viewing import view


def sight(table: Table, seat: int) -> Sight:
    """Built from the view that a person in this seat would be sent, so a bot can know no more."""
    seen = view(table, table.seats[seat].player, head="", now=table.at)
    if seen.you is None:
        raise ValueError(f"seat {seat} has no view of its own")
    return Sight(
        seat=seat,
        hand=seen.you.hand,
        legal=seen.you.legal,
        state=seen.state,
        options=convert(seen.options, table.rules.options),
        escrow=seen.escrow,
        stack=next(other.stack for other in seen.seats if other.seat == seat),
        people=frozenset(o.seat for o in seen.seats if o.dealt_in and not o.bot and not o.leaving),
        exhibition=seen.exhibition,
    )


def choose(table: Table, seat: int, dice: Dice) -> Move:
    """For a bot that is on the clock. An aside leaves it there, to be asked again."""
    sitter, seen = table.seats[seat], sight(table, seat)
    if table.asides.get(sitter.player, 0) < ASIDES_PER_HAND and (aside := table.rules.courtesy(seen)):
        return aside
    return bot_for(table.rules, sitter.bot or "random")(seen, dice)


def bot_for(game: AnyGame, level: Level) -> Bot:
    return game.strong_bot if level == "strong" and game.strong_bot else at_random


def at_random(seen: Sight, dice: Dice) -> Move:
    return dice.choice(seen.legal)
