import pytest

from engine.vswp import messages as m
from engine.vswp.messages import Bet, Call, Check, Declare, Fold, Multiply
from tests.engine.vswp.hands import check_to, dealt, in_turn, multiplied, offered, on_turn, public, with_chips

TWO = ("5h 6h", "8d 8s")
THREE = (*TWO, "Tc Jc")
TO_FLIP = "spin beta trimp twist flip"


def test_the_community_comes_as_one_card_then_four_then_one_with_no_bet_on_the_last():
    table = dealt(*TWO)
    seen = [len(public(table).community)]
    for _ in range(3):
        seen.append(len(public(in_turn(table, Check(), Check())).community))
    assert seen == [0, 1, 5, 6]
    assert (table.view().status, table.view().to_act) == ("playing", [])
    assert [hand.pit for hand in public(table).showdown.hands] == [("5h", "6h"), ("8d", "8s")]


def test_the_second_player_on_the_buttons_right_opens_every_round():
    table = dealt(*THREE, "Qc Qd", button=1)
    in_turn(table, Check(), Bet(10), Call(), Fold(), Call())
    assert [event.to for event in table.events(m.ActionPassed)] == [3, 0, 1, 2, 3, 3]


def test_with_two_players_the_button_opens():
    assert on_turn(dealt(*TWO, button=1)) == 1


def test_staying_in_costs_the_base_bet_times_the_multiplier():
    table = multiplied(in_turn(dealt(*TWO), Bet(1000)), "spin alpha double_indemnity")
    assert (public(table).base_bet, public(table).multiplier) == (1000, "double_indemnity")
    in_turn(table, Call())
    assert (public(table).pot, public(table).chips) == (10_000, {0: 5000, 1: 5000})
    assert (public(table).base_bet, public(table).multiplier) == (0, None)


def test_a_bet_is_at_least_the_minimum_and_the_last_base_and_at_most_the_stack():
    table = dealt(*TWO)
    assert (table.refusal(0, Bet(9)), table.refusal(0, Bet(10_001))) == ("bet_too_small", "bet_too_large")
    in_turn(table, Bet(50), Call(), Check(), Check())
    assert table.legal(0) == [Check(), Bet(50), Bet(9950), Fold()]
    assert table.refusal(0, Bet(49)) == "bet_too_small"


def test_a_bet_equal_to_the_previous_rounds_base_is_a_rubber_chicken():
    table = in_turn(dealt(*TWO), Bet(50), Call(), Bet(50))
    assert public(table).rubber_chicken
    assert not public(in_turn(table, Call(), Bet(60))).rubber_chicken


@pytest.mark.parametrize(
    ("chain", "price", "following"),
    [
        ("", 1, "spin"),
        ("spin", 2, "alpha beta"),
        ("spin alpha", 3, "double_indemnity splish"),
        ("spin beta", 4, "trimp alphonse"),
        ("spin alpha double_indemnity", 5, "splish accidental_death"),
        ("spin beta trimp", 6, "splish twist"),
        ("spin alpha splish", 7, "splash"),
        ("spin beta alphonse", 8, "jealous_lover twist"),
        ("spin alpha splish splash", 11, "flip jimmy"),
        ("spin beta alphonse jealous_lover", 12, "accidental_death"),
        ("spin beta trimp twist", 13, "flip"),
        ("spin alpha double_indemnity accidental_death", 15, "meat_pie"),
        (TO_FLIP, 16, "jimmy gargle"),
        ("spin alpha double_indemnity accidental_death meat_pie", 17, ""),
        (f"{TO_FLIP} jimmy", 18, ""),
        (f"{TO_FLIP} gargle", 20, ""),
    ],
)
def test_each_multiplier_has_its_price_and_its_followers(chain, price, following):
    table = check_to(dealt(*THREE, board="Qh 3d 4h 7s 9c 2d"), "knuckle")
    multiplied(in_turn(table, Bet(10)), chain)
    assert (public(table).price, offered(table)) == (10 * price, following.split())


def test_meat_pie_needs_a_woman_among_the_community_cards():
    table = in_turn(check_to(dealt(*TWO), "flaps"), Bet(10))
    multiplied(table, "spin alpha double_indemnity accidental_death")
    assert table.refusal(on_turn(table), Multiply("meat_pie")) == "multiplier_unavailable"


def test_there_is_no_gargle_once_three_regular_cards_are_out():
    assert offered(multiplied(in_turn(check_to(dealt(*TWO), "flaps"), Bet(10)), TO_FLIP)) == ["jimmy"]


