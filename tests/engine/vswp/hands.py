"""Sets up a hand of VSWP as it would be described at the table."""

from msgspec.structs import replace

from engine.testing import seated
from engine.vswp import weather
from engine.vswp.messages import Call, Check, Multiply

BOARD = "2c 3d 4h 7s 9c 2d"


def deck_for(pits, board, button=0, rainy=False):
    dealing = weather.rotation(button, range(len(pits)), rainy).dealing
    return " ".join([*(pits[seat] for seat in dealing), board])


def dealt(*pits, board=BOARD, button=0, **choices):
    """A Pit for each seat, and the six community cards in the order that they come."""
    deck = deck_for(pits, board, button, choices.get("rainy", False))
    return seated("vswp", [1000] * len(pits), deck=deck, lots=(0, button), **choices)


def public(table):
    return table.view().state


def on_turn(table):
    [seat] = table.view().to_act
    return seat


def in_turn(table, *moves):
    for move in moves:
        table.play(on_turn(table), move)
    return table


def check_to(table, street):
    while public(table).street != street:
        in_turn(table, Call() if public(table).base_bet else Check())
    return table


def multiplied(table, chain):
    return in_turn(table, *map(Multiply, chain.split()))


def offered(table):
    return [move.to for move in table.legal(on_turn(table)) if isinstance(move, Multiply)]


def with_chips(table, *chips):
    """As though earlier hands had left these stacks."""
    game = table.state.game
    game = replace(game, state=replace(game.state, chips=dict(enumerate(chips))))
    table.commits[-1] = table.commits[-1]._replace(after=replace(table.state, game=game))
    return table
