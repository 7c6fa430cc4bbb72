"""Puts players into teams, keeping together those who named each other."""

from collections.abc import Mapping, Sequence

Named = Mapping[str, str | None]
"""The partner whom each player named, if any."""


def partner_of(player: str, named: Named) -> str | None:
    """Returns the player's partner if the two have named each other, and otherwise None."""
    partner = named[player]
    return partner if partner not in (None, player) and named.get(partner or "") == player else None


def partners_first(named: Named) -> list[str]:
    """Sorts players who have a partner before those who don't, and otherwise keeps their order."""
    return sorted(named, key=lambda player: partner_of(player, named) is None)


def into_teams(named: Named, sizes: Sequence[int]) -> list[list[str]]:
    """Fills teams of these sizes, in the order given. Partners are parted if no team has room for both."""
    teams: list[list[str]] = [[] for _ in sizes]

    def with_room(needed: int) -> list[list[str]]:
        return [team for team, size in zip(teams, sizes, strict=True) if len(team) + needed <= size]

    waiting = partners_first(named)
    while waiting:
        group = [waiting.pop(0)]
        if (partner := partner_of(group[0], named)) in waiting and with_room(2):
            group.append(waiting.pop(waiting.index(partner)))
        with_room(len(group))[0].extend(group)
    return teams


def by_seat(teams: Sequence[Sequence[str]], seats: Sequence[Sequence[int]]) -> tuple[str, ...]:
    """The teams' players in the order of their seats, given each team's seats."""
    pairs = (zip(places, team, strict=True) for places, team in zip(seats, teams, strict=True))
    return tuple(player for _, player in sorted(one for pair in pairs for one in pair))
