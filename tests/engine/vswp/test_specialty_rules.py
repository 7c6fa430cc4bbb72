from datetime import datetime

import pytest

from engine.testing import seated
from engine.vswp import messages as m
from engine.vswp import weather
from engine.vswp.drinks import is_topsy_turvy
from engine.vswp.messages import Drink, Fold
from tests.engine.vswp.hands import BOARD, check_to, dealt, deck_for, in_turn, public

TIED = ("8c Ts", "8d Th")


def at(text):
    return int(datetime.fromisoformat(text).timestamp() * 1000)


def bonuses(table):
    return [hand.score.bonus for hand in public(check_to(table, "pants")).showdown.hands]


def test_a_drink_counts_from_the_next_deal():
    table = dealt(*TIED, ante=10).play(0, Drink("whiskey"))
    assert table.view().seats[0].preferences == {"drink": {"kind": "whiskey"}}
    assert bonuses(table) == [0, 0]
    assert bonuses(table.deal(deck_for(TIED, BOARD, button=1))) == [15, 0]
    assert public(table).chips == {0: 10_010, 1: 9990}


def test_a_drink_may_be_ordered_before_the_first_game_and_lasts_into_the_next():
    table = seated("vswp", [1000], seats=2, max_hands=1).play(0, Drink("whiskey")).sit("bob")
    assert bonuses(table) == bonuses(table.deal()) == [15, 0]
    assert table.refusal(0, Drink("whiskey")) == "no_change"
    assert bonuses(table.play(0, Drink("none")).deal()) == [0, 0]


def test_a_froofy_drink_costs_15_only_if_its_garnishes_outnumber_the_players():
    table = in_turn(dealt(*TIED), Fold()).play(0, Drink("froofy", 2)).play(1, Drink("froofy", 3))
    assert bonuses(table.deal()) == [0, -15]


def test_the_signs_swap_for_a_showdown_on_tuesday_evening():
    table = in_turn(dealt(*TIED, turn_ms=None, utc_offset_minutes=60), Fold())
    table.play(0, Drink("whiskey")).play(1, Drink("froofy", 3)).deal()
    table.now = at("2027-01-19T19:40+01:00")
    assert bonuses(table) == [-15, 15]


@pytest.mark.parametrize(
    ("moment", "offset_minutes", "swapped"),
    [
        ("2027-01-19T19:37:59.999Z", 0, False),
        ("2027-01-19T19:38:00Z", 0, True),
        ("2027-01-19T20:06:59.999Z", 0, True),
        ("2027-01-19T20:07:00Z", 0, False),
        ("2027-01-20T19:45:00Z", 0, False),
        ("2027-01-20T03:45:00Z", -480, True),
    ],
)
def test_tuesday_runs_from_19_38_until_just_before_20_07_table_time(moment, offset_minutes, swapped):
    assert is_topsy_turvy(at(moment), offset_minutes) is swapped


@pytest.mark.parametrize(
    ("players", "rainy", "dealing", "betting"),
    [
        (2, False, "10", "01"),
        (4, False, "1230", "2301"),
        (2, True, "10", "10"),
        (3, True, "210", "120"),
        (4, True, "3210", "2103"),
        (5, True, "43210", "12340"),
        (9, True, "876543210", "765432108"),
    ],
)
def test_rain_changes_the_order_by_whether_the_count_is_prime(players, rainy, dealing, betting):
    rotation = weather.rotation(0, range(players), rainy)
    assert ("".join(map(str, rotation.dealing)), "".join(map(str, rotation.betting))) == (dealing, betting)


def test_in_the_rain_the_button_moves_the_way_that_the_hand_was_played():
    table = in_turn(dealt(*TIED, "Jd 3c", "Js 3h", rainy=True), Fold(), Fold(), Fold())
    assert [event.seat for event in table.events(m.Folded)] == [2, 1, 0]
    assert public(table.deal()).button == 3
