"""`rebuild` and `ledger`, with records in both tiers."""

import pytest

from engine.table.commands import AddBot, Close, Sit, TopUp
from engine.wallet.deciding import RESTATE_EVERY
from events.store import idempotency
from events.store.archive import writer
from events.store.reader import StreamReader
from services.features.moderation import operator
from services.features.registry import FEATURES
from services.features.tables.tables import submit
from services.features.wallets.ledger.books import balance
from services.platform.commit.tables import TABLES
from services.platform.rebuild import rebuild
from tests.archives import Folder
from tests.processes import croupier

NOT_DERIVED = (b"swept", b"latest", b"failures")


def derived(redis):
    """What rebuilding must restore. The order of a bucket's entries, and the archive's lane, may differ."""
    found = {}
    for key in redis.scan_iter(count=1000):
        if redis.type(key) == b"zset" and not key.endswith(b"due:archive"):
            found[key] = redis.zrange(key, 0, -1, withscores=True)
        elif redis.type(key) == b"hash" and not key.endswith(b":time"):
            fields = redis.hgetall(key).items()
            found[key] = {
                name: sorted(value) if idempotency.is_bucket(name) else value
                for name, value in fields
                if name not in NOT_DERIVED
            }
    return found


def wipe(redis, spare=b":log:"):
    kept = b":log:", b":directory", spare
    redis.delete(*(key for key in redis.scan_iter(count=1000) if not any(part in key for part in kept)))


@pytest.fixture
async def table(cluster, monkeypatch):
    """It is open and partly archived. Beside it are a closed table, a bot's wallet and an old wallet."""
    monkeypatch.setattr(writer, "SEGMENT_RECORDS", 30)
    table, people = await cluster.seated("Ann", "Bob", pause_ms=0)
    await submit(cluster.context, table, people[0], TopUp(5, id="more"))
    await cluster.play_games(4, table, people)
    closed, [cat] = await cluster.seated("Cat", seats=3)
    for command in (AddBot(id="bot"), Close(id="enough")):
        await submit(cluster.context, closed, cat, command)
    for number in range(RESTATE_EVERY):
        await operator.grant(cluster.context, cat.id, 1, key=str(number))
    await cluster.journal()
    await cluster.notices(cat)
    assert (await cluster.archive()).streams == 4
    return table


@pytest.mark.parametrize("spare", [b":archive", b":log:"], ids=["with the catalog", "without it"])
async def test_deleted_keys_come_back_from_both_tiers(cluster, table, redis, folder, spare):
    before, heads = derived(redis), await cluster.heads()
    wipe(redis, spare)
    report = await rebuild(
        cluster.node().database, FEATURES, archive_url=folder.url if spare == b":log:" else ""
    )
    assert (report.failures, report.streams) == ({}, len(heads))
    assert (derived(redis), await cluster.heads()) == (before, heads)
    again = await rebuild(cluster.node().database, FEATURES)
    assert (again.written, again.removed, derived(redis)) == (0, 0, before)


async def test_a_spoilt_bucket_of_idempotency_keys_is_mended(cluster, table, redis):
    before, key = derived(redis), TABLES.stream(table).idempotency_keys
    first, second, *_ = filter(idempotency.is_bucket, redis.hkeys(key))
    redis.hset(key, first, b"x" * 13)
    redis.hdel(key, second)
    assert (await rebuild(cluster.node().database, FEATURES)).failures == {}
    assert derived(redis) == before


async def test_a_missing_segment_is_named_by_rebuild_and_by_the_ledger(cluster, table, folder):
    database = cluster.node().database
    assert (await balance(StreamReader(database))).ok
    name = folder.names(table)[1]
    folder.delete(name)
    report, books = await rebuild(database, FEATURES), await balance(StreamReader(database))
    assert list(report.failures) == [TABLES.stream(table).name]
    assert name in report.failures[TABLES.stream(table).name]
    assert (books.ok, name in books.differences[0].reason) == (False, True)


async def test_with_no_word_of_the_archive_rebuild_asks_for_it(
    cluster, table, redis, redis_url, folder, tmp_path
):
    wipe(redis)
    blind = croupier("rebuild", "--redis-url", redis_url)
    assert (blind.returncode, blind.stderr.count("again with CROUPIER_ARCHIVE_URL") > 0) == (1, True)
    assert croupier("rebuild", "--redis-url", redis_url, env=folder.env).returncode == 0
    for command in ("ledger", "archive"):
        wrong = croupier(command, "--redis-url", redis_url, env=Folder(tmp_path / "typo").env)
        assert (wrong.returncode, "isn't this service's archive" in wrong.stderr) == (2, True)


async def test_a_stream_that_another_names_and_that_is_nowhere_is_counted(cluster, redis):
    table, [ann] = await cluster.seated("Ann")
    await submit(cluster.context, table, ann, Close())
    await submit(cluster.context, await cluster.table(ann), ann, Sit(100))  # which keeps her wallet in Redis
    await cluster.archive()
    wipe(redis)
    assert (await rebuild(cluster.node().database, FEATURES)).absent == 1


async def test_an_idle_wallet_that_nothing_names_is_found_in_the_archive(cluster, redis, folder):
    ann = await cluster.player("Ann")
    await cluster.archive()
    wipe(redis)
    assert (await rebuild(cluster.node().database, FEATURES, archive_url=folder.url)).failures == {}
    assert await cluster.wallet(ann) == ann
