"""Logs of tables and tournaments that were restored from a backup: honest ones, and forgeries."""

from collections import Counter
from copy import deepcopy
from io import BytesIO

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from engine.messages import OPERATOR, SERVICE
from engine.shuffle import commitment
from engine.table import commands as c
from engine.table.hosting import registry
from engine.testing import START
from engine.testing.conformance import sessions
from engine.tournament import commands as tournament
from engine.tournament.events import TournamentStarted
from events.log.export_reader import read_log
from services.audit import replay
from services.cli import verdict_output
from tests.docs import verifier
from tests.docs.test_independent_verifier import plan, unseen
from tests.engine.rules import under_rules
from tests.engine.table.test_restoring import GAMES, finish, locked, playing, restore
from tests.engine.tournament.director import HOST, Director
from tests.services.audit.exports import Log, Stream
from tests.services.audit.verify.test_tournaments import fault, logs_of, verdict_on

RESTORE = c.Restore(START)


def restored_in_game_2():
    """Game 2 was voided, and games 3 and 4 were played after it."""
    table = finish(playing()).deal()
    restore(table)
    finish(finish(table.deal()).deal()).settle()
    return Stream(table)


def story(saved):
    return [
        "".join(part.text for part in line.parts) for _, line in replay.story(*read_log(BytesIO(saved)), None)
    ]


@pytest.mark.parametrize(("game", "restores"), [(None, 1), (1, 0), (2, 1), (3, 1), (4, 0)])
def test_a_restore_shows_in_the_log_of_the_table_and_of_each_game_that_it_touched(game, restores):
    saved = restored_in_game_2().saved(game=game)
    log = Log.parsed(saved)
    verdict = log.verdict()
    assert (verdict.reason, verdict.judged_through) == (None, verdict.head.seq)
    assert verdict.restores == verifier.verify(*log)["table_restored"] == restores
    assert (
        sum("Restores from a backup: 1." in line for line in verdict_output.lines(verdict, 0, False))
        == restores
    )
    told = [line for line in story(saved) if "restored from a backup" in line]
    assert ["Game 2 can't go on" in line for line in told] == [True] * restores


def test_the_log_verifies_after_every_commit_with_the_new_seed_still_sealed():
    table = locked()
    restore(table)
    restore(table.deal())
    stream = Stream(table.deal())
    for commits in range(1, len(stream.commits) + 1):
        assert stream.export(commits=commits).verdict().reason is None
    running = stream.export(game=2)
    assert ["secret" in one for one in running.all("seed_committed", game=2)] == [False, False]
    assert (running.verdict().ok, running.verdict().restores) == (True, 1)


