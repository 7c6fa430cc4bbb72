"""An honest log is never accused, whoever exports it and whenever."""

from random import Random

import pytest
from hypothesis import HealthCheck, given, settings

from engine.table import commands as c
from engine.table import events as e
from engine.table import retired
from engine.table.hosting import registry
from engine.table.house_rules.commands import NameDealer, Rule
from engine.testing import Driver, seated
from engine.testing.conformance.sessions import plans, played
from engine.videtwolle.messages import Ready
from engine.vswp.messages import Drink
from services.audit.verify.verdict import Freshness
from tests.engine.rules import under_rules
from tests.services.audit.exports import Stream, span, verdict_on

SESSIONS = 20


@pytest.mark.slow
@pytest.mark.parametrize("game", registry.games(), ids=lambda game: game.id)
def test_every_copy_of_a_random_session_is_sound_and_judged_up_to_its_running_game(game):
    @settings(max_examples=SESSIONS, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    @given(plans(game))
    def holds(plan):
        stream, random = Stream(played(game, plan)), Random(plan.seed)
        total = len(stream.commits)
        for viewer in {seat.player for seat in stream.commits[-1].after.seats.values()} | {None}:
            check_copy(stream, total, viewer, None)
        for commits in random.choices(range(1, total + 1), k=5):
            state = stream.commits[commits - 1].after
            viewer = random.choice([None, *(seat.player for seat in state.seats.values())])
            latest = state.game.number if state.game else 0
            for number in None, *sorted({1, 2, latest} & set(range(1, latest + 1))):
                check_copy(stream, commits, viewer, number)

    holds()


def check_copy(stream, count, viewer, game):
    commits = stream.commits[:count]
    state = commits[-1].after
    after, through = span(commits, game) if game else (0, state.seq)
    if (state.pause or state).status == "playing" and game in (None, state.game.number):
        through = max(commit.after.seq for commit in commits if commit.after.seq < state.game.first_seq)
    events = [event for commit in commits for event in commit.events]
    ended = [event.result.number for event in events if isinstance(event, e.GameEnded)]

    verdict = verdict_on(stream.saved(viewer, game=game, commits=count))
    assert (verdict.ok, verdict.seq, verdict.reason) == (True, None, None)
    assert verdict.judged_through == through
    assert verdict.games == (ended.count(game) if game else len(ended))
    assert verdict.judged_from == (events.index(start_of(events, game - 1)) + 2 if after else 1)


def start_of(events, number):
    return next(event for event in events if isinstance(event, e.GameStarted) and event.number == number)


def test_a_sealed_drink_between_games_does_not_keep_the_payout_from_being_judged():
    table = seated("vswp", lots=())
    table.play(0, c.Leave()).play(1, Drink("whiskey")).settle()
    log = Stream(table).export()
    assert "secret" not in log.first("commanded", command="drink")
    assert log.verdict().judged_through == table.state.seq


def test_a_sealed_ruling_that_changes_a_drink_is_not_taken_for_the_drink():
    table = seated("vswp", lots=()).play("ann", NameDealer("Dee")).play(0, c.Leave())
    table.play(1, Drink("whiskey", name="Cola"))
    book = table.state.book
    table.play(book.dealer.player, Rule(book.questions[0].id, False)).settle()
    log = Stream(table).export()
    assert "secret" not in log.first("commanded", command="rule")
    assert len(table.events(e.PreferenceSet)) == 2
    assert (log.verdict().reason, log.verdict().judged_through) == (None, table.state.seq)


def test_a_rejected_buy_in_and_an_outage_are_sound_and_the_clocks_are_counted():
    table = seated("videtwolle", lots=(), turn_ms=1000)
    assert table.refusal("cat", c.Sit(100)) == "table_full"
    table.outage(5000).time_out().time_out().settle()
    verdict = Stream(table).export().verdict()
    assert (verdict.ok, verdict.games, verdict.time_outs, verdict.clocks_extended) == (True, 1, 2, 1)


@pytest.mark.parametrize("game", registry.games(), ids=lambda game: game.id)
def test_a_table_that_closed_after_a_silent_day_replays_to_its_last_record(game):
    table = seated(game.id, lots=(), turn_ms=None)
    for _ in table.state.seats:  # each may have a day of their own
        table.wait(24 * 60 * 60 * 1000).run_due()
    verdict = Stream(table).export().verdict()
    assert (table.view().status, verdict.ok, verdict.judged_through) == ("closed", True, table.state.seq)


@under_rules(2)
def test_entropy_is_fresh_only_for_the_game_whose_commitment_it_answers():
    table = Driver("videtwolle", seats=2).play("ann", retired.Sit(1000, entropy="for game 1")).sit("bob")
    table.play(1, retired.SetEntropy("for game 2"))
    for _ in range(3):
        table.play(0, Ready()).play(1, Ready()).deal()
    stream = Stream(table)

    whole = stream.export().verdict()
    assert whole.entropy == [Freshness(name, name.title(), 3, fresh=1, last=1) for name in ("ann", "bob")]
    assert [deal.last for deal in whole.deals] == ["ann", "bob", None]
    assert (whole.games, whole.games_without_fresh_entropy) == (3, 1)
    by_game = [[who.name for who in stream.export(game=n).verdict().entropy if who.fresh] for n in (1, 2, 3)]
    assert by_game == [["Ann"], ["Bob"], []]


@under_rules(2)
def test_with_no_reveal_a_seat_that_knows_the_seed_and_comes_last_chooses_the_deal_and_is_named():
    """Older logs may hold such deals."""

    def dealt(entropy):
        table = Driver("videtwolle", seats=2).play("ann", retired.Sit(1000, entropy="fresh"))
        return table.play("cheat", retired.Sit(1000, entropy=entropy))

    table = next(
        table for table in map(dealt, map(str, range(1, 999))) if {"WP5", "GP5"} <= set(table.hand(1))
    )
    while table.state.status == "playing":
        table.play(table.view().to_act[0], Ready())
    verdict = verdict_on(Stream(table).saved())
    assert (verdict.ok, verdict.games, verdict.games_without_fresh_entropy) == (True, 1, 0)
    assert (verdict.games_without_reveals, verdict.deals[0].last) == (1, "cheat")
