from collections import Counter
from itertools import combinations
from math import prod

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.messages import Malformed
from engine.vswp.cards import WITH_JOKERS, DeckCard, Role, Worth
from engine.vswp.judge import VswpQuestion, ask
from engine.vswp.scoring import best_score, score


def cards(text):
    return [WITH_JOKERS[code] for code in text.split()]


@pytest.mark.parametrize(
    ("hand", "combo", "arithmetic"),
    [
        ("Th 4s Ad 3c Kc", None, "(3 + 4 + 10 + 10) x 4 = 108"),
        ("9h 3s 6d 5c Ac", None, "3 + 5 + 6 + 9 + 9 = 32"),
        ("5h 6s 6d 9c Ac", "pair", "(6 + 6) x 2 + 5 + 9 + 9 = 47"),
        ("Jh Ks Qd Jc Qc", "spin_flush", "5 x 2 x 2 x 3 x 3 x 4 = 720"),
        ("Xr Ah Ts 4d Kc", None, "(4 + 10 + 1 + 1) x 4 = 64"),
        ("5h 6s 7d 8c 8h", "small_straight", "(5 + 6 + 7 + 8) x 3 + 8 = 86"),
        ("5h 5s 9d 9c Kh", "two_pair", "(5 + 5 + 9 + 9) x 3 x 4 = 336"),
        ("Th Ts Kd Kc Kh", "spin_flip", "(10 + 10) x 20 x (4 + 4 + 4) = 4800"),
        ("Th Ah Kh Qh Jh", "flush", "(10 + 10) x 25 x (2 + 3 + 4) = 4500"),
        ("Ah As Kd Qc Jh", None, "(0 + 0) x (2 + 3 + 4) = 0"),
        ("7h 7s 7d 2c Jh", "three_of_a_kind", "((7 + 7 + 7) x 10 + 2) x 2 = 424"),
        ("2h 3s 4d 5c 6h", "straight", "(2 + 3 + 4 + 5 + 6) x 15 = 300"),
        ("3h 3s 3d 2c 2h", "full_house", "(2 + 2 + 3 + 3 + 3) x 30 = 390"),
        ("3h 3s 3d 3c Ah", "four_of_a_kind", "(3 + 3 + 3 + 3) x 100 + 3 = 1203"),
        ("6h 7h 8h 9h Th", "straight_flush", "(6 + 7 + 8 + 9 + 10) x 375 = 15000"),
        ("Ah 2s 3d 4c 9h", None, "2 + 3 + 4 + 9 + 9 = 27"),  # an Ace makes no run
        ("Xr 2h 5h 7h 9h", None, "2 + 5 + 7 + 9 + 1 = 24"),  # a Joker makes no flush
        ("Xr Xb 2h Ks Kd", None, "(2 + 1 + 1) x (4 + 4) = 32"),  # nor do Jokers or Kings pair
    ],
)
def test_a_hand_scores_and_shows_its_arithmetic(hand, combo, arithmetic):
    scored = score(cards(hand))
    assert (scored.combo, scored.arithmetic) == (combo, arithmetic)
    assert scored.points == int(arithmetic.split()[-1])


def test_five_of_a_kind_needs_a_card_from_another_deck():
    extra = DeckCard("extra-9", Worth(Role.RANK, 9), regular=False)
    scored = score([*cards("9c 9d 9h 9s"), extra])
    assert (scored.combo, scored.points) == ("five_of_a_kind", 45 * 500)


def by_the_book(five):
    """The scoring rules once more, the slow and literal way."""
    symbols = [code[0] for code in five]
    ranks = ["23456789T".index(symbol) + 2 for symbol in symbols if symbol in "23456789T"]
    times = ["JQK".index(symbol) + 2 for symbol in symbols if symbol in "JQK"]
    if len(times) == 5:
        return 5 * prod(times)
    total = sum(ranks) + symbols.count("X") + symbols.count("A") * (1 if "X" in symbols else max([0, *ranks]))
    flush = "X" not in symbols and len({code[1] for code in five}) == 1
    totals = [total, total * 25 if flush else 0]
    for size in (2, 3, 4, 5):
        for some in combinations(sorted(ranks), size):
            shape = tuple(sorted(Counter(some).values()))
            factor = {(2,): 2, (2, 2): 3, (3,): 10, (2, 3): 30, (4,): 100}.get(shape, 1)
            if size >= 4 and some == tuple(range(some[0], some[0] + size)):
                factor = 3 if size == 4 else 375 if flush else 15
            totals.append(total + sum(some) * (factor - 1))
            if shape == (2,) and len(times) == 3:
                totals.append(2 * 2 * some[0] ** 2)
    return max(totals) * (sum(times) or 1)


_DECKS = [sorted(WITH_JOKERS), [code for code in WITH_JOKERS if code[1] == "h" or code[0] in "89"]]


@settings(max_examples=300, deadline=None)
@given(st.sampled_from(_DECKS).flatmap(st.permutations))
def test_the_best_of_the_twenty_choices_counts(deck):
    pit, community = deck[:2], deck[2:8]
    best = best_score(cards(" ".join(pit)), cards(" ".join(community)))
    assert best.points == max(by_the_book([*pit, *three]) for three in combinations(community, 3))
    assert set(pit) < set(best.cards) <= {*pit, *community}
    sum_shown, points = best.arithmetic.split(" = ")
    assert eval(sum_shown.replace("x", "*")) == int(points) == best.points


def test_the_judge_reads_cards_as_people_type_them_and_shares_a_tie():
    hands = [
        [" 10H", "4 s", "ad", "3C", "kc"],
        ["Td", "4c", "As", "3h", "Kc"],
        ["XR", "2c", "3c", "5d", "9d"],
    ]
    answer = ask(VswpQuestion(hands))
    assert (answer.winners, answer.scores, answer.combos) == ([0, 1], [108, 108, 20], [None, None, None])


def test_the_judge_picks_each_pit_its_best_three():
    answer = ask(VswpQuestion([["Th", "Ts"], ["2h", "3h"]], ["Kd", "Kc", "Kh", "9h", "5h", "4c"]))
    assert (answer.winners, answer.scores, answer.combos) == ([0], [4800, 1900], ["spin_flip", "flush"])


@pytest.mark.parametrize(
    ("hands", "community", "code"),
    [
        (["Th Th 2c 3c 4c"], None, "duplicate_card"),
        (["Th 2c", "10h 3c"], "4c 5c 6c 7c 8c 9c", "duplicate_card"),
        (["Th 1h 2c 3c 4c"], None, "unknown_card"),
        (["Th 2c"], None, "invalid_request"),
        (["Th 2c 3c 4d 5d"], "4c 5c 6c 7c 8c 9c", "invalid_request"),
    ],
)
def test_the_judge_refuses_what_no_deal_could_give(hands, community, code):
    with pytest.raises(Malformed) as refused:
        ask(VswpQuestion([hand.split() for hand in hands], community and community.split()))
    assert refused.value.code == code
