"""What a bot is shown, and how it chooses."""

from msgspec import convert

from engine.game import AnyGame, Bot, Dice, Move, Sight
from engine.messages import Level, Malformed
from engine.table.state import Table
from engine.table.viewing import view


def sight(table: Table, seat: int) -> Sight:
    """Builds a bot's `Sight` from the view that a person in its seat would get, so it can know no more."""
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
    """Chooses a move for a bot that is on the clock.

    After an aside it is still to move, and is asked again.
    """
    sitter, seen = table.seats[seat], sight(table, seat)
    if table.may_send_aside(sitter.player, table.at) and (aside := table.rules.courtesy(seen)):
        return aside
    return bot_for(table.rules, sitter.bot or "random")(seen, dice)


def level_for(game: AnyGame, wanted: Level | None) -> Level:
    """The level that was asked for, or else the best that the game has."""
    if wanted == "strong" and not game.strong_bot:
        raise Malformed(
            "no_strong_bot", f"{game.name} has no strategy for a strong bot. Ask for a random one."
        )
    return wanted or ("strong" if game.strong_bot else "random")


def bot_for(game: AnyGame, level: Level) -> Bot:
    return game.strong_bot if level == "strong" and game.strong_bot else at_random


def at_random(seen: Sight, dice: Dice) -> Move:
    return dice.choice(seen.legal)
