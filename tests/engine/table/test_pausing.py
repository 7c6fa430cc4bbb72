"""Pauses that the players agree to."""

import pytest

from engine.messages import OPERATOR, SERVICE, Lane
from engine.table import commands as c
from engine.table import events as e
from engine.table.settings import DAY_MS
from engine.testing import seated
from engine.vswp.messages import Check, Fold
from services.features.moderation import paused_tables
from tests.docs.verifier import verify
from tests.engine.rules import under_rules
from tests.services.audit.exports import Stream

HOUR_MS = 60 * 60_000
WEEK_MS = 7 * DAY_MS


def slow(players=2, **choices):
    return seated("vswp", [1000] * players, lots=(), **{"turn_ms": DAY_MS, **choices})


def request_id(table):
    return table.view().pause_request.id


def paused(table, length_ms=None):
    asker, *others = table.state.people_in_game
    table.play(asker, c.RequestPause(length_ms))
    for seat in others:
        table.play(seat, c.AcceptPause(request_id(table)))
    assert table.view().status == "paused"
    return table


def mover_and_other(table):
    [mover] = table.view().to_act
    return mover, next(seat for seat in table.state.seats if seat != mover)


def awaited(table):
    return {player: table.state.agreement_awaited_from(player) for player in ("ann", "bob", "cat")}


def verifies(table):
    table.attempt(OPERATOR, c.Void())
    return Stream(table).export().verdict().ok


def test_the_clocks_run_until_the_last_person_agrees():
    table = slow(3).play(0, c.RequestPause())
    table.play(1, c.AcceptPause(request_id(table)))
    assert (table.view().status, awaited(table)) == ("playing", {"ann": None, "bob": None, "cat": "pause"})
    view = table.play(2, c.AcceptPause(request_id(table))).view()
    assert (view.status, view.deadline, view.pause_request) == ("paused", None, None)
    assert (view.pause.until, view.pause.status) == (table.now + WEEK_MS, "playing")
    assert table.refusal(0, Check()) == table.refusal("dan", c.SitOut()) == "table_paused"


def test_a_pause_ends_by_itself_and_each_clock_has_the_time_that_it_had_left():
    table = paused(slow().wait(HOUR_MS), 2 * DAY_MS)
    assert table.run(Lane.CLOCK) == [e.TableResumed(2 * DAY_MS)]
    assert (table.view().status, table.view().deadline) == ("playing", table.now + DAY_MS - HOUR_MS)
    assert verifies(table)


def test_whoever_resumes_early_is_on_the_clock_but_the_other_keeps_the_whole_pause():
    table = slow().wait(HOUR_MS)
    mover, other = mover_and_other(table)
    until = paused(table).view().pause.until
    table.wait(DAY_MS).play(mover, c.EndPause())
    assert table.view().deadline == table.now + DAY_MS - HOUR_MS
    assert table.play(mover, Check()).view().deadline == until + DAY_MS
    table.play(other, Check())  # they are back
    while table.view().to_act != [other]:
        table.play(mover, Check())
    assert table.view().deadline == table.now + DAY_MS
    assert verifies(table)
    assert verify(*Stream(table).export())["table_resumed"] == 1


@pytest.mark.parametrize("turn_ms", [DAY_MS, None])
@pytest.mark.parametrize("ending", ["end_pause", "operator", "operator's pause"])
def test_an_early_end_never_times_out_a_player_who_is_away(turn_ms, ending):
    table = slow(turn_ms=turn_ms).wait(HOUR_MS)
    mover, other = mover_and_other(table)
    until = paused(table).view().pause.until
    if ending == "end_pause":
        table.play(other, c.EndPause())
    else:
        table.play(OPERATOR, *[c.Pause()] * (ending != "operator"), c.Resume())
    table.wait(until + DAY_MS - HOUR_MS - 1 - table.now).run_due()
    assert (table.view().to_act, table.events(e.TurnTimedOut, e.SeatHeld)) == ([mover], [])
    assert table.wait(HOUR_MS + 1).run_due().events(e.TurnTimedOut, e.SeatHeld)
    assert verifies(table)


def test_a_player_who_is_still_away_is_not_charged_for_the_next_game():
    table = slow(max_hands=1)
    mover, other = mover_and_other(table)
    paused(table).play(mover, c.EndPause(), Fold()).settle()
    assert (table.events(e.SatOut), table.view().next_deal_at) == ([e.SatOut(other)], None)


def test_a_player_can_leave_a_paused_game_and_gets_their_stack():
    table = paused(slow()).play(0, c.Leave()).run_due()
    assert [(one.player, one.amount) for one in table.events(e.PlayerLeft)] == [("ann", 900)]
    assert verifies(table)


