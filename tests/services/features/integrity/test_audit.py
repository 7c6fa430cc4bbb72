"""`croupier audit`, and the queries that docs/auditing.md offers for its files."""

import json
import re
from pathlib import Path

import duckdb
import pytest

from engine.messages import OPERATOR
from engine.shuffle import commitment
from engine.table import commands as c
from engine.table.events import GameEnded
from engine.testing import Driver
from engine.videtwolle.messages import Ready
from events.log.record import encode_commit
from services.features.tables.tables import submit
from services.platform.commit.tables import TABLES
from tests.processes import croupier
from tests.services.audit.exports import Stream
from tests.services.features.integrity.clubs import sheet

pytestmark = pytest.mark.slow

MANUAL = (Path(__file__).parents[4] / "docs/auditing.md").read_text("utf-8")


def rigged():
    """A table with real shuffles. Bob never reveals, and always runs out of time."""
    table = Driver("videtwolle", seats=2, turn_ms=1000, max_timeouts=1000, listed=False)
    table.sit("=ann", commitment=commitment("0")).sit("bob", commitment=commitment("never"))
    for number in range(30):
        table.play("=ann", c.RevealEntropy(str(number), commitment(str(number + 1)))).time_out()
        table.play("bob", c.CommitEntropy(commitment("never")))
        while table.view().to_act:
            table.play("=ann", Ready()) if table.view().to_act == [0] else table.time_out()
        table.deal()
    return table.play("=ann", c.RevealEntropy("30")).time_out().play(OPERATOR, c.Void())


@pytest.fixture
async def tables(cluster, folder, redis_url):
    """That table, a closed one in the archive, and one whose game is running."""
    stream, stored = TABLES.stream("t1"), Stream(driven := rigged()).stored
    for commit in driven.commits:
        records, last = stored[commit.after.seq - len(commit.events) : commit.after.seq], commit.after.seq
        await cluster.call(
            stream,
            "XADD",
            stream.key,
            f"{last}-0",
            "hash",
            records[-1].public.hash,
            "records",
            encode_commit(records),
        )
    closed, people = await cluster.seated("Cat", "Dan", pause_ms=0)
    await submit(cluster.context, closed, people[0], c.Close())
    await cluster.play_games(1, closed, people)
    await cluster.journal()
    assert croupier("archive", "--redis-url", redis_url, env=folder.env).returncode == 0
    assert folder.names(closed)
    return driven, closed, (await cluster.seated("Eve", "Fay"))[0]


def audit(redis_url, *flags, jobs=1):
    done = croupier("audit", "--redis-url", redis_url, "--json", "--jobs", jobs, *flags)
    return done.returncode, json.loads(done.stdout)


async def test_it_verifies_every_table_alike_on_any_number_of_cores_and_the_queries_work(
    tables, redis_url, tmp_path, monkeypatch
):
    driven, closed, _ = tables
    one, two = (audit(redis_url, "--out", tmp_path / f"by {jobs}", jobs=jobs) for jobs in (1, 2))
    assert one == two
    assert (one[0], *(one[1][name] for name in ("ok", "tables", "games", "reveals_missed"))) == (
        0,
        True,
        3,
        32,
        31,
    )
    by_one, by_two = (
        {path.name: path.read_bytes() for path in folder.iterdir()} for folder in tmp_path.glob("by *")
    )
    assert (by_one, len(by_one)) == (by_two, 5)
    for name in ("games.csv", "entrants.csv", "moves.csv"):
        assert (tmp_path / "by 1" / name).read_text("utf-8").startswith("\ufefftable,")

    monkeypatch.chdir(tmp_path / "by 1")
    entrants = sheet(tmp_path / "by 1", "entrants")
    assert {row["name"] for row in entrants} == {"'=Ann", "Bob", "Cat", "Dan"}
    assert sum(int(row["net"]) for row in entrants if row["table"] == closed) == 0
    assert [row["net"] for row in entrants if row["number"] == "31"] == ["0", "0"]

    moves = sheet(tmp_path / "by 1", "moves")
    defaults = [(row["name"], row["move"], row["thought_ms"]) for row in moves if row["timed_out"] == "true"]
    assert defaults == [("Bob", "player_readied", "1000")] * 30

    with duckdb.connect() as database:
        setup, sources, slow, withholders = re.findall(r"(?s)```sql\n(.*?)```", MANUAL)
        database.execute(setup)
        results = [event.result for event in driven.events(GameEnded)]
        lost = {
            name: sum(result.winners == (1 - seat,) for result in results)
            for seat, name in enumerate(["'=Ann", "Bob"])
        }
        won = {row[0]: row[1:3] for row in database.sql(sources).fetchall()}
        assert (won["'=Ann"], won["Bob"]) == ((1, lost["Bob"]), (1, lost["'=Ann"]))
        assert [row[:3] for row in database.sql(slow).fetchall()] == [("Bob", 31, 30)]
        assert [row[:3] for row in database.sql(withholders).fetchall()] == [("Bob", 31, 31)]


async def test_a_fault_and_a_bad_segment_are_named_and_since_skips_quiet_tables(
    cluster, tables, redis_url, folder
):
    _, closed, running = tables
    [name] = folder.names(closed)
    sound = folder.read(name)
    folder.write(name, b"junk")
    status, report = audit(redis_url)
    assert (status, report["faults"], [name in one["reason"] for one in report["unreadable"]]) == (
        2,
        [],
        [True],
    )

    folder.write(name, sound)
    await cluster.forge(TABLES.stream(running), "escrow_paid", {"seat": 0, "player": "eve", "amount": 5})
    status, report = audit(redis_url)
    assert (status, [fault["table"] for fault in report["faults"]]) == (1, [running])
    assert f"FAULT in table {running}" in croupier("audit", "--redis-url", redis_url).stdout
    assert audit(redis_url, "--since", "2999-01-01")[1]["faults"] == []


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--since", 1798176611), "seconds"),
        (("--out", "/dev/null/x"), "can't write"),
        (("--out", "/dev/null/x", "--url", "javascript:alert(1)"), "--url"),
        (("--jobs", 0), "--jobs"),
    ],
)
def test_it_says_why_it_cannot_start(redis_url, flags, words):
    done = croupier("audit", "--redis-url", redis_url, *flags)
    assert (done.returncode, words in done.stderr) == (2, True)
