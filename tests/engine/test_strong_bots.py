from random import Random

import pytest
from msgspec.structs import replace

from engine.table.hosting.bots import sight
from engine.testing import seated
from engine.videtwolle import bot as videtwolle_bot
from engine.videtwolle.cards import DECK
from engine.videtwolle.messages import Build, Discard, Ready
from engine.videtwolle.showdown import encounter
from engine.vidrasso.messages import ChooseRank, ChooseSuit, Play, SetAside
from engine.vswp.bot import courtesy
from engine.vswp.messages import AgreeToEnd, Bet, Call, Check, Fold, Multiply
from tests.engine.vidrasso import deals
from tests.engine.vswp import hands


def choice(table, seat, seed=0):
    return table.state.rules.strong_bot(sight(table.state, seat), Random(seed))


def choices(table, seat):
    return {choice(table, seat, seed) for seed in range(5)}


@pytest.mark.parametrize(
    ("game", "stacks", "options"),
    [
        ("videtwolle", [1000] * 2, {"build_cap": 2}),
        ("videtwolle", [1000] * 3, {"build_cap": 0}),
        ("videtwolle", [10, 25, 19, 30], {}),
        ("videtwolle", [1000] * 8, {"build_cost": 1, "build_cap": 3}),
        ("vidrasso", [1000] * 2, {"target": 1}),
        ("vidrasso", [1000] * 2, {"target": 150, "trump_choice": "trailer", "set_aside": "gift"}),
        ("vidrasso", [1000] * 2, {"target": 1, "trump_choice": "random"}),
        ("vswp", [1000] * 2, {"max_hands": 5, "jokers": True}),
        ("vswp", [1000] * 2, {"max_hands": 5, "chips": 1}),
        ("vswp", [1000] * 4, {"max_hands": 4, "chips": 50, "ante": 15, "min_bet": 20}),
        ("vswp", [1000] * 10, {"max_hands": 1, "chips": 10**9, "rainy": True}),
    ],
)
@pytest.mark.parametrize("strong_seats", [range(10), range(0, 10, 2)], ids=["all strong", "half random"])
def test_the_rules_accept_every_move_of_a_whole_game(game, stacks, options, strong_seats):
    table, dice = seated(game, stacks, **options), Random(1)
    for turn in range(1000):
        if table.state.status == "settling":
            break
        if to_act := table.view().to_act:
            seat = to_act[0]
            move = choice(table, seat, turn) if seat in strong_seats else dice.choice(table.legal(seat))
            assert table.refusal(seat, move) is None
        else:
            table.deal()
    assert table.state.status == "settling"


@pytest.mark.parametrize("game", ["videtwolle", "vidrasso", "vswp"])
def test_the_same_sight_and_dice_give_the_same_move(game):
    table = seated(game)
    [seat] = table.view().to_act
    assert [choice(table, seat, seed) for seed in range(4)] == [
        choice(table, seat, seed) for seed in range(4)
    ]


# Videtwolle


@pytest.mark.parametrize("rivals", [1, 2, 3, 7])
def test_the_bots_fast_count_of_wins_agrees_with_the_showdown(rivals):
    dice = Random(rivals)
    for _ in range(30):
        hand = dice.sample(DECK, 5)
        unseen = [card for card in DECK if card not in hand]
        shuffles = [dice.sample(unseen, 5 * rivals) for _ in range(50)]
        tables = [[cards[place::rivals] for place in range(rivals)] for cards in shuffles]
        wins = sum(encounter(dict(enumerate([hand, *others]))).winner == 0 for others in tables)
        assert videtwolle_bot.chance_against(tables)(videtwolle_bot.packed(hand)) == wins / len(tables)


def test_it_builds_a_red_hand_that_lacks_only_white():
    assert choices(seated("videtwolle", deck="RP5 RF5 RR5 RP4 GP1"), 0) == {Build()}


def test_it_stands_on_a_hand_that_can_hardly_be_bettered():
    assert choices(seated("videtwolle", deck="WR1 RP5 RF5 RR5 RP4"), 0) == {Ready()}


