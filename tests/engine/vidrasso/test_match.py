import re
from pathlib import Path

import pytest

from engine.messages import Malformed
from engine.table.commands import Leave
from engine.table.events import EscrowPaid
from engine.testing import seated
from engine.vidrasso import GAME
from engine.vidrasso.messages import ChooseRank, ChooseSuit, Play, SetAside, Tally, TrickWon
from tests.engine.vidrasso.deals import (
    ANN,
    BOB,
    LEVEL,
    LOPSIDED,
    at_first_trick,
    dealt,
    deck,
    lopsided_round,
    played_out,
    with_trumps,
)


def test_a_round_is_seventeen_tricks_and_each_player_scores_their_own_set_aside():
    table = lopsided_round()
    state = table.view().state
    assert (len(table.events(TrickWon)), state.last_trick.cards) == (17, ("9d", "9s"))
    assert state.scoring == {
        ANN: Tally(ANN, set_aside="Ac", from_tricks=152, from_set_aside=1, score=153),
        BOB: Tally(BOB, set_aside="9h", from_tricks=18, from_set_aside=9, score=27),
    }
    assert (state.scores, state.points) == ({ANN: 153, BOB: 27}, {ANN: 152, BOB: 18})


def test_a_gift_is_scored_by_the_opponent():
    assert lopsided_round(set_aside="gift").view().state.scoring == {
        ANN: Tally(ANN, set_aside="Ac", from_tricks=152, from_set_aside=9, score=161),
        BOB: Tally(BOB, set_aside="9h", from_tricks=18, from_set_aside=1, score=19),
    }


def test_the_finished_round_stays_on_show_until_the_other_player_deals():
    table = lopsided_round(pause_ms=700)
    view = table.view()
    assert (view.status, view.to_act, view.next_deal_at) == ("playing", [], table.now + 700)
    assert (view.state.round, view.state.phase, view.state.trump_suit) == (1, "scored", "c")
    state = table.deal().view().state
    assert (state.round, state.dealer, state.leader, table.view().to_act) == (2, ANN, BOB, [BOB])
    assert (state.scores, state.points) == ({ANN: 153, BOB: 27}, {ANN: 0, BOB: 0})
    assert (state.trump_suit, state.trump_rank, state.last_trick, state.scoring) == (None,) * 4


@pytest.mark.parametrize("drawn", [ANN, BOB])
def test_every_match_draws_for_its_first_dealer(drawn):
    table = lopsided_round(target=100).fix_lots(drawn).deal()
    view = table.view()
    assert (view.game_number, view.state.round, view.state.dealer) == (2, 1, drawn)
    assert view.state.scores == {ANN: 0, BOB: 0}


def test_the_trailer_picks_first_even_as_dealer():
    table = dealt(LOPSIDED[::-1], trump_choice="trailer")
    played_out(table.play(ANN, ChooseRank(9)).play(BOB, ChooseSuit("c"))).deal()
    state = table.view().state
    assert state.scores[ANN] < state.scores[BOB]
    assert (state.dealer, table.view().to_act, len(table.legal(ANN))) == (ANN, [ANN], 4 + 9)


def test_the_published_match_goes_to_300_for_both_stakes():
    table = lopsided_round().deal(deck(LOPSIDED[::-1]))
    assert (table.stacks, table.view().escrow) == ([900, 900], 200)
    table.play(BOB, ChooseSuit("c")).play(ANN, ChooseRank(9), SetAside("Ac")).play(BOB, SetAside("9h"))
    view = played_out(table).view()
    assert view.state.scores[ANN] >= 300
    assert sum(view.state.scores.values()) == 360
    assert (view.last_result.winners, view.last_result.reason) == ((ANN,), "target_reached")
    assert table.settle() == [EscrowPaid(ANN, "ann", 200)]


@pytest.mark.parametrize(("target", "status"), [(153, "settling"), (154, "playing")])
def test_reaching_the_target_exactly_is_enough(target, status):
    assert lopsided_round(target=target).view().status == status


def test_the_target_is_checked_only_when_a_round_ends_and_the_higher_score_wins():
    table = lopsided_round(target=10)
    assert (len(table.events(TrickWon)), table.view().last_result.winners) == (17, (ANN,))


def test_a_level_score_at_the_target_means_another_round():
    table = played_out(dealt(LEVEL, target=90))
    assert (table.view().state.scores, table.view().status) == ({ANN: 90, BOB: 90}, "playing")
    view = played_out(table.deal(deck(LOPSIDED))).view()
    assert (view.state.round, view.last_result.winners) == (2, (BOB,))


def test_a_match_may_be_played_for_nothing():
    table = lopsided_round(stake=0, target=100)
    table.settle()
    assert (table.stacks, table.view().last_result.winners) == ([1000, 1000], (ANN,))


@pytest.mark.parametrize(
    "choice",
    [
        {"stake": -1},
        {"target": 0},
        {"target": 10_001},
        {"set_aside": "both"},
        {"trump_choice": ""},
        {"seats": 3},
    ],
)
def test_a_table_refuses_options_out_of_bounds(choice):
    with pytest.raises(Malformed):
        seated("vidrasso", **choice)


MOMENTS = {
    "before the suit": dealt,
    "before the rank": lambda: dealt().play(ANN, ChooseSuit("h")),
    "before setting aside": with_trumps,
    "with one card set aside": lambda: with_trumps().play(ANN, SetAside("As")),
    "before a lead": at_first_trick,
    "in a trick": lambda: at_first_trick().play(ANN, Play("3d")),
    "between rounds": lopsided_round,
}


@pytest.mark.parametrize("moment", MOMENTS)
@pytest.mark.parametrize(("leaver", "stayer", "name"), [(ANN, BOB, "bob"), (BOB, ANN, "ann")])
def test_leaving_resigns_the_match(moment, leaver, stayer, name):
    table = MOMENTS[moment]().play(leaver, Leave())
    view = table.view()
    assert (view.state.phase, view.state.resigned, view.to_act) == ("resigned", leaver, [])
    assert (view.last_result.winners, view.last_result.reason) == ((stayer,), "resigned")
    assert table.settle() == [EscrowPaid(stayer, name, 200)]


def test_too_many_time_outs_resign_the_match():
    assert dealt(max_timeouts=1).time_out().view().state.resigned == ANN


PAGES = "engine/vidrasso/rules.md", "docs/games/vidrasso.md"


def test_the_page_names_every_option_move_record_and_field():
    page = "".join((Path(__file__).parents[3] / path).read_text() for path in PAGES)
    names = {kind.TYPE for kind in (*GAME.moves, *GAME.events)}
    names |= {*GAME.options.__struct_fields__, *GAME.public_state.__struct_fields__}
    assert names - set(re.findall(r'[`"](\w+)[`"]', page)) == set()
