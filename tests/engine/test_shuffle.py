import json
from collections import Counter
from hashlib import sha256
from itertools import count, permutations
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import shuffle


def independent_draws(seed, entropy, counter):
    """The documented algorithm, sharing no code with the engine. The result draws below a bound."""
    key = sha256(json.dumps([seed, *entropy], separators=(",", ":"), ensure_ascii=False).encode()).hexdigest()
    blocks = (sha256(f"{key}:{counter}:{block}".encode()).hexdigest() for block in count())
    words = (int(block[at : at + 8], 16) for block in blocks for at in range(0, 64, 8))
    return lambda bound: next(word for word in words if word < 2**32 // bound * bound) % bound


def independent_shuffle(cards, seed, entropy, counter):
    below, left, drawn = independent_draws(seed, entropy, counter), sorted(cards), []
    while len(left) > 1:
        place = below(len(left))
        drawn.insert(0, left[place])
        left[place] = left[-1]
        left.pop()
    return (*left, *drawn)


def test_a_known_shuffle_never_changes():
    known = tuple("HDJEBGKFLCAI")
    assert independent_shuffle("ABCDEFGHIJKL", "00" * 32, ["ann", ""], 1) == known
    assert shuffle.shuffled("ABCDEFGHIJKL", shuffle.key("00" * 32, ["ann", ""]), 1) == known


@given(st.lists(st.text(max_size=3), max_size=60), st.lists(st.text(), max_size=4), st.integers(0, 1000))
def test_shuffles_agree_with_an_independent_implementation(cards, entropy, counter):
    expected = independent_shuffle(cards, "5eed", entropy, counter)
    assert shuffle.shuffled(cards, shuffle.key("5eed", entropy), counter) == expected


@given(st.integers(1, 2**32), st.integers(0, 1000))
def test_lots_agree_with_an_independent_implementation(among, counter):
    assert shuffle.lot(among, shuffle.key("5eed", []), counter) == independent_draws("5eed", [], counter)(
        among
    )


def test_a_commitment_is_the_sha256_of_the_seeds_text():
    assert shuffle.commitment("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"


def test_entropies_do_not_run_together():
    spellings = ["ab", "c"], ["a", "bc"], ["abc"], ["abc", ""], ['ab","c'], ["c", "ab"]
    assert len({shuffle.key("5eed", entropy) for entropy in spellings}) == len(spellings)


def test_words_that_would_favour_small_results_are_skipped():
    with patch.object(shuffle, "_words", lambda *_: iter([2**32 - 1, 2**32 - 2])):
        assert shuffle.lot(3, "key", 0) == 2


def chi_squared(counts, outcomes):
    expected = counts.total() / len(outcomes)
    return sum((counts[outcome] - expected) ** 2 / expected for outcome in outcomes)


# Each limit below is the statistic that a fair source exceeds one time in a thousand.


def test_every_order_is_equally_likely():
    counts = Counter(shuffle.shuffled("ABCD", "key", counter) for counter in range(24_000))
    assert chi_squared(counts, list(permutations("ABCD"))) < 49.7


@pytest.mark.parametrize("place", [0, 22, 44])
def test_every_card_of_a_whole_deck_is_equally_likely_at_a_place(place):
    deck = [f"{number:02}" for number in range(45)]
    counts = Counter(shuffle.shuffled(deck, "key", counter)[place] for counter in range(4500))
    assert chi_squared(counts, deck) < 78.7


def test_every_lot_is_equally_likely():
    assert chi_squared(Counter(shuffle.lot(7, "key", counter) for counter in range(7000)), range(7)) < 22.5
