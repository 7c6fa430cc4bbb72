"""Absences, draws, teams, disqualifications and tie-breaks."""

import dataclasses

import pytest

from engine import tournament
from engine.messages import OPERATOR, SERVICE, Lane
from engine.table import commands as tc
from engine.table.events import MatchExtended
from engine.table.values import MatchScore
from engine.testing import START, registered
from engine.tournament import commands as c
from engine.tournament import events as e
from engine.tournament import viewing
from engine.videtwolle.messages import Ready
from tests.engine.race import RACE, RELAY, run_all
from tests.engine.rules import under_rules
from tests.engine.tournament.director import HOST, Director


@pytest.fixture(autouse=True)
def _races():
    with registered(RACE), registered(RELAY):
        yield


def lines(cup):
    return viewing.participants(cup.state)


def paid(cup):
    return {one.player: one.amount for one in cup.events(e.PrizePaid) if one.amount}


def refunded(cup):
    return sorted(one.player for one in cup.events(e.EntryRefunded))


def outcomes(cup):
    return [placing.outcome for placing in cup.events(e.MatchDecided)[-1].placings]


def finish(cup, table):
    return cup.report(table.state.id, table.play_out().scores)


# Absences


@pytest.mark.parametrize("game", ["videtwolle", "vidrasso", "vswp"])
def test_when_nobody_comes_to_one_semi_final_those_who_played_the_other_are_paid(game):
    cup = Director(4, game=game, entry_fee=100).start()
    absent = cup.pairings[0].players
    cup.play_round(absent)
    assert [(one.prize, one.absent) for one in lines(cup)] == [(280, False), (120, False), *[(0, True)] * 2]
    assert {one.player for one in lines(cup)[2:]} == set(absent)


@pytest.mark.parametrize("seat", [0, 1])
def test_whoever_comes_wins_by_a_walkover_whether_or_not_they_were_to_move_first(seat):
    cup = Director(2, game="race", entry_fee=100).start()
    came = cup.pairings[0].players[seat]
    cup.play_round(absent={"p1", "p2"} - {came})
    assert (paid(cup), outcomes(cup)) == ({came: 200}, ["walkover", "absent"])


@pytest.mark.parametrize("format", ["knockout", "swiss"])
@pytest.mark.parametrize("entrants", [2, 5, 8])
def test_the_fees_go_back_if_nobody_plays(entrants, format):
    cup = Director(entrants, game="vidrasso", format=format, entry_fee=10).start()
    while cup.state.status == "running":
        cup.play_round(absent=list(cup.state.entrants))
    assert (cup.state.cancellation, len(refunded(cup)), cup.state.escrow) == ("no_winner", entrants, 0)
    assert [due.lane for due in tournament.due(cup.state)] == [Lane.TRANSFER]


def test_one_who_won_a_semi_final_and_missed_the_final_keeps_second_place():
    cup = Director(4, game="race", entry_fee=100).start().play_round()
    gone = cup.pairings[0].players[0]
    assert paid(cup.play_round(absent=[gone]))[gone] == 120


# Forfeits


def gives_up(cup, table, player, how):
    if how == "ban":
        cup.send(OPERATOR, c.Disqualify(player))
        return table.play(SERVICE, tc.ExpelPlayer(player))
    cup.send(player, c.Withdraw())
    return table.play(player, tc.Leave())


@pytest.mark.parametrize("how", ["withdrawal", "ban"])
@pytest.mark.parametrize("is_dealt", [False, True])
@pytest.mark.parametrize("game", ["videtwolle", "vidrasso", "vswp"])
def test_one_who_had_a_bye_wins_a_final_that_the_other_gives_up(game, is_dealt, how):
    cup = Director(3, game=game, entry_fee=100).start().play_round()
    [table], [had_a_bye] = cup.open_tables(), cup.state.rounds[0].byes
    [other] = set(cup.pairings[0].players) - {had_a_bye}
    finish(cup, gives_up(cup, table.deal() if is_dealt else table, other, how))
    assert (paid(cup), outcomes(cup)) == ({had_a_bye: 300}, ["walkover", "forfeited"])


