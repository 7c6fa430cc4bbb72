import msgspec
import pytest

from engine.messages import Malformed
from engine.vidrasso import GAME
from engine.vidrasso.cards import DECK, points
from engine.vidrasso.tricks import Trumps, may_follow

HEARTS_AND_SEVENS = Trumps("h", 7)


def judged(*trick, suit="h", rank=7):
    question = {"trump_suit": suit, "trump_rank": rank, "trick": trick}
    return GAME.judge.ask(msgspec.convert(question, GAME.judge.question))


def test_the_deck_is_36_cards_worth_180():
    assert (len(set(DECK)), points(DECK)) == (36, 180)


@pytest.mark.parametrize(
    ("led", "played", "winner", "reason"),
    [
        ("7h", "7c", "7c", "second_trump_rank"),
        ("7c", "7h", "7h", "second_trump_rank"),
        ("Ah", "7s", "7s", "trump_rank"),
        ("7s", "Ah", "7s", "trump_rank"),
        ("7d", "Ad", "7d", "trump_rank"),
        ("Ad", "9h", "9h", "trump_suit"),
        ("9h", "Ad", "9h", "trump_suit"),
        ("2h", "5h", "2h", "stronger"),
        ("5h", "2h", "2h", "stronger"),
        ("2d", "Ad", "Ad", "stronger"),
        ("8d", "9d", "8d", "stronger"),
        ("9d", "Ac", "9d", "suit_led"),
    ],
)
def test_with_hearts_and_sevens_as_trumps(led, played, winner, reason):
    answer = judged(led, played)
    assert (answer.winners, answer.reason) == (([led, played].index(winner),), reason)


def test_rank_1_makes_the_aces_trumps():
    assert judged("2h", "Ac", rank=1).winners == (1,)


@pytest.mark.parametrize(
    ("led", "within_reach", "allowed"),
    [
        ("3d", "7d 2c 9s", "7d"),
        ("3d", "7c 2c 9s", "7c 2c 9s"),
        ("3d", "9d 7c 2h 2c", "9d 7c 2h"),
        ("7d", "9d 2c", "9d"),
        ("7d", "2h 2c", "2h 2c"),
        ("3h", "7c 2c", "7c 2c"),
        ("3h", "7h 7c 2c", "7h 7c"),
    ],
)
def test_only_the_printed_suit_led_obliges_a_player_to_follow_or_trump(led, within_reach, allowed):
    assert may_follow(led, within_reach.split(), HEARTS_AND_SEVENS) == allowed.split()


def test_the_judge_ignores_case_and_stray_spaces():
    answer = judged(" aD", "9 H ", suit=" H ")
    assert (answer.winners, answer.points) == ((1,), 10)


@pytest.mark.parametrize(
    ("trick", "suit", "code"),
    [
        (["Kh", "2h"], "h", "unknown_card"),
        (["2h", "10h"], "h", "unknown_card"),
        (["", "2h"], "h", "unknown_card"),
        (["2h", "2H"], "h", "duplicate_card"),
        (["2h", "3h"], "cd", "unknown_suit"),
        (["2h", "3h"], "", "unknown_suit"),
    ],
)
def test_the_judge_refuses_a_trick_that_no_deal_could_give(trick, suit, code):
    with pytest.raises(Malformed) as refused:
        judged(*trick, suit=suit)
    assert refused.value.code == code


@pytest.mark.parametrize(("trick", "rank"), [("2h", 7), ("2h 3h 4h", 7), ("2h 3h", 0), ("2h 3h", 10)])
def test_the_judge_takes_only_two_cards_and_a_rank_from_1_to_9(trick, rank):
    with pytest.raises(msgspec.ValidationError):
        judged(*trick.split(), rank=rank)
