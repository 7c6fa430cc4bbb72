import pytest
from msgspec.structs import replace

from engine.messages import Private
from engine.table.events import TurnTimedOut
from engine.testing.conformance.contents import leaves
from engine.vidrasso.cards import DECK
from engine.vidrasso.messages import (
    CardSetAside,
    ChooseRank,
    ChooseSuit,
    Play,
    RoundScored,
    SetAside,
    StrawmanTurnedUp,
    TrickWon,
)
from engine.vidrasso.view import SeenPile
from tests.engine.vidrasso.deals import ANN, BOB, at_first_trick, dealt, played_out, trick, with_trumps

SUITS = [ChooseSuit(suit) for suit in "cdhs"]
RANKS = [ChooseRank(rank) for rank in range(1, 10)]


def plays(cards):
    return [Play(card) for card in cards.split()]


def test_each_player_gets_five_covered_piles_and_eight_in_hand():
    table = dealt()
    state = table.view().state
    assert table.hand(ANN) == ["Ac", "3c", "6d", "8d", "2h", "3h", "7h", "As"]
    assert state.strawmen == {ANN: ("3d", "4d", "5d", "Ah", "2s"), BOB: ("7d", "3s", "4s", "5s", "6s")}
    assert state.piles[BOB] == [SeenPile(card, face_down=True) for card in state.strawmen[BOB]]
    assert (state.round, state.dealer, state.phase, state.hand_sizes) == (1, BOB, "trumps", {ANN: 8, BOB: 8})


def test_the_non_dealer_picks_the_suit_and_then_the_dealer_the_rank():
    table = dealt()
    assert (table.legal(ANN), table.legal(BOB)) == (SUITS, [])
    assert table.refusal(BOB, ChooseRank(7)) == "not_your_turn"
    assert table.refusal(ANN, ChooseRank(7)) == "wrong_choice"
    assert table.refusal(ANN, ChooseSuit("x")) == "unknown_suit"
    table.play(ANN, ChooseSuit(" H"))
    assert (table.legal(ANN), table.legal(BOB)) == ([], RANKS)
    assert table.refusal(BOB, ChooseSuit("c")) == "wrong_choice"
    state = table.play(BOB, ChooseRank(7)).view().state
    assert (state.trump_suit, state.trump_rank, state.phase) == ("h", 7, "set_aside")


@pytest.mark.parametrize(("first", "left"), [(ChooseSuit("d"), RANKS), (ChooseRank(3), SUITS)])
def test_a_level_non_dealer_counts_as_the_trailer_and_leaves_the_other_choice(first, left):
    table = dealt(trump_choice="trailer")
    assert (table.legal(ANN), table.legal(BOB)) == (SUITS + RANKS, [])
    table.play(ANN, first)
    assert (table.legal(ANN), table.legal(BOB)) == ([], left)
    assert table.play(BOB, left[0]).view().state.phase == "set_aside"


def test_a_random_suit_is_drawn_by_lot_and_the_dealer_still_picks_the_rank():
    table = dealt(trump_choice="random", lots=[3])
    assert (table.view().state.trump_suit, table.legal(ANN), table.legal(BOB)) == ("s", [], RANKS)


@pytest.mark.parametrize(
    ("reach", "move"),
    [
        (dealt, SetAside("Ac")),
        (dealt, Play("Ac")),
        (with_trumps, ChooseSuit("c")),
        (with_trumps, Play("Ac")),
        (at_first_trick, ChooseRank(2)),
        (at_first_trick, SetAside("Ac")),
        (lambda: played_out(dealt()), Play("Ac")),
    ],
)
def test_a_move_waits_for_its_phase(reach, move):
    assert reach().refusal(ANN, move) == "wrong_phase"


def test_one_card_is_set_aside_and_it_comes_from_the_hand():
    table = with_trumps()
    assert table.refusal(ANN, SetAside("3d")) == "not_from_hand"
    assert table.refusal(ANN, SetAside("9s")) == "card_not_held"
    assert table.refusal(ANN, SetAside("Ks")) == "unknown_card"
    state = table.play(ANN, SetAside(" a S")).view().state
    assert (state.set_aside, state.hand_sizes) == ([ANN], {ANN: 7, BOB: 8})
    assert "As" not in table.hand(ANN)
    assert table.refusal(ANN, SetAside("Ac")) == "already_set_aside"


@pytest.mark.parametrize("order", [(ANN, BOB), (BOB, ANN)])
def test_cards_set_aside_at_once_both_count(order):
    table = with_trumps()
    assert table.view().to_act == [ANN, BOB]
    sent = {seat: replace(table.legal(seat)[0], turn=table.view(seat).you.turn) for seat in order}
    for seat in order:
        table.play(seat, sent[seat])
    view = table.view()
    assert (view.state.set_aside, view.state.phase, view.to_act) == ([ANN, BOB], "tricks", [ANN])
    assert table.refusal(ANN, Play("3d", turn=sent[ANN].turn)) == "stale_turn"


def test_each_player_sets_aside_on_their_own_clock():
    table = with_trumps(turn_ms=1000, bank_ms=500)
    deadline = table.now + 1500
    table.wait(1200).play(ANN, SetAside("As"))
    assert (table.view().to_act, table.view().deadline) == ([BOB], deadline)
    table.time_out()
    assert table.events(TurnTimedOut) == [TurnTimedOut(BOB, deadline)]
    assert [seat.bank_ms for seat in table.view().seats] == [300, 0]


