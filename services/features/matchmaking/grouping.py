"""Which of those who wait for the same game are to play together, and in which seats."""

from collections.abc import Iterator, Sequence

from engine import partners
from engine.ending import Teams
from services.features.matchmaking.seek_store import Waiting

FIRST_RANGE, WIDENS_PER_S = 100, 25
"""How far an opponent's rating may be from a seeker's at first, and how much that grows each second."""
PARTNER_WAIT_MS = 20_000
"""How long a seeker waits for the partner whom they named to seek the same game."""

_Unit = list[Waiting]
"""One seeker, or two partners."""


def groups(pool: Sequence[Waiting], size: int, now: int) -> Iterator[list[Waiting]]:
    """Yields groups of `size` with close ratings, closest first. The allowed spread grows as they wait."""
    ranked = sorted(_units(pool, now), key=lambda unit: (_rating(unit), unit[0].seek.since))
    candidates = filter(None, (_filled(ranked, start, size) for start in range(len(ranked))))

    def spread(places: list[int]) -> float:
        return _rating(ranked[places[-1]]) - _rating(ranked[places[0]])

    taken: set[int] = set()
    for places in sorted(candidates, key=spread):
        group = [one for place in places for one in ranked[place]]
        waited_s = (now - min(one.seek.since for one in group)) / 1000
        if spread(places) <= FIRST_RANGE + WIDENS_PER_S * waited_s and taken.isdisjoint(places):
            taken.update(places)
            yield group


def by_seat(group: Sequence[Waiting], teams: Teams) -> list[Waiting]:
    """Orders a group by seat. Partners share a team, and the rest pair strongest with weakest."""
    if not teams:
        return list(group)
    ranked = sorted(group, key=lambda one: one.seek.rating)
    evened = {one.entry.player: one for ends in zip(ranked, reversed(ranked), strict=True) for one in ends}
    named = {player: one.seek.partner for player, one in evened.items()}
    members = partners.into_teams(named, [len(team) for team in teams])
    return [evened[player] for player in partners.by_seat(members, teams)]


def _units(pool: Sequence[Waiting], now: int) -> Iterator[_Unit]:
    seekers = {one.entry.player: one for one in pool}
    named = {player: one.seek.partner for player, one in seekers.items()}
    for player, one in seekers.items():
        partner = partners.partner_of(player, named)
        if partner and not _have_a_mute([one], [seekers[partner]]):
            if player < partner:
                yield [one, seekers[partner]]
        elif one.seek.partner is None or one.seek.partner in named or now >= one.seek.since + PARTNER_WAIT_MS:
            yield [one]


def _filled(ranked: Sequence[_Unit], start: int, size: int) -> list[int] | None:
    """The indexes of the seekers from `start` upwards who exactly fill a table, or None if none do.

    It passes over anyone who has muted, or is muted by, a seeker whom it has chosen already.
    """
    places: list[int] = []
    room = size
    for place in range(start, len(ranked)):
        if len(ranked[place]) <= room and not any(_have_a_mute(ranked[place], ranked[one]) for one in places):
            places.append(place)
            if not (room := room - len(ranked[place])):
                return places
    return None


def _have_a_mute(unit: _Unit, others: _Unit) -> bool:
    return any(a.entry.player in b.muted or b.entry.player in a.muted for a in unit for b in others)


def _rating(unit: _Unit) -> float:
    return sum(one.seek.rating for one in unit) / len(unit)
