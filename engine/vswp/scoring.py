"""A player's best five cards, and the arithmetic behind their score."""

from collections.abc import Sequence
from itertools import combinations
from operator import attrgetter, itemgetter

from msgspec import Struct

from engine.vswp.cards import DeckCard, Role
from engine.vswp.combos import Combo, Reckoning, reckon

PIT_SIZE = 2
HAND_SIZE = 5

_worth = attrgetter("worth")


class Score(Struct, frozen=True):
    """A player's score.

    `cards` are the five that count, `boosted` those of them in the combo, and `bonus` is added last.
    """

    points: int
    """With the bonus."""
    cards: tuple[str, ...]
    combo: Combo | None
    boosted: tuple[str, ...]
    bonus: int
    """Points from a drink and from cricket."""
    arithmetic: str
    """The sum, written out for people."""


def best_score(
    pit: Sequence[DeckCard], community: Sequence[DeckCard], *, gargled: bool = False, bonus: int = 0
) -> Score:
    """The best score from both Pit cards and three of the community's.

    A player who was `gargled` may use one and four.
    """
    holdings = [pit, *([card] for card in pit)] if gargled else [pit]
    _, five = max((_best_five(held, community) for held in holdings), key=itemgetter(0))
    return score(five, bonus)


def _best_five(held: Sequence[DeckCard], community: Sequence[DeckCard]) -> tuple[int, Sequence[DeckCard]]:
    # A showdown runs this on the path of a move, so it looks for flushes only where there could be one.
    wanted, suit = HAND_SIZE - len(held), held[0].suit
    suited = [card for card in community if card.suit == suit] if suit and held[-1].suit == suit else []
    best: tuple[int, Sequence[DeckCard]] = (-1, ())
    for cards, flush in ((community, False), (suited, True)):
        own = tuple(map(_worth, held))
        worths = combinations(map(_worth, cards), wanted)
        for taken, their_worths in zip(combinations(cards, wanted), worths, strict=True):
            points = reckon(tuple(sorted(own + their_worths)), flush).points
            if points > best[0]:
                best = points, (*held, *taken)
    return best


def score(five: Sequence[DeckCard], bonus: int = 0) -> Score:
    cards = sorted(five, key=_worth)
    reckoning = reckon(tuple(map(_worth, cards)), _is_flush(cards))
    return Score(
        points=reckoning.points + bonus,
        cards=tuple([card.code for card in cards]),
        combo=reckoning.boost.combo,
        boosted=tuple([cards[place].code for place in reckoning.boost.places]),
        bonus=bonus,
        arithmetic=_arithmetic(cards, reckoning, bonus),
    )


def _is_flush(five: Sequence[DeckCard]) -> bool:
    a, b, c, d, e = five
    return a.suit == b.suit == c.suit == d.suit == e.suit is not None


def _arithmetic(cards: Sequence[DeckCard], reckoning: Reckoning, bonus: int) -> str:
    """A score written out, as in `(5 + 5 + 9 + 9) x 3 x 4 + 15 = 351`."""
    boost = reckoning.boost
    multipliers = [card.worth.value for card in cards if card.worth.role is Role.MULTIPLIER]
    if boost.combo is Combo.SPIN_FLUSH:
        text = " x ".join(map(str, (reckoning.base, *multipliers)))
    else:
        valued = [place for place, card in enumerate(cards) if card.worth.role is not Role.MULTIPLIER]
        boosted = [reckoning.values[place] for place in valued if place in boost.places]
        terms = [f"{_sum(boosted)} x {boost.factor}"] if boosted else []
        terms += [str(reckoning.values[place]) for place in valued if place not in boost.places]
        text = f"{_sum(terms)} x {_sum(multipliers)}" if multipliers else " + ".join(terms)
    if bonus:
        text += f" {'+' if bonus > 0 else '-'} {abs(bonus)}"
    return f"{text} = {reckoning.points + bonus}"


def _sum(terms: Sequence[object]) -> str:
    text = " + ".join(map(str, terms))
    return f"({text})" if len(terms) > 1 else text
