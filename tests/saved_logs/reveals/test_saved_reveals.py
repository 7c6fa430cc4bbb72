"""A signed log with locked deals, from a real service. Never change it: later versions must verify it."""

import gzip
import json
from pathlib import Path

from tests.processes import croupier

HERE = Path(__file__).parent
LOG = HERE / "reveals.jsonl.gz"


def test_it_still_verifies_with_its_signature_and_reveals():
    verdict = json.loads(croupier("verify", LOG, "--keys", HERE / "jwks.json", "--json").stdout)
    assert (verdict["ok"], verdict["signed"], verdict["judged_through"]) == (
        True,
        True,
        verdict["head"]["seq"],
    )
    counts = [(one["name"], one["revealed"], one["missed"]) for one in verdict["entropy"]]
    assert counts == [("Ann", 2, 0), ("Bob", 2, 0), ("Cat", 0, 1)]


def test_its_locks_had_their_troubles():
    text = gzip.decompress(LOG.read_bytes()).decode()
    assert all(
        f'"{word}"' in text
        for word in ("reveal_extended", "table_paused", "deferred", "departures", "closing")
    )
