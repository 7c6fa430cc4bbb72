import pytest

from engine.messages import SERVICE, Lane, Malformed, Order
from engine.table import check_buy_in, decide
from engine.table import commands as c
from engine.table import events as e
from engine.testing import Driver, seated
from engine.videtwolle.messages import Ready
from tests.engine.high_card import Bid, Wave


def finish(table):
    for seat in table.state.dealt.players:
        if table.legal(seat):
            table.play(seat, Ready())
    return table


def test_a_table_needs_only_a_game():
    view = Driver("videtwolle").view()
    assert (view.name, view.status, view.max_seats, view.state) == ("Videtwolle", "waiting", 4, None)
    assert (view.turn_ms, view.bank_ms, view.pause_ms, view.max_timeouts) == (30_000, 0, 5000, 5)
    assert view.options == {"build_cost": 10, "build_cap": 10}


@pytest.mark.parametrize(
    ("game", "choices", "code"),
    [
        ("snap", {}, "unknown_game"),
        ("videtwolle", {"seats": 9}, "invalid_request"),
        ("videtwolle", {"build_cost": 0}, "invalid_request"),
        ("videtwolle", {"build_cost": True}, "invalid_request"),
        ("videtwolle", {"build_cap": 101}, "invalid_request"),
        ("videtwolle", {"jokers": True}, "invalid_request"),
        ("videtwolle", {"name": "a\x1b[2J"}, "invalid_name"),
    ],
)
def test_settings_that_the_game_does_not_allow_are_refused(game, choices, code):
    with pytest.raises(Malformed) as refused:
        Driver(game, **choices)
    assert refused.value.code == code


def test_a_sitter_gets_the_seat_they_ask_for_or_the_lowest_free():
    table = Driver("videtwolle").sit("ann", seat=2).sit("bob").sit("cat")
    assert [(seat.seat, seat.name) for seat in table.view().seats] == [(0, "Bob"), (1, "Cat"), (2, "Ann")]


@pytest.mark.parametrize(
    ("player", "buy_in", "code"),
    [
        ("ann", c.Sit(50), "already_seated"),
        ("bob", c.Sit(50, seat=0), "seat_taken"),
        ("bob", c.Sit(50, seat=4), "no_such_seat"),
        ("bob", c.Sit(0), "buy_in_too_small"),
        ("bob", c.TopUp(50), "not_seated"),
    ],
)
def test_a_buy_in_that_is_turned_away_is_recorded_so_that_the_wallet_can_refund(player, buy_in, code):
    table = Driver("videtwolle").sit("ann", 100)
    assert check_buy_in(table.state, player, buy_in, table.now).code == code
    table.play(player, buy_in)
    [rejected] = table.events(e.BuyInRejected)
    assert (rejected.player, rejected.amount, rejected.code) == (player, c.cost(buy_in), code)
    assert table.stacks == [100]


def test_a_buy_in_needs_a_wallet_behind_it():
    table = Driver("videtwolle")
    assert decide(table.state, Order("ann", c.Sit(100)), table.inputs()).code == "insufficient_funds"


def test_a_game_for_no_stake_needs_no_isk():
    assert seated("high_card", [0, 0], stake=0).view().status == "playing"


def test_the_first_game_starts_when_the_last_seat_is_taken():
    table = seated("videtwolle", seats=3)
    assert (table.view().status, table.due(Lane.CHORE)) == ("waiting", None)
    assert table.sit("cat").view().status == "playing"
    assert table.refusal("dan", c.Sit(50)) == "table_full"


def test_a_full_table_starts_once_two_can_play():
    table = seated("videtwolle", [100, 5])
    assert table.view().status == "waiting"
    assert table.play(1, c.TopUp(5)).view().status == "playing"


def test_the_host_may_start_early_with_two_players():
    table = Driver("videtwolle").sit("ann")
    assert table.refusal("ann", c.Start()) == "not_enough_players"
    assert table.sit("bob").play("ann", c.Start()).view().status == "playing"
    assert table.refusal("ann", c.Start()) == "already_started"


@pytest.mark.parametrize("command", [c.Start(), c.Kick(0), c.Close()])
def test_only_the_host_may_start_kick_and_close(command):
    assert seated("videtwolle", seats=3).refusal("bob", command) == "not_host"


