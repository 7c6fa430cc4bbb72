"""The chain, checked against a second implementation that shares no code with the first."""

import json
from hashlib import sha256

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from events.log import export_format
from events.log.record import GENESIS, Unsealed, canonical, chained
from events.store.writer import Append

AWKWARD = "".join(map(chr, range(0x21))) + '"\\/%b%s{}\x7f\x80\xa0é\u2028\u2029\ufeff\uffff€😀</script>'
ESCAPES = {"\b": "\\b", "\t": "\\t", "\n": "\\n", "\f": "\\f", "\r": "\\r", '"': '\\"', "\\": "\\\\"}


def rfc8785(value):
    match value:
        case None:
            return "null"
        case bool() | int():
            return str(value).lower()
        case str():
            return '"' + "".join(ESCAPES.get(c, f"\\u{ord(c):04x}" if c < " " else c) for c in value) + '"'
        case list():
            return "[" + ",".join(map(rfc8785, value)) + "]"
    keys = sorted(value, key=lambda key: key.encode("utf-16-be"))
    return "{" + ",".join(f"{rfc8785(key)}:{rfc8785(value[key])}" for key in keys) + "}"


def digest(text):
    return sha256(text.encode()).hexdigest()


def checked(records):
    """The records as a reader parses them, once their numbers, seals and hashes are found right."""
    parsed = [json.loads(line) for line in export_format.record_lines(records).splitlines()]
    previous = "0" * 64
    for seq, record in enumerate(parsed, 1):
        assert record["seq"] == seq
        if "secret" in record:
            assert record["seal"] == digest(rfc8785(record["secret"]))
        covered = {key: value for key, value in record.items() if key not in ("hash", "secret")}
        assert record["hash"] == digest(previous + rfc8785(covered))
        previous = record["hash"]
    return parsed


keys = st.text(st.characters(codec="ascii"))
values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**53) + 1, 2**53 - 1) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(keys, inner),
    max_leaves=8,
)


@given(values)
def test_canonical_json_is_rfc_8785(value):
    assert canonical(value) == rfc8785(value).encode()


def test_a_struct_is_canonical_with_its_tag_sorted_among_its_fields():
    class Tagged(msgspec.Struct, tag="tagged"):
        zebra: int
        ant: tuple[int, ...]

    assert canonical(Tagged(1, ())) == b'{"ant":[],"type":"tagged","zebra":1}'


async def test_awkward_text_comes_back_from_redis_as_it_was_and_the_chain_holds(log):
    data = {"z": AWKWARD, "a": [], "B": {}, "10": 2**53 - 1, "9": [None, True, -1]}
    drafts = [Unsealed("said", canonical(data)), Unsealed("hid", b"{}", canonical(data), "ann", 1)]
    for _ in range(2):
        commit = chained(log.head, await log.now(), drafts)
        assert await log.offer(commit) is Append.DONE
        log.head = commit[-1].public.head
    stored = [stored for commit in await log.commits() for stored in commit]

    owner = checked(stored.shown_to("ann", 0) for stored in stored)
    spectator = checked(stored.shown_to(None, 0) for stored in stored)

    assert owner[2]["data"] == owner[3]["secret"]["data"] == data
    assert "seal" not in owner[0]
    assert spectator == [{key: value for key, value in r.items() if key != "secret"} for r in owner]


def test_equal_secrets_have_unlike_seals():
    first, second = chained(GENESIS, 0, [Unsealed("hid", b"{}", b'"WP1"')] * 2)
    assert first.public.seal != second.public.seal


@pytest.mark.parametrize(
    ("owner", "viewer", "opened_through", "shown"),
    [
        ("ann", "ann", 2, True),
        ("ann", "bob", 2, False),
        ("ann", None, 2, False),
        ("ann", None, 3, True),
        ("", None, 2, False),
        ("", "", 2, False),
        ("", None, 3, True),
    ],
)
def test_a_secret_shows_only_to_its_owner_until_it_opens(owner, viewer, opened_through, shown):
    [stored] = chained(GENESIS, 0, [Unsealed("hid", b"{}", b'"WP1"', owner, opens_after=3)])
    assert (b"WP1" in export_format.record_lines([stored.shown_to(viewer, opened_through)])) is shown
