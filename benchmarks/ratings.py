"""How well the leaderboard ranks a simulated pool of known skills, beside plain OpenSkill as a baseline."""

from collections.abc import Iterator, Sequence
from random import Random
from statistics import correlation, fmean

import typer
from openskill.models import PlackettLuce

from engine.table.values import Entrant, Result
from services.features.ratings import rating_model
from services.features.ratings.rating_model import FEWEST_GAMES, Estimate

_REGULARS, _NEWCOMERS, _GAMES_OF_A_REGULAR = 100, 200, 100

_Game = tuple[Sequence[int], int]
"""A game's players, and its winner."""


def main(pools: int = 10, luck: float = 3.0) -> None:
    """`luck` is the standard deviation of one performance. The players' skills have a deviation of 1."""
    print("seats, ratings: rank correlation of all, of regulars; the top ten's true skill, its newcomers")
    for seats in (2, 4):
        figures: dict[str, list[tuple[float, ...]]] = {"baseline": [], "Croupier": []}
        for seed in range(pools):
            random = Random(seed)
            skills = [random.gauss(0, 1) for _ in range(_REGULARS + _NEWCOMERS)]
            games = list(_games(skills, seats, luck, random))
            figures["baseline"].append(_judged(_baseline(games), skills))
            figures["Croupier"].append(_judged(_current(games), skills))
        for name, found in figures.items():
            print(f"{seats}, {name}:", *(f"{fmean(column):.2f}" for column in zip(*found, strict=True)))


def _games(skills: Sequence[float], seats: int, luck: float, random: Random) -> Iterator[_Game]:
    """Regulars play throughout. Each newcomer plays five games against regulars, at random times."""
    guests = [one for one in range(_REGULARS, len(skills)) for _ in range(FEWEST_GAMES)]
    firsts = guests + [None] * (_REGULARS * _GAMES_OF_A_REGULAR // seats)
    random.shuffle(firsts)
    for guest in firsts:
        players = random.sample(range(_REGULARS), seats)
        players[0] = players[0] if guest is None else guest
        yield players, max(players, key=lambda one: random.gauss(skills[one], luck))


def _baseline(games: Sequence[_Game]) -> dict[int, float]:
    """Returns each player's mean skill by OpenSkill's model, with a game's losers tied for second."""
    model = PlackettLuce()
    known = {one: model.rating() for players, _ in games for one in players}
    for players, winner in games:
        ranks = [1.0 + (one != winner) for one in players]
        rated = model.rate([[known[one]] for one in players], ranks=ranks)
        known |= {one: now for one, [now] in zip(players, rated, strict=True)}
    return {one: rating.mu for one, rating in known.items()}


def _current(games: Sequence[_Game]) -> dict[int, float]:
    known: dict[str, Estimate] = {}
    for players, winner in games:
        entrants = tuple(Entrant(seat, str(one), "", 0, 0) for seat, one in enumerate(players))
        ranks = {str(one): 1 + (one != winner) for one in players}
        game = Result("", "", 1, (players.index(winner),), "", 0, entrants, 0, 0, 0, 0, 0, ranks)
        known |= rating_model.rate(game, {player: known.get(player, Estimate()) for player in ranks})
    return {int(player): estimate.cautious for player, estimate in known.items()}


def _judged(board: dict[int, float], skills: Sequence[float]) -> tuple[float, ...]:
    listed = sorted(board, key=board.__getitem__, reverse=True)
    return (
        _rank_correlation(listed, skills),
        _rank_correlation([one for one in listed if one < _REGULARS], skills),
        fmean(skills[one] for one in listed[:10]),
        sum(one >= _REGULARS for one in listed[:10]),
    )


def _rank_correlation(listed: Sequence[int], skills: Sequence[float]) -> float:
    """Returns Spearman's correlation between the `listed` order and the order of true skill."""
    truly = sorted(listed, key=skills.__getitem__, reverse=True)
    return correlation(list(range(len(listed))), [truly.index(one) for one in listed])


typer.run(main)
