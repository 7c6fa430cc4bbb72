"""Tournaments, and rated tables under version 2 of the table's rules, as a real service exported them.

Never change or record one again: a failure here means that people's logs have broken.
"""

import gzip
import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from services.cli import app
from tests.saved_logs.test_saved_logs import without_later_fields

HERE = Path(__file__).parent


def printed(*arguments):
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def verdict_on(name):
    verdict = printed("verify", HERE / f"{name}.jsonl.gz", "--keys", HERE / "jwks.json")
    assert (verdict["ok"], verdict["signed"], verdict["judged_through"]) == (
        True,
        True,
        verdict["head"]["seq"],
    )
    return verdict


@pytest.mark.parametrize("name", ["knockout", "swiss", "cancelled"])
def test_a_tournament_still_verifies_to_the_standings_that_were_served(name):
    served = json.loads((HERE / "standings.json").read_text())[name]
    assert without_later_fields(verdict_on(name), served) == served


@pytest.mark.parametrize(("name", "games"), [("videtwolle", 6), ("vidrasso", 2), ("vswp", 2)])
def test_a_table_still_verifies_and_gives_the_views_that_were_served(name, games):
    assert verdict_on(name)["games"] == games
    views = gzip.decompress((HERE / f"{name}.views.jsonl.gz").read_bytes()).splitlines()
    assert len(views) == games + 1
    for then in map(json.loads, views):
        seat = ("--seat", then["you"]["seat"]) if then["you"] else ()
        now = printed("replay", HERE / f"{name}.jsonl.gz", "--at", then["seq"], *seat)
        assert without_later_fields(now, then) == then
