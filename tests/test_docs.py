"""The log format's Python agrees with the engine, and the files that the architecture names exist."""

import json
import re
from pathlib import Path

import msgspec
import pytest

from engine import shuffle
from events.log.record import GENESIS, Unsealed, canonical, chained
from tests.docs.pages import code

ROOT = Path(__file__).parent.parent


@pytest.fixture
def checker():
    return vars(code("log-format.md"))


def test_the_documented_shuffle_is_the_one_that_deals(checker):
    seed, entropies = "ab" * 32, ["", 'þorn "\n\x7f\u2028🂡']
    key = checker["key"](seed, entropies)
    cards = [f"card{number}" for number in range(54)]
    assert key == shuffle.key(seed, entropies)
    assert checker["sha256"](seed) == shuffle.commitment(seed)
    assert tuple(checker["shuffle"](cards, key, 3)) == shuffle.shuffled(cards, key, 3)
    assert [checker["lot"](7, key, n) for n in range(20)] == [shuffle.lot(7, key, n) for n in range(20)]


def test_the_documented_check_accepts_a_record_and_catches_an_edit(checker):
    [stored] = chained(GENESIS, 5, [Unsealed("noted", canonical({"b": "é\t", "a": 1}), b'{"card":"WP1"}')])
    record = json.loads(msgspec.json.encode(stored.shown_to(None, opened_through=1)))
    checker["check"](record, GENESIS.hash)
    for edited in (record | {"at": 6}, record | {"secret": record["secret"] | {"salt": ""}}):
        with pytest.raises(AssertionError):
            checker["check"](edited, GENESIS.hash)


def test_the_files_and_folders_that_the_architecture_names_exist():
    page = (ROOT / "docs/architecture.md").read_text()
    named = re.findall(r"`((?:engine|events|services|tests)/[^`]*)`", page)
    assert len(named) > 30
    assert [path for path in named if not (ROOT / path).exists()] == []
