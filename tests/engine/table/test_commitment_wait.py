"""A deal waits, for a bounded time, for players who have had no chance yet to commit to entropy."""

import pytest

from engine.messages import OPERATOR, SERVICE, Lane
from engine.shuffle import commitment
from engine.table import Inputs, deciding
from engine.table import commands as c
from engine.table import events as e
from engine.testing import START, Driver
from engine.tournament.commands import Join
from tests.docs import verifier
from tests.engine.rules import under_rules
from tests.engine.tournament.director import Director
from tests.services.audit.exports import Stream

WAIT_MS = 30_000


def tournament(*commits, **terms):
    """A started tournament, whose entrants have each said whether they commit."""
    cup = Director(**{"pause_ms": 0} | terms)
    for number, says_so in enumerate(commits, 1):
        cup.send(f"p{number}", Join(says_so))
    return cup.start()


def match(*commits, **terms):
    return tournament(*commits, **terms).open_tables()[0]


def commit(table, *players):
    for player in players:
        table.play(player, c.CommitEntropy(commitment(player)))
    return table


def restored():
    """A game was running, and Ann alone had committed for the next."""
    table = commit(Driver("videtwolle", seats=2, pause_ms=0).sit("ann").sit("bob"), "ann")
    table.play(SERVICE, c.Restore(START)).settle()
    return table


def assert_verifies(table):
    verdict = Stream(table.play(OPERATOR, c.Void())).export().verdict()
    assert (verdict.reason, verdict.judged_through) == (None, table.state.seq)


@pytest.mark.parametrize("pause_ms", [0, 60_000])
def test_a_matchs_first_deal_comes_as_soon_as_all_have_committed(pause_ms):
    table = commit(match(True, True, pause_ms=pause_ms), "p1").wait(WAIT_MS - 1)
    assert table.refusal(SERVICE, c.Deal()) == table.refusal(SERVICE, c.CheckClocks()) == "nothing_due"
    assert table.view().next_deal_at == START + max(WAIT_MS, pause_ms)
    commit(table, "p2").run_due().play("p1", c.RevealEntropy("p1")).play("p2", c.RevealEntropy("p2"))
    assert (table.state.dealt.revealed, table.state.dealt.started_at) == ((0, 1), START + WAIT_MS - 1)
    assert_verifies(table)


def test_the_wait_is_counted_from_the_time_in_the_log_though_the_clock_has_moved_on():
    created = match(True, True).log[0]
    later = deciding.first_commit(created, Inputs(created.at + 6, "0" * 64))
    assert later.events[-1] == e.CommitmentsAwaited((0, 1), created.at + WAIT_MS)


def test_an_entrant_who_never_commits_is_not_waited_for():
    assert match(False, False).run_due().state.status == "playing"
    assert commit(match(True, False), "p1").run_due().state.lock


def test_an_absent_entrant_costs_the_others_one_wait():
    table = commit(match(True, True, games=3), "p1").time_out()
    assert table.events(e.CommitmentsMissed) == [e.CommitmentsMissed((table.view("p2").you.seat,))]
    table.run_due().play("p1", c.RevealEntropy("p1"))
    assert table.state.dealt.started_at == START + WAIT_MS
    assert len(table.play_out(absent=["p2"]).events(e.CommitmentsAwaited)) == 1


def test_the_next_round_waits_for_those_who_committed_in_their_last_match():
    cup = tournament(True, False, format="swiss", rounds=2)
    [first] = cup.open_tables()
    commit(first.time_out().deal(), "p2").play_out()
    [second] = cup.report(first.state.id, first.scores).open_tables()
    assert second.state.commitment_wait.seats == (second.view("p2").you.seat,)


def test_the_wait_does_not_run_out_while_nobody_can_reach_the_service():
    table = match(True, True)
    table.reachable_at = START
    assert table.outage(2 * WAIT_MS).run(Lane.CLOCK)[0].deadline == START + 3 * WAIT_MS
    assert table.wait(WAIT_MS).refusal(SERVICE, c.CheckClocks()) == "nothing_due"
    table.reachable_at = None
    assert_verifies(table.time_out().deal())


def test_a_player_who_leaves_is_no_longer_waited_for():
    table = commit(match(True, True, True, seats=3), "p1", "p2").play("p3", c.Leave())
    assert table.run_due().state.lock


def test_an_older_tournament_waits_for_nobody():
    with under_rules(2, tournament=1):
        table = match(True, True)
    assert table.run_due().state.status == "playing"
    assert not any(score.commits for score in commit(table, "p1").scores)


def test_the_deal_after_a_restore_waits_for_those_whose_commitments_it_dropped():
    table = restored()
    assert (table.due(Lane.CHORE), table.view().next_deal_at) == (None, START + WAIT_MS)
    table.play("ann", c.CommitEntropy(commitment("anew"))).run_due().play("ann", c.RevealEntropy("anew"))
    assert table.state.dealt.revealed == (0,)
    assert_verifies(table)


def test_a_seat_that_sits_out_holds_up_no_deal():
    table = commit(Driver("videtwolle", seats=3, pause_ms=0).sit("ann").sit("bob").sit("cat"), "ann")
    table.play("ann", c.SitOut()).play(SERVICE, c.Restore(START)).run_due()
    assert (list(table.state.dealt.players), table.state.commitment_wait) == ([1, 2], None)


def test_an_outage_extends_the_wait_and_a_pause_stops_it_as_the_docs_say():
    table = restored().wait(1000).outage(5000).play(OPERATOR, c.Pause()).wait(10 * WAIT_MS)
    assert table.due(Lane.CLOCK) is None
    table.play(OPERATOR, c.Resume())
    assert table.view().next_deal_at == table.now + WAIT_MS - 1000
    assert_verifies(table.time_out().deal())
    counts = verifier.verify(*Stream(table).export())
    assert (counts["commitment_wait_extended"], counts["commitments_missed"]) == (1, 1)