def test_at_helmets_off_a_gargle_puts_the_opponent_all_in_who_may_then_use_four_community_cards():
    table = with_chips(dealt("2s Kh", "9d 9s", board="3h 4h 7h Th 9c 2d"), 3000, 5000)
    multiplied(in_turn(table, Check(), Bet(10)), f"{TO_FLIP} gargle")
    assert table.events(m.Gargled) == [m.Gargled(seat=0, amount=3000 - 160)]
    gargled, gargler = public(table).showdown.hands
    assert (gargled.score.combo, gargled.score.points, gargler.score.points) == ("flush", 2400, 287)
    assert public(table).chips == {0: 6000, 1: 2000}


def test_a_gargler_with_fewer_chips_covers_as_far_as_able():
    table = with_chips(dealt(*TWO), 500, 5000)
    multiplied(in_turn(table, Bet(10)), f"{TO_FLIP} gargle")
    assert table.events(m.ChipsReturned) == [m.ChipsReturned(seat=1, amount=4500)]


@pytest.mark.parametrize(
    ("said", "held_to"),
    [
        (Declare(word="Double Indemnity"), "double_indemnity"),
        (Declare(gesture="SPLISH"), "splish"),
        (Declare(word="double in"), "double_indemnity"),
        (Declare(word="spli", gesture="splish"), "splish"),
        (Declare(word="double i"), None),  # seven of fifteen letters
        (Declare(word="spl"), None),  # exactly half
        (Declare(word="splash"), None),
        (Declare(word="splishy"), None),
        (Declare(word=""), None),
        (Declare(word="splish", gesture="double_indemnity"), None),
    ],
)
def test_a_declaration_holds_a_player_to_a_multiplier_or_folds_them(said, held_to):
    table = multiplied(in_turn(dealt(*THREE), Bet(10)), "spin alpha")
    speaker = on_turn(table)
    state = public(table.play(speaker, said))
    assert (state.multiplier, state.folded) == ((held_to, ()) if held_to else ("alpha", (speaker,)))


def test_only_a_player_on_turn_who_faces_a_bet_can_misspeak():
    table = dealt(*TWO)
    assert table.refusal(0, Declare(word="banana")) == "no_bet"
    assert in_turn(table, Bet(10)).refusal(0, Declare(word="banana")) == "not_your_turn"
    assert table.refusal(1, Declare()) == "invalid_request"
    assert table.refusal(1, Multiply("banana")) == "unknown_multiplier"
    assert table.refusal(1, Multiply("alpha")) == "multiplier_unavailable"


def test_a_joker_in_the_flaps_squashes_the_one_in_the_pit_and_nobody_else_is_told():
    table = dealt("5h 6h", "Xr 8s", board="2c 3d Xb 7s 9c 2d", jokers=True)
    assert offered(in_turn(table, Bet(10))) == ["spin"]
    in_turn(check_to(table, "flaps"), Bet(10))
    assert (offered(table), public(table).next_multipliers) == ([], ("spin",))
    assert [table.view(seat).you.insight.squashed for seat in (0, 1)] == [False, True]
    assert table.refusal(1, Multiply("spin")) == table.refusal(1, Declare(word="spin")) == "squashed_spin"


def test_a_joker_as_the_knuckle_squashes_nobody():
    table = dealt("5h 6h", "Xr 8s", board="Xb 3d 2c 7s 9c 2d", jokers=True)
    assert offered(in_turn(check_to(table, "flaps"), Bet(10))) == ["spin"]


def test_a_short_multiplier_goes_all_in_and_the_full_price_stands():
    table = in_turn(with_chips(dealt(*THREE), 150, 1000, 1000), Bet(100), Multiply("spin"))
    assert (public(table).backended, public(table).bets[0], public(table).price) == ([0], 150, 200)


def test_a_stack_below_the_minimum_opens_all_in_and_the_base_is_the_minimum():
    table = with_chips(dealt(*THREE), 1000, 1000, 4)
    assert table.legal(2) == [Check(), Bet(4), Fold()]
    assert public(in_turn(table, Bet(4), Call())).bets == {2: 4, 0: 10}


@pytest.mark.parametrize(("chips", "bet"), [((1000, 100), 100), ((100, 1000), 100)])
def test_multiplying_takes_spare_chips_and_an_opponent_who_is_not_all_in(chips, bet):
    table = in_turn(with_chips(dealt(*TWO), *chips), Bet(bet))
    assert table.legal(1) == [Call(), Fold()]
    assert public(table.play(1, Declare(word="spin"))).folded == (1,)


def test_a_time_out_checks_if_that_is_free_and_otherwise_folds():
    table = in_turn(dealt(*TWO).time_out(), Bet(10)).time_out()
    assert table.events(m.Checked, m.Folded) == [m.Checked(0), m.Folded(0, "timed_out")]
    assert public(table).chips == {0: 10_000, 1: 10_000}
