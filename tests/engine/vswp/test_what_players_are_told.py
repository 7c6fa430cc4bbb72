import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.table.hosting import registry
from engine.vswp import VERSIONS
from engine.vswp.messages import Bet, Bowl, Call, Called, Declare, Drink, Fold, Multiplied, Multiply
from tests.engine.vswp.hands import check_to, dealt, in_turn, on_turn, public


def costs(table):
    return table.view(on_turn(table)).you.insight.costs


@settings(max_examples=40, derandomize=True, deadline=None)
@given(data=st.data(), seats=st.integers(2, 3), chips=st.sampled_from([45, 150, 2570]))
def test_each_cost_is_what_its_move_takes(data, seats, chips):
    table = in_turn(dealt(*["9d Ks", "Tc 8h", "5d 5s"][:seats], chips=chips), Bet(10))
    while table.view().to_act and (shown := costs(table)):
        moves = {getattr(move, "to", "call"): move for move in table.legal(on_turn(table)) if move != Fold()}
        assert moves.keys() == shown.keys()
        for name, move in moves.items():
            trial = copy.copy(table)
            trial.commits = table.commits.copy()
            assert in_turn(trial, move).events(Called, Multiplied)[-1].amount == shown[name]
        in_turn(
            table, moves[data.draw(st.sampled_from([name for name in moves if name != "call"] or ["call"]))]
        )


def test_a_gargle_at_helmets_off_costs_the_opponents_whole_stack():
    chain = map(Multiply, ("spin", "beta", "trimp", "twist", "flip"))
    table = in_turn(dealt("9d Ks", "Tc 8h", chips=2700), Bet(10), *chain)
    assert costs(table) == {"call": 30, "jimmy": 50, "gargle": 2570}


@pytest.mark.parametrize("word", ["Alpha!", '"alpha"', "al-pha.", "\u00a1Alpha!"])
@pytest.mark.parametrize("game", VERSIONS, ids=lambda game: game.version)
def test_punctuation_folds_nobody_since_version_2(monkeypatch, game, word):
    monkeypatch.setattr(registry, "offered", lambda _: game)
    table = in_turn(dealt("9d Ks", "Tc 8h", "5d 5s"), Bet(10), Multiply("spin"), Declare(word))
    assert public(table).multiplier == ("alpha" if game.version == 2 else "spin")


@pytest.mark.parametrize("word", ["!", "Al!", "Alpha, no, Beta"])
def test_what_names_no_multiplier_still_folds(word):
    table = in_turn(dealt("9d Ks", "Tc 8h", "5d 5s"), Bet(10), Multiply("spin"), Declare(word))
    assert len(public(table).folded) == 1


def test_drinks_cricket_and_nullified_cards_are_labelled():
    table = in_turn(dealt("9d Ks", "Tc 8h", cricket=True, add_ons=["uno", "clue"]), Fold())
    pits = ["Suspect Plum", "9d", "Tc", "8h"]
    table.play(0, Drink("whiskey")).deal([*pits, "Jc", "Blue 3", "4h", "7s", "9c", "2d"])
    assert table.hand(0) == pits[:2]
    check_to(table, "flaps").fix_lots(0).play(0, Bowl())
    nullified = "Suspect Plum: nullified by blue in the Flaps"
    assert table.view(0).you.insight.notes == [nullified]
    in_turn(table, Bet(10), Call())
    assert public(table).score_notes == {0: [nullified, "Drink: +15 for whiskey", "Cricket: +1"], 1: []}
