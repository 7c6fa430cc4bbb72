"""Which patterns of results are flagged. The games are written straight into the scratch database."""

from itertools import count

import pytest

from services.features.integrity import scratch
from services.features.integrity.findings.screening import screen


class Results:
    def __init__(self):
        self._rows, self._numbers = scratch.create(), count(1)
        self.granted = 10_000

    def win(
        self,
        winners,
        losers,
        times=1,
        *,
        lost=10,
        rated=False,
        listed=True,
        teams=False,
        missed=(),
        moved=True,
    ):
        """Names are separated by spaces. Winners pay 10 ISK, or nothing if the losers pay nothing."""
        winners, losers = winners.split(), losers.split()
        paid = dict.fromkeys(winners, min(lost, 10)) | dict.fromkeys(losers, lost)
        escrow, people = sum(paid.values()), sum(name != "bot" for name in paid)
        for _ in range(times):
            which = {"table_id": "t", "number": (number := next(self._numbers))}
            facts = {"ended": number, "escrow": escrow, "winners": len(winners), "people": people}
            scratch.insert(self._rows, "games", game="g", listed=listed, rated=rated, **which, **facts)
            for seat, name in enumerate(paid):
                own = {"player": name, "name": name, "is_bot": name == "bot", "is_winner": name in winners}
                own["moved"] = moved or name in winners
                isk = {"paid": paid[name], "staked": paid[name], "refunded": 0}
                isk["won"] = escrow // len(winners) if name in winners else 0
                reveal = {"missed": name in missed, "revealed": name not in missed}
                side = name in winners if teams else seat
                scratch.insert(self._rows, "entrants", side=side, **which, **own, **isk, **reveal)
        return self

    def beats_newcomers(self, winner, won, lost=0, prefix="new", stake=10, **how):
        for number in range(won):
            self.win(winner, f"{prefix}{number}", lost=stake, **how)
        for number in range(lost):
            self.win(f"lucky-{prefix}{number}", winner)
        return self

    def findings(self, since=0):
        scratch.index(self._rows)
        self._rows.execute("UPDATE accounts SET granted = ?", [self.granted])
        return screen(self._rows, since).findings

    def flagged(self, since=0):
        return {(one.kind, one.player) for one in self.findings(since)}


FED, ONE_WAY, PUMPED = ("feeder_accounts", "ann"), ("one_way_isk", "ann"), ("pumped_rating", "ann")


def test_thirty_guests_who_each_lose_once_are_found_with_their_isk():
    [found] = Results().beats_newcomers("ann", 30, listed=False).findings()
    assert (found.kind, found.player, len(found.others), found.hits, found.isk) == (*FED, 30, 30, 300)


@pytest.mark.parametrize(
    ("won", "lost", "flagged"), [(9, 0, {FED}), (27, 3, {FED}), (7, 0, set()), (210, 90, set())]
)
def test_beating_newcomers_is_flagged_only_beyond_luck_and_skill(won, lost, flagged):
    assert Results().beats_newcomers("ann", won, lost).flagged() == flagged


@pytest.mark.parametrize(("won", "lost", "flagged"), [(10, 0, {ONE_WAY}), (7, 0, set()), (400, 150, set())])
def test_a_pair_is_flagged_only_beyond_luck_and_skill(won, lost, flagged):
    assert Results().win("ann", "bob", won).win("bob", "ann", lost).flagged() == flagged


@pytest.mark.parametrize(
    ("guests", "stake", "moved", "flagged"),
    [
        (8, 10_000, False, {FED}),
        (3, 1000, False, {FED}),
        (5, 10_000, True, {FED}),
        (2, 10_000, False, set()),
        (4, 10_000, True, set()),
        (8, 500, False, set()),
    ],
)
def test_a_handful_of_feeders_is_enough_at_high_stakes(guests, stake, moved, flagged):
    assert Results().beats_newcomers("ann", guests, stake=stake, moved=moved).flagged() == flagged


def test_small_honest_games_do_not_hide_a_few_wallets_and_their_losers_are_not_named():
    results = Results().beats_newcomers("ann", 20, 20)
    [found] = results.beats_newcomers("ann", 3, prefix="guest", stake=10_000, moved=False).findings()
    assert (found.others, found.isk) == (("guest0", "guest1", "guest2"), 30_000)
    assert "3 of 3 high-stakes games against someone who made no move" in found.summary


