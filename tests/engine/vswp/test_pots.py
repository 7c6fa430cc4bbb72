import msgspec

from engine.table.commands import Leave
from engine.table.events import EscrowPaid
from engine.vswp import messages as m
from engine.vswp.messages import AgreeToEnd, Bet, Call, Check, Fold, Multiply
from engine.vswp.pots import Pot, divide
from tests.engine.test_story import told
from tests.engine.vswp.hands import check_to, dealt, in_turn, on_turn, public, with_chips

BEST, GOOD, POOR, WORST = "9d 9h", "Kd Ks", "Th 8d", "Jd 3c"
TIED = ("8c Ts", "8d Th", "8h Td")


def test_three_who_tie_for_100_each_share_the_1_and_2_of_those_who_folded():
    table = with_chips(dealt(*TIED, "Jd 3c", "Js 3h", button=1, min_bet=1), 100, 100, 100, 50, 50)
    in_turn(table, Bet(1), Call(), Call(), Call(), Call())
    in_turn(table, Fold(), Bet(1), Call(), Call(), Call())
    in_turn(table, Fold(), Bet(98), Call(), Call())
    assert [pot.amount for pot in public(table).won] == [303]
    assert public(table).chips == {0: 101, 1: 101, 2: 101, 3: 49, 4: 48}


def test_all_in_for_50_120_and_200_with_a_fourth_folded_after_20():
    table = with_chips(dealt(BEST, GOOD, POOR, WORST), 50, 120, 200, 500)
    in_turn(table, Bet(20), Call(), Call(), Call())
    in_turn(table, Bet(180), Fold(), Call(), Call())
    assert [(pot.amount, pot.contenders) for pot in public(table).won] == [(170, (0, 1, 2)), (140, (1, 2))]
    assert table.events(m.ChipsReturned) == [m.ChipsReturned(seat=2, amount=80)]
    assert "Bob wins a side pot of 140 chips (contested by Bob and Cat), with the best score." in told(table)
    assert (public(table).chips, public(table).pot) == ({0: 170, 1: 140, 2: 80, 3: 480}, 0)


def test_chips_beyond_every_live_players_reach_go_back():
    assert divide({0: 30, 1: 100, 2: 100}, live=[0]) == ([Pot(90, (0,))], {1: 70, 2: 70})


def test_the_view_shows_a_side_pot_as_it_forms():
    table = in_turn(with_chips(dealt(BEST, GOOD, POOR), 30, 500, 500), Bet(100), Call())
    assert public(table).pots == [Pot(60, (0, 1, 2)), Pot(70, (1, 2))]


def test_an_odd_chip_goes_to_the_first_winner_after_the_button():
    table = dealt(TIED[0], TIED[1], WORST, button=0, ante=1)
    check_to(in_turn(table, Fold()), "pants")
    assert public(table).won[0].shares == (m.Share(seat=1, amount=2), m.Share(seat=0, amount=1))


def test_a_hand_won_by_a_fold_shows_no_pit_cards():
    table = in_turn(dealt(BEST, GOOD, ante=5), Bet(10), Multiply("spin"), Fold())
    assert public(table).chips == {0: 9985, 1: 10_015}
    public_parts = [msgspec.structs.replace(e, secret=None) if hasattr(e, "secret") else e for e in table.log]
    shown = msgspec.json.encode([table.view(), public_parts]).decode()
    assert [card for card in f"{BEST} {GOOD}".split() if f'"{card}"' in shown] == []


def test_the_player_with_all_the_chips_takes_the_escrow():
    table = in_turn(dealt(GOOD, BEST), Bet(10_000), Call())
    assert table.settle() == [EscrowPaid(seat=1, player="bob", amount=200)]


def test_a_player_with_no_chips_is_out_and_the_button_passes_them_by():
    table = in_turn(with_chips(dealt(BEST, WORST, GOOD), 500, 50, 500), Fold(), Bet(50), Call()).deal()
    assert (public(table).players, public(table).button, table.hand(1)) == ((0, 2), 2, [])
    assert table.refusal(1, AgreeToEnd()) == "out_of_game"


def test_after_the_last_hand_leaders_who_tie_share_the_escrow():
    table = check_to(dealt(TIED[0], TIED[1], WORST, max_hands=1, ante=10, stake=5), "pants")
    assert table.settle() == [EscrowPaid(0, "ann", 8), EscrowPaid(1, "bob", 7)]


def test_once_all_agree_the_game_ends_with_the_hand():
    table = dealt(GOOD, BEST).play(1, AgreeToEnd()).play(0, AgreeToEnd())
    assert (table.view().status, table.refusal(0, AgreeToEnd())) == ("playing", "no_change")
    result = in_turn(table, Bet(10), Call(), Check(), Fold()).view().last_result
    assert (result.winners, result.reason) == ((0,), "agreed")


def test_agreement_between_hands_ends_the_game_at_once():
    table = in_turn(dealt(GOOD, BEST), Fold()).play(0, AgreeToEnd()).play(1, AgreeToEnd())
    assert table.view().last_result.winners == (0, 1)


def test_leaving_out_of_turn_folds_and_forfeits_and_play_goes_on():
    table = in_turn(dealt(BEST, GOOD, POOR), Bet(10))
    deadline = table.view().deadline
    table.wait(5).play(2, Leave())
    assert (on_turn(table), table.view().deadline) == (0, deadline)
    assert (public(table).chips[2], public(table).forfeited, public(table).pot) == (0, 9990, 10)


def test_a_leaver_who_is_all_in_stays_for_the_hand_and_then_forfeits():
    table = in_turn(with_chips(dealt(POOR, GOOD, BEST), 500, 500, 50), Bet(50)).play(2, Leave())
    check_to(table, "pants")
    assert public(table).won[0].shares == (m.Share(seat=2, amount=150),)
    assert (public(table).players, public(table).forfeited) == ((0, 1), 150)


def test_a_leaver_who_wins_every_chip_left_has_won_the_game():
    table = in_turn(dealt(BEST, GOOD), Bet(10_000)).play(0, Leave()).play(1, Call())
    assert table.view().last_result.winners == (0,)


def test_when_the_only_opponent_leaves_between_hands_the_game_is_won():
    assert in_turn(dealt(BEST, GOOD), Fold()).play(1, Leave()).view().last_result.winners == (0,)


def test_antes_that_put_everyone_all_in_are_dealt_out():
    table = dealt(BEST, GOOD, chips=5, ante=9)
    assert (table.view().last_result.winners, public(table).chips) == ((0,), {0: 10, 1: 0})
