"""Places, scores, teams and shares; what the table refuses of a game; and games that lose a player."""

import dataclasses
from enum import IntEnum

import pytest
from msgspec import UNSET

from engine.messages import OPERATOR, SERVICE, Lane
from engine.table import commands as c
from engine.table import events as e
from engine.table.hosting import game_checks
from engine.table.words.story import tell
from engine.testing import LAWS, check, registered, seated
from engine.testing.conformance.conservation import isk_is_conserved
from engine.videtwolle.messages import Ready
from tests.engine.race import RACE, RELAY, Run, doing, run_all
from tests.engine.rules import under_rules

FOUR = [100] * 4


@pytest.fixture(autouse=True)
def _races():
    with registered(RACE), registered(RELAY):
        yield


def told(table):
    [ended] = table.events(e.GameEnded)
    return [line.text for line in tell(table.state, ended)]


def test_a_result_has_the_games_places_scores_and_teams():
    table = run_all(seated("relay", FOUR), 3, 1, 2, 0)
    result = table.state.last_result
    assert (result.places, result.teams) == ({"0": 1, "1": 2, "2": 1, "3": 2}, ((0, 2), (1, 3)))
    assert (result.scores, table.view().teams) == ({"0": 5, "1": 1, "2": 5, "3": 1}, result.teams)
    assert told(table)[1] == "Places: 1. Ann and Cat (5); 2. Bob and Dan (1)."


def test_a_game_that_names_only_its_winners_puts_them_first_and_the_rest_second():
    with registered(doing(lambda play: play.end([1], "won"))):
        result = seated("race", [100] * 3).play(0, Run(0)).state.last_result
    assert (result.places, result.scores, result.teams) == ({"0": 2, "1": 1, "2": 2}, UNSET, UNSET)


def test_shares_divide_the_whole_escrow_by_weight_with_odd_isk_to_the_winner():
    table = run_all(seated("race", FOUR, pays_by_distance=True), 1, 3, 2, 0)
    assert told(table)[0].endswith("Bob wins, and Ann, Bob and Cat share the Escrow of 40 ISK.")
    assert [(paid.seat, paid.amount) for paid in table.settle()] == [(0, 6), (1, 21), (2, 13)]
    assert table.state.escrow == 0


def test_a_stored_table_keeps_results_without_places():
    with under_rules(2):
        result = run_all(seated("race"), 3, 1).state.last_result
    assert (result.winners, result.places, result.scores) == ((0,), UNSET, UNSET)


def test_a_move_reaches_the_game_equal_to_the_one_that_was_listed():
    table = seated("race")
    assert table.refusal(0, Run(2, id="a1", turn=table.view(0).you.turn)) is None


def test_seats_and_amounts_may_be_of_any_whole_type():
    one = IntEnum("Number", "ONE").ONE
    with registered(doing(lambda play: (play.charge(one, one), play.end([one], "won")))):
        result = seated("race").play(0, Run(0)).state.last_result
    assert (repr(result.winners), result.escrow) == ("(1,)", 21)


def test_a_game_may_have_no_teams_under_some_options():
    with registered(dataclasses.replace(RACE, teams=lambda options, seats: ())):
        assert run_all(seated("race"), 1, 0).state.last_result.teams is UNSET


FAULTS = {
    "negative": lambda play: play.charge(0, -500),
    "whole number": lambda play: play.charge(0, 0.5),
    "no seat that was dealt in": lambda play: play.charge(5, 1),
    "a seat twice": lambda play: play.end([0, 0, 1], "won"),
    "winners name 7": lambda play: play.end([7], "won"),
    "'voided'": lambda play: play.end([0], "voided"),
    "isn't among its `events`": lambda play: play.emit(e.EscrowPaid(0, "ann", 5)),
    "every seat a place": lambda play: play.end([0], "won", places={0: 1}),
    "a winner behind": lambda play: play.end([0], "won", places={0: 2, 1: 1}),
    "scores": lambda play: play.end([0], "won", scores={0: 0.5}),
    "whole numbers from 0": lambda play: play.end([0], "won", shares={0: 2, 1: -1}),
    "no weight above 0": lambda play: play.end([0], "won", shares={0: 0}),
    "no winner": lambda play: play.end([], "drawn", shares={0: 1}),
    "hasn't left": lambda play: play.play_on_for(0),
}
AFTER_THE_END = {
    "charged a seat after": lambda play: (play.end([0], "won"), play.charge(1, 5)),
    "ended the game after": lambda play: (play.end([0], "won"), play.end([1], "won")),
}