P1S_SEAT = Director(2).start().pairings[0].players.index("p1")
PAUSE, RESUME = (OPERATOR, tc.Pause()), (OPERATOR, tc.Resume())
MISHAPS = {
    "pause": [("p1", tc.Leave()), PAUSE, RESUME],
    "ban in a pause": [PAUSE, (SERVICE, tc.ExpelPlayer("p1")), RESUME],
    "kick": [(OPERATOR, tc.Kick(P1S_SEAT))],
    "void": [("p1", tc.Leave()), (OPERATOR, tc.Void())],
    "restore": [("p1", tc.Leave()), (SERVICE, tc.Restore(START))],
}


@pytest.mark.parametrize("mishap", MISHAPS)
@pytest.mark.parametrize("is_dealt", [False, True])
def test_nothing_that_the_operator_does_takes_away_the_chance_to_claim_a_walkover(is_dealt, mishap):
    cup = Director(2, game="vidrasso", entry_fee=100).start()
    [table] = cup.open_tables()
    if is_dealt:
        table.deal()
    for by, command in MISHAPS[mishap]:
        table.attempt(by, command)
    assert paid(finish(cup, table)) == {"p2": 200}


@pytest.mark.parametrize("stays", [0, 1])
def test_the_cards_of_one_who_has_forfeited_cannot_win(stays):
    [table] = Director(2).start().open_tables()
    table.deal().play(1 - stays, tc.Leave()).play(stays, Ready())
    assert table.state.last_result.winners == (stays,)


def test_one_who_does_not_come_to_claim_a_walkover_is_absent():
    cup = Director(2, game="race", entry_fee=100).start()
    [table] = cup.open_tables()
    cup.report(table.state.id, gives_up(cup, table, "p1", "withdrawal").play_out(absent=["p2"]).scores)
    assert (cup.state.cancellation, cup.state.entrants["p2"].absent) == ("no_winner", True)


def test_fees_go_back_if_the_only_one_left_never_got_a_game():
    cup = Director(3, game="race", entry_fee=100).start()
    [table] = cup.open_tables()
    winner = run_all(table.deal(), 3, 0).scores[0].player
    finish(cup.send(winner, c.Withdraw()), table)
    assert (cup.state.cancellation, len(refunded(cup))) == ("no_winner", 3)


def test_the_game_ends_as_soon_as_one_side_is_left_and_has_shown_up():
    [table] = with_partners(4, {}, options={"plays_on": True}).open_tables()
    table.deal().play(3, tc.Leave())
    result = run_all(table, 0, 3, 0).state.last_result
    assert (result.reason, result.winners, result.absent) == ("forfeited", (0, 2), (3,))


@pytest.mark.parametrize("withdraws", [None, 0, 1])
def test_a_ban_that_ends_a_match_puts_nobody_else_out_and_the_rest_share_the_prize(withdraws):
    with registered(dataclasses.replace(RACE, id="trio", seats=range(3, 4), default_seats=3)):
        cup = Director(3, game="trio", entry_fee=100).start()
        [table] = cup.open_tables()
        gives_up(cup, run_all(table.deal(), 0, 3), table.scores[2].player, "ban").play_out()
        if withdraws is not None:
            cup.send(table.scores[withdraws].player, c.Withdraw())
        finish(cup, table)
    assert [one.ahead_by for one in lines(cup)] == ["shared", "disqualification", None]
    assert ([one.prize for one in lines(cup)], outcomes(cup)) == (
        [150, 150, 0],
        ["drawn", "drawn", "forfeited"],
    )


def test_disqualifying_a_team_that_was_beaten_takes_nothing_from_the_prizes():
    cup = with_partners(8, {}).play_round()
    cup.send(OPERATOR, c.Disqualify(cup.order[-1].player)).play_round()
    assert (refunded(cup), sum(paid(cup).values())) == ([], 200)


# Terms


def test_nobody_can_start_it_before_the_time_that_its_entrants_were_told():
    cup = Director(2, starts_at=START + 5000)
    assert [cup.refusal(by, c.Start()) for by in (HOST, OPERATOR)] == ["start_is_set"] * 2


def test_a_stored_tournament_keeps_its_rules():
    with under_rules(2):
        cup = Director(4, starts_at=START + 5000, game="vidrasso", entry_fee=10).start()
    while cup.state.status == "running":
        cup.play_round(absent=list(cup.state.entrants))
    assert sum(paid(cup).values()) == 40


