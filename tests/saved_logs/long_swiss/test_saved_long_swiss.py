"""A Swiss in which no swap could avoid a rematch and the search did, as a real service exported it.

Never change or record it again: a failure here means that people's logs have broken.
"""

import json
from pathlib import Path

from typer.testing import CliRunner

from services.cli import app


def test_it_still_verifies_to_its_prizes():
    result = CliRunner().invoke(app, ["verify", str(Path(__file__).with_name("swiss.jsonl.gz")), "--json"])
    assert result.exit_code == 0, result.output
    verdict = json.loads(result.stdout)
    assert (verdict["ok"], verdict["status"], verdict["judged_through"]) == (True, "finished", 139)
    assert [one["prize"] for one in verdict["standings"][:4]] == [500, 300, 200, 0]
