"""A game's places are the order of elimination."""

from engine.table.commands import Leave
from engine.vswp.messages import Bet, Call
from tests.engine.vswp.hands import dealt, in_turn, with_chips


def places(table):
    return list(table.state.last_result.places.values())


def test_the_first_to_go_out_comes_last():
    table = dealt("Ah Ad", "Kh Kd", "Qh Qd", "Jh Jd")
    for seat in 1, 3, 0:
        table.play(seat, Leave())
    assert (places(table), table.state.last_result.winners) == ([2, 4, 1, 3], (2,))


def test_of_those_who_go_out_in_one_hand_whoever_brought_more_chips_ranks_higher():
    table = with_chips(dealt("9d 9h", "Kd Ks", "Th 8d", "Jd 3c"), 900, 100, 300, 100)
    in_turn(table, Bet(300), Call(), Call(), Call())
    assert (places(table), table.state.last_result.scores) == (
        [1, 3, 2, 3],
        {"0": 1400, "1": 0, "2": 0, "3": 0},
    )
