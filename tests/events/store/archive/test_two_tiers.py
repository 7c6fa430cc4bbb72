"""A stream reads and grows alike, however much of it is archived."""

from itertools import chain

import pytest

from events.log.record import GENESIS, encode_commit
from events.redis.database import Damaged
from events.store import idempotency
from events.store.archive import catalog, returning, writer
from events.store.archive.errors import BadSegment, Uncatalogued
from events.store.archive.objects import ObjectStore
from events.store.archive.writer import EncodedCommit
from events.store.reader import StreamReader
from events.store.writer import Append, Repeat
from tests.events.logs import Log

SIZES = (1, 3, 2, 1, 4, 2)


@pytest.fixture
async def commits(log, folder, monkeypatch):
    monkeypatch.setattr(writer, "SEGMENT_RECORDS", 3)
    await writer.attach(log.database, ObjectStore(folder.url))
    return [await log.add(size, idempotency_keys=[f"key {number}"]) for number, size in enumerate(SIZES)]


async def move(log, commits):
    last = await catalog.last(log.database, log.stream)
    entries = [EncodedCommit(commit, encode_commit(commit)) for commit in commits]
    store = await log.reader.archive.store(log.shard)
    is_whole = bool(commits) and commits[-1][-1].public.head == log.head
    return await writer.move(
        log.database, store, log.stream, last.head if last else GENESIS, entries, is_whole
    )


@pytest.mark.parametrize("archived", range(len(SIZES) + 1))
async def test_every_read_gives_the_same_wherever_the_stream_is_cut(log, commits, archived):
    await move(log, commits[:archived])
    reader, stream, records = StreamReader(log.database), log.stream, list(chain(*commits))
    assert await log.call("XLEN", stream.key) == len(SIZES) - archived
    assert (await reader.last_seq(stream), await reader.streams()) == (len(records), [stream])
    for seq in range(1, len(records) + 2):
        onwards = [commit for commit in commits if commit[-1].public.seq >= seq]
        back = [commit for commit in reversed(commits) if commit[-1].public.seq <= seq]
        assert await reader.commits_from(stream, seq, most=2) == onwards[:2]
        assert [commit async for commit in reader.forwards(stream, seq, first_page=1)] == onwards
        assert [commit async for commit in reader.backwards(stream, seq)] == back
        assert [stored async for stored in reader.records(stream, seq, seq + 4)] == records[seq - 1 : seq + 4]


@pytest.mark.parametrize("direction", ["forwards", "backwards"])
async def test_a_reader_misses_nothing_that_is_archived_under_it(log, commits, direction):
    commits += [await log.add() for _ in range(10)]
    reading = (
        log.reader.backwards(log.stream)
        if direction == "backwards"
        else log.reader.forwards(log.stream, 1, 1)
    )
    found = [await anext(reading)]
    await move(log, commits)
    found += [commit async for commit in reading]
    assert found == (commits if direction == "forwards" else commits[::-1])


async def test_a_wholly_archived_stream_keeps_no_key_of_its_own_and_cannot_be_begun_again(log, commits):
    await move(log, commits)
    assert await log.call("EXISTS", log.stream.key, log.stream.idempotency_keys) == 0
    other = Log(log.database, log.stream.name)
    assert await other.offer(await other.draft()) is Append.ARCHIVED
    assert await log.offer(await log.draft()) is Append.AWAY
    await returning.copy_back(log.database, log.stream, commits[-1:], idempotency.packed({b"old": 7}))
    assert await log.offer(await log.draft(), idempotency_key="old") == Repeat(7)
    commits.append(await log.add())
    assert await log.commits() == commits
    assert [commit async for commit in log.reader.backwards(log.stream)] == commits[::-1]


async def test_packed_idempotency_keys_still_stop_repeats(log, commits):
    await move(log, commits[:4])
    await idempotency.pack(log.database, log.stream, commits[3][-1].public.seq)
    assert await log.call("HMGET", log.stream.idempotency_keys, "key 3", "key 4") == [None, b"11"]
    for number, commit in enumerate(commits):
        assert await log.look_up(f"key {number}") == commit[-1].public.seq
        assert await log.offer(await log.draft(), idempotency_key=f"key {number}") == Repeat(
            commit[-1].public.seq
        )
    await log.add(idempotency_key="a new key")


async def test_nothing_is_trimmed_if_the_stream_has_taken_another_course(log, commits):
    await log.call("DEL", log.stream.key)  # as a failover or a restore may
    log.head = GENESIS
    others = [await log.add(size) for size in SIZES]
    with pytest.raises(Damaged, match="no longer holds record 6"):
        await move(log, commits[:3])
    assert await log.call("XLEN", log.stream.key) == len(SIZES)
    await move(log, others[:3])
    assert await log.commits() == others


async def test_a_file_torn_by_a_crash_is_written_again(log, commits, folder, monkeypatch):
    async def crash(*_):
        raise SystemError

    with monkeypatch.context() as patch, pytest.raises(SystemError):  # noqa: PT012
        patch.setattr(catalog, "trim", crash)
        await move(log, commits)
    for name in folder.names():
        folder.write(name, folder.read(name)[:20])
    await move(log, commits)
    assert await log.commits() == commits


async def test_nothing_is_trimmed_unless_the_store_gives_back_what_was_written(log, commits, monkeypatch):
    async def lose(*_, **__):
        return None

    monkeypatch.setattr(ObjectStore, "put", lose)
    with pytest.raises(BadSegment, match="is missing"):
        await move(log, commits)
    assert await log.call("XLEN", log.stream.key) == len(SIZES)


async def test_a_commit_that_would_not_read_back_as_redis_holds_it_stays_in_redis(log, commits):
    newer = EncodedCommit(commits[0], encode_commit(commits[0]).replace(b'"public"', b'"added":1,"public"'))
    store = await log.reader.archive.store(log.shard)
    with pytest.raises(Damaged, match="from a newer version"):
        await writer.move(log.database, store, log.stream, GENESIS, [newer], final=False)
    assert await log.call("XLEN", log.stream.key) == len(SIZES)


@pytest.mark.parametrize("lost", ["the last segment", "the earlier ones"])
async def test_a_gap_in_the_catalog_is_an_error_and_no_shorter_stream(log, commits, lost):
    assert len(await move(log, commits[:5])) > 1
    if lost == "the last segment":
        await log.call("HDEL", log.shard.archive, log.stream.name)
    else:
        await log.call("DEL", log.stream.segments)
    with pytest.raises(Uncatalogued):
        await log.commits()
    with pytest.raises(Uncatalogued):
        _ = [commit async for commit in log.reader.backwards(log.stream)]