def test_the_non_dealer_leads_any_card_from_hand_or_face_up():
    table = at_first_trick()
    assert table.legal(ANN) == plays("Ac 3c 3d 4d 5d 6d 8d Ah 2h 3h 7h 2s")
    assert table.refusal(BOB, Play("2c")) == "not_your_turn"
    assert table.refusal(ANN, Play("As")) == "card_not_held"


def test_a_face_up_strawman_of_the_suit_led_obliges_its_owner_to_follow_or_trump():
    table = at_first_trick().play(ANN, Play("3D "))
    assert (table.view().state.trick, table.view().state.leader) == (("3d",), ANN)
    assert table.legal(BOB) == plays("7c 7d 6h 8h 9h 7s")
    assert table.refusal(BOB, Play("2c")) == "must_follow"


def test_a_player_without_the_suit_led_may_play_anything_and_a_face_down_card_does_not_count():
    table = at_first_trick()
    trick(table, "3d", "7d")  # turns up Bob's Ad, and he still has 2d and 9d face down
    trick(table, "Ad", "2h")
    table.play(ANN, Play("6d"))
    assert table.legal(BOB) == plays("2c 7c 6h 8h 9h 3s 4s 5s 6s 7s 8s")
    assert table.play(BOB, Play("3s")).view().state.last_trick.winner == ANN


def test_the_winner_takes_the_points_in_public_and_leads():
    table = at_first_trick()
    state = trick(table, "8d", "9h")
    assert state.last_trick == TrickWon(BOB, leader=ANN, cards=("8d", "9h"), points=17, reason="trump_suit")
    assert (state.points, state.tricks_won) == ({ANN: 0, BOB: 17}, {ANN: 0, BOB: 1})
    assert (state.scores, state.hand_sizes) == ({ANN: 0, BOB: 0}, {ANN: 6, BOB: 6})
    assert (state.trick, state.leader, table.view().to_act) == ((), BOB, [BOB])


def test_an_uncovered_card_turns_up_only_once_the_trick_is_over():
    table = at_first_trick().play(ANN, Play("4d"))
    state = table.view().state
    assert (state.piles[ANN][1], state.strawmen[ANN]) == (SeenPile(None, True), ("3d", "5d", "Ah", "2s"))
    table.play(BOB, Play("7d"))
    assert table.events(StrawmanTurnedUp) == [StrawmanTurnedUp(ANN, 1, "5c"), StrawmanTurnedUp(BOB, 0, "Ad")]
    assert table.view().state.piles[ANN][1] == SeenPile("5c", False)
    assert trick(table, "2c", "5c").piles[ANN][1] == SeenPile(None, False)


def test_guessing_at_a_face_down_card_tells_its_owner_nothing():
    table = at_first_trick()
    own, opponents = table.attempt(ANN, Play("4c")), table.attempt(ANN, Play("2c"))
    assert (own.code, own.detail.replace("4c", "2c")) == (opponents.code, opponents.detail)


@pytest.mark.parametrize("viewer", [ANN, BOB, None])
def test_nobody_is_told_of_a_card_before_it_is_face_up_or_theirs(viewer):
    table = at_first_trick()
    known = {*table.view().state.strawmen[ANN], *table.view().state.strawmen[BOB]}
    if viewer is not None:
        known |= {*table.hand(viewer), {ANN: "As", BOB: "9s"}[viewer]}
    assert told(table.log, viewer) == known
    trick(table, "3d", "9h")
    assert told(table.log, viewer) == known | {"9h", "4c"}
    assert set(DECK) & set(leaves(table.view(viewer))) <= known | {"9h", "4c"}


def test_the_cards_set_aside_are_first_named_at_the_scoring():
    log = played_out(at_first_trick()).log
    scoring = [type(event) for event in log].index(RoundScored)
    assert set(DECK) - told(log[:scoring], None) == {"As", "9s"}
    assert told([log[scoring]], None) == {"As", "9s"}


def told(events, seat):
    def readable(event):
        is_theirs = isinstance(event, Private) and event.seat == seat
        return replace(event, secret=None) if hasattr(event, "secret") and not is_theirs else event

    return set(DECK) & set(leaves([readable(event) for event in events]))


def test_time_outs_make_the_first_legal_move_in_every_phase():
    table = dealt().time_out().time_out()
    assert (table.view().state.trump_suit, table.view().state.trump_rank) == ("c", 1)
    while table.view().state.phase == "set_aside":
        table.time_out()
    assert [(event.seat, event.secret.card) for event in table.events(CardSetAside)] == [(0, "Ac"), (1, "2c")]
    assert table.time_out().time_out().view().state.last_trick.cards == ("3c", "7c")


def test_a_time_out_follows_suit_and_may_take_a_strawman():
    table = with_trumps(suit="s", rank=1).play(ANN, SetAside("As")).play(BOB, SetAside("9s"))
    assert table.play(ANN, Play("8d")).time_out().view().state.last_trick.cards == ("8d", "7d")


def test_a_trailer_who_times_out_picks_clubs():
    state = dealt(trump_choice="trailer").time_out().view().state
    assert (state.trump_suit, state.trump_rank) == ("c", None)
