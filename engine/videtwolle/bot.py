"""The strong bot: it pays for a build only if some plan that starts with one is worth more than standing.

One build seldom pays by itself. But what a builder spends goes into the Escrow that it hopes to win, so
building until the hand is good often does, and the bot looks several builds ahead.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate, product
from operator import itemgetter

from engine.game import Dice, Move, Sight
from engine.videtwolle import messages as m
from engine.videtwolle.cards import DECK, HAND_SIZE, Colour, key
from engine.videtwolle.view import VidetwolleState

_DEALS = 200
_BUILDS_AHEAD = 5
_GOOD_ENOUGH = (0.3, 0.45, 0.6, 0.75, 0.9)
"""A plan is to build until the chance of winning reaches one of these, or a number of builds is spent."""
_MARGIN = 0.05
"""Taken off a plan's value, as a fraction of the Build Cost, since the best of many estimates is too high."""

# A hand is valued thousands of times in a move, so each card is its three keys written as one number in base
# 32. A hand is then the sum of its cards, and each colour's digits compare as its `Key` does.
_DIGIT = 32
_KEY = _DIGIT**4
_PACKED = {
    card: sum(
        digit * _DIGIT**place
        for place, digit in enumerate(reversed([digit for colour in Colour for digit in key([card], colour)]))
    )
    for card in DECK
}

Chance = Callable[[int], float]
"""A function from a packed hand to its chance of winning."""


def strong(sight: Sight, dice: Dice) -> Move:
    if len(sight.legal) == 1:
        return sight.legal[0]
    unseen = [card for card in DECK if card not in sight.hand]
    # Every choice meets the same rivals and the same draws, so luck cancels out of the comparison.
    chance = chance_against([_imagined_rivals(sight, unseen, dice) for _ in range(_DEALS)])
    stock = dice.sample(unseen, len(unseen))

    def standing(hand: Sequence[str]) -> float:
        return chance(packed(hand)) * _prize(sight)

    def building(hand: Sequence[str]) -> float:
        return _best_plan(sight, hand, stock, chance) - _MARGIN * int(sight.options.build_cost)

    def without(discard: str) -> float:
        kept = [card for card in sight.hand if card != discard]
        return max(standing(kept), building(kept))

    if len(sight.hand) > HAND_SIZE:
        return m.Discard(max(_lowest_first(sight.hand), key=without))
    return m.Build() if building(sight.hand) > standing(sight.hand) else m.Ready()


def _prize(sight: Sight) -> int:
    """The ISK that the bot expects to play for: the Escrow, plus a build from each rival still building."""
    state: VidetwolleState = sight.state
    builders = [seat for seat, builds in state.builds.items() if builds and seat not in state.ready]
    cost: int = sight.options.build_cost
    return sight.escrow + cost * sum(seat != sight.seat for seat in builders)


def _best_plan(sight: Sight, hand: Sequence[str], stock: Sequence[str], chance: Chance) -> float:
    """The ISK to expect from the best plan that builds at least once, less what its builds cost."""
    options: m.Options = sight.options
    cost, prize = options.build_cost, _prize(sight)
    allowed = min(_BUILDS_AHEAD, options.build_cap - sight.state.builds[sight.seat], sight.stack // cost)
    # The stock is cut at every card in turn, so each is the first draw exactly once.
    futures = [_chances(hand, [*stock[cut:], *stock][:allowed], chance) for cut in range(len(stock))]

    def worth(most: int, enough: float) -> float:
        total = 0.0
        for chances in futures:
            builds = 1
            while builds < most and chances[builds - 1] < enough:
                builds += 1
            total += chances[builds - 1] * (prize + builds * cost) - builds * cost
        return total / len(futures)

    return max((worth(*plan) for plan in product(range(1, allowed + 1), _GOOD_ENOUGH)), default=0.0)


def _chances(hand: Sequence[str], draws: Sequence[str], chance: Chance) -> list[float]:
    """The chance of winning after each draw, discarding whatever is missed least."""
    held, chances = list(hand), []
    for drawn in draws:
        held = _lowest_first([*held, drawn])
        six = packed(held)
        without = [chance(six - _PACKED[card]) for card in held]
        chances.append(max(without))
        del held[without.index(chances[-1])]
    return chances


def _imagined_rivals(sight: Sight, unseen: Sequence[str], dice: Dice) -> list[Sequence[str]]:
    """Samples of the rivals' hands.

    A rival who has built is taken to have seen one more card, and to have dropped their lowest.
    """
    built = [builds > 0 for seat, builds in sight.state.builds.items() if seat != sight.seat]
    cards = dice.sample(unseen, min(len(unseen), HAND_SIZE * len(built) + sum(built)))
    spare = cards[HAND_SIZE * len(built) :]
    hands: list[Sequence[str]] = []
    for place, has_built in enumerate(built):
        hand = cards[HAND_SIZE * place :][:HAND_SIZE]
        hands.append(_lowest_first([*hand, spare.pop()])[1:] if has_built and spare else hand)
    return hands


def chance_against(deals: Sequence[Sequence[Sequence[str]]]) -> Chance:
    """The rules of `showdown.encounter`, applied to all the deals at once. Each deal is the rivals' hands."""
    ranked = [sorted([*map(packed, hands), 0], reverse=True) for hands in deals]
    whites, reds, greens = zip(*(_keys(hands[0]) for hands in ranked), strict=True)
    next_whites = [_keys(hands[1])[0] for hands in ranked]
    over_white, over_red, over_green, over_next_white = map(_beating, (whites, reds, greens, next_whites))
    unchallenged = sum(
        (best == second) << deal for deal, (best, second) in enumerate(zip(whites, next_whites, strict=True))
    )

    @cache
    def chance(hand: int) -> float:
        white, red, green = _keys(hand)
        as_dominate = over_white(white) & (unchallenged | over_red(green))
        as_challenger = over_next_white(white) & ~over_white(white + 1) & over_green(red)
        return (as_dominate | as_challenger).bit_count() / len(deals)

    return chance


def _beating(keys: Sequence[int]) -> Callable[[int], int]:
    """Returns a function from our key to a bit mask of the deals in which it beats the rival's key."""
    ascending = sorted(keys)
    beaten = [0, *accumulate(1 << deal for deal in sorted(range(len(keys)), key=keys.__getitem__))]
    return cache(lambda ours: beaten[bisect_left(ascending, ours)])


def packed(hand: Sequence[str]) -> int:
    return sum(map(_PACKED.__getitem__, hand))


def _keys(hand: int) -> tuple[int, int, int]:
    return hand // _KEY**2, hand // _KEY % _KEY, hand % _KEY


def _lowest_first(cards: Sequence[str]) -> list[str]:
    return sorted(cards, key=itemgetter(2))
