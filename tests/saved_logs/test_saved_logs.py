"""Logs that a real service wrote. Every later version must verify them and show the same views.

Beside each NAME.jsonl.gz, NAME.views.jsonl has what that service answered to `GET /v1/tables/{id}?at=&seat=`.
Add to them, but never change or record one again: a failure here means that people's logs have broken.
"""

import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from engine import table
from events.log.export_reader import read_log
from services.audit.verify import verify
from services.platform.commit import codec
from services.platform.commit.tables import TABLES
from tests.processes import PATIENCE_S, environment

HERE = Path(__file__).parent
FINISHED_GAMES = {"videtwolle": 3, "videtwolle-game-2": 1, "vidrasso": 2, "vswp": 2}


def opened(name):
    return (HERE / f"{name}.jsonl.gz").open("rb")


@pytest.mark.parametrize("name", FINISHED_GAMES)
def test_it_still_verifies_to_its_last_record(name):
    with opened(name) as file:
        verdict = verify(*read_log(file))
    assert (verdict.ok, verdict.reason) == (True, None)
    assert (verdict.judged_through, verdict.games) == (verdict.head.seq, FINISHED_GAMES[name])


@pytest.mark.parametrize("name", FINISHED_GAMES)
def test_it_still_folds_to_the_views_that_were_served(name):
    state, states = None, {}
    with opened(name) as file:
        for record in read_log(file)[1]:
            if state or record.type in TABLES.beginnings:
                state = table.evolve(state, codec.read(TABLES.vocabulary(state), record, record.secret))
                states[record.seq] = state, record.hash
    served = [json.loads(line) for line in (HERE / f"{name}.views.jsonl").read_text().splitlines()]
    assert served[-1]["seq"] == state.seq
    for then in served:
        state, head = states[then["seq"]]
        viewer = state.seats[then["you"]["seat"]].player if then["you"] else None
        now = json.loads(msgspec.json.encode(table.view(state, viewer, head, state.at)))
        assert without_later_fields(now, then) == then


def without_later_fields(now, then):
    if isinstance(now, dict) and isinstance(then, dict):
        kept = (key for key in now if key in then or key.isdigit())  # a number is a seat, not a field
        return {key: without_later_fields(now[key], then.get(key)) for key in kept}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(without_later_fields, now, then))
    return now


def test_every_log_here_is_checked_and_each_table_had_its_troubles():
    assert {path.name for path in HERE.glob("*.gz")} == {f"{name}.jsonl.gz" for name in FINISHED_GAMES}
    for name in "videtwolle", "vidrasso", "vswp":
        with opened(name) as file, gzip.open(file) as lines:
            types = {json.loads(line).get("type") for line in lines}
        assert types >= {"turn_timed_out", "clock_extended", "seat_held", "table_closed"}


def test_nothing_rests_on_the_order_of_a_set():
    again = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__, "-k", "it_still"]
    result = subprocess.run(
        again,
        env=environment({"PYTHONHASHSEED": int(os.environ.get("PYTHONHASHSEED") != "1")}),
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
        check=False,
    )
    assert result.returncode == 0, result.stdout
