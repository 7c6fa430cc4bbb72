"""The test of shuffles for uniformity, on fair and unfair ways to shuffle."""

from itertools import permutations
from math import comb
from random import Random

import pytest
from msgspec import json

from engine import shuffle
from services.features.integrity import scratch
from services.features.integrity.findings import chances, shuffles
from services.features.integrity.findings.deck_tally import DeckTally

DECK = [f"c{number:02}" for number in range(20)]


def screened(decks):
    rows = scratch.create()
    for number, deck in enumerate(decks):
        cards = json.encode(deck)
        scratch.insert(rows, "shuffles", table_id="t", number=number, game="g", size=len(deck), cards=cards)
    return shuffles.screen(rows)


def fair(random, cards=DECK):
    return list(shuffle.shuffled(cards, str(random.random()), 1))


def swapping(random, choose):
    deck = DECK.copy()
    for last in range(len(deck) - 1, 0, -1):
        other = random.randrange(choose(last))
        deck[last], deck[other] = deck[other], deck[last]
    return deck


def off_by_one(random):
    return swapping(random, lambda last: last)


def swaps_with_any_card(random):
    return swapping(random, lambda last: len(DECK))


def best_of_two(random):
    return min(fair(random), fair(random))


def only_cut(random):
    cut = random.randrange(len(DECK))
    return DECK[cut:] + DECK[:cut]


def few_seeds(random):
    return fair(Random(random.randrange(500)))


@pytest.mark.parametrize(
    ("way", "count"),
    [(off_by_one, 40), (swaps_with_any_card, 1000), (best_of_two, 150), (only_cut, 10), (few_seeds, 100)],
)
def test_an_unfair_shuffle_is_flagged(way, count):
    random = Random(0)
    [finding] = screened(way(random) for _ in range(count))[0].findings
    assert (finding.kind, finding.trials, bool(finding.examples)) == ("biased_shuffle", count, True)


@pytest.mark.parametrize("cards", [DECK, ["a", "b"], ["a", "a", "a", "b", "b", "c"]], ids=len)
@pytest.mark.parametrize("count", [2, 10, 60])
def test_fair_shuffles_give_small_p_values_no_more_often_than_those_say(cards, count):
    random = Random(0)
    decks = (screened(fair(random, cards) for _ in range(count))[1][0] for _ in range(40))
    p_values = [deck.p_value for deck in decks]
    assert sum(p <= 0.1 for p in p_values) <= 4
    assert min(p_values) > shuffles.FALSE_ALARM_RATE


def test_every_order_once_is_exactly_what_each_test_expects():
    tally = DeckTally(5)
    for deck in permutations("abcde"):
        tally.add(deck)
    assert all(oddity.p_value >= 1 for oddity in tally.oddities())


def test_the_tails_agree_with_known_values():
    assert chances.binomial(9, 10, 0.5) == pytest.approx(2 * (comb(10, 9) + 1) / 2**10)
    assert chances.binomial(0, 10, 0.3) == pytest.approx(2 * 0.7**10)
    # With a rate that is uniform from 0 to 1, every number of hits is as likely as any other.
    assert chances.at_least(7, 9, mean=0.5, concentration=2) == pytest.approx(3 / 10)
