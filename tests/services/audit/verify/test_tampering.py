"""Any change is caught at the right record, or is another legal history, which a receipt shows."""

import re
from functools import cache
from itertools import zip_longest
from random import Random

import pytest
from hypothesis import HealthCheck, assume, given, note, settings
from hypothesis import strategies as st

from events.log.record import Head
from tests.services.audit.exports import Log, saved_log

pytestmark = pytest.mark.slow

GAMES = ("videtwolle", "vidrasso", "vswp")
TRIALS = 20

INPUTS = ("table_created", "commanded", "clock_extended")
"""Records of what the rules were told. A changed one may be legal itself, and wrong only in what follows."""

MAY_SURVIVE = re.compile(
    r"\w+\.secret\.salt|commanded\.secret\.data\.(id|turn)|clock_extended\.data\.gap_from"
)
"""The only fields that no other record vouches for. An outage's start counts only once the clock runs."""

trials = settings(
    max_examples=TRIALS, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
randoms = st.integers(0, 2**32).map(Random)


@cache
def honest(game):
    """A closed table's log, in which every secret is open."""
    return Log.parsed(saved_log(game))


def edit(records, random):
    """Changes, drops or adds one field, of a record whose type is picked evenly."""
    type = random.choice(sorted({record["type"] for record in records}))
    place = random.choice([place for place, record in enumerate(records) if record["type"] == type])
    *parents, key = path = random.choice(list(paths(records[place])))
    value = records[place]
    for parent in parents:
        value = value[parent]
    match random.choice(["change", "change", "change", "drop", "add"]):
        case "drop":
            del value[key]
        case "add" if isinstance(value, dict):
            value["more"], path = 1, (*parents, "more")
        case _:
            value[key] = other_than(value[key], random)
    return ".".join(map(str, (type, *path)))


def paths(value, path=()):
    for key, inner in value.items() if isinstance(value, dict) else list(enumerate(value))[:3]:
        yield (*path, key)
        if isinstance(inner, dict | list):
            yield from paths(inner, (*path, key))


def other_than(value, random):
    match value:
        case bool():
            return not value
        case int():
            return random.choice([value + 1, value - 1, value + 5000, str(value)])
        case str():
            return random.choice([value[:-1] + ("1" if value.endswith("0") else "0"), value + "é", "", None])
        case list():
            return [*value, *value[:1]] if value else [0]
    return 0


def remove(records, random):
    del records[random.randrange(len(records))]


def insert(records, random):
    records.insert(random.randrange(len(records) + 1), random.choice(records))


def swap(records, random):
    one = random.randrange(len(records) - 1)
    other = random.choice([one + 1, random.randrange(len(records))])
    records[one], records[other] = records[other], records[one]


def tampered(game, change, random):
    log = Log.parsed(saved_log(game))
    what = change(log.records, random)
    note(f"{change.__name__}: {what}")
    return log, what


def first_difference(game, forged):
    """Its number, and the honest and the forged record there."""
    pairs = enumerate(zip_longest(honest(game).records, forged.records, fillvalue={}), start=1)
    found = next(((seq, was, now) for seq, (was, now) in pairs if was != now), None)
    assume(found)
    return found


def commit_at(game, seq):
    """The numbers of the honest commit's records."""
    records = honest(game).records
    starts = [1, *(record["seq"] for record in honest(game).all("commanded")), len(records) + 1]
    return range(max(s for s in starts if s <= seq), min((s for s in starts if s > seq), default=seq + 1))


def check_exposed_by_a_receipt(game, forged, seq):
    for record in honest(game).records[seq - 1 :][:: len(forged.records) // 2]:
        verdict = forged.verdict(Head(record["seq"], record["hash"]))
        assert (verdict.ok, verdict.seq) == (False, record["seq"])
        assert "kept" in verdict.reason


@pytest.mark.parametrize("change", [edit, remove, insert, swap])
@trials
@given(game=st.sampled_from(GAMES), random=randoms)
def test_without_a_fresh_chain_the_first_changed_record_is_named(change, game, random):
    forged, _ = tampered(game, change, random)
    seq, _, _ = first_difference(game, forged)
    verdict = forged.verdict()
    assert (verdict.ok, verdict.seq) == (False, seq), verdict.reason
    assert commit_at(game, seq).start - 1 <= verdict.judged_through < seq


@pytest.mark.parametrize("change", [edit, remove, insert, swap])
@pytest.mark.parametrize("game", GAMES)
@trials
@given(random=randoms)
def test_with_a_fresh_chain_the_rules_catch_all_but_a_change_of_what_nothing_rests_on(change, game, random):
    forged, what = tampered(game, change, random)
    assume(not re.fullmatch(r"\w+\.(seq|hash|seal)", what or ""))  # a fresh chain would undo it
    assume(not re.fullmatch(r"table_created\..*(format|version|game)", what or ""))  # unreadable, not wrong
    forged = forged.rechained()
    seq, was, now = first_difference(game, forged)
    verdict = forged.verdict()
    commit = commit_at(game, seq)
    if verdict.ok:
        assert MAY_SURVIVE.fullmatch(what or "")
        check_exposed_by_a_receipt(game, forged, seq)
    elif any(honest(game).records[n - 1]["type"] == "clock_extended" for n in commit[1:2]):
        assert verdict.seq >= commit.start  # without its outage, the command itself may be refused
    elif was.get("type") in INPUTS or now.get("type") in INPUTS:
        assert verdict.seq >= seq, verdict.reason
    else:
        assert verdict.seq == seq, verdict.reason


@pytest.mark.parametrize("change", [remove, insert, swap])
@trials
@given(game=st.sampled_from(GAMES), random=randoms)
def test_whole_commits_moved_about_are_caught_or_else_exposed_by_a_receipt(change, game, random):
    log, commits = honest(game), []
    for record in log.records:
        if record["type"] in ("table_created", "commanded"):
            commits.append([])
        commits[-1].append(record)
    change(commits, random)
    forged = Log(log.header, [record for commit in commits for record in commit]).rechained()
    seq, _, _ = first_difference(game, forged)
    verdict = forged.verdict()
    if verdict.ok:
        # Later records name earlier ones by number and time, but nothing rests on the last confirmations.
        assert change is not insert
        assert seq > log.first("table_closed")["seq"]
        check_exposed_by_a_receipt(game, forged, seq)
    else:
        assert verdict.seq >= seq, verdict.reason
