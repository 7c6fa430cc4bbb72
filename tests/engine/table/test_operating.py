import pytest

from engine import table as tables
from engine.messages import OPERATOR, SERVICE, Lane
from engine.table import commands as c
from engine.table import events as e
from engine.table.settings import DAY_MS
from engine.testing import START, Driver, seated
from engine.videtwolle.messages import Ready
from tests.services.audit.exports import Stream

GAME = "videtwolle"


def test_only_the_operator_pauses_resumes_or_voids():
    table = seated(GAME)
    assert {table.refusal(0, command()) for command in c.FOR_OPERATOR} == {"not_operator"}
    assert table.refusal(OPERATOR, c.Start()) == "not_host"


def test_a_paused_table_has_nothing_due_and_takes_no_commands():
    table = seated(GAME, turn_ms=1000).play(OPERATOR, c.Pause()).wait(2 * DAY_MS)
    assert (table.view().status, table.view().deadline, table.legal(0)) == ("paused", None, [])
    assert tables.due(table.state) == []
    assert table.refusal(0, Ready()) == table.refusal("cat", c.Sit(100)) == "table_paused"
    assert table.refusal(SERVICE, c.CheckClocks()) == "nothing_due"
    assert table.refusal(OPERATOR, c.Pause()) == "no_change"


def test_resuming_gives_every_clock_its_time_back_and_keeps_the_turn():
    table = seated(GAME, turn_ms=1000)
    turn = table.view(0).you.turn
    table.wait(400).play(OPERATOR, c.Pause()).wait(5000).play(OPERATOR, c.Resume())
    assert table.view().deadline == table.now + 600
    assert table.state.idle.deadline == START + DAY_MS + 5000
    assert table.refusal(OPERATOR, c.Resume()) == "no_change"
    assert table.refusal(0, Ready(turn=turn)) is None


def test_outages_before_and_during_a_pause_are_each_given_back_once():
    table = seated(GAME, turn_ms=1000).wait(400).outage(3000)
    table.play(OPERATOR, c.Pause()).outage(9000).play(OPERATOR, c.Resume())
    resumed_at = table.now
    assert table.state.idle.deadline == START + DAY_MS + 12_000
    assert table.time_out().events(e.TurnTimedOut) == [e.TurnTimedOut(0, resumed_at + 600)]


def test_a_pause_holds_back_the_payout_and_the_next_deal():
    table = seated(GAME, pause_ms=1000).play(0, Ready()).play(1, Ready()).play(OPERATOR, c.Pause())
    assert table.refusal(SERVICE, c.Settle()) == "nothing_due"
    table.play(OPERATOR, c.Resume()).settle()
    table.wait(300).play(OPERATOR, c.Pause()).wait(5000).play(OPERATOR, c.Resume())
    assert table.due(Lane.CHORE).at == table.now + 700


def test_a_void_refunds_this_game_and_leaves_carried_escrow():
    table = seated(GAME, [100, 100], deck="RP1 RF1 RP2 RF2 RP3 RF3 GP1 GF1 GP2 GF2", build_cost=10)
    assert table.play(0, Ready()).play(1, Ready()).settle() == [e.EscrowRolledOver(20)]
    table.deal().play(OPERATOR, c.Pause(), c.Void())
    assert (table.state.last_result.winners, table.state.last_result.reason) == ((), "voided")
    refunds = [e.EscrowRefunded(0, "ann", 10), e.EscrowRefunded(1, "bob", 10)]
    assert table.settle() == [*refunds, e.EscrowRolledOver(20)]
    assert (table.stacks, table.state.paid_in) == ([90, 90], {"ann": 10, "bob": 10})


def test_there_is_nothing_to_void_before_a_game_or_at_a_closed_table():
    table = Driver(GAME)
    assert table.refusal(OPERATOR, c.Void()) == "no_game"
    assert table.play("ann", c.Close()).refusal(OPERATOR, c.Pause()) == "table_closed"


def went_home(table):
    return {left.player: left.amount for left in table.events(e.PlayerLeft)}


def test_the_operator_closes_a_running_table_once_its_game_is_settled():
    table = seated(GAME).play(OPERATOR, c.Close())
    assert (table.view().status, table.view().closing) == ("playing", True)
    table.play(0, Ready()).play(1, Ready()).settle()
    assert table.events(e.TableClosed) == [e.TableClosed("operator")]


def test_not_even_the_operator_calls_off_a_locked_deal_before_its_cards_are_dealt():
    table = Driver(GAME, seats=2).sit("ann", commitment="ab" * 32).sit("bob")
    table.play(OPERATOR, c.Pause(), c.Close())
    assert (len(table.events(e.GameStarted)), table.view().last_result.reason) == (1, "voided")


STAGES = {
    "before a game": lambda: seated(GAME, seats=3),
    "locked": lambda: Driver(GAME, seats=2).sit("ann", commitment="ab" * 32).sit("bob"),
    "playing": lambda: seated(GAME, lots=()),
    "closing": lambda: seated(GAME, lots=()).play(0, c.Close()),
}


@pytest.mark.parametrize("stage", STAGES)
def test_closing_a_paused_table_sends_every_stack_home_whole(stage):
    table = STAGES[stage]().play(OPERATOR, c.Pause()).wait(5000).play(OPERATOR, c.Close()).run_due()
    assert (table.view().status, went_home(table)) == ("closed", {"ann": 1000, "bob": 1000})
    assert table.due(Lane.CLOCK) is None
    assert Stream(table).export().verdict().ok


def test_a_game_that_ended_before_the_pause_is_paid_as_the_table_closes():
    table = seated(GAME, deck="WP1 RF1 WP2 RF2 WP3 RF3 GP1 GF1 GP2 GF2").play(0, Ready()).play(1, Ready())
    table.play(OPERATOR, c.Pause(), c.Close()).run_due()
    assert went_home(table) == {"ann": 1010, "bob": 990}


def test_a_kick_during_a_pause_frees_a_seat_unless_the_game_needs_it():
    table = seated(GAME, seats=3, lots=()).play(0, c.Start()).sit("cat")
    table.play(OPERATOR, c.Pause(), c.Kick(1), c.Kick(2))
    assert (table.view().status, went_home(table)) == ("paused", {"cat": 1000})
    table.play(OPERATOR, c.Void()).settle()
    assert went_home(table) == {"cat": 1000, "bob": 1000}
    assert Stream(table).export().verdict().ok


def test_the_operator_never_runs_out_of_kicks():
    table = Driver(GAME, seats=3)
    for number in range(40):
        table.sit(f"pest {number}").play(OPERATOR, c.Kick(0))
    assert len(went_home(table)) == 40


@pytest.mark.parametrize("before", [[], [c.Pause()], [c.Close()]], ids=["open", "paused", "closed"])
def test_any_table_can_be_unlisted_once(before):
    table = Driver(GAME).play(OPERATOR, *before, c.Unlist())
    assert not table.view().listed
    assert table.refusal(OPERATOR, c.Unlist()) == "no_change"
    assert Stream(table).export().verdict().ok
