"""Logs with restores and dated transfers, under table rules 2 and tournament rules 1, from a real service.

At the table, one restore cancelled the first deal, and another voided game 2 during a pause. `sealed` is the
log of game 3 while it was running. The tournament was restored while it was open, and so was its one match.

Never change or record one again: a failure here means that people's logs have broken.
"""

import gzip
import json
from pathlib import Path

import pytest

from tests.saved_logs.club.test_saved_club_logs import printed
from tests.saved_logs.test_saved_logs import without_later_fields

HERE = Path(__file__).parent


@pytest.mark.parametrize(
    ("name", "games", "restores"),
    [("table", 3, 2), ("game-2", 1, 1), ("game-3", 1, 1), ("sealed", 0, 1), ("tournament", 2, 2)],
)
def test_it_still_verifies(name, games, restores):
    verdict = printed("verify", HERE / f"{name}.jsonl.gz", "--keys", HERE / "jwks.json")
    assert (verdict["signed"], verdict["games"], verdict["restores"]) == (True, games, restores)
    assert (verdict["judged_through"] < verdict["head"]["seq"]) == (name == "sealed")


def test_the_table_still_gives_the_views_that_were_served():
    views = gzip.decompress((HERE / "table.views.jsonl.gz").read_bytes()).splitlines()
    assert len(views) == 8
    for then in map(json.loads, views):
        seat = ("--seat", then["you"]["seat"]) if then["you"] else ()
        now = printed("replay", HERE / "table.jsonl.gz", "--at", then["seq"], *seat)
        assert without_later_fields(now, then) == then
