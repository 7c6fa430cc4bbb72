"""Each version of the rules, type of record and family of keys that the code can write is in some saved data.

If a test here fails, have a real service write the new thing, add that data beside the other files, and test
what a user sees of it. Later releases then have to go on reading it.
"""

import ast
import gzip
import json
from functools import cache
from importlib import import_module

import pytest
import zstandard

from engine import operator_log
from engine.journal import events as journal_events
from engine.table import events as table_events
from engine.table import versions as table_versions
from engine.table.hosting import registry
from engine.tournament import events as tournament_events
from engine.tournament import versions as tournament_versions
from engine.wallet import events as wallet_events
from events.redis.keys import parse
from services.features.chat import chat_log
from services.features.registry import CONSUMERS, FEATURES
from services.platform.commit.registry import STREAM_TYPES
from services.platform.feature import projections_of
from tests.saved_redis.loading import HERE, load

ROOT = HERE.parents[1]

EVENTS = {
    "table": table_events.ALL,
    "tournament": tournament_events.ALL,
    "wallet": wallet_events.ALL,
    "journal": journal_events.ALL,
    "operator": operator_log.ALL,
}
UNSAVED_RECORDS = {
    "table": {"buy_in_rejected", "game_fault_found", "proposal_lapsed", "ruling_extended", "turn_cancelled"},
    "tournament": {"join_rejected"},
    "wallet": {"buy_in_refunded"},
}
"""Rare records that no saved data has yet. Most need a race, an outage or a faulty game."""

NOT_KEYS = {"presence", "present", "roll-call", "no-such-key", "*"}
"""Channels, a probe and a pattern. They are named like keys, but nothing is stored under them."""
ABOUT_THE_RUNNING_SERVICE = {
    *("name-lock", "openid-lock", "fence", "restoring", "replicas"),
    *("processes", "roster", "gaps", "owed", "in-use", "bad-segments"),
}
"""Locks, and notes about the processes, Redis and the archive. They hold nothing that a user stored."""


@cache
def saved_services():
    return [load(path.name.removesuffix(".json.gz")) for path in HERE.glob("*.json.gz")]


def records_in_logs():
    for path in (ROOT / "tests/saved_logs").rglob("*.jsonl.gz"):
        if ".views." not in path.name:
            for line in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()):
                if "format" in line:  # a header
                    kind = "tournament" if line["format"] == "croupier-tournament" else "table"
                else:
                    yield kind, line["type"], line["data"]


def records_in(saved):
    for command, key, *words in saved["writes"]:
        if command == "XADD":
            kind = parse(key).name.partition(":")[0]
            for record in json.loads(words[words.index("records") + 1]):
                yield kind, record["public"]["type"], record["public"]["data"]
    for data in saved.get("segments", {}).values():
        segment = json.loads(zstandard.ZstdDecompressor().decompressobj().decompress(data.encode("latin-1")))
        for _, records in segment["commits"]:
            for type, fields, *_ in records:
                yield segment["stream"].partition(":")[0], type, fields


@cache
def saved_records():
    """Every saved record, as its type of stream, its own type and its data."""
    return [*records_in_logs(), *(record for saved in saved_services() for record in records_in(saved))]


def saved_data_of(record_type):
    return [data for _, type, data in saved_records() if type == record_type]


@pytest.mark.parametrize(
    ("record_type", "field", "versions"),
    [
        ("table_created", "format", table_versions.FORMATS),
        ("table_created", "version", table_versions.RULESETS),
        ("tournament_created", "version", tournament_versions.RULESETS),
        ("wallet_opened", "version", wallet_events.VERSIONS),
        ("journal_restated", "version", journal_events.VERSIONS),
    ],
)
def test_every_version_of_the_shared_rules_is_saved(record_type, field, versions):
    assert {data[field] for data in saved_data_of(record_type)} == set(versions)


def test_every_version_of_each_built_in_game_is_saved():
    modules = filter(None, (registry.module(game.id) for game in registry.games()))
    games = [game for name in modules if name.startswith("engine.") for game in import_module(name).VERSIONS]
    saved = {(data["settings"]["game"], data["game_version"]) for data in saved_data_of("table_created")}
    assert games
    assert {(game.id, game.version) for game in games} - saved == set()


@pytest.mark.parametrize("stream_type", STREAM_TYPES)
def test_every_type_of_record_is_saved(stream_type):
    saved = {type for kind, type, _ in saved_records() if kind == stream_type}
    assert {event.TYPE for event in EVENTS[stream_type]} - saved == UNSAVED_RECORDS.get(stream_type, set())


def leading_text(node, module):
    """The text that an expression starts with, if that is a literal or one of the module's constants."""
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.Name(name) if name.isupper():
            return getattr(import_module(module), name)
        case ast.JoinedStr([first, *_]) | ast.FormattedValue(first):
            return leading_text(first, module)
    return None


def key_names_in(path):
    """The expression for each name that the file gives to a key, without its shard's prefix."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        match node:
            case ast.Call(
                ast.Attribute(attr="key" | "beside") | ast.Attribute(ast.Name("Key"), "named"), [name]
            ):
                if ast.unparse(node.func) != "directory.key":  # it takes a shard, and calls `shard.key`
                    yield name
            case ast.JoinedStr([ast.FormattedValue(ast.Attribute(attr="prefix")), name, *_]):
                yield name
            case ast.BinOp(ast.Attribute(attr="prefix"), ast.Add(), name):
                yield name


def families_in_the_source():
    """The families of keys that the source names, and the modules that work a family's name out instead."""
    families, computing = set(), set()
    for path in (*(ROOT / "events").rglob("*.py"), *(ROOT / "services").rglob("*.py")):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for name in key_names_in(path):
            if text := leading_text(name, module):
                families.add(text.partition(":")[0])
            else:
                computing.add(module)
    return families, computing


def saved_keys():
    return [parse(key) for saved in saved_services() for _, key, *_ in saved["writes"]]


def test_every_family_of_keys_is_saved():
    families, computing = families_in_the_source()
    assert computing == {
        "events.redis.keys",  # from what its callers pass
        "services.features.accounts.players",  # `sign-up`, as release 0.1 placed it
        "services.features.chat.chat_log",  # added below
        "services.platform.journal.store",  # the consumers', added below
    }
    families |= set(chat_log._FAMILIES)
    families |= {family for consumer in CONSUMERS for family in consumer.key_types}
    assert families - {key.family for key in saved_keys()} == NOT_KEYS | ABOUT_THE_RUNNING_SERVICE


def test_every_family_of_indexes_is_saved():
    saved = {key.name.partition(":")[0] for key in saved_keys() if key.family == "index"}
    assert {family for one in projections_of(FEATURES) for family in one.families} - saved == set()
