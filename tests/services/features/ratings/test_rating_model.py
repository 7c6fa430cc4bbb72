"""What one game does to its players' ratings."""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import UNSET
from openskill.models import PlackettLuce

from engine.table.values import LEFT_RANK, Entrant, Result
from services.features.ratings.rating_model import Estimate, rate

NEW, SETTLED = Estimate(), Estimate(25, 2, games=50)
PINNED = [
    (55.56063047, 6.360685417, 2035),
    (12.628326092, 5.526546387, 797),
    (13.70523606, 5.47578082, 833),
    (10.525019555, 5.548613723, 733),
]
PARTNERS = ((0, 2), (1, 3))


def after(places, *estimates, teams=UNSET, absent=UNSET, left=(), bots=()):
    """The estimates after a game, by seat. With none given, all are new."""
    seats, estimates = range(len(places)), estimates or [NEW] * len(places)
    winners = tuple(seat for seat in seats if places[seat] == 1 < max(places))
    ranks = {str(s): LEFT_RANK if s in left else 1 if s in winners else 2 for s in seats if s not in bots}
    players = tuple(Entrant(seat, str(seat), "", 0, 0) for seat in seats)
    by_seat = {str(seat): place for seat, place in enumerate(places)}
    game = Result(
        "", "", 1, winners, "", 0, players, *[0] * 5, ranks, places=by_seat, teams=teams, absent=absent
    )
    rated = rate(game, {player: estimates[int(player)] for player in ranks})
    return [rated.get(str(seat), estimates[seat]) for seat in seats]


def ratings(estimates):
    return [one.rating for one in estimates]


def test_the_model_is_pinned():
    """If this fails, `rebuild` would change everyone's rating. That needs a new `VERSION`."""
    random, pool = Random(27), [NEW] * 4
    for number in range(40):
        places = [1, *(random.randint(1, 3) for _ in range(3))]
        teams = PARTNERS if number % 4 == 0 else UNSET
        pool = after([1, 2, 1, 2] if teams else places, *pool, teams=teams, left=[3] * (number % 7 == 0))
    assert [(round(one.mu, 9), round(one.sigma, 9), one.cautious) for one in pool] == PINNED


def test_with_no_ties_it_is_the_published_plackett_luce_update():
    before = [Estimate(28, 3, 9), Estimate(22, 6, 9), Estimate(31, 5, 9), Estimate(25, 8, 9)]
    model = PlackettLuce()
    expected = model.rate([[model.rating(one.mu, one.sigma)] for one in before], ranks=[2, 1, 4, 3])
    found = [value for one in after([2, 1, 4, 3], *before) for value in one[:2]]
    assert found == pytest.approx([value for [one] in expected for value in (one.mu, one.sigma)])


def test_a_thousand_losses_at_four_seats_only_ever_lower_a_rating():
    own, seen = NEW, []
    for _ in range(1000):
        seen.append((own := after([2, 1, 2, 2], own, SETTLED, SETTLED, SETTLED)[0]).mu)
    assert (seen, own.rating < 1000) == (sorted(seen, reverse=True), True)


ESTIMATES = st.builds(Estimate, st.floats(-20, 70), st.floats(0.5, 25 / 3), st.integers(0, 9))


@given(
    st.lists(ESTIMATES, min_size=4, max_size=4), st.integers(1, 3), st.booleans(), st.sets(st.integers(0, 3))
)
def test_a_loser_never_gains_and_a_winner_never_loses(before, winners, has_teams, left):
    places = [1, 2, 1, 2] if has_teams else [1] * winners + [2] * (4 - winners)
    now = after(places, *before, teams=PARTNERS if has_teams else UNSET, left=left)
    for place, was, one in zip(places, before, now, strict=True):
        gains = one.mu - was.mu, one.cautious - was.cautious
        assert min(gains) >= 0 if place == 1 else max(gains) <= 0


def test_a_games_own_places_let_one_who_did_not_win_gain():
    assert ratings(after([1, 2, 3, 4])) == [1584, 1547, 1491, 1379]


def test_a_draw_moves_nobody_but_one_who_left_it():
    assert ratings(after([1, 1], NEW, Estimate(35, 2))) == [1500, 1800]
    assert ratings(after([1, 1], left=[1])) == [1500, 1421]


def test_when_a_partner_quits_both_of_that_team_lose_and_both_winners_gain():
    assert ratings(after([1, 2, 1, 2], teams=PARTNERS, left=[1])) == [1551, 1449, 1551, 1449]


def test_partners_who_play_only_bots_are_not_rated():
    assert after([1, 2, 1, 2], teams=PARTNERS, bots=[1, 3]) == [NEW] * 4


def test_a_walkover_earns_its_winner_nothing_and_if_nobody_moved_nobody_changes():
    winner, absentee = after([1, 2], absent=(1,), left=[1])
    assert (winner, absentee.rating, after([1, 2], absent=(0, 1), left=[1])) == (NEW, 1421, [NEW, NEW])


def test_provisional_opponents_cannot_lift_anyone_past_1700():
    own, high = NEW, Estimate(40, 4, games=20)
    for _ in range(300):
        own = after([1, 2], own, NEW)[0]
    assert (own.rating, after([1, 2], high, NEW)[0][:2]) == (1700, high[:2])
    assert after([1, 2], own, SETTLED)[0].rating > 1700


def test_a_lucky_newcomer_ranks_below_a_long_record_with_a_lower_rating():
    newcomer = NEW
    for _ in range(5):
        newcomer = after([1, 2], newcomer, SETTLED)[0]
    veteran = Estimate(32, 2, games=200)
    assert (newcomer.rating > veteran.rating, newcomer.cautious < veteran.cautious) == (True, True)


def test_nobody_loses_to_an_absentee_whose_cards_happen_to_win():
    assert after([2, 1], absent=(1,)) == [NEW, NEW]
    assert after([2, 1, 2, 1], teams=PARTNERS, absent=(1,)) == [NEW] * 4


def test_a_team_with_an_absentee_loses_and_gives_its_opponents_a_walkover():
    assert ratings(after([1, 2, 1, 2], teams=PARTNERS, absent=(1,))) == [1500, 1449, 1500, 1449]
