"""Plays a simulation, and sums it up."""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import Any

from msgspec import Struct

from engine.table.settings import Settings
from engine.table.values import Entrant, Result
from services.simulation import spreading
from services.simulation.estimates import IntervalEstimate, mean, rate
from services.simulation.session import Contestant, OnCommit


class SeatSummary(Struct, frozen=True):
    """One contestant's results. A shared win counts for each winner."""

    seat: int
    bot: str
    wins: int
    win_rate: IntervalEstimate
    net_isk: int
    net_isk_per_game: IntervalEstimate
    mean_place: float
    mean_score: float | None
    """Null in a game that keeps no score."""
    team: int | None
    """Counts the teams from 0. Null in a game that has none."""


class Summary(Struct, frozen=True):
    game: str
    seed: int
    games: int
    rollovers: int
    scores: list[SeatSummary]


class _SeatTotals(Struct):
    wins: int = 0
    nets: list[int] = []
    places: list[int] = []
    scores: list[int] = []
    team: int | None = None

    def add(self, result: Result, own: Entrant) -> None:
        self.wins += own.seat in result.winners
        self.nets.append(own.won - own.paid)
        self.places.append((result.places or {}).get(str(own.seat), 1))
        if result.scores and str(own.seat) in result.scores:
            self.scores.append(result.scores[str(own.seat)])
        self.team = next((number for number, team in enumerate(result.teams or ()) if own.seat in team), None)


def simulate(
    game: str,
    contestants: Sequence[Contestant],
    games: int,
    seed: int,
    options: Mapping[str, Any] | None = None,
    on_commit: OnCommit | None = None,
    jobs: int = 1,
    on_game: Callable[[], None] = lambda: None,
) -> Summary:
    """Plays the games, with one seat for each contestant. `jobs` doesn't change the summary."""
    settings = Settings(game, seats=len(contestants), turn_ms=None, pause_ms=0, options=dict(options or {}))
    seats, rollovers, stakes = [_SeatTotals() for _ in contestants], 0, set[int]()
    for played in spreading.play(settings, contestants, seed, games, jobs, on_commit):
        rollovers += not played.result.winners
        for entrant in played.result.players:
            seats[entrant.seat].add(played.result, entrant)
            stakes.add(entrant.paid)
        on_game()
    stake, is_fixed = min(stakes), len(stakes) == 1 and not rollovers

    def score(seat: int, own: _SeatTotals) -> SeatSummary:
        partners = 1 if own.team is None else sum(other.team == own.team for other in seats)
        plain_win = stake * len(seats) // partners - stake
        best = max(plain_win, *own.nets) if is_fixed else plain_win  # with unequal shares, a win can pay more
        return SeatSummary(
            seat=seat,
            bot=contestants[seat].name,
            wins=own.wins,
            win_rate=rate(own.wins, games),
            net_isk=sum(own.nets),
            net_isk_per_game=mean(own.nets, -stake, best, is_fixed),
            mean_place=fmean(own.places),
            mean_score=fmean(own.scores) if own.scores else None,
            team=own.team,
        )

    return Summary(game, seed, games, rollovers, [score(*pair) for pair in enumerate(seats)])