@pytest.mark.parametrize(("words", "deed"), (FAULTS | AFTER_THE_END).items())
def test_a_move_that_would_break_the_books_is_refused_and_the_suite_names_it(words, deed):
    with registered(broken := dataclasses.replace(doing(deed), seats=range(2, 3))):
        refusal = seated("race").attempt(0, Run(0))
    assert (refusal.code, words in refusal.detail) == ("game_fault", True)
    with pytest.raises(AssertionError, match=words):
        check(broken, isk_is_conserved, shrink=False)


@pytest.mark.parametrize("deed", FAULTS.values(), ids=FAULTS)
def test_a_fault_in_a_time_out_voids_the_game_and_sends_every_stack_home(deed):
    with registered(doing(deed)):
        table = seated("race", [100, 100]).time_out()
        table.settle()
    assert [left.amount for left in table.events(e.PlayerLeft)] == [100, 100]
    assert table.events(e.TableClosed) == [e.TableClosed("fault")]


def test_teams_that_leave_a_seat_out_are_unfit():
    with pytest.raises(game_checks.Unfit, match="each of 4 seats"):
        game_checks.check(dataclasses.replace(RELAY, teams=lambda options, seats: ([0], [1, 3])))


@pytest.mark.parametrize("law", [law for law in LAWS if "age" not in law.__name__])
def test_a_game_with_teams_and_shares_obeys(law):
    check(RELAY, law)


def test_the_table_plays_on_for_a_leaver_at_a_bots_pace():
    table = seated("relay", FOUR, plays_on=True).play(1, c.Leave()).play(0, Run(1))
    assert (table.view().to_act, table.due(Lane.CHORE).at > table.now) == ([], True)
    table.run(Lane.CHORE)
    assert run_all(table, 0, 3).state.last_result.winners == (1, 3)


def test_a_game_that_everyone_has_left_to_the_table_is_voided():
    table = seated("race", plays_on=True).play(0, c.Leave()).play(1, c.Leave())
    table.run(Lane.CHORE)
    assert table.state.last_result.reason == "voided"


def test_those_who_never_moved_and_left_or_timed_out_are_absent():
    table = seated("race", FOUR).play(3, c.Leave()).time_out()
    assert run_all(table, 1, 2).state.last_result.absent == (0, 3)


# A ban


def expel(table, player):
    return table.play(SERVICE, c.ExpelPlayer(player))


@pytest.mark.parametrize("rules", [1, 2, 3])
@pytest.mark.parametrize("stage", ["playing", "paused"])
def test_a_game_for_two_is_voided_when_one_is_expelled(rules, stage):
    with under_rules(rules):
        table = seated("videtwolle", [100, 100], rated=True).play(0, Ready())
    if stage == "paused":
        expel(table.play(OPERATOR, c.Pause()), "bob").play(OPERATOR, c.Resume())
    else:
        expel(table, "bob")
    table.settle()
    assert (table.stacks, table.state.last_result.ranks) == ([100], UNSET)
    assert [(left.reason, left.amount) for left in table.events(e.PlayerLeft)] == [("expelled", 100)]


def test_a_game_is_voided_rather_than_leave_someone_with_no_partner():
    assert expel(seated("relay", FOUR, plays_on=True), "cat").state.last_result.reason == "voided"


@pytest.mark.parametrize(("others", "reason"), [((3, 0), "finished"), ((1, 0), "voided")])
def test_a_larger_game_goes_on_unless_the_expelled_player_would_win_it(others, reason):
    table = expel(seated("race", [100] * 3).play(0, Run(2)), "ann")
    assert run_all(table, *others).state.last_result.reason == reason


def test_one_who_is_expelled_from_a_locked_deal_costs_the_other_nothing():
    table = run_all(seated("race", [100, 100]).play(1, c.CommitEntropy("a" * 64)), 1, 1).deal()
    expel(table, "bob").run(Lane.CLOCK)
    table.settle()
    assert (table.state.last_result.reason, table.stacks) == ("voided", [90])


def test_one_who_had_left_before_they_were_expelled_wins_nothing():
    table = expel(seated("relay", FOUR, plays_on=True).play(0, Run(3)).play(0, c.Leave()), "ann")
    assert run_all(table, 0, 3, 0).state.last_result.reason == "voided"