# Swiss


def test_a_bye_counts_as_an_opponent_with_ones_own_points_up_to_a_draw_in_each_round():
    cup = Director(5, format="swiss").start().decide_all()
    points = {one.player: one.points for one in lines(cup)}
    for line in lines(cup):
        one = cup.state.entrants[line.player]
        assert line.tie_break == sum(map(points.get, one.opponents)) + one.byes * min(one.points, 3)
    assert sorted(one.points for one in cup.order if one.byes) == [2, 2, 4]


def test_a_walkover_and_the_rounds_after_a_withdrawal_count_as_fide_has_them():
    cup = Director(4, game="race", format="swiss", rounds=3).start()
    came, gone = cup.pairings[0].players
    cup.play_round(absent=[gone]).decide_all()
    own, tie_breaks = cup.state.entrants[came], {one.player: one.tie_break for one in lines(cup)}
    # The absentee has no points, and a draw in each of the two rounds that were left.
    expected = 2 + sum(cup.state.entrants[one].points for one in own.faced) + own.byes * min(own.points, 3)
    assert (tie_breaks[came], tie_breaks[gone]) == (expected, 0)


def test_a_withdrawal_after_ones_last_match_changes_no_place():
    def standings(withdraws):
        cup = Director(8, format="swiss", rounds=1, entry_fee=10).start()
        first = cup.pairings[0]
        cup.report(
            first.table,
            [MatchScore(one, one, net=-seat, moved=True) for seat, one in enumerate(first.players)],
        )
        if withdraws:
            cup.send(first.players[0], c.Withdraw())
        return [(one.player, one.tie_break, one.prize) for one in lines(cup.decide_round())]

    assert standings(withdraws=True) == standings(withdraws=False)


def test_a_withdrawal_between_a_win_and_its_report_leaves_the_win():
    cup = Director(2, game="race", entry_fee=10).start()
    [table] = cup.open_tables()
    winner = run_all(table.deal(), 3, 0).scores[0].player
    assert paid(finish(cup.send(winner, c.Withdraw()), table)) == {winner: 20}


def test_a_leader_cannot_win_a_swiss_by_withdrawing():
    cup = Director(2, format="swiss", rounds=5).start().decide_round().decide_round()
    leader = cup.order[0].player
    cup.send(leader, c.Withdraw()).decide_round(winner=max)
    assert [(one.player == leader, one.points) for one in lines(cup)] == [(False, 6), (True, 4)]


def test_the_standings_name_the_tie_break_that_decided_each_place():
    cup = Director(4, format="swiss", rounds=2).start().decide_all()
    assert [one.ahead_by for one in lines(cup)] == ["points", "seed", "points", None]


# Draws and voided games


def test_a_drawn_knockout_match_has_a_deciding_game():
    cup = Director(2, game="race").start()
    [table] = cup.open_tables()
    run_all(run_all(table.deal(), 1, 1).deal(), 0, 2)
    finish(cup, table)
    assert (cup.order[0].player, outcomes(cup)) == (table.scores[1].player, ["won", "lost"])
    assert viewing.round_view(cup.state, 1).matches[0].decided_by == "deciding_game"


def test_after_the_stated_number_of_them_it_goes_to_the_better_seed_and_says_so():
    cup = Director(2, game="race", extra_games=2).start()
    [table] = cup.open_tables()
    for _ in range(3):
        run_all(table.deal(), 1, 1)
    finish(cup, table)
    assert (table.state.games_finished, cup.order[0].seed, outcomes(cup)) == (3, 1, ["drawn", "drawn"])
    assert viewing.round_view(cup.state, 1).matches[0].decided_by == "seed"


def test_a_deciding_game_only_parts_those_who_were_level():
    cup = Director(3, game="race", seats=3).start()
    [table] = cup.open_tables()
    run_all(run_all(table.deal(), 2, 2, 0).deal(), 0, 1, 3)
    assert [one.player for one in finish(cup, table).order] == [table.scores[n].player for n in (1, 0, 2)]


