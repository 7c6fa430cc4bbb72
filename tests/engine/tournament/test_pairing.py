"""Who meets whom, for any number of entrants."""

import random
from collections import Counter

import pytest

from engine.messages import SERVICE
from engine.table.values import MatchScore
from engine.tournament import commands as c
from engine.tournament import events as e
from engine.tournament import pairing
from engine.tournament.state import Contender
from tests.engine.tournament.director import Director


def seeds_by_table(cup):
    return [sorted(map(cup.seed_of, one.players)) for one in cup.pairings]


@pytest.mark.parametrize(("fewest", "most"), [(2, 2), (2, 3), (2, 4), (2, 6), (3, 3), (3, 5)])
def test_a_knockout_of_any_size_comes_down_to_one_in_its_planned_rounds(fewest, most):
    for entrants in range(fewest, 257):
        alive, rounds = [Contender(str(seed), "", False, seed=seed) for seed in range(entrants)], 0
        while len(alive) >= fewest:
            groups, rounds = pairing.knockout(alive, fewest, most), rounds + 1
            seated = [one.player for group in groups for one in group.players]
            assert len(set(seated)) == len(seated)
            assert all(group.eliminates < len(group.players) for group in groups)
            assert all(fewest <= len(group.players) <= most for group in groups)
            out = {one.player for group in groups for one in group.players[: group.eliminates]}
            assert out
            alive = [one for one in alive if one.player not in out]
        assert (len(alive), rounds) == (1, pairing.knockout_rounds(entrants, fewest, most)), entrants
        assert fewest > 2 or most ** (rounds - 1) < entrants <= most**rounds


def test_in_a_knockout_the_best_seeds_have_the_byes_and_then_meet_the_worst():
    cup = Director(6).start()
    assert (seeds_by_table(cup), sorted(map(cup.seed_of, cup.state.rounds[0].byes))) == (
        [[3, 6], [4, 5]],
        [1, 2],
    )
    assert seeds_by_table(cup.decide_round(winner=max)) == [[1, 6], [2, 5]]
    assert seeds_by_table(cup.decide_round(winner=max)) == [[5, 6]]
    assert [one.seed for one in cup.decide_round(winner=max).order] == [6, 5, 1, 2, 3, 4]


def test_a_tied_knockout_match_goes_to_the_better_seed():
    cup = Director(2).start().decide_round(winner=lambda seeds: None)
    assert [(one.seed, one.eliminated) for one in cup.order] == [(1, False), (2, True)]


def test_the_seeding_comes_from_the_seed_alone():
    def seeding(seed):
        return Director(12, seed=seed * 64).start().events(e.TournamentStarted)[0].seeding

    assert seeding("1") == seeding("1") != seeding("2")


@pytest.mark.parametrize("entrants", [*range(2, 20), 33, 100, 256])
def test_a_swiss_seats_everyone_once_a_round_with_no_rematch_and_no_second_bye(entrants):
    cup = Director(entrants, format="swiss").start().decide_all(random.Random(entrants).choice)
    assert len(cup.state.rounds) == (entrants - 1).bit_length()
    for round in cup.state.rounds:
        seated = [player for one in round.pairings.values() for player in one.players]
        assert (sorted([*seated, *round.byes]), len(round.byes)) == (sorted(cup.state.entrants), entrants % 2)
    for one in cup.order:
        assert (max(Counter(one.opponents).values()), one.byes <= 1) == (1, True)
    assert [one.points for one in cup.order] == sorted((one.points for one in cup.order), reverse=True)


def test_in_a_swiss_winners_meet_winners_and_the_bye_goes_to_the_lowest():
    cup = Director(5, format="swiss").start()
    assert (seeds_by_table(cup), cup.seed_of(*cup.state.rounds[-1].byes)) == ([[1, 2], [3, 4]], 5)
    cup.decide_round()
    assert (seeds_by_table(cup), cup.seed_of(*cup.state.rounds[-1].byes)) == ([[1, 3], [2, 5]], 4)


def test_a_swiss_with_more_rounds_than_opponents_has_rematches_rather_than_stalling():
    cup = Director(2, format="swiss", rounds=3).start().decide_all()
    assert [(one.points, len(one.opponents)) for one in cup.order] == [(6, 3), (0, 3)]


