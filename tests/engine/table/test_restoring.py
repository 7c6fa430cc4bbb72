"""A table that is restored from a backup uses no secret that players may have seen since."""

import pytest

from engine.game import DeckShuffled
from engine.messages import OPERATOR, SERVICE, Lane
from engine.shuffle import commitment
from engine.table import commands as c
from engine.table import events as e
from engine.table import retired, versions
from engine.testing import START, Driver
from engine.vswp.messages import Check
from tests.docs import verifier
from tests.engine.rules import under_rules
from tests.services.audit.exports import Stream

GAMES = ["videtwolle", "vidrasso", "vswp"]
HOUR_MS = 3_600_000


@pytest.fixture(autouse=True, params=versions.RULESETS, ids="rules {}".format)
def _under_every_version(request):
    with under_rules(request.param):
        yield


def playing(game="videtwolle", **settings):
    return Driver(game, seats=2, **settings).sit("ann").sit("bob")


def locked(game="videtwolle", players=("ann", "bob"), **settings):
    """The first deal waits for everyone but Ann to reveal."""
    table = Driver(game, seats=len(players), **settings)
    for player in players:
        table.sit(player, commitment=commitment(player))
    return table.play("ann", c.RevealEntropy("ann", commitment("next")))


def restore(table):
    """The types of the records that follow the command's own."""
    backup_at = table.now
    return latest(table.outage(HOUR_MS).play(SERVICE, c.Restore(backup_at)))


def latest(table):
    return [event.TYPE for event in table.commits[-1].events[1:]]


def finish(table):
    while table.state.status == "playing":
        table.time_out()
    return table


def assert_sound(table):
    """Both verifiers accept the table's log."""
    if table.state.status == "playing":
        table.play(OPERATOR, c.Void())
    log = Stream(table).export()
    verdict = log.verdict()
    assert (verdict.reason, verdict.judged_through) == (None, table.state.seq)
    assert verifier.verify(*log)["table_restored"] == verdict.restores > 0


def test_a_running_game_is_voided_and_refunded():
    table = playing()
    assert restore(table) == ["table_restored", "game_ended", "seed_committed"]
    assert table.events(e.TableRestored) == [e.TableRestored(START, voided_game=1)]
    table.settle()
    assert (table.state.last_result.reason, table.stacks) == ("voided", [1000, 1000])
    assert table.deal().state.dealt.seed_seq == table.state.last_result.last_seq + 1
    assert_sound(table)


def test_a_game_is_voided_between_its_hands():
    table = playing("vswp", max_hands=2)
    while clocks := table.state.dealt.clocks:
        table.play(min(clocks), Check())
    assert table.state.dealt.resume_at
    assert "game_ended" in restore(table)
    assert_sound(table.deal())


def test_a_paused_table_stays_paused_and_settles_its_voided_game_on_resuming():
    table = playing().play(OPERATOR, c.Pause())
    assert "game_ended" in restore(table)
    assert "game_ended" not in restore(table)
    assert (table.state.status, table.due(Lane.CHORE), table.due(Lane.CLOCK)) == ("paused", None, None)
    table.play(OPERATOR, c.Resume())
    assert (table.state.status, table.view().to_act) == ("settling", [])
    assert_sound(table.deal())


def test_a_game_that_had_ended_keeps_its_result_and_counts():
    table = finish(playing(games=1))
    result = table.state.last_result
    assert restore(table) == ["table_restored", "seed_committed"]
    table.settle()
    assert (table.state.last_result, table.state.status) == (result, "closed")
    assert_sound(table)
    assert table.refusal(SERVICE, c.Restore(START)) == "nothing_due"


def test_a_voided_game_is_not_one_of_the_tables_games():
    table = playing(games=2)
    restore(table)
    restore(finish(table.deal()).deal())
    assert (table.view().games, table.view().closing) == (4, False)
    assert table.deal().view().closing
    finish(table).settle()
    assert (table.state.status, table.state.games_finished) == ("closed", 4)
    assert_sound(table)


def test_the_most_games_that_can_be_set_still_give_a_readable_log():
    table = playing(games=10**9)
    restore(table)
    assert_sound(table.deal())


def test_a_close_that_was_requested_during_the_game_stands():
    table = playing(games=1).play("ann", c.Close())
    restore(table)
    table.settle()
    assert table.events(e.TableClosed) == [e.TableClosed("host")]


