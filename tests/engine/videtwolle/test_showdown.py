import msgspec
import pytest

from engine.messages import Malformed
from engine.testing import seated
from engine.videtwolle import GAME
from engine.videtwolle.cards import DECK
from engine.videtwolle.messages import Ready


def judged(*hands):
    question = msgspec.convert({"hands": [hand.split() for hand in hands]}, GAME.judge.question)
    return GAME.judge.ask(question)


def test_the_deck_is_three_colours_of_three_suits_of_five():
    assert len(set(DECK)) == len(DECK) == 45
    assert {"WP1", "RF3", "GR5"} <= set(DECK)


@pytest.mark.parametrize(
    ("first", "second", "strengths", "dominate", "winner"),
    [
        ("WP1 WP2 WP3 RP5 GP5", "WP4 WF1 WF3 RP3 GP2", [(6, 5, 5), (8, 3, 2)], 1, 0),
        ("WP1 WF1 WF3 RP3 RP5", "WF2 WR1 WR2 RP2 GP5", [(5, 8, 0), (5, 2, 5)], 0, 1),
        ("WR3 RP1 RP2 RP5 GP5", "WR1 WR2 RF1 RR1 GF5", [(3, 8, 5), (3, 2, 5)], 1, 0),
        ("WP1 WP2 WP4 RP4 GF5", "WP3 RP1 RF1 RF3 GP5", [(7, 4, 5), (3, 5, 5)], 0, 1),
        ("WP1 WP2 RF1 RR4 GP4", "WP3 WP4 RP2 GF1 GF4", [(3, 5, 4), (7, 2, 5)], 1, 1),
    ],
)
def test_the_worked_examples(first, second, strengths, dominate, winner):
    answer = judged(first, second)
    assert (answer.strengths, answer.dominate, answer.winners) == (strengths, dominate, (winner,))
    assert judged(second, first).winners == (1 - winner,)


def verdict(*hands):
    answer = judged(*hands)
    return answer.winners, answer.reason


def test_nobody_wins_when_nobody_holds_white():
    assert verdict("RP1 RP2 RP3 GP1 GP2", "RF5 RF4 RF3 GF5 GF4") == ((), "no_white")


def test_the_only_holder_of_white_wins_without_a_conflict():
    assert verdict("RP5 RP4 RF5 RF4 RR5", "WR1 RP1 RF1 RR1 RR2") == ((1,), "only_white")


def test_nobody_wins_when_the_two_best_white_keys_are_equal():
    hands = "WP1 WP4 GP5 GP4 GP3", "WP2 WP3 RP1 RP2 RP3", "WR1 RF5 RF4 GF5 GF4"
    assert verdict(*hands) == ((), "dominate_tied")


def test_the_dominate_wins_when_second_and_third_are_equal():
    hands = "WP1 WP4 RP5 RP4 RP3", "WF5 WF4 RR1 RR2 RR3", "WP2 WP3 RF5 RF4 RF3"
    assert verdict(*hands) == ((1,), "challenger_tied")


def test_the_dominates_green_meets_the_challengers_red_and_nobody_elses():
    challenger, third = "WP4 RP1 RP2 GF5 GF4", "WP1 RF5 RF4 RF3 RF2"
    assert verdict("WP5 GP4 RR1 RR2 RR3", challenger, third) == ((0,), "dominate_defended")
    assert verdict("WP5 GP2 RR5 RR4 RR3", challenger, third) == ((1,), "challenger_prevailed")


def test_nobody_wins_when_green_and_red_have_equal_keys():
    assert verdict("WP5 WP4 WP3 GP1 GF4", "WP1 RP3 RF2 GR1 GR2") == ((), "conflict_tied")


def test_no_green_against_no_red_is_a_tie():
    assert verdict("WP5 WP4 RP1 RP2 RP3", "WP1 GP1 GP2 GP3 GP4") == ((), "conflict_tied")


def test_only_cards_of_the_colour_break_its_tie():
    assert judged("WR5 RP1 RP2 GP1 GP2", "WF5 RR1 RR2 GR1 GR2").dominate == 1


def test_the_judge_ignores_case_and_stray_spaces():
    question = GAME.judge.question([[" wp1", "Wp 2", "wP3 ", "rp5", "GP5"]])
    assert GAME.judge.ask(question).strengths == [(6, 5, 5)]


@pytest.mark.parametrize(
    ("hand", "code"),
    [
        ("WP6 WP2 WP3 WP4 WP5", "unknown_card"),
        ("Station WP2 WP3 WP4 WP5", "unknown_card"),
        ("WP1 wp1 WP3 WP4 WP5", "duplicate_card"),
        ("GP1 WP2 WP3 WP4 WP5", "duplicate_card"),
    ],
)
def test_the_judge_refuses_cards_that_no_deal_could_give(hand, code):
    with pytest.raises(Malformed) as refused:
        judged(hand, "GP1 GP2 GP3 GP4 GP5")
    assert refused.value.code == code


@pytest.mark.parametrize("hands", [[], ["WP1 WP2 WP3 WP4"], ["WP1 WP2 WP3 WP4 WP5 GP1"]])
def test_the_judge_takes_only_hands_of_five(hands):
    with pytest.raises(msgspec.ValidationError):
        judged(*hands)


@pytest.mark.parametrize(
    ("deck", "tie_breaks"),
    [
        ("WP1 WP2 WP3 RP5 GP5  WP4 WF1 WF3 RP3 GP2", {}),
        ("WP1 WF1 WF3 RP3 RP5  WF2 WR1 WR2 RP2 GP5", {"encounter": "5 each, and 1 to 0 in Pilots"}),
        ("WP1 WP2 RF1 RR4 GP4  WP3 WP4 RP2 GF1 GF4", {"conflict": "5 each, and 2 to 1 in Factions"}),
    ],
)
def test_the_view_says_which_suit_settled_a_tie(deck, tie_breaks):
    table = seated("videtwolle", deck=deck).play(0, Ready()).play(1, Ready())
    assert table.view().state.tie_breaks == tie_breaks