def can_be_paired_afresh(players):
    if not players:
        return True
    first, *others = players
    return any(
        can_be_paired_afresh([one for one in others if one is not second])
        for second in others
        if second.player not in first.opponents
    )


@pytest.mark.parametrize(("entrants", "rounds"), [(7, 5), (9, 8), (10, 7), (12, 11)])
def test_a_long_swiss_has_a_rematch_only_where_every_pairing_would(entrants, rounds):
    for seed in range(40):
        cup, winner = Director(entrants, format="swiss", rounds=rounds).start(), random.Random(seed).choice
        while cup.state.status == "running":
            field = cup.state.entrants
            if any(one.players[0] in field[one.players[1]].opponents for one in cup.pairings):
                byes = [
                    one for one in field.values() if one.player in cup.state.rounds[-1].byes or not one.byes
                ]
                for bye in byes if entrants % 2 else [None]:
                    assert not can_be_paired_afresh([one for one in field.values() if one is not bye])
            cup.decide_round(winner)
        assert max(one.byes for one in cup.order) <= 1


def swiss_at(round, entrants, seed):
    cup, winner = Director(entrants, format="swiss", rounds=round).start(), random.Random(seed).choice
    for _ in range(round - 1):
        cup.decide_round(winner)
    return cup


def test_the_search_passes_the_bye_to_the_next_lowest_who_has_had_none():
    cup = swiss_at(9, entrants=11, seed=114)  # seeds 9, 4 and 1 have had none, from the lowest up
    assert cup.seed_of(*cup.state.rounds[-1].byes) == 4
    assert seeds_by_table(cup) == [[1, 6], [2, 7], [8, 9], [5, 10], [3, 11]]


def test_the_search_outlasts_a_thousand_dead_ends():
    tables = seeds_by_table(swiss_at(19, entrants=28, seed=4))
    assert (tables[:3], tables[-3:]) == ([[5, 17], [11, 19], [13, 22]], [[3, 26], [20, 27], [14, 23]])


def test_a_swiss_gives_up_a_hopeless_search_for_strangers():
    """Each half has met all of the other, and is odd. Trying every pairing would take for ever."""
    halves = [[f"p{seed}" for seed in range(start, 39, 2)] for start in (1, 2)]
    field = [
        Contender(f"p{seed}", "", False, seed=seed, opponents=tuple(halves[seed % 2]))
        for seed in range(1, 39)
    ]
    groups = pairing.swiss(field, 2, 2)
    assert sorted(one.seed for group in groups for one in group.players) == list(range(1, 39))
    assert sum(first.player in second.opponents for (first, second), _ in groups) == 1


def test_a_swiss_at_larger_tables_shares_the_players_evenly():
    cup = Director(9, format="swiss", seats=4).start()
    assert ([len(seeds) for seeds in seeds_by_table(cup)], cup.state.rounds[0].byes) == ([3, 3, 3], ())


def test_equal_points_are_parted_by_opponents_points_and_then_by_net_and_by_seed():
    cup = Director(4, format="swiss").start().decide_round(winner=max)  # 2 beats 1, and 4 beats 3
    cup.decide_round(winner=lambda seeds: 4 if 4 in seeds else 1)
    assert [(one.seed, one.points) for one in cup.order] == [(4, 4), (2, 2), (1, 2), (3, 0)]

    cup = Director(6, format="swiss", rounds=1).start()
    for one, net in zip(cup.pairings, (1, 5, 1), strict=True):
        cup.report(one.table, [MatchScore(one.players[0], "", net=net), MatchScore(one.players[1], "")])
    assert [one.seed for one in cup.order] == [3, 1, 5, 2, 4, 6]


def test_a_shared_win_is_a_point_each():
    cup = Director(2, format="swiss").start().decide_round(winner=lambda seeds: None)
    assert [one.points for one in cup.order] == [1, 1]


def test_a_result_is_counted_once_and_only_for_those_who_were_paired():
    cup = Director(4).start()
    first, second = cup.pairings
    scores = tuple(MatchScore(player, "") for player in first.players)
    assert cup.refusal(SERVICE, c.RecordResult(second.table, 1, "", scores)) == "nothing_due"
    assert cup.refusal("p1", c.RecordResult(first.table, 1, "", scores)) == "unknown_command"
    assert cup.report(first.table, scores).refusal(SERVICE, c.RecordResult(first.table, 1, "", scores))
    assert len(cup.events(e.MatchDecided)) == 1
