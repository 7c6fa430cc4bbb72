"""The numbers behind the page's charts. Each chart has a bounded size, however large the service is."""

import sqlite3
from collections.abc import Collection
from math import ceil, log10, sqrt
from typing import NamedTuple

from engine.table.settings import DAY_MS
from services.features.integrity.findings import chances
from services.features.integrity.findings.shuffles import TestedDeck
from services.platform.formats import moments

_MOST_BARS = 48
_MINUTE_MS, _HOUR_MS = 60_000, 3_600_000
_PERIODS = {
    "second": 1000,
    "10 seconds": 10_000,
    "minute": _MINUTE_MS,
    "10 minutes": 10 * _MINUTE_MS,
    "hour": _HOUR_MS,
    "6 hours": 6 * _HOUR_MS,
    "day": DAY_MS,
    "week": 7 * DAY_MS,
    "30 days": 30 * DAY_MS,
    "365 days": 365 * DAY_MS,
}
_WINNERS_SHOWN = 10
_LARGEST_DECK_DRAWN = 64
_SHADES = ((1e-6, "most"), (0.003, "more"), (0.2, "some"))  # by a cell's p-value

_WIN_RATES = """
    SELECT player, name, count(*), avg(is_win) FROM trials JOIN accounts USING (player)
    WHERE other != '' GROUP BY player ORDER BY player
"""
_WINNERS = f"""
    SELECT player, accounts.name, total(won + refunded - paid) AS net
    FROM entrants JOIN accounts USING (player) WHERE NOT is_bot
    GROUP BY player HAVING net > 0 ORDER BY net DESC, player LIMIT {_WINNERS_SHOWN}
"""


class ActivityBar(NamedTuple):
    since: str
    games: int
    unlisted: int


class ActivityChart(NamedTuple):
    period: str
    bars: list[ActivityBar]


class Dot(NamedTuple):
    """`x` and `y` are percentages of the chart, from its top left."""

    x: float
    y: float
    label: str
    is_flagged: bool


class FunnelChart(NamedTuple):
    dots: list[Dot]
    ticks: list[tuple[float, int]]
    luck: list[tuple[int, float]]
    """The outline of where a fair coin stays 99 times in 100."""


class TopWinner(NamedTuple):
    name: str
    isk: int
    is_flagged: bool


def minute(at: int) -> str:
    return moments.iso(at)[:16].replace("T", " ")


def activity(scratch: sqlite3.Connection, first: int, last: int) -> ActivityChart:
    fitting = (name for name, ms in _PERIODS.items() if last // ms - first // ms < _MOST_BARS)
    ms = _PERIODS[period := next(fitting, "365 days")]
    counted = scratch.execute("SELECT ended / ?, count(*), sum(NOT listed) FROM games GROUP BY 1", [ms])
    found = {step: counts for step, *counts in counted}
    steps = range(first // ms, last // ms + 1)[-_MOST_BARS:]
    return ActivityChart(period, [ActivityBar(minute(one * ms), *found.get(one, (0, 0))) for one in steps])


def funnel(scratch: sqlite3.Connection, flagged: Collection[str]) -> FunnelChart:
    """Each player's share of wins, by their number of results. Dots that would overlap are one dot."""
    [most] = scratch.execute(
        "SELECT max(n) FROM (SELECT count(*) AS n FROM trials WHERE other != '' GROUP BY player)"
    ).fetchone()
    decades = max(1, ceil(log10(most or 1)))
    dots = {}
    for player, name, results, share in scratch.execute(_WIN_RATES):
        x, y = round(100 * log10(results) / decades), round(100 * (1 - share))
        label = f"{name}: won {share:.0%} of {results:,}"
        dots[player in flagged, x // 2, y // 2] = Dot(x, y, label, player in flagged)
    reach = [(x, min(50, 50 * 2.576 / sqrt(10 ** (decades * x / 100)))) for x in range(0, 101, 2)]
    return FunnelChart(
        dots=[dots[place] for place in sorted(dots)],
        ticks=[(round(100 * decade / decades, 1), 10**decade) for decade in range(decades + 1)],
        luck=[(x, round(50 - y, 1)) for x, y in reach] + [(x, round(50 + y, 1)) for x, y in reversed(reach)],
    )


def winners(scratch: sqlite3.Connection, flagged: Collection[str]) -> list[TopWinner]:
    return [TopWinner(name, round(net), player in flagged) for player, name, net in scratch.execute(_WINNERS)]


def heat_map(deck: TestedDeck) -> dict[str, str]:
    """An SVG path of unit squares for each shade. There are none for a large or little used deck."""
    size, shuffles, paths = deck.tally.size, deck.tally.shuffles, dict[str, str]()
    for rank, counts in enumerate(deck.tally.counts if size <= min(_LARGEST_DECK_DRAWN, shuffles) else ()):
        for position, count in enumerate(counts):
            p_value = chances.binomial(count, shuffles, 1 / size)
            if shade := next((name for most, name in _SHADES if p_value <= most), None):
                style = f"{shade} {'over' if count > shuffles / size else 'under'}"
                paths[style] = paths.get(style, "") + f"M{position} {rank}h1v1h-1z"
    return paths