def test_all_ins_that_are_played_out_by_people_who_also_play_others_are_not_flagged():
    results = Results().beats_newcomers("ann", 6, stake=10_000).win("cat", "bob", 3, lost=3000)
    for loser in "bob", *(f"new{number}" for number in range(6)):
        results.win(loser, f"friend-of-{loser}")
    assert results.flagged() == set()


@pytest.mark.parametrize(
    ("games", "lost", "moved", "flagged"),
    [
        (3, 3000, False, {ONE_WAY}),
        (3, 3000, True, {ONE_WAY}),
        (3, 1000, False, set()),
        (2, 5000, False, set()),
        (1, 10_000, False, set()),
    ],
)
def test_a_pair_that_passes_most_of_a_wallet_in_a_few_games_is_flagged(games, lost, moved, flagged):
    assert Results().win("ann", "bob", games, lost=lost, moved=moved).flagged() == flagged


def test_stakes_far_above_the_usual_are_high_even_for_the_rich():
    results = Results().win("cat", "dan", 5).win("dan", "cat", 5)
    results.granted = 1_000_000
    assert results.beats_newcomers("ann", 4, stake=5000, moved=False).flagged() == {FED}


@pytest.mark.parametrize(
    ("guests", "listed", "flagged"), [(20, True, set()), (30, True, {FED, PUMPED}), (9, False, {FED, PUMPED})]
)
def test_some_newcomers_may_walk_away_from_a_small_game_at_a_listed_table(guests, listed, flagged):
    results = Results().beats_newcomers("ann", guests, moved=False, listed=listed, rated=True)
    assert results.flagged() == flagged


def test_large_losses_are_found_among_even_results():
    assert Results().win("ann", "bob", 12, lost=5000).win("bob", "ann", 12).flagged() == {ONE_WAY}


def test_a_bold_player_who_loses_more_than_they_win_is_not_flagged():
    assert Results().win("ann", "bob", 30, lost=30).win("bob", "ann", 30).flagged() == set()


def test_honest_games_at_listed_tables_do_not_hide_feeders():
    results = (
        Results().beats_newcomers("ann", 20, 20).beats_newcomers("ann", 10, prefix="guest", listed=False)
    )
    assert results.flagged() == {FED}


def test_a_few_full_tables_of_feeders_are_enough_but_not_if_they_play_as_teams():
    alone, in_teams = Results(), Results()
    for game in range(6):
        alone.win("ann", f"a{game} b{game} c{game}")
        in_teams.win("ann bob cat", f"a{game} b{game} c{game}", teams=True)
    assert (alone.flagged(), in_teams.flagged()) == ({FED}, set())


def test_a_record_against_others_explains_a_strong_players_wins():
    results = Results().win("ann", "bob", 12)
    for rival in "cat", "dan", "eve":
        results.win("ann", rival, 5).win(rival, "bob", 5).win(rival, "fay").win("fay", rival)
    assert results.flagged() == set()


def test_several_accomplices_do_not_make_a_cheat_look_strong():
    findings = Results().win("ann", "bob", 10).win("ann", "cat", 10).win("ann", "dan", 10).findings()
    assert sorted(one.others for one in findings) == [("bob",), ("cat",), ("dan",)]


def test_the_more_pairs_are_tested_the_longer_a_run_must_be():
    results = Results().win("ann", "bob", 20).win("lucky", "unlucky", 10)
    for pair in range(200):
        results.win(f"a{pair}", f"b{pair}", 5).win(f"b{pair}", f"a{pair}", 5)
    assert results.flagged() == {ONE_WAY}


def test_games_with_no_isk_count_only_for_ratings_and_bots_count_for_nothing():
    assert Results().win("ann", "bob", 20, lost=0, rated=True).flagged() == {PUMPED}
    assert (
        Results().win("ann", "bob", 20, lost=0).win("ann", "bot", 50).win("bot", "cat", 50).flagged() == set()
    )


def test_accounts_from_before_the_period_are_no_newcomers():
    assert Results().beats_newcomers("ann", 30).flagged(since=1) == set()


@pytest.mark.parametrize(
    ("missed", "due", "is_flagged"), [(6, 10, True), (90, 200, True), (4, 10, False), (60, 200, False)]
)
def test_withheld_reveals_are_told_from_a_bad_connection(missed, due, is_flagged):
    results = Results().win("ann", "bot", missed, missed=["ann"]).win("ann", "bot", due - missed)
    assert results.flagged() == ({("withheld_reveals", "ann")} if is_flagged else set())