@pytest.mark.parametrize("game", GAMES)
def test_restores_at_any_moment_of_unruly_sessions_verify(game, monkeypatch):
    counts, game, disturb = Counter(), registry.offered(game), sessions._RandomPlayers.disturb

    def disturb_or_restore(session):
        table, random = session.table, session.random
        if random.random() > (0.6 if table.state.lock else 0.1):
            return disturb(session)
        if is_paused := random.random() < 0.3:
            table.play(OPERATOR, c.Pause())
        restore(table)
        return is_paused and table.play(OPERATOR, c.Resume())

    @settings(deadline=None, database=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(st.none())  # a session reports to Hypothesis, so it must run inside it
    def play(_):
        for seed in range(9):
            with under_rules(seed % 3 + 1):
                table = sessions.played(game, plan(game, seed)._replace(steps=100, unrest=0.5))
            table.attempt(SERVICE, RESTORE)
            log = Stream(table).export()
            assert (log.verdict().reason, bool(story(log.saved()))) == (None, True)
            counts.update(verifier.verify(*log))

    monkeypatch.setattr(sessions._RandomPlayers, "disturb", disturb_or_restore)
    play()
    assert not unseen(counts, "cancelled lock", "voided by a restore")


@pytest.mark.parametrize("is_sealed", [False, True])
def test_a_second_seed_outside_a_restore_is_a_fault(is_sealed):
    table = playing().time_out()
    log = Stream(table if is_sealed else finish(table)).export()
    place = log.first("turn_timed_out")["seq"]
    log.records.insert(place, log.first("seed_committed", game=2) | {"at": log.records[place]["at"]})
    verdict = log.rechained().verdict()
    assert (verdict.seq, "is seed_committed" in verdict.reason) == (place + 1, True)


@pytest.mark.parametrize("left_out", ["table_restored", "game_ended", "seed_committed"])
def test_a_restore_that_lacks_a_record_is_a_fault(left_out):
    table = playing()
    restore(table)
    log = Stream(table).export()
    log.records.remove(gone := log.all(left_out)[-1])
    assert log.rechained().verdict().seq == gone["seq"]


def test_a_restore_in_a_game_that_stays_sealed_is_a_fault():
    table = playing()
    running = Stream(table).export()
    restore(table)
    running.records.extend(Stream(table).export().records[len(running.records) :][:2])
    assert "is table_restored, but game 1 hasn't ended" in running.rechained().verdict().reason


def test_a_game_dealt_from_the_replaced_seed_is_a_fault():
    log = restored_in_game_2().export()
    started = log.first("game_started", number=3)
    started["secret"] = deepcopy(log.first("seed_committed", game=3)["secret"])
    assert log.rechained().verdict().seq == started["seq"]


def test_an_open_tournament_gets_a_new_seed_and_so_another_seeding():
    abandoned, cup = Director(8).start(), Director(8).send(SERVICE, RESTORE)
    sealed = logs_of(cup)
    assert "secret" not in sealed[0].first("tournament_restored")
    assert cup.start().events(TournamentStarted) != abandoned.events(TournamentStarted)
    for logs in sealed, logs_of(cup):
        assert (verdict_on(logs).reason, verdict_on(logs).restores) == (None, 1)


def test_any_other_tournament_has_nothing_to_replace():
    for cup in (
        Director(2).start(),
        Director(2).start().decide_all(),
        Director(2).send(HOST, tournament.Cancel()),
    ):
        assert cup.refusal(SERVICE, RESTORE) == "nothing_due"
    assert Director(2).refusal(HOST, RESTORE) == "unknown_command"


@pytest.mark.parametrize("type", ["tournament_created", "tournament_restored"])
def test_each_of_a_tournaments_seeds_must_be_shown_and_match_its_commitment(type):
    cup = Director(8).send(SERVICE, RESTORE).start()
    [withheld], [swapped] = logs_of(cup), logs_of(cup)
    del withheld.first(type)["secret"]
    swapped.first(type)["secret"]["data"]["seed"] = "7" * 64
    assert fault([withheld])[0] == fault([swapped.rechained()])[0] == type
    assert "is missing" in fault([withheld])[1]


def test_a_match_whose_only_game_was_voided_is_played_again():
    cup = Director(2).send(SERVICE, RESTORE).start()
    [table] = cup.open_tables()
    restore(table.deal())
    table.stream = Stream(table.play_out())
    end = table.stream.stored[-1].public
    cup.now = table.now
    verdict = verdict_on(logs_of(cup.report(table.state.id, table.scores, end.seq, end.hash)))
    assert (verdict.reason, verdict.status, verdict.games, verdict.restores) == (None, "finished", 2, 2)
    assert any("Restores from a backup: 2." in line for line in verdict_output.lines(verdict, 0, False))


@pytest.mark.parametrize("is_paused", [False, True])
def test_a_match_that_was_forfeited_during_a_cancelled_lock_ends_with_a_walkover(is_paused):
    [table] = Director(2).start().open_tables()
    table.play(0, c.CommitEntropy(commitment("x"))).deal().play(1, c.Leave())
    if is_paused:
        table.play(OPERATOR, c.Pause())
    restore(table)
    table.attempt(OPERATOR, c.Resume())
    scores = table.deal().play_out().scores
    assert [(one.moved, one.forfeited) for one in scores] == [(True, False), (False, True)]
