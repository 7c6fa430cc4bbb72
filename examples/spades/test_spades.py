import pytest
from spades_game import GAME
from spades_game.messages import Bid, PlayCard
from spades_game.rules import tally
from spades_game.state import SpadesState

from engine.messages import Lane
from engine.table.commands import Leave
from engine.testing import LAWS, check, registered, seated


@pytest.fixture(autouse=True)
def _spades():
    with registered(GAME):
        yield


def after_bids(hands, bids):
    table = seated("spades", [100] * 4, deck=" ".join(hands), cards=2, rounds=1)
    for seat, tricks in enumerate(bids):
        table.play(seat, Bid(tricks))
    return table


def test_a_spade_trumps_and_level_scores_have_no_winner():
    table = after_bids(["Ah 3s", "2s 4c", "Kh 5d", "3h 9c"], [1, 1, 1, 1])
    assert table.refusal(0, PlayCard("3s")) == "illegal_move"
    for seat, card in (0, "Ah"), (1, "2s"), (2, "Kh"), (3, "3h"), (1, "4c"), (2, "5d"), (3, "9c"), (0, "3s"):
        table.play(seat, PlayCard(card))
    result = table.state.last_result
    assert (result.winners, result.scores) == ((), {"0": -20, "1": -20, "2": -20, "3": -20})


@pytest.mark.parametrize(
    ("bids", "taken", "bags", "points"),
    [((4, 2), (3, 4), 0, 61), ((4, 2), (3, 2), 0, -60), ((4, 0), (4, 0), 0, 140), ((4, 0), (3, 1), 0, -139),
     ((4, 2), (4, 4), 8, -38)],
)  # fmt: skip
def test_a_round_is_scored(bids, taken, bags, points):
    by_seat = [dict(zip((0, 2), numbers, strict=True)) for numbers in (bids, taken)]
    assert tally(SpadesState(bids=by_seat[0], taken=by_seat[1], bags=(bags, 0)), team=0).points == points


def test_the_table_plays_on_for_one_leaver_and_a_team_that_has_left_concedes():
    table = after_bids(["Ah 3s", "2s 4c", "Kh 5d", "3h 9c"], [1, 1, 1, 1]).play(0, Leave())
    table.run(Lane.CHORE)
    assert [one.card for one in table.view().state.trick] == ["Ah"]
    table.play(2, Leave()).settle()
    assert (table.state.last_result.winners, table.stacks) == ((1, 3), [110, 110])


@pytest.mark.parametrize("law", LAWS)
def test_it_obeys(law):
    check(GAME, law)