@pytest.mark.parametrize("format", ["knockout", "swiss"])
def test_a_voided_game_is_dealt_again(format):
    [table] = Director(2, game="race", format=format).start().open_tables()
    run_all(table.deal().play(OPERATOR, tc.Void()).deal(), 1, 0).play_out()
    assert (table.events(MatchExtended), table.state.games_finished) == ([MatchExtended("voided")], 2)


def test_a_drawn_swiss_match_stays_a_draw():
    cup = Director(2, game="race", format="swiss").start()
    [table] = cup.open_tables()
    finish(cup, run_all(table.deal(), 1, 1))
    assert (outcomes(cup), [one.points for one in cup.order]) == (["drawn"] * 2, [1, 1])


def test_a_games_own_places_rank_those_who_lost_the_final():
    cup = Director(4, game="race", seats=4, entry_fee=100).start()
    [table] = cup.open_tables()
    finish(cup, run_all(table.deal(), 0, 3, 1, 2))
    assert paid(cup) == {table.scores[1].player: 280, table.scores[3].player: 120}


# Teams


def with_partners(count, pairs, **terms):
    cup, named = Director(game="relay", entry_fee=25, **terms), dict(pairs)
    for player in (f"p{number}" for number in range(1, count + 1)):
        cup.send(player, c.Join(partner=named.get(player)))
    return cup.start()


@pytest.mark.parametrize("format", ["knockout", "swiss"])
def test_a_team_enters_advances_and_shares_its_prize_as_one(format):
    cup = with_partners(8, {"p1": "p8", "p8": "p1", "p2": "p1"}, format=format)
    while cup.state.status == "running":
        cup.play_round()
    teams = {frozenset(one.team) for one in lines(cup)}
    assert (len(teams), {"p1", "p8"} in teams) == (4, True)
    for table in cup.tables.values():
        assert {frozenset(one.player for one in table.scores[team::2]) for team in (0, 1)} <= teams
    assert [(one.place, one.prize) for one in lines(cup)][:5] == [(1, 70), (1, 70), (2, 30), (2, 30), (3, 0)]


def test_a_partnerships_win_is_worth_a_win():
    cup = with_partners(4, {}, format="swiss")
    [table] = cup.open_tables()
    assert [one.points for one in finish(cup, run_all(table.deal(), 3, 0, 3, 0)).order] == [2, 2, 0, 0]


def test_the_last_to_join_with_no_partner_is_refunded_if_the_teams_do_not_come_out_even():
    cup = with_partners(5, {"p4": "p5", "p5": "p4"})
    assert (refunded(cup), cup.state.escrow) == (["p3"], 100)
    assert viewing.view(cup.state, "p3", "", 0).left_out == ("p3",)


def test_one_whose_partner_never_comes_gets_their_fee_back():
    cup = with_partners(4, {"p1": "p2", "p2": "p1"}).play_round(absent=["p1"])
    assert (refunded(cup), sorted(paid(cup).values())) == (["p2"], [37, 38])


def test_a_partner_is_refused_where_there_are_no_teams():
    assert Director(1).refusal("p2", c.Join(partner="p1")) == "invalid_request"


# Disqualification


def test_only_the_operator_disqualifies_and_before_the_start_that_refunds_and_bars():
    cup = Director(3, entry_fee=10)
    assert [cup.refusal(by, c.Disqualify("p1")) for by in (HOST, OPERATOR)] == ["not_operator", None]
    assert (refunded(cup), cup.refusal("p1", c.Join())) == (["p1"], "disqualified")


@pytest.mark.parametrize("rules", [1, 2])
def test_a_disqualified_leader_is_paired_no_more_and_their_prize_passes_down(rules):
    with under_rules(rules + 1, rules):
        cup = Director(4, format="swiss", rounds=4, entry_fee=100).start().decide_round()
    leader = cup.order[0].player
    cup.send(OPERATOR, c.Disqualify(leader))
    assert tournament.due(cup.send(SERVICE, c.ConfirmTables(2)).state)[0].command.players == (leader,)
    cup.decide_all()
    assert not any(leader in one.players for later in cup.state.rounds[2:] for one in later.pairings.values())
    assert [(one.prize, one.disqualified) for one in lines(cup)] == [
        *[(280, False), (120, False), (0, False), (0, True)]
    ]
