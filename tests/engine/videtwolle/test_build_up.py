import pytest
from msgspec.structs import replace

from engine.game import DeckShuffled
from engine.table.commands import Leave, TopUp
from engine.table.events import EscrowPaid, EscrowRolledOver
from engine.testing import seated
from engine.testing.conformance.contents import leaves
from engine.videtwolle.cards import DECK
from engine.videtwolle.messages import Build, Discard, Ready

WHITE = "WP1 WP2 WP3 WP4 WP5"
RED = "RP1 RP2 RP3 RP4 RP5"
GREEN = "GP1 GP2 GP3 GP4 GP5"


def dealt(*hands, stock="", stacks=None, **choices):
    return seated("videtwolle", stacks or [1000] * len(hands), deck=" ".join([*hands, stock]), **choices)


def build_and_pass(table):
    """The player on turn builds, and discards what they drew."""
    [seat] = table.view().to_act
    drawn = table.play(seat, Build()).hand(seat)[-1]
    table.play(seat, Discard(drawn))
    return drawn


def test_each_player_antes_and_gets_five_cards():
    table = dealt(WHITE, RED, build_cost=25)
    assert (table.stacks, table.view().escrow) == ([975, 975], 50)
    assert (table.hand(0), table.hand(1)) == (WHITE.split(), RED.split())
    assert table.view().state.builds == {0: 0, 1: 0}


def test_a_build_costs_and_draws_and_any_of_the_six_may_go():
    table = dealt(WHITE, RED, stock="GF5").play(0, Build())
    assert (table.stacks, table.view().escrow) == ([980, 990], 30)
    assert table.legal(0) == [Discard(card) for card in [*WHITE.split(), "GF5"]]
    table.play(0, Discard(" wp1"))
    assert table.hand(0) == ["WP2", "WP3", "WP4", "WP5", "GF5"]
    assert table.view().to_act == [1]


def test_the_winner_takes_the_whole_escrow():
    table = dealt(WHITE, RED, stock="GF5").play(0, Ready()).play(1, Build(), Discard("RP1"), Ready())
    assert table.settle() == [EscrowPaid(0, "ann", 30)]
    assert table.stacks == [1020, 980]


def test_escrow_rolls_over_to_the_next_winner_even_a_newcomer():
    table = dealt(RED, GREEN, "RF1 RF2 RF3 RF4 RF5").play(2, Leave()).play(0, Ready()).play(1, Ready())
    assert table.settle() == [EscrowRolledOver(30)]
    table.sit("dan").deal(f"{RED} {GREEN} {WHITE}").play(0, Ready()).play(1, Ready()).play(2, Ready())
    assert table.settle() == [EscrowPaid(2, "dan", 60)]


def test_turns_rise_by_seat_and_skip_those_who_are_ready():
    table = seated("videtwolle", [1000] * 4, lots=[2]).play(0, Ready())
    order = []
    for _ in range(5):
        order += table.view().to_act
        build_and_pass(table)
    assert order == [2, 3, 1, 2, 3]


def test_ready_is_legal_out_of_turn_and_leaves_the_turn_alone():
    table = dealt(WHITE, RED, GREEN)
    deadline = table.view().deadline
    assert table.legal(2) == [Ready()]
    view = table.wait(500).play(2, Ready()).view()
    assert (view.state.ready, view.to_act, view.deadline) == ((2,), [0], deadline)


def test_ready_cannot_be_undone():
    table = dealt(WHITE, RED).play(0, Ready())
    assert table.legal(0) == []
    assert {table.refusal(0, move) for move in (Build(), Ready(), Discard("WP1"))} == {"already_ready"}


def test_a_player_with_six_cards_can_only_discard_one_of_them():
    table = dealt(WHITE, RED).play(0, Build())
    assert table.refusal(0, Ready()) == table.refusal(0, Build()) == "must_discard"
    assert table.refusal(0, Discard("RP1")) == "card_not_held"
    assert table.refusal(0, Discard("XX9")) == "unknown_card"


def test_nobody_builds_out_of_turn_or_discards_without_building():
    table = dealt(WHITE, RED)
    assert table.refusal(1, Build()) == "not_your_turn"
    assert table.refusal(0, Discard("WP1")) == "nothing_to_discard"
    assert table.play(0, Build()).refusal(1, Discard("RP1")) == "nothing_to_discard"


def test_reaching_the_cap_makes_a_player_ready_once_they_have_discarded():
    table = dealt(WHITE, RED, build_cap=1).play(0, Build())
    assert table.view().state.ready == ()
    assert table.play(0, Discard("WP1")).view().state.ready == (0,)


