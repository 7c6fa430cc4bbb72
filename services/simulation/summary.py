"""Plays a simulation, and sums it up."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec import Struct

from engine.table.settings import Settings
from services.simulation import spreading
from services.simulation.estimates import Estimate, mean, rate
from services.simulation.session import Contestant, Witness


class Score(Struct, frozen=True):
    """One contestant's results. A shared win counts for each winner."""

    seat: int
    bot: str
    wins: int
    win_rate: Estimate
    net_isk: int
    net_isk_per_game: Estimate


class Summary(Struct, frozen=True):
    game: str
    seed: int
    games: int
    rollovers: int
    scores: list[Score]


def simulate(
    game: str,
    contestants: Sequence[Contestant],
    games: int,
    seed: int,
    options: Mapping[str, Any] | None = None,
    witness: Witness | None = None,
    jobs: int = 1,
    on_game: Callable[[], None] = lambda: None,
) -> Summary:
    """Plays the games, with one seat for each contestant. `jobs` doesn't change the summary."""
    settings = Settings(game, seats=len(contestants), turn_ms=None, pause_ms=0, options=dict(options or {}))
    wins, rollovers, stakes = [0] * len(contestants), 0, set()
    nets: list[list[int]] = [[] for _ in contestants]
    for played in spreading.play(settings, contestants, seed, games, jobs, witness):
        rollovers += not played.result.winners
        for entrant in played.result.players:
            wins[entrant.seat] += entrant.seat in played.result.winners
            nets[entrant.seat].append(entrant.won - entrant.paid)
            stakes.add(entrant.paid)
        on_game()
    loss, win, is_fixed = (
        -min(stakes),
        min(stakes) * (len(contestants) - 1),
        len(stakes) == 1 and not rollovers,
    )
    scores = [
        Score(
            seat,
            one.name,
            wins[seat],
            rate(wins[seat], games),
            sum(nets[seat]),
            mean(nets[seat], loss, win, is_fixed),
        )
        for seat, one in enumerate(contestants)
    ]
    return Summary(game, seed, games, rollovers, scores)
