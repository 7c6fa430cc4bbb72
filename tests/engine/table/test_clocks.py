import pytest

from engine.messages import SERVICE, Lane
from engine.table import commands as c
from engine.table import events as e
from engine.table.settings import DAY_MS
from engine.testing import START, seated
from engine.videtwolle.messages import Build, Discard, Ready
from tests.engine.high_card import Bid, Wave


def timed(game="videtwolle", **choices):
    return seated(game, turn_ms=10_000, **choices)


def test_a_time_out_is_due_at_the_deadline_and_not_before():
    table = timed()
    assert table.due(Lane.CLOCK).at == table.view().deadline == START + 10_000
    assert table.wait(9_999).refusal(SERVICE, c.CheckClocks()) == "nothing_due"
    assert table.wait(1).run_due().events(e.TurnTimedOut) == [e.TurnTimedOut(0, START + 10_000)]
    assert table.refusal(SERVICE, c.CheckClocks()) == "nothing_due"


def test_a_move_at_its_deadline_loses_even_if_no_worker_has_run():
    assert timed().wait(9_999).refusal(0, Build()) is None
    assert timed().wait(10_000).refusal(0, Build()) == "stale_turn"


def test_a_late_worker_gives_the_next_player_a_whole_turn():
    table = timed().wait(60_000).run_due()
    assert (table.view().to_act, table.view().deadline) == ([1], table.now + 10_000)


def test_without_a_timer_nobody_times_out():
    table = seated("videtwolle", turn_ms=None)
    assert table.view().deadline is None
    assert table.wait(DAY_MS - 1).run_due().refusal(0, Build()) is None


def test_time_never_runs_backwards():
    table = timed().wait(-5000).play(0, Build())
    assert (table.state.at, table.view().deadline) == (START, START + 10_000)


def test_the_bank_is_drawn_on_only_after_the_turns_own_time():
    table = timed(bank_ms=5000)
    assert table.view().deadline == START + 15_000
    assert table.wait(10_000).play(0, Build()).view().seats[0].bank_ms == 5000
    table.wait(12_000).play(0, Discard(table.hand(0)[0]))
    assert [seat.bank_ms for seat in table.view().seats] == [3000, 5000]
    assert table.play(1, Ready()).view().deadline == table.now + 13_000


def test_a_time_out_empties_the_bank_and_the_next_game_refills_it():
    table = timed(bank_ms=5000).time_out()
    assert table.view().seats[0].bank_ms == 0
    assert table.play(1, Ready()).deal().view().seats[0].bank_ms == 5000


def test_an_outage_extends_the_clock_once_by_an_event_that_names_it():
    table = timed().wait(4000).outage(300_000).run_due()
    assert table.events(e.ClockExtended) == [e.ClockExtended(0, START + 4000, table.now, table.now + 6000)]
    assert table.wait(5999).run_due().events(e.TurnTimedOut) == []
    assert table.wait(1).run_due().events(e.TurnTimedOut) == [e.TurnTimedOut(0, table.now)]
    assert len(table.events(e.ClockExtended)) == 1


def test_a_move_after_an_outage_counts_before_any_worker_has_run_and_spares_the_bank():
    table = timed(bank_ms=5000).wait(4000).outage(300_000).play(0, Build())
    assert table.view().seats[0].bank_ms == 5000


@pytest.mark.parametrize(("gap_ms", "after_ms"), [(2000, 10_000), (2001, 12_001)])
def test_only_a_gap_of_over_two_seconds_extends_a_clock(gap_ms, after_ms):
    assert timed().outage(gap_ms).time_out().now == START + after_ms


def test_outages_add_up():
    assert timed().wait(9000).outage(5000).wait(500).outage(7000).time_out().now == START + 22_000


def test_an_outage_after_the_deadline_or_before_the_turn_extends_nothing():
    assert timed().wait(10_000).outage(5000).refusal(0, Build()) == "stale_turn"
    table = timed().outage(5000).play(0, Build())
    assert table.time_out().now == START + 15_000


def test_a_clock_that_starts_during_an_outage_gains_only_the_overlap():
    table = timed().play(0, Ready()).play(1, Ready()).outage(60_000).wait(-20_000).deal()
    assert table.wait(table.gaps[0].end - table.now).time_out().now == table.gaps[0].end + 10_000


def test_nobody_times_out_while_the_service_is_out_of_reach():
    table = timed().wait(60_000)
    table.reachable_at = START + 9_999
    assert table.refusal(SERVICE, c.CheckClocks()) == "nothing_due"
    table.reachable_at = START + 10_000
    assert table.refusal(SERVICE, c.CheckClocks()) is None


def test_a_move_that_answers_a_past_decision_is_stale():
    table = timed()
    turn = table.view(0).you.turn
    table.play(0, Build(turn=turn))
    assert table.refusal(0, Discard(table.hand(0)[0], turn=turn)) == "stale_turn"


def test_a_build_from_the_last_game_is_stale_and_costs_nothing():
    table = timed().play(0, Ready())
    turn = table.view(1).you.turn
    stacks = table.time_out().deal().stacks
    assert table.view().to_act == [1]
    assert (table.refusal(1, Build(turn=turn)), table.stacks) == ("stale_turn", stacks)


def test_two_seats_can_answer_at_once():
    table = timed("high_card")
    first, second = (table.view(seat).you.turn for seat in (0, 1))
    assert table.view().to_act == [0, 1]
    assert table.wait(3000).play(0, Bid(2, turn=first)).view().deadline == START + 10_000
    assert table.refusal(1, Bid(2, turn=second)) is None


def test_an_aside_leaves_the_clock_and_the_decision_alone():
    table = timed("high_card")
    turn = table.view(0).you.turn
    view = table.wait(3000).play(0, Wave()).view(0)
    assert (view.seats[0].deadline, view.you.turn) == (START + 10_000, turn)


def test_too_many_time_outs_in_a_row_count_as_leaving():
    table = timed(max_timeouts=2).play(1, Ready()).time_out().deal().play(1, Ready()).time_out()
    table.settle()
    assert [(left.player, left.reason) for left in table.events(e.PlayerLeft)] == [("ann", "timed_out")]


def test_a_move_breaks_a_run_of_time_outs():
    table = timed(max_timeouts=2).play(1, Ready()).time_out().deal().play(1, Ready())
    view = table.play(0, Build()).time_out().view()
    assert (view.seats[0].timeouts, view.seats[0].leaving) == (1, False)