def test_a_locked_first_deal_is_cancelled_and_dealt_again_with_no_reveal_missed():
    with under_rules(2):  # later rules take no open entropy, and wait for new commitments
        table = locked().play("bob", retired.SetEntropy("deferred"))
    assert restore(table) == ["table_restored", "seed_committed"]
    assert [table.view(seat).you.commitment for seat in (0, 1)] == [None, None]
    assert table.refusal("bob", c.RevealEntropy("bob")) == "no_reveal_due"
    assert table.view().next_deal_at == table.now + table.state.settings.pause_ms
    game = table.deal().state.dealt
    assert (game.number, game.revealed, game.missed, game.players[1].entropy) == (1, (), (), "deferred")
    assert not table.view("ann").you.revealed
    assert_sound(table)


def test_players_commit_afresh_for_the_deal_after_a_restore():
    table = locked()
    restore(table)
    table.play("bob", c.CommitEntropy(commitment("new"))).deal().play("bob", c.RevealEntropy("new"))
    assert [table.view(seat).you.revealed for seat in (0, 1)] == [False, True]
    assert_sound(table)


def test_seats_that_were_held_for_a_cancelled_deal_are_freed():
    table = locked(players=("ann", "bob", "cat", "dan")).play("dan", c.Leave()).play("ann", c.Kick(2))
    restore(table)
    left = [(one.player, one.reason, one.amount) for one in table.events(e.PlayerLeft)]
    assert left == [("cat", "kicked", 1000), ("dan", "left", 1000)]
    assert list(table.deal().state.dealt.players) == [0, 1]
    assert_sound(table)


def test_a_close_that_waited_for_a_cancelled_deal_is_granted():
    table = locked().play("ann", c.Close())
    assert restore(table)[2:] == ["player_left", "player_left", "table_closed"]
    assert_sound(table)


@pytest.mark.parametrize("ending", [c.Resume(), c.Close()], ids=["resume", "close"])
def test_under_a_pause_they_wait_for_its_end(ending):
    table = locked().play("bob", c.Leave()).play("ann", c.Close()).play(OPERATOR, c.Pause())
    assert (restore(table)[:2], table.state.status, len(table.state.seats)) == (
        ["table_restored", "seed_committed"],
        "paused",
        2,
    )
    assert latest(table.play(OPERATOR, ending)) == ["table_resumed", *["player_left"] * 2, "table_closed"]
    assert_sound(table)


def test_a_long_pause_does_not_delay_the_deal_that_replaces_a_cancelled_one():
    table = locked().play(OPERATOR, c.Pause()).wait(HOUR_MS)
    restore(table)
    table.wait(HOUR_MS).play(OPERATOR, c.Resume())
    wait_ms = table.state.ruleset.commitment_wait_ms or table.state.settings.pause_ms
    assert table.view().next_deal_at == table.now + wait_ms
    assert_sound(table.deal())


def test_a_table_that_had_not_started_still_waits_for_its_host():
    table = Driver("videtwolle", seats=3).sit("ann", commitment=commitment("ann")).sit("bob")
    restore(table)
    assert (table.due(Lane.CHORE), table.view("ann").you.committed) == (None, False)
    assert_sound(table.play("ann", c.Start()))


def test_only_the_service_restores():
    assert {playing().refusal(by, c.Restore(START)) for by in ("ann", OPERATOR)} == {"unknown_command"}


def next_deck(table):
    """Goes on to the next game, with Bob revealing the same entropy whenever he is asked."""
    if table.state.status == "playing":
        table.play(OPERATOR, c.Void())
    if not table.state.lock:
        table.deal()
    if table.state.lock:
        table.play("bob", c.RevealEntropy("bob"))
    return table.events(DeckShuffled)[-1].secret.cards


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("backed_up", [playing, locked])
def test_the_deal_after_a_restore_is_none_that_the_abandoned_history_had(game, backed_up):
    abandoned, merely_rolled_back, restored = (backed_up(game) for _ in range(3))
    assert next_deck(merely_rolled_back) == next_deck(abandoned)
    restore(restored)
    if backed_up is locked:  # with the same entropy again, only the new seed can change the deal
        restored.play("bob", c.CommitEntropy(commitment("bob")))
    assert next_deck(restored) not in [one.secret.cards for one in abandoned.events(DeckShuffled)]