def test_it_keeps_its_only_white_card_and_its_red():
    deck = "RP5 RF5 RR5 RP4 GP1  WP2 WP3 GF1 GF2 GF3  WR1"
    assert choices(seated("videtwolle", deck=deck, build_cap=1).play(0, Build()), 0) == {Discard("GP1")}


def test_a_swollen_escrow_makes_a_build_worth_its_cost():
    table = seated("videtwolle", [1000] * 4, deck="WP3 RP3 RF2 GP2 GF1", build_cap=1)
    seen, strong = sight(table.state, 0), table.state.rules.strong_bot
    assert strong(seen, Random(0)) == Ready()
    assert strong(replace(seen, escrow=1000), Random(0)) == Build()


# Vidrasso


def test_it_names_its_long_suit_and_a_costly_rank_that_it_holds():
    table = deals.dealt(deals.LOPSIDED)
    assert choice(table, deals.ANN) == ChooseSuit("d")
    assert choice(deals.dealt().play(deals.ANN, ChooseSuit("h")), deals.BOB) == ChooseRank(7)


def test_it_sets_aside_a_costly_loser():
    assert choice(deals.with_trumps(), deals.BOB) == SetAside("9s")


def test_it_takes_a_trick_by_following_suit_before_it_spends_a_trump():
    table = deals.with_trumps(rank=4, suit="d").play(0, SetAside("As")).play(1, SetAside("9s"))
    assert choice(table.play(deals.ANN, Play("7h")), deals.BOB) == Play("6h")


# VSWP


def on_the_flaps(pit):
    table = hands.dealt(pit, "6c 8d", board="Ts Th Kd Kc 4s 7h")
    return hands.check_to(table, "flaps")


def test_it_bets_four_of_a_kind_without_going_all_in():
    bets = choices(on_the_flaps("Tc Td"), 0)
    assert all(isinstance(bet, Bet) and 1000 < bet.amount < 10_000 for bet in bets)


def test_it_multiplies_a_small_bet_with_four_of_a_kind():
    assert choices(hands.in_turn(on_the_flaps("Tc Td"), Check(), Bet(100)), 0) == {Multiply("spin")}


@pytest.mark.parametrize(("pit", "answer"), [("Tc Td", Call()), ("2c 3d", Fold())])
def test_it_calls_all_in_only_with_a_great_hand(pit, answer):
    assert choices(hands.in_turn(on_the_flaps(pit), Check(), Bet(10_000)), 0) == {answer}


def said(table, *, people, exhibition=False):
    """By a bot in seat 0."""
    return courtesy(replace(sight(table.state, 0), people=frozenset(people), exhibition=exhibition))


def with_one_out(loser):
    """Three began, and two are left."""
    pits = ["Tc Td", "Ks Qs"]
    pits.insert(loser, "2c 3d")
    table = hands.dealt(*pits, board="Ts Th Kd Kc 4s 7h")
    hands.with_chips(table, *(10 if seat == loser else 10_000 for seat in range(3)))
    hands.check_to(hands.in_turn(table, Bet(10)), "pants").deal()
    assert loser not in hands.public(table).players
    return table


def test_a_bot_agrees_to_end_once_and_only_after_every_person_has():
    table = seated("vswp", [1000] * 3)
    assert said(table, people={1, 2}) is None
    assert said(table.play(1, AgreeToEnd()), people={1, 2}) is None
    assert said(table.play(2, AgreeToEnd()), people={1, 2}) == AgreeToEnd()
    assert said(table.play(0, AgreeToEnd()), people={1, 2}) is None


def test_a_bot_agrees_to_end_when_the_last_person_is_out_of_chips():
    table = with_one_out(loser=2)
    assert said(table, people={2}) == AgreeToEnd()
    assert said(table, people={1, 2}) is None


def test_bots_play_on_at_an_exhibition():
    assert said(seated("vswp"), people=(), exhibition=True) is None


def test_a_bot_that_is_out_of_chips_says_nothing():
    assert said(with_one_out(loser=0), people=()) is None
