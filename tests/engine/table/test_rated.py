"""Which games count for ratings, and how their players rank."""

from msgspec import UNSET

from engine.messages import OPERATOR
from engine.table import commands as c
from engine.testing import Driver, seated
from engine.videtwolle.messages import Ready


def finished(table):
    while waiting := table.view().to_act:
        table.play(waiting[0], Ready())
    return table.state.last_result


def test_winners_rank_first_and_one_who_left_ranks_below_those_who_lost():
    result = finished(seated("videtwolle", [100] * 4, rated=True).play("bob", c.Leave()))
    expected = {one.player: 1 if one.seat in result.winners else 2 for one in result.players}
    assert result.ranks == expected | {"bob": 3}


def test_timing_out_of_ones_seat_is_leaving():
    table = seated("videtwolle", rated=True, turn_ms=1000, max_timeouts=1).time_out()
    assert finished(table).ranks["ann"] == 3


def test_an_unrated_table_has_no_ranks():
    assert finished(seated("videtwolle")).ranks is UNSET


def test_a_voided_game_has_no_ranks():
    table = seated("videtwolle", rated=True).play(OPERATOR, c.Void())
    assert table.state.last_result.ranks is UNSET


def test_the_houses_bots_have_no_rank_and_a_game_against_them_alone_does_not_count():
    alone = Driver("videtwolle", seats=2, rated=True).sit("ann").play("ann", c.AddBot())
    mixed = Driver("videtwolle", seats=3, rated=True).sit("ann").sit("bob").play("ann", c.AddBot())
    assert (finished(alone).ranks, sorted(finished(mixed).ranks)) == (UNSET, ["ann", "bob"])
