"""Who meets whom in a round. Tables take from `fewest` to `most` players."""

from collections.abc import Sequence
from itertools import combinations, product
from typing import NamedTuple

from engine.tournament.state import Contender

_MOST_DEAD_ENDS = 10_000  # part of the rules: a verifier must give up where the service did


class Group(NamedTuple):
    players: Sequence[Contender]
    eliminates: int = 0


def knockout_rounds(entrants: int, fewest: int, most: int) -> int:
    if entrants < fewest:
        return 0
    _, _, to_go = _knockout_sizes(entrants, fewest, most)
    return 1 + knockout_rounds(entrants - to_go, fewest, most)


def knockout(alive: Sequence[Contender], fewest: int, most: int) -> list[Group]:
    """Pairs a knockout round. The best seeds get any byes, and otherwise meet the worst seeds."""
    count, playing, to_go = _knockout_sizes(len(alive), fewest, most)
    tables: list[list[Contender]] = [[] for _ in range(count)]
    for place, one in enumerate(sorted(alive, key=lambda one: one.seed)[-playing:]):
        lap, table = divmod(place, count)
        tables[-1 - table if lap % 2 else table].append(one)
    losers = [table for lap in range(1, most) for table in range(count) if lap < len(tables[table])][:to_go]
    return [Group(players, losers.count(table)) for table, players in enumerate(tables)]


def swiss(active: Sequence[Contender], fewest: int, most: int) -> list[Group]:
    """Pairs a Swiss round.

    Sides with similar points meet, unless they have met before. Byes go to the sides that have had the
    fewest, and among those to the lowest ranked.
    """
    ranked = sorted(active, key=lambda one: (-one.points, one.seed))
    count = min(-(-len(ranked) // most), len(ranked) // fewest)
    due_a_bye = sorted(ranked, key=lambda one: (one.byes, one.points, -one.seed))
    byes = due_a_bye[: max(0, len(ranked) - count * most)]
    waiting = [one for one in ranked if one not in byes]
    tables = [_next_table(waiting, -(-len(waiting) // left)) for left in range(count, 0, -1)]
    for table in reversed(range(count)):
        _part_those_who_have_met(tables, table)
    if most == 2 and any(map(_rematches, tables)):
        tables = _pairs_of_strangers(ranked, due_a_bye) or tables
    return [Group(players) for players in tables]


def _knockout_sizes(alive: int, fewest: int, most: int) -> tuple[int, int, int]:
    """Returns a knockout round's number of tables, of sides playing, and of sides that go out.

    Just enough go out that the tables of later rounds are full.
    """
    staying = 1
    while staying * most < alive:
        staying *= most
    to_go = alive - staying
    count = min(-(-to_go // (most - 1)), alive // fewest)
    playing = min(alive, count * most, max(to_go + count, count * fewest))
    return count, playing, min(to_go, playing - count)


def _next_table(waiting: list[Contender], size: int) -> list[Contender]:
    """Fills a table from `waiting`: first its top side, then whoever has met those already seated least."""
    players = [waiting.pop(0)]
    while len(players) < size:
        met = [opponent for one in players for opponent in one.opponents]
        meetings = [met.count(one.player) for one in waiting]
        players.append(waiting.pop(meetings.index(min(meetings))))
    return players


def _part_those_who_have_met(tables: list[list[Contender]], table: int) -> None:
    """Swaps sides between this table and the others, nearest first, whenever that leaves fewer rematches."""
    own = tables[table]
    for other in sorted(range(len(tables)), key=lambda other: abs(other - table))[1:]:
        if not _rematches(own):
            return
        theirs = tables[other]
        for mine, yours in product(range(len(own)), range(len(theirs))):
            before = _rematches(own) + _rematches(theirs)
            own[mine], theirs[yours] = theirs[yours], own[mine]
            if _rematches(own) + _rematches(theirs) >= before:
                own[mine], theirs[yours] = theirs[yours], own[mine]


def _pairs_of_strangers(ranked: list[Contender], due_a_bye: list[Contender]) -> list[list[Contender]] | None:
    """Searches for pairs with no rematch, from the top down. Returns None if it finds none.

    At a dead end it backtracks to the latest pair. It gives the bye to another side only as a last resort.
    """
    dead_ends: set[tuple[int, ...]] = set()

    def pair(waiting: list[Contender]) -> list[list[Contender]] | None:
        if not waiting:
            return []
        if (seeds := tuple(one.seed for one in waiting)) in dead_ends:
            return None
        first, *others = waiting
        for second in (one for one in others if one.player not in first.opponents):
            if len(dead_ends) >= _MOST_DEAD_ENDS:
                break
            if (rest := pair([one for one in others if one is not second])) is not None:
                return [[first, second], *rest]
        dead_ends.add(seeds)
        return None

    if len(ranked) % 2 == 0:
        return pair(ranked)
    byes = (one for one in due_a_bye if one.byes == due_a_bye[0].byes)
    return next(filter(None, (pair([one for one in ranked if one is not bye]) for bye in byes)), None)


def _rematches(players: Sequence[Contender]) -> int:
    return sum(one.opponents.count(other.player) for one, other in combinations(players, 2))
