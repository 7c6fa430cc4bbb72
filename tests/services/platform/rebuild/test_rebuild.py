import asyncio

import pytest

from engine.table.commands import Close, Sit, TopUp
from events.log.record import Unsealed, chained, encode_commit
from events.redis.keys import SHARDS
from events.store import repair
from events.store.writer import StreamWriter
from services.features.registry import FEATURES
from services.features.tables import lobby
from services.features.tables.tables import submit
from services.platform.commit.tables import TABLES
from services.platform.commit.wallets import WALLETS
from services.platform.rebuild import rebuild
from tests.processes import croupier
from tests.services.cluster import befall, lost_request


def derived(redis):
    """All but the streams, the directory and the heartbeats, which tell the time."""
    readers = {b"hash": redis.hgetall, b"zset": lambda key: redis.zrange(key, 0, -1, withscores=True)}
    keys = [
        key
        for key in redis.scan_iter(count=1000)
        if b":log:" not in key and not key.endswith((b":time", b"pulse", b"gaps", b":directory"))
    ]
    return {key: readers[redis.type(key)](key) for key in keys}


def wipe(redis):
    keys = redis.scan_iter(count=1000)
    redis.delete(*(key for key in keys if b":log:" not in key and b":directory" not in key))


@pytest.fixture
async def table(cluster):
    """Its game has ended. Beside it are an unlisted one, a closed one and a stack on its way home."""
    table, people = await cluster.seated("Ann", "Bob")
    await submit(cluster.context, table, people[0], TopUp(5, id="more"))
    await cluster.finish_game(table, people)
    await cluster.finish_game(*await cluster.seated("Cat", "Dan", listed=False))
    closed, [eve] = await cluster.seated("Eve")
    befall(cluster.context, "wallet", lost_request)
    await submit(cluster.context, closed, eve, Close(id="enough"))
    return table


async def test_deleted_keys_come_back_as_the_appends_left_them(cluster, table, redis):
    before = derived(redis)
    assert {key.split(b":")[2] for key in before} == {b"due", b"index", b"name-claims", b"receipts"}
    wipe(redis)
    assert (await rebuild(cluster.context.database, FEATURES)).failures == {}
    assert derived(redis) == before
    again = await rebuild(cluster.context.database, FEATURES)
    assert (again.written, again.removed, derived(redis)) == (0, 0, before)


@pytest.mark.parametrize("writing", ["SET", "RPUSH"])
async def test_keys_of_the_wrong_type_are_replaced(cluster, table, redis, writing):
    before, clock = derived(redis), SHARDS[0]
    for key in before:
        redis.set(key, "text")
    redis.delete(clock.heartbeat, clock.gaps)
    for key in clock.heartbeat, clock.gaps:
        redis.execute_command(writing, key, "text")
    if writing == "RPUSH":
        redis.rpush(clock.gaps, "1000 5000")
    assert (await rebuild(cluster.context.database, FEATURES)).failures == {}
    assert derived(redis) == before
    assert (await cluster.worker().clock.read(SHARDS[3])).gaps == (
        ((1000, 5000),) if writing == "RPUSH" else ()
    )


async def test_wrong_values_are_corrected_and_stale_entries_removed(cluster, table, redis):
    before, stream, gone = derived(redis), TABLES.stream(table), TABLES.stream("gone")
    strays = [stream.name, gone.name, f"1:{table}:7", "1:gone", "x\0nobody", b"\xff"]
    for key, value in before.items():
        if isinstance(value, dict):
            redis.hset(key, mapping=dict.fromkeys([*value, "stale", b"\xff"], 99))
        else:
            redis.zadd(key, dict.fromkeys([*dict(value), *strays], 7))
    for entry in lobby.entries(await cluster.state(table), "closed"):
        redis.zadd(stream.shard.index(entry.index), {entry.member: 0})
    redis.zadd(gone.shard.due("clock"), {gone.name: 1})
    redis.hset(gone.idempotency_keys, mapping={"": 0, "stale": 1})
    assert (await rebuild(cluster.context.database, FEATURES)).failures == {}
    assert derived(redis) == before


