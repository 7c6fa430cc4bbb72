import asyncio

import pytest

from events.log.record import GENESIS, Head
from events.store import indexes
from events.store.idempotency import Incomplete, Restoration
from events.store.indexes import IndexEntry
from events.store.writer import Append, Derived, Repeat
from tests.events.logs import Log, overhearing

EVERYTHING = Derived({"chore": 5}, added=[IndexEntry("things", "one")])


def seqs(commit):
    return [stored.public.seq for stored in commit]


async def assert_no_trace(log, commits):
    """Nothing is left of an offer of `EVERYTHING` with the receipt "offered"."""
    assert await log.commits() == commits
    assert await log.due_at("chore") is None
    assert await indexes.members(log.database, ["things"], most=9) == []
    assert not await log.call("HEXISTS", log.stream.idempotency_keys, "offered")


async def test_an_append_stores_its_commit_and_all_that_derives_from_it(log):
    commits = [await log.add(2), await log.add(3, EVERYTHING, ["first", "second"])]
    assert await log.commits() == commits
    assert await log.due_at("chore") == 5
    assert await indexes.members(log.database, ["things"], most=9) == ["one"]
    found = [await log.look_up(idempotency_key) for idempotency_key in ("first", "second", "third")]
    assert found == [5, 5, None]


@pytest.mark.parametrize("size", [1, 2, 3])
async def test_an_append_after_an_old_head_conflicts_and_leaves_no_trace(log, size):
    first = await log.add()
    late = await log.draft(size)
    second = await log.add(2)
    async with overhearing(log, log.stream.key) as announced:
        outcome = await log.writer.append(log.stream, first[-1].public.head, late, EVERYTHING, ["offered"])
    assert (outcome, announced) == (Append.CONFLICT, [])
    await assert_no_trace(log, [first, second])


async def test_the_right_number_with_another_hash_conflicts(log):
    first = await log.add()
    log.head = Head(1, "f" * 64)
    assert await log.offer(await log.draft(), EVERYTHING, ["offered"]) is Append.CONFLICT
    await assert_no_trace(log, [first])


async def test_of_many_who_start_one_stream_just_one_does(log):
    drafts = [await log.draft() for _ in range(5)]
    outcomes = await asyncio.gather(*map(log.offer, drafts))
    assert outcomes.count(Append.CONFLICT) == 4
    assert await log.commits() == [drafts[outcomes.index(Append.DONE)]]


async def test_a_commit_sent_again_is_known_as_done_and_rewinds_nothing(log):
    first = await log.add()
    mine = await log.add(2, Derived({"chore": 5}), ["mine"], idempotency_key="mine")
    later = await log.add(1, Derived({"chore": 9}))
    again = log.writer.append(
        log.stream, first[-1].public.head, mine, Derived({"chore": 5}), ["mine"], "mine"
    )
    assert await again is Append.DONE
    assert await log.commits() == [first, mine, later]
    assert await log.due_at("chore") == 9


@pytest.mark.parametrize("stale", [False, True])
async def test_a_repeat_is_recognised_whether_or_not_the_head_is_known(log, stale):
    commits = [await log.add(), await log.add(2, idempotency_keys=["ann:\0é😀"]), await log.add()]
    if stale:
        log.head = commits[0][-1].public.head
    assert await log.offer(await log.draft(), EVERYTHING, ["offered"], idempotency_key="ann:\0é😀") == Repeat(
        3
    )
    await assert_no_trace(log, commits)


async def test_a_commit_decided_seconds_ago_has_stalled(log):
    first = await log.add()
    assert await log.offer(await log.draft(age_ms=2500), EVERYTHING, ["offered"]) is Append.STALLED
    await assert_no_trace(log, [first])