def test_the_host_is_the_creator_and_then_the_longest_seated():
    table = Driver("videtwolle").sit("cat", seat=3).sit("bob")
    assert table.view().host == "ann"
    assert table.sit("ann").play("ann", c.Leave()).sit("ann").view().host == "cat"


def test_players_and_workers_cannot_send_each_others_commands():
    table = finish(seated("videtwolle"))
    assert table.refusal("ann", c.Settle()) == table.refusal(SERVICE, c.Leave()) == "unknown_command"
    assert table.refusal("ann", Bid(2)) == "unknown_command"


def test_a_latecomer_waits_for_the_next_game():
    table = seated("videtwolle", seats=3).play("ann", c.Start()).sit("cat")
    assert table.refusal("cat", Ready()) == "not_dealt_in"
    assert table.refusal("dan", Ready()) == "not_seated"
    assert len(finish(table).deal().hand("cat")) == 5


def test_sitting_out_and_in_count_from_the_next_game():
    table = seated("videtwolle", [100] * 3).play(1, c.SitOut())
    assert table.legal(1) == [Ready()]
    assert finish(table).deal().play(1, c.SitIn()).hand(1) == []
    assert len(finish(table).deal().hand(1)) == 5


def test_commands_that_change_nothing_are_refused():
    table = seated("videtwolle").play(0, c.SitOut(), c.CommitEntropy("a" * 64), c.Kick(1), c.Close())
    for command in c.SitOut(), c.CommitEntropy("a" * 64), c.Kick(1), c.Close():
        assert table.refusal(0, command) == "no_change"
    assert seated("videtwolle").refusal(0, c.SitIn()) == "no_change"


def test_leaving_between_games_sends_the_stack_home_until_a_wallet_confirms():
    table = Driver("videtwolle").sit("ann", 70).play("ann", c.Leave())
    [(transfer, outgoing)] = table.state.outbox.items()
    assert (outgoing.player, outgoing.amount, table.stacks) == ("ann", 70, [])
    assert table.run(Lane.TRANSFER) == [e.TransferConfirmed(transfer)]
    assert table.refusal(SERVICE, c.ConfirmTransfer(transfer)) == "nothing_due"


def test_a_leavers_seat_is_held_until_the_game_is_settled_and_their_winnings_follow_them():
    table = seated("videtwolle", [100, 100], deck="WP1").play(0, c.Leave())
    assert table.refusal("cat", c.Sit(50)) == "table_full"
    assert {table.refusal(0, command) for command in (Ready(), c.Leave(), c.TopUp(5))} == {"leaving"}
    finish(table).settle()
    [left] = table.events(e.PlayerLeft)
    assert (left.player, left.amount) == ("ann", 110)


def test_the_next_sitter_does_not_inherit_a_leavers_cards():
    table = finish(seated("videtwolle").play(0, c.Leave()))
    table.settle()
    assert table.sit("cat").view("cat").you.seat == 0
    assert (table.hand("cat"), table.view("ann").you) == ([], None)


def test_a_kicked_player_plays_their_game_out():
    table = seated("videtwolle").play("ann", c.Kick(1), Ready())
    assert table.view().to_act == [1]
    table.play("bob", Ready()).settle()
    assert [(left.player, left.reason) for left in table.events(e.PlayerLeft)] == [("bob", "kicked")]


def test_a_kick_between_games_frees_the_seat_at_once():
    table = seated("videtwolle", seats=3).play("ann", c.Kick(1))
    assert list(table.state.seats) == [0]
    assert table.refusal("ann", c.Kick(1)) == "seat_empty"


def test_commands_other_than_moves_have_a_budget_for_each_player_and_game():
    table = seated("videtwolle").play(0, *[c.TopUp(1)] * 30)
    assert table.refusal(0, c.SitOut()) == table.refusal(0, c.TopUp(1)) == "too_many_commands"
    assert table.refusal(1, c.TopUp(1)) is None
    assert finish(table).deal().refusal(0, c.SitOut()) is None


def test_a_games_asides_share_that_budget_which_each_hand_renews():
    table = seated("high_card").play(0, *[Wave()] * 30)
    assert table.refusal(0, Wave()) == "too_many_commands"
    while table.view().to_act:
        table.time_out()
    assert table.deal().refusal(0, Wave()) is None


def test_a_player_who_has_spent_the_budget_can_still_leave():
    table = seated("videtwolle").play(0, *[c.TopUp(1)] * 30)
    assert table.refusal(0, c.Leave()) is None
