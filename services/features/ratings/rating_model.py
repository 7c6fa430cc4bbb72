"""How one game changes its players' ratings.

It is Weng and Lin's Bayesian update for the Plackett-Luce model (JMLR 12, 2011), with one change: sides that
share a place are never compared. So a loser never gains, a winner never loses, and a draw moves nobody.
Any change to these figures needs a new `VERSION`, so that workers rate every game afresh.
"""

from collections.abc import Mapping, Sequence
from math import exp, sqrt
from typing import Literal, NamedTuple

from engine.ending import usual_places
from engine.table.values import LEFT_RANK, Result

VERSION = 2

FEWEST_GAMES = 5
"""A rating from fewer games than this is provisional."""
PROVISIONAL_CEILING = 1700
"""Provisional opponents can't lift a rating past this."""
CAUTION = 2
"""How many deviations are taken off a rating, to rank it on the leaderboard."""

FIRST_MU, FIRST_SIGMA = 25.0, 25 / 3
_BETA = FIRST_SIGMA / 2  # the standard deviation of a player's performance in one game
_TAU = FIRST_SIGMA / 100  # how far a skill may drift between games
_FIRST_RATING, _RATING_PER_MU = 1500, 30
_CEILING_MU = FIRST_MU + (PROVISIONAL_CEILING - _FIRST_RATING) / _RATING_PER_MU
# Added to the place of a player who gave up, to rank them below ties but above the next place.
_JUST_BEHIND = 0.5

Outcome = Literal["win", "draw", "loss"]


class Estimate(NamedTuple):
    """What is believed of a player's skill: its mean, and its standard deviation."""

    mu: float = FIRST_MU
    sigma: float = FIRST_SIGMA
    games: int = 0

    @property
    def rating(self) -> int:
        return round(_FIRST_RATING + _RATING_PER_MU * (self.mu - FIRST_MU))

    @property
    def deviation(self) -> int:
        return round(_RATING_PER_MU * self.sigma)

    @property
    def cautious(self) -> int:
        """The rating minus `CAUTION` deviations, which the player's true skill very probably exceeds."""
        return Estimate(self.mu - CAUTION * self.sigma).rating

    @property
    def is_provisional(self) -> bool:
        return self.games < FEWEST_GAMES


class _Side(NamedTuple):
    """A team, or one player. It never includes the house's bots."""

    members: Mapping[str, Estimate]
    place: float
    is_absent: bool
    mu: float
    variance: float

    @classmethod
    def of(cls, members: Mapping[str, Estimate], place: float, is_absent: bool) -> "_Side":
        mu = sum(one.mu for one in members.values()) / len(members)
        variance = sum(one.sigma**2 + _TAU**2 for one in members.values()) / len(members) ** 2
        return cls(members, place, is_absent, mu, variance)


def rate(game: Result, before: Mapping[str, Estimate]) -> dict[str, Estimate]:
    """The new estimate of each player for whom the game counts. `before` has everyone in its `ranks`."""
    sides, after = _sides(game, before), {}
    for own in sides:
        # A win or a loss against a player who never moved says nothing about skill.
        if not (rivals := [one for one in sides if one is not own and not one.is_absent]):
            continue
        for player, was in own.members.items():
            gave_up = own.is_absent or _has_left(game, player)
            if gave_up and (_seat(game, player) in game.winners or (own.place == 1 and game.winners)):
                continue  # a player who gave up gets no credit for a win
            side = own._replace(place=own.place + _JUST_BEHIND) if gave_up else own
            after[player] = _under_the_ceiling(was, side, rivals)._replace(games=was.games + 1)
    return after


def outcome(game: Result, player: str) -> Outcome:
    places, seat = _places(game), _seat(game, player)
    team = next((team for team in game.teams or () if seat in team), (seat,))
    if places[seat] > 1 or _has_left(game, player) or _is_absent(game, team):
        return "loss"
    return "draw" if max(places.values()) == 1 else "win"


def _under_the_ceiling(was: Estimate, own: _Side, rivals: Sequence[_Side]) -> Estimate:
    """A player's new estimate, in which provisional rivals can't lift the rating past the ceiling."""
    now, free_up_to = _updated(was, own, rivals), max(was.mu, _CEILING_MU)
    if now.mu <= free_up_to:
        return now
    established = [one for one in rivals if not any(rival.is_provisional for rival in one.members.values())]
    proven = _updated(was, own, established)
    most = max(free_up_to, proven.mu)
    return proven._replace(mu=min(now.mu, most))


def _updated(was: Estimate, own: _Side, rivals: Sequence[_Side]) -> Estimate:
    """The Plackett-Luce update: each side counts as having beaten all the sides that placed behind it."""
    sides = [own, *rivals]
    spread = sqrt(sum(side.variance + _BETA**2 for side in sides))
    surprise = information = 0.0
    for leader in (side for side in sides if side is own or side.place < own.place):
        contest = [leader, *(side for side in sides if side.place > leader.place)]
        chance = 1 / sum(exp((side.mu - own.mu) / spread) for side in contest)
        surprise += (leader is own) - chance
        information += chance * (1 - chance)
    variance, size = was.sigma**2 + _TAU**2, len(own.members)
    shrinking = sqrt(own.variance) / spread * variance / (size * spread) ** 2 * information
    sigma = sqrt(variance * max(1 - shrinking, 0.0001))
    return was._replace(mu=was.mu + variance / (size * spread) * surprise, sigma=min(sigma, was.sigma))


def _sides(game: Result, before: Mapping[str, Estimate]) -> list[_Side]:
    people = {one.seat: one.player for one in game.players if one.player in before}
    teams = ([seat for seat in team if seat in people] for team in game.teams or [[seat] for seat in people])
    places = _places(game)
    return [
        _Side.of(
            {people[seat]: before[people[seat]] for seat in team}, places[team[0]], _is_absent(game, team)
        )
        for team in teams
        if team
    ]


def _is_absent(game: Result, team: Sequence[int]) -> bool:
    """A team is absent if any of its members is."""
    return any(seat in team for seat in game.absent or ())


def _places(game: Result) -> dict[int, int]:
    if game.places:
        return {int(seat): place for seat, place in game.places.items()}
    return usual_places((one.seat for one in game.players), (), game.winners)


def _seat(game: Result, player: str) -> int:
    return next(one.seat for one in game.players if one.player == player)


def _has_left(game: Result, player: str) -> bool:
    return (game.ranks or {})[player] == LEFT_RANK
