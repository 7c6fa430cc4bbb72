"""Logs written under Python 3.11, 3.13, 3.14 and 3.15, whose names the versions of Unicode treat differently.

Each has such a name for its table, its Dealer, a player, and the cards and suits of a home-made deck.
"""

from pathlib import Path

import pytest

from events.log.export_reader import read_log
from services.audit import replay
from services.audit.verify import verify


@pytest.mark.parametrize("version", [14, 15, 16, 17])
def test_it_verifies_and_replays_under_this_python(version):
    path = Path(__file__).with_name(f"unicode-{version}.jsonl.gz")
    with path.open("rb") as file:
        verdict = verify(*read_log(file))
    assert (verdict.reason, verdict.judged_through, verdict.games) == (None, verdict.head.seq, 1)
    with path.open("rb") as file:
        header, records = read_log(file)
        records = list(records)
    assert "The table closes" in list(replay.story(header, records, None))[-1][1].text
    showdowns = [record.seq for record in records if record.type == "hands_shown"]
    assert len(showdowns) == 6
    for seq in showdowns:
        assert all(replay.view(header, records, seq, seat).you.hand for seat in range(3))
