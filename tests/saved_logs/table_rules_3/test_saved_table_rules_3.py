"""Logs under table rules 3 and tournament rules 2, as a real service exported them.

By then Bob had become Þór, and Cat had erased her account.

- vswp: the players paused, the Dealer stepped down during a dispute, and a proposal was accepted. A restore
  made game 2 wait for commitments, and a ban took Jon out of that game.
- game-2: game 2 of that table, with a receipt and a proof that a player kept.
- videtwolle, vidrasso: one ordinary game each.
- spades: the table stood in for a player who left.
- knockout: it was restored while it was open, and a voided game in its match was replaced.
- swiss: it had a bye, and a player who never showed up.
- teams: partners entered Spades, an odd entrant was refunded, and a team was disqualified.

Never change or record one again: a failure here means that people's logs have broken.
"""

import gzip
import json
from pathlib import Path

import pytest
import spades_game

from engine.table.hosting import registry
from tests.saved_logs.club.test_saved_club_logs import printed
from tests.saved_logs.test_saved_logs import without_later_fields

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def spades():
    """No built-in game has teams."""
    with registry.registered(spades_game.GAME):
        yield


def verdict_on(name, *options, keys="jwks.json"):
    verdict = printed("verify", HERE / f"{name}.jsonl.gz", "--keys", HERE / keys, *options)
    assert (verdict["ok"], verdict["signed"], verdict["set_aside"]) == (True, True, [])
    assert verdict["judged_through"] == verdict["head"]["seq"]
    return verdict


@pytest.mark.parametrize(("name", "games"), [("videtwolle", 1), ("vidrasso", 1), ("vswp", 2), ("spades", 1)])
def test_a_table_still_verifies_and_gives_the_views_that_were_served(name, games):
    assert verdict_on(name)["games"] == games
    views = list(
        map(json.loads, gzip.decompress((HERE / f"{name}.views.jsonl.gz").read_bytes()).splitlines())
    )
    assert (views[0]["status"], views[-1]["status"]) == ("playing", "closed")
    for then in views:
        seat = ("--seat", then["you"]["seat"]) if then["you"] else ()
        now = printed("replay", HERE / f"{name}.jsonl.gz", "--at", then["seq"], *seat)
        assert without_later_fields(now, then) == then


@pytest.mark.parametrize(("name", "paid"), [("knockout", 60), ("swiss", 100), ("teams", 350)])
def test_a_tournament_still_verifies_to_the_standings_that_were_served(name, paid):
    served = json.loads(gzip.decompress((HERE / "standings.json.gz").read_bytes()))[name]
    verdict = verdict_on(name)
    assert without_later_fields(verdict, served) == served
    assert sum(one["prize"] for one in verdict["standings"]) == paid


def test_names_come_from_the_header():
    reveals = [(one["name"], one["revealed"]) for one in verdict_on("vswp")["entropy"]]
    assert reveals == [("Ann", 2), ("Þór", 1), ("Jon", 1)]


@pytest.mark.parametrize("keys", ["jwks.json", "keys.txt"])
def test_the_receipt_and_the_proof_that_a_player_kept_still_check(keys):
    receipt = (HERE / "game-2.receipt").read_text().strip()
    verdict = verdict_on("game-2", "--receipt", receipt, "--proof", HERE / "game-2.tlog-proof", keys=keys)
    assert [(one["game"], one["position"], one["size"]) for one in verdict["journal"]] == [(2, 4, 18)]
    assert verdict["restores"] == 1