async def test_keys_that_it_does_not_know_are_left_alone(cluster, table, redis):
    keys = ["rq:queue:other", SHARDS[0].index("newer"), SHARDS[0].due("newer"), f"{SHARDS[0].prefix}newer"]
    for key in keys:
        redis.zadd(key, {"entry": 1})
    await rebuild(cluster.context.database, FEATURES)
    assert redis.exists(*keys) == len(keys)


async def test_a_lost_heartbeat_is_dated_from_the_newest_record_and_a_live_one_is_kept(cluster, table, redis):
    reader = cluster.context.reader
    newest = max([(await anext(reader.backwards(stream)))[-1].public.at for stream in await reader.streams()])
    wipe(redis)
    await rebuild(cluster.context.database, FEATURES)
    assert int(redis.get(SHARDS[0].heartbeat)) == newest
    redis.set(SHARDS[0].heartbeat, newest - 5)
    await rebuild(cluster.context.database, FEATURES)
    assert int(redis.get(SHARDS[0].heartbeat)) == newest - 5


@pytest.mark.parametrize("is_sound", [True, False], ids=["sound", "damaged"])
async def test_a_shards_time_is_put_past_a_record_from_before_a_step_back(cluster, table, redis, is_sound):
    stream = TABLES.stream(table)
    head, ahead = (await cluster.heads())[stream.name], await cluster.now(stream) + 3_600_000
    [stored] = chained(head, ahead, [Unsealed("noted", b"{}")])
    records = encode_commit([stored]).replace(b"noted", b"noted" if is_sound else b"other")
    redis.xadd(stream.key, {"hash": stored.public.hash, "records": records}, id=stored.public.seq)
    await rebuild(cluster.context.database, FEATURES)
    assert ((await cluster.context.clock.read(stream.shard)).now > ahead) is is_sound


@pytest.mark.parametrize(
    ("owner", "write"), [(StreamWriter, "rederive"), (repair, "remove_idempotency_keys")]
)
async def test_what_a_newer_append_set_is_not_overwritten(cluster, redis, monkeypatch, owner, write):
    table, _ = await cluster.seated("Ann")
    bob, stream, real = await cluster.player("Bob"), TABLES.stream(table), getattr(owner, write)
    wipe(redis)
    redis.hset(stream.idempotency_keys, "stale", 1)
    overtakers = [Sit(100, id="late")]

    async def overtaken(first, written, *rest):
        if written == stream and overtakers:
            await submit(cluster.context, table, bob, overtakers.pop())
        return await real(first, written, *rest)

    monkeypatch.setattr(owner, write, overtaken)
    assert (await rebuild(cluster.node().database, FEATURES)).failures == {}
    assert (overtakers, (await cluster.state(table)).status) == ([], "playing")
    after = derived(redis)
    wipe(redis)
    await rebuild(cluster.context.database, FEATURES)
    assert after == derived(redis)


async def test_a_rebuild_under_load_leaves_what_a_quiet_one_would(cluster, redis):
    people = [await cluster.player(f"Player {number}") for number in range(4)]

    async def come_and_go(player):
        node = cluster.node()
        for _ in range(6):
            table = await cluster.table(player)
            for command in (Sit(5, id="a"), TopUp(5, id="b"), Close(id="c")):
                await submit(node, table, player, command)

    load, database = asyncio.gather(*map(come_and_go, people)), cluster.node().database
    await asyncio.sleep(0.02)
    wipe(redis)
    reports = [await rebuild(database, FEATURES)]
    while not load.done():
        reports.append(await rebuild(database, FEATURES))
    await load
    assert [report.failures for report in reports if report.failures] == []
    after = derived(redis)
    wipe(redis)
    await rebuild(database, FEATURES)
    assert after == derived(redis)


async def test_a_bad_stream_is_reported_and_the_rest_are_restored(cluster, table, redis, redis_url):
    before = derived(redis)
    newer, garbled, text = TABLES.stream(table), WALLETS.stream("garbled"), WALLETS.stream("\x1b[2J")
    await cluster.forge(newer, "isk_teleported", {})
    redis.xadd(garbled.key, {"hash": "", "records": "[{"}, id="1-0")
    redis.set(text.key, "text")
    redis.delete(*(key for key, value in before.items() if table not in repr((key, value))))
    done = croupier("rebuild", "--redis-url", redis_url)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 3)
    assert all(name in done.stderr for name in (newer.name, garbled.name, "wallet:\\x1b[2J"))
    assert derived(redis) == before