def test_with_a_cap_of_nought_players_can_only_keep_their_hands():
    table = dealt(WHITE, RED, build_cap=0)
    assert table.legal(0) == [Ready()]
    assert table.refusal(0, Build()) == "build_cap_reached"
    assert table.play(0, Ready()).play(1, Ready()).settle() == [EscrowPaid(0, "ann", 20)]


def test_the_first_lead_is_drawn_and_then_moves_on_one_seat_a_game():
    assert {seated("videtwolle", [50] * 3, lots=(), seed=n).view().state.lead for n in range(30)} == {0, 1, 2}
    table = seated("videtwolle", [1000] * 3, lots=[1])
    leads = []
    for _ in range(4):
        leads += table.view().to_act
        table.play(0, Ready()).play(1, Ready()).play(2, Ready()).deal()
    assert leads == [1, 2, 0, 1]


def public(table):
    return [replace(event, secret=None) if hasattr(event, "secret") else event for event in table.log]


def test_nobody_else_can_tell_whether_the_drawn_card_was_kept():
    kept = dealt(WHITE, RED, stock="GF5").play(0, Build(), Discard("WP1"))
    thrown = dealt(WHITE, RED, stock="GF5").play(0, Build(), Discard("GF5"))
    assert public(kept) == public(thrown)
    assert kept.view(1) == thrown.view(1)
    assert kept.view().state.builds == {0: 1, 1: 0}


def test_no_card_is_public_until_all_hands_are_shown():
    table = dealt(WHITE, RED, stock="GF5 GF4").play(0, Build(), Discard("WP1")).play(1, Build()).time_out()
    assert not set(DECK) & set(leaves([public(table), table.view()]))
    shown = table.play(0, Ready()).view().state.showdown.hands
    assert [hand.strength for hand in shown] == [(14, 0, 5), (0, 15, 0)]
    assert set(DECK) & set(leaves(public(table))) == {*table.hand(0), *table.hand(1)}


def test_the_26th_build_of_four_seats_shuffles_the_discards_into_a_new_stock():
    table = seated("videtwolle", [1000] * 4)
    discards = [build_and_pass(table) for _ in range(25)]
    assert (table.view().state.stock, len(table.events(DeckShuffled))) == (0, 1)
    drawn = build_and_pass(table)
    _, reshuffle = table.events(DeckShuffled)
    assert sorted(reshuffle.secret.cards) == sorted(discards)
    assert (reshuffle.counter, reshuffle.secret.cards[0], table.view().state.stock) == (2, drawn, 24)


def test_eight_seats_can_all_build_to_the_cap():
    table = seated("videtwolle", [1000] * 8)
    for _ in range(80):
        build_and_pass(table)
    assert table.view().last_result.escrow == 8 * 110


def test_a_player_who_cannot_pay_the_ante_is_not_dealt_in():
    table = seated("videtwolle", [10, 9, 10])
    assert [seat.dealt_in for seat in table.view().seats] == [True, False, True]
    assert (table.hand(1), table.refusal(1, Ready())) == ([], "not_dealt_in")


def test_a_player_who_cannot_pay_for_a_build_can_only_be_ready():
    table = dealt(WHITE, RED, stacks=[19, 100])
    assert table.legal(0) == [Ready()]
    assert table.refusal(0, Build()) == "insufficient_stack"
    assert table.play(0, TopUp(1)).legal(0) == [Build(), Ready()]


@pytest.mark.parametrize("builds", [[], [Build()]], ids=["holding five", "holding six"])
@pytest.mark.parametrize("how", ["time-out", "leaving"])
def test_an_absent_players_hand_stays_as_it_was_and_can_win(how, builds):
    table = dealt(WHITE, RED, stock="GF5").play(0, *builds)
    table.time_out() if how == "time-out" else table.play(0, Leave())
    assert (table.hand(0), table.view().state.ready) == (WHITE.split(), (0,))
    assert table.play(1, Ready()).settle() == [EscrowPaid(0, "ann", 20 + 10 * len(builds))]


def test_leaving_out_of_turn_does_not_disturb_a_build():
    table = dealt(WHITE, RED, stock="GF5").play(0, Build()).play(1, Leave())
    assert (len(table.hand(0)), table.hand(1), table.view().to_act) == (6, RED.split(), [0])


def test_build_and_discard_each_start_a_fresh_clock():
    table = dealt(WHITE, RED, turn_ms=1000).play(1, Ready())
    assert table.wait(900).play(0, Build()).view().deadline == table.now + 1000
    assert table.wait(900).play(0, Discard("WP1")).view().deadline == table.now + 1000
