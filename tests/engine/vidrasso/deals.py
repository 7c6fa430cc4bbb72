"""Deals to play from. Each side is written `face down / face up / hand`, and Ann doesn't deal first."""

from engine.testing import seated
from engine.vidrasso.messages import ChooseRank, ChooseSuit, Play, SetAside

ANN, BOB = 0, 1

MIXED = (
    "4c 5c 6c 8c 9c / 3d 4d 5d Ah 2s / As 7h 3h 2h 8d 6d 3c Ac",
    "Ad 2d 9d 4h 5h / 7d 3s 4s 5s 6s / 9s 8s 7s 9h 8h 6h 7c 2c",
)
LOPSIDED = (
    "2c 3c 4c 5c 6c / 7c 8c Ad 2d 3d / Ac 9c 4d 5d 6d 7d 8d 9d",
    "Ah 2h 3h 4h 5h / 6h 7h 8h As 2s / 9h 3s 4s 5s 6s 7s 8s 9s",
)
LEVEL = (
    "3d 6d 9c 4s Ac / 7s 3h 6c 4c 8s / 2c Ad 4d 7d 5h 6h As 9s",
    "7c 7h 4h 6s 8c / 5d 2d 9d 2h 8h / 3c 5c 8d Ah 9h 2s 3s 5s",
)
"""Gives each player 90 points when `played_out`."""


def deck(sides):
    """The non-dealer's side comes first."""
    return " ".join(sides).replace("/", "")


def dealt(sides=MIXED, *, lots=(), **choices):
    return seated("vidrasso", deck=deck(sides), lots=(0, BOB, *lots), **choices)


def with_trumps(sides=MIXED, suit="h", rank=7, **choices):
    return dealt(sides, **choices).play(ANN, ChooseSuit(suit)).play(BOB, ChooseRank(rank))


def at_first_trick(**choices):
    return with_trumps(**choices).play(ANN, SetAside("As")).play(BOB, SetAside("9s"))


def trick(table, led, followed):
    for card in led, followed:
        table.play(table.view().to_act[0], Play(card))
    return table.view().state


def played_out(table):
    """Both players make their first legal move until the round is over."""
    while to_act := table.view().to_act:
        table.play(to_act[0], table.legal(to_act[0])[0])
    return table


def lopsided_round(**choices):
    """Clubs and 9s are trumps. Ann wins every trick but the last, where 9s falls on her 9d."""
    table = with_trumps(LOPSIDED, "c", 9, **choices)
    return played_out(table.play(ANN, SetAside("Ac")).play(BOB, SetAside("9h")))
