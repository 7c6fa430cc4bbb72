"""Renders report.html. Jinja escapes every value, since names are players' own text."""

import sqlite3
from collections.abc import Iterator
from functools import partial
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from services.features.integrity.findings.finding import GameId, Kind
from services.features.integrity.findings.screening import Screening
from services.features.integrity.findings.suspicion import name_of
from services.features.integrity.report import charts
from services.features.integrity.totals import AuditReport

_TITLES: dict[Kind, str] = {
    "feeder_accounts": "New accounts feed one",
    "one_way_isk": "ISK flows one way",
    "pumped_rating": "Pumped rating",
    "withheld_reveals": "Withheld reveals",
    "biased_shuffle": "Biased shuffle",
}
_TOTALS = """
    SELECT count(*) AS games, min(ended) AS first, max(ended) AS last,
        total(iif(winners, escrow, 0)) AS isk,
        (SELECT count(DISTINCT player) FROM entrants WHERE NOT is_bot) AS players,
        (SELECT count(*) FROM shuffles) AS shuffles
    FROM games
"""


def render(scratch: sqlite3.Connection, url: str, report: AuditReport, screening: Screening) -> Iterator[str]:
    templates = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: _visible(value) if type(value) is str else value,
    )
    templates.filters.update(
        count=lambda number: f"{round(number):,}",
        odds=_odds,
        minute=charts.minute,
        name=partial(name_of, scratch),
        replay=partial(_replay, url),
        heat_map=charts.heat_map,
    )
    totals, findings = scratch.execute(_TOTALS).fetchone(), screening.findings
    flagged = {one.player for one in findings}
    return templates.get_template("page.html.jinja").generate(
        report=report,
        screening=screening,
        findings=findings,
        titles=_TITLES,
        totals=dict(totals),
        activity=totals["games"] and charts.activity(scratch, totals["first"], totals["last"]),
        funnel=charts.funnel(scratch, flagged),
        winners=charts.winners(scratch, flagged),
    )


def _visible(text: str) -> str:
    """Replaces the characters that would reverse or hide the text around a name."""
    return text.translate(
        dict.fromkeys([*range(32), *range(0x202A, 0x202F), *range(0x2066, 0x206A)], "\ufffd")
    )


def _replay(url: str, game: GameId) -> str:
    return f"{url}/#/replay/{quote(game.table, safe='')}/{game.number}"


def _odds(chance: float) -> str:
    if chance < 1e-9:
        return "under 1 in a billion"
    return f"1 in {float(f'{1 / chance:.2g}'):,.0f}"
