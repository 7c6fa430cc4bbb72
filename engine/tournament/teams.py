"""A tournament of teams: their size, and how they are made up.

Pairing and ranking deal in **sides**. A side is a team, or a player in a game with no teams.
"""

from typing import NamedTuple

from engine import partners
from engine.game import AnyGame
from engine.table.settings import teams_of


class Shape(NamedTuple):
    """How many players make a side, and the fewest and most sides at one table."""

    size: int
    fewest: int
    most: int

    @property
    def fewest_entrants(self) -> int:
        return self.size * self.fewest


def solo(game: AnyGame, seats: int) -> Shape:
    return Shape(1, game.seats[0], seats)


def shape(game: AnyGame, options: dict[str, object], seats: int) -> Shape:
    """Teams enter as teams if they are all of one size. Otherwise, as in one against three, players do."""
    sizes = {len(team) for team in teams_of(game, options, range(seats))}
    if len(sizes) != 1 or (size := min(sizes)) == 1:
        return solo(game, seats)

    def can_seat(sides: int) -> bool:
        count = sides * size
        return count in game.seats and [*map(len, teams_of(game, options, range(count)))] == [size] * sides

    fewest = most = seats // size
    while can_seat(fewest - 1):
        fewest -= 1
    return Shape(size, fewest, most)


def left_over(named: partners.Named, size: int) -> list[str]:
    """The players left over once teams are filled: the last to join, among those with no partner."""
    return partners.partners_first(named)[len(named) // size * size :]


def formed(named: partners.Named, size: int) -> tuple[tuple[str, ...], ...]:
    """Forms the teams, best seed first. `named` is in seeding order, and a team takes its first member's."""
    drawn = {player: place for place, player in enumerate(named)}
    teams = partners.into_teams(named, [size] * (len(named) // size))
    return tuple(map(tuple, sorted(teams, key=lambda team: drawn[team[0]])))