def test_someone_who_waits_for_the_next_game_is_not_asked_and_can_leave_without_ending_the_pause():
    table = slow(seats=3).play(0, c.Start()).sit("cat")
    assert (
        table.refusal("cat", c.RequestPause()) == paused(table).refusal("cat", c.EndPause()) == "not_dealt_in"
    )
    assert table.play("cat", c.Leave()).view().status == "paused"


def test_a_player_among_bots_pauses_at_once():
    table = seated("vswp", [1000], seats=2, turn_ms=None).play(0, c.AddBot(), c.RequestPause())
    assert (table.view().status, table.due(Lane.BOT)) == ("paused", None)


def test_a_refusal_shows_until_the_asker_moves():
    table = slow()
    mover, other = mover_and_other(table)
    id = request_id(table.play(mover, c.RequestPause()))
    assert table.refusal(other, c.RequestPause()) == "pause_requested"
    assert table.play(other, c.DeclinePause(id)).view().pause_request.declined_by == other
    assert table.refusal(other, c.AcceptPause(id)) == "no_such_request"
    assert not any(awaited(table).values())
    assert table.play(mover, Check()).view().pause_request is None


def test_an_acceptance_of_a_withdrawn_request_does_not_count_for_a_longer_one():
    table = slow().play(0, c.RequestPause(HOUR_MS))
    id = request_id(table)
    table.play(0, c.DeclinePause(id), c.RequestPause())
    assert table.refusal(1, c.AcceptPause(id)) == "no_such_request"
    assert table.refusal(0, c.AcceptPause(request_id(table))) == "no_change"


def test_a_request_ends_when_its_game_does_or_someone_whom_it_needs_leaves():
    assert slow(3).play(0, c.RequestPause(), c.Leave()).view().pause_request is None
    assert slow(3).play(0, c.RequestPause()).play(1, c.Leave()).view().pause_request.declined_by == 1
    table = slow().play(0, c.RequestPause()).play(OPERATOR, c.Void())
    assert (table.view().pause_request, table.refusal(0, c.RequestPause())) == (None, "no_game")


def test_only_a_slow_table_under_the_newest_rules_can_be_paused():
    with under_rules(2):
        older = slow()
    for table in older, slow(turn_ms=HOUR_MS - 1):
        assert (table.view().pausable, table.refusal(0, c.RequestPause())) == (False, "cannot_pause")
    assert slow(turn_ms=HOUR_MS).view().pausable


def test_players_cannot_end_an_operators_pause_and_only_that_is_in_the_operators_list():
    table = paused(slow()).play(OPERATOR, c.Pause())
    assert [table.refusal(0, command) for command in (c.EndPause(), c.Leave())] == ["table_paused"] * 2
    assert (table.view().pause.until, table.due(Lane.CLOCK)) == (None, None)
    changes = [paused_tables.PROJECTION.changes(one.before, one.after) for one in table.commits]
    assert [bool(change.added) for change in changes[-2:]] == [False, True]


def test_a_ban_ends_the_pause_and_the_game_goes_on_without_that_player():
    table = paused(slow(3)).play(SERVICE, c.ExpelPlayer("cat"))
    assert (table.view().status, table.view().deadline > table.now + WEEK_MS) == ("playing", True)
    assert verifies(table)


def test_a_restored_pause_still_ends_and_refunds_the_voided_game():
    table = paused(slow()).play(SERVICE, c.Restore(0))
    table.run(Lane.CLOCK)
    assert [refund.amount for refund in table.settle()] == [100, 100]


def test_outages_before_and_during_a_pause_are_given_back_once():
    table = slow().outage(HOUR_MS).play(0, c.RequestPause()).outage(HOUR_MS)
    table.play(1, c.AcceptPause(request_id(table))).outage(HOUR_MS).run(Lane.CLOCK)
    assert table.view().deadline == table.now + DAY_MS
    assert verifies(table)


def test_those_who_stay_cannot_pause_a_game_that_holds_the_stack_of_one_who_left():
    table = slow(4)
    asker, other, _, leaver = table.state.people_in_game
    table.play(asker, c.RequestPause()).play(leaver, c.AcceptPause(request_id(table))).play(leaver, c.Leave())
    assert table.refusal(other, c.AcceptPause(request_id(table))) == "cannot_pause"
    assert (
        table.play(asker, c.DeclinePause(request_id(table))).refusal(asker, c.RequestPause())
        == "cannot_pause"
    )


def test_a_move_declines_a_request_so_that_nobody_can_save_it_for_later():
    table = slow()
    mover, other = mover_and_other(table)
    id = request_id(table.play(other, c.RequestPause()))
    assert table.play(mover, Check()).view().pause_request.declined_by == mover
    assert table.refusal(mover, c.AcceptPause(id)) == "no_such_request"
