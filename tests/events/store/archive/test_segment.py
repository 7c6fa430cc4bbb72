import pytest
import zstandard
from msgspec.structs import replace

from events.log.record import GENESIS, Head, Unsealed, chained
from events.redis.keys import Stream
from events.store.archive.errors import BadSegment
from events.store.archive.segment import Segment, SegmentId, encode

STREAM = Stream.named("table:5f2c")
PREVIOUS = Head(7, "ab" * 32)
FIRST = chained(
    PREVIOUS,
    1000,
    [Unsealed("said", '{"name":"Åsa \\"☃\\""}'.encode()), Unsealed("dealt", b"{}", b"[1]", "ann", 3)],
)
COMMITS = [FIRST, chained(FIRST[-1].public.head, 1001, [Unsealed("seeded", b"{}", b'"seed"', "", 4)])]
ID, DATA = encode(STREAM, PREVIOUS, COMMITS, final=False)


def test_a_segment_gives_its_commits_back_with_their_hashes_seals_and_secrets():
    segment = Segment(ID, DATA)
    assert (segment.previous, segment.commits, segment.final) == (PREVIOUS, COMMITS, False)


def test_it_stores_no_hash_but_those_at_its_ends():
    text = zstandard.decompress(DATA).decode()
    assert [record.public.hash in text for commit in COMMITS for record in commit] == [False, False, True]


def test_its_name_tells_its_stream_and_its_last_record():
    assert ID.name.startswith(f"table/5f/5f2c-000000000010-{COMMITS[-1][-1].public.hash}-")
    assert SegmentId.named(ID.name) == ID
    assert SegmentId.named(f"{ID.name}#1") is None  # what a write that was cut short leaves in a folder


def test_cut_short_anywhere_or_with_any_byte_changed_it_is_refused_by_name_or_reads_the_same():
    for place in range(len(DATA)):
        with pytest.raises(BadSegment, match=ID.name):
            Segment(ID, DATA[:place])
        for bit in (1, 16, 128):
            changed = DATA[:place] + bytes([DATA[place] ^ bit]) + DATA[place + 1 :]
            try:
                commits = Segment(ID, changed).commits
            except BadSegment:
                continue
            assert commits == COMMITS


@pytest.mark.parametrize(
    ("data", "how"),
    [
        (None, "is missing"),
        (DATA[:-5], "is cut short"),
        (b"not zstd at all", "is damaged"),
        (DATA + b"more", "was altered"),
        (zstandard.compress(zstandard.decompress(DATA).replace(b'"ann"', b'"bob"')), "was altered"),
        (encode(STREAM, GENESIS, COMMITS[:1], final=False)[1], "was altered"),
    ],
    ids=["missing", "cut", "junk", "extended", "a secret's owner", "another segment"],
)
def test_the_error_says_what_is_wrong(data, how):
    with pytest.raises(BadSegment, match=f"{ID.name} {how}"):
        Segment(ID, data)


def test_records_that_do_not_lead_to_the_hash_in_its_name_are_refused():
    forged = [[replace(FIRST[0], public=replace(FIRST[0].public, type="lied")), FIRST[1]]]
    with pytest.raises(BadSegment, match="breaks the chain"):
        _ = Segment(*encode(STREAM, PREVIOUS, forged, final=False)).commits
