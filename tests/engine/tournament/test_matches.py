"""A tournament's tables."""

import emoji
import pytest

from engine.messages import OPERATOR, SERVICE, Lane
from engine.table import commands as c
from engine.table import events as e
from engine.tournament.commands import Withdraw
from engine.tournament.events import PlayerWithdrew
from engine.videtwolle.messages import Ready
from tests.engine.rules import under_rules
from tests.engine.tournament.director import Director


def one_table(**terms):
    cup = Director(2, **terms).start()
    return cup, *cup.open_tables()


def forfeits(table):
    return [score.forfeited for score in table.scores]


@pytest.mark.parametrize(
    ("game", "seats"), [("videtwolle", 2), ("videtwolle", 3), ("vidrasso", 2), ("vswp", 4)]
)
@pytest.mark.parametrize("format", ["knockout", "swiss"])
def test_every_game_is_played_to_its_prizes_and_its_tables_send_no_isk(game, seats, format):
    cup = Director(5, game=game, format=format, seats=seats, entry_fee=10).start()
    while cup.state.status == "running":
        cup.play_round()
    assert sum(one.prize for one in cup.order) == 50
    for table in cup.tables.values():
        assert (len(table.events(e.GameEnded)), any(forfeits(table))) == (1, False)
        assert not any(commit.after.outbox for commit in table.commits)
        assert table.due(Lane.TRANSFER).command == c.ConfirmReport()


def test_a_match_is_scored_by_net_over_all_its_games():
    _, table = one_table(games=3)
    results = [event.result for event in table.play_out().events(e.GameEnded)]
    nets = [sum(one.players[seat].won - one.players[seat].paid for one in results) for seat in (0, 1)]
    assert (len(results), [score.net for score in table.scores]) == (3, nets)


@pytest.mark.parametrize("game", ["videtwolle", "vidrasso", "vswp"])
def test_a_no_show_forfeits_at_their_first_time_out_and_is_paired_no_more(game):
    cup = Director(4, game=game, format="swiss", games=2).start().play_round(absent=["p1"])
    [table] = [table for table in cup.tables.values() if any(forfeits(table))]
    assert len(table.events(e.TurnTimedOut)) == 1
    assert cup.events(PlayerWithdrew) == [PlayerWithdrew("p1", absent=True)]
    assert "p1" not in [player for one in cup.pairings for player in one.players]


@pytest.mark.parametrize("format", ["knockout", "swiss"])
@pytest.mark.parametrize("game", ["videtwolle", "vidrasso", "vswp"])
def test_it_ends_and_refunds_every_fee_if_nobody_comes(game, format):
    cup = Director(8, game=game, format=format, entry_fee=10).start()
    while cup.state.status == "running":
        cup.play_round(absent=list(cup.state.entrants))
    assert [(one.prize, one.refunded) for one in cup.order] == [(0, True)] * 8


def test_leaving_before_the_deal_forfeits_and_the_others_first_move_ends_the_match():
    cup, table = one_table()
    stays = table.play(0, c.Leave()).play_out().scores[1].player
    assert (len(table.events(e.TurnTaken)), forfeits(table)) == (1, [True, False])
    assert cup.report(table.state.id, table.scores).order[0].player == stays


def test_leaving_while_ahead_loses_the_match():
    cup, table = one_table(games=5)
    while not any(score.net > 0 for score in table.scores):
        table.deal().play(0, Ready()).play(1, Ready())
    ahead = max((0, 1), key=lambda seat: table.scores[seat].net)
    table.play(ahead, c.Leave()).play_out()
    assert cup.report(table.state.id, table.scores).order[0].player == table.scores[1 - ahead].player


def test_leaving_after_the_last_game_costs_nothing():
    _, table = one_table()
    table.deal().play(0, Ready()).play(1, Ready()).play(0, c.Leave()).play_out()
    assert forfeits(table) == [False, False]


@pytest.mark.parametrize(
    "command", [c.Sit(10), c.TopUp(10), c.SitOut(), c.AddBot(), c.Kick(1), c.Close(), c.Start()], ids=repr
)
def test_no_player_can_change_its_seats_or_stacks(command):
    _, table = one_table()
    assert table.refusal(0, command) == "tournament_table"


def test_the_operator_can_close_it_and_the_tournament_goes_on():
    cup, table = one_table()
    table.deal().play(OPERATOR, c.Close()).play_out()
    assert cup.report(table.state.id, table.scores).state.status == "finished"


def test_the_first_deal_waits_only_until_everyone_has_come():
    _, table = one_table(pause_ms=60_000)
    assert table.play(0, c.CommitEntropy("a" * 64)).due(Lane.CHORE).at == table.now + 60_000
    table.play(1, c.CommitEntropy("b" * 64))
    assert table.due(Lane.CHORE).at == table.now


@pytest.mark.parametrize("stage", ["waiting", "locked", "playing", "paused", "settling"])
def test_a_table_that_is_called_off_closes_and_rates_no_unfinished_game(stage):
    _, table = one_table(games=3, rated=True)
    if stage == "locked":
        table.play(0, c.CommitEntropy("a" * 64))
    if stage != "waiting":
        table.deal()
    if stage == "paused":
        table.play(OPERATOR, c.Pause())
    if stage == "settling":
        table.play(0, Ready()).play(1, Ready())
    assert table.refusal(0, c.CallOff()) in ("tournament_table", "table_paused")
    table.play(SERVICE, c.CallOff()).run_due()
    assert table.events(e.TableClosed) == [e.TableClosed("cancelled")]
    assert sum(bool(ended.result.ranks) for ended in table.events(e.GameEnded)) == (stage == "settling")


def test_under_the_first_rules_one_who_has_withdrawn_loses_a_match_that_they_go_on_to_win():
    with under_rules(2):
        cup = Director(2).start()
    gone = cup.pairings[0].players[0]
    cup.send(gone, Withdraw()).decide_round(winner=lambda seeds: cup.seed_of(gone))
    assert cup.order[-1].player == gone


def test_no_shows_who_meet_both_go_out_and_rank_below_one_who_played_and_lost():
    cup = Director(4).start()
    absent = cup.pairings[0].players
    assert {one.player for one in cup.play_round(absent).order[2:]} == set(absent)
    assert cup.state.status == "finished"


def test_a_long_name_is_not_cut_inside_a_flag_to_name_a_table():
    _, table = one_table(name="x" * 52 + emoji.emojize(":Wales:"))
    assert table.state.settings.name == "x" * 52 + ", round 1"