async def test_without_its_idempotency_keys_a_stream_takes_nothing_that_might_be_a_repeat(log):
    commits = [await log.add(idempotency_keys=["old"])]
    await log.call("DEL", log.stream.idempotency_keys)
    commits.append(await log.add(idempotency_keys=["new"]))
    restoration = await Restoration.begin(log.database, log.stream)
    await restoration.write({b"other": 1})

    with pytest.raises(Incomplete):
        await log.look_up("old")
    assert (
        await log.offer(await log.draft(), EVERYTHING, ["offered"], idempotency_key="old") is Append.UNINDEXED
    )
    await assert_no_trace(log, commits)

    await restoration.write({b"old": 1})
    await restoration.complete()
    assert await log.offer(await log.draft(), idempotency_key="old") == Repeat(1)
    assert await log.offer(await log.draft(), idempotency_key="new") == Repeat(2)
    assert await log.offer(await log.draft(), idempotency_key="newer") is Append.DONE


async def test_a_receipt_stays_with_the_first_commit_to_claim_it(log):
    await log.add(idempotency_keys=["mine"])
    await log.add(idempotency_keys=["mine"])
    assert await log.look_up("mine") == 1


async def test_a_long_stream_reads_the_same_in_both_directions_across_pages(log):
    commits = [await log.add(1 + number % 3) for number in range(270)]
    assert await log.commits() == commits
    assert [commit async for commit in log.reader.backwards(log.stream)] == commits[::-1]
    assert seqs([stored async for stored in log.reader.records(log.stream, 3, 538)]) == list(range(3, 539))


async def test_reading_can_start_and_stop_at_any_record(log):
    commits = [await log.add(size) for size in (3, 1, 1, 1, 1, 1, 1, 4)]  # just one page, backwards
    reader, stream, end = log.reader, log.stream, log.head.seq
    for seq in range(1, end + 2):
        onwards = [commit async for commit in reader.forwards(stream, seq, first_page=2)]
        assert onwards == [commit for commit in commits if seqs(commit)[-1] >= seq]
        before = [commit async for commit in reader.backwards(stream, seq)]
        assert before == [commit for commit in commits[::-1] if seqs(commit)[-1] <= seq]
        for last in range(seq - 1, end + 2):
            found = [stored async for stored in reader.records(stream, seq, last)]
            assert seqs(found) == list(range(seq, min(last, end) + 1))
    assert await reader.record(stream, 2) == commits[0][1]
    assert [await reader.record(stream, seq) for seq in (0, end + 1)] == [None, None]


async def test_a_stream_that_was_never_started_is_empty(log):
    assert await log.commits() == []
    assert [commit async for commit in log.reader.backwards(log.stream)] == []


async def test_every_stream_can_be_found(database, log):
    logs = [Log(database, f"thing:{number:02}") for number in range(20)]
    for log in logs:
        await log.add(derived=EVERYTHING)
    assert await log.reader.streams() == [log.stream for log in logs]


async def test_an_index_reads_in_order_across_shards_between_open_bounds(database):
    members = ["+plus", "-minus", "10", "9", "a", "a\0b", "b", "é", "😀"]
    for number, member in enumerate(members):
        entry = IndexEntry("odd" if number % 2 else "even", member)
        await Log(database, f"thing:{number}").add(derived=Derived(added=[entry]))

    async def read(most=99, **bounds):
        return await indexes.members(database, ["odd", "even"], most=most, **bounds)

    assert await read() == members
    assert await read(3, above="10") == ["9", "a", "a\0b"]
    assert await read(2, below="b", descending=True) == ["a\0b", "a"]
    assert await read(above="a", below="é") == ["a\0b", "b"]
    assert await indexes.members(database, ["odd"], most=99) == members[1::2]


async def test_a_commit_moves_an_entry_from_one_index_to_another(log):
    await log.add(derived=Derived(added=[IndexEntry("open", "one")]))
    await log.add(derived=Derived(added=[IndexEntry("shut", "one")], removed=[IndexEntry("open", "one")]))
    found = [await indexes.members(log.database, [index], most=9) for index in ("open", "shut")]
    assert found == [[], ["one"]]


async def test_rederiving_needs_the_latest_head(log):
    commits = [await log.add(), await log.add()]
    for stale in (GENESIS, commits[0][-1].public.head):
        assert not await log.writer.rederive(log.stream, stale, EVERYTHING)
    await assert_no_trace(log, commits)
    assert await log.writer.rederive(log.stream, log.head, EVERYTHING)
    assert await log.due_at("chore") == 5
