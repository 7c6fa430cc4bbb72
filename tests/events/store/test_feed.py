import asyncio

from structlog.testing import capture_logs

from events.redis.database import Database
from events.store import pubsub as feed_module
from events.store.pubsub import PublishedCommit, PubSub
from tests.events.logs import Log, inbox, running
from tests.processes import Redis, eventually


async def test_commits_are_announced_in_order_with_the_hash_that_each_follows(log):
    async with running(PubSub(log.database)) as feed:
        hear = inbox(feed, log.stream.key)
        assert await hear() is None
        for size in (1, 3):
            previous, commit = log.head.hash, await log.add(size)
            message = await hear()
            assert PublishedCommit.read(message) == PublishedCommit(previous, commit)
            assert message.startswith(log.writer.origin)


async def test_neither_an_ignored_channel_nor_a_failing_listener_disturbs_the_rest(log):
    ignored = []
    async with running(PubSub(log.database)) as feed:
        feed.listen("{a}failing", lambda _: 1 / 0)
        feed.listen("{a}ignored", ignored.append)
        hear = inbox(feed, "{a}heard")
        assert await hear() is None
        feed.ignore("{a}ignored")
        for channel in ("{a}failing", "{a}ignored", "{a}heard"):
            await log.call("SPUBLISH", channel, "hello")
        assert await hear() == b"hello"
    assert ignored == [None]


async def test_after_a_cut_the_feed_resubscribes_and_says_that_it_may_have_missed_something(log):
    connections = []

    def connect():
        connections.append(log.database.connect())
        return connections[-1]

    async with running(PubSub(Database(connect))) as feed:
        hear = inbox(feed, log.stream.key)
        assert await hear() is None
        await connections[-1].disconnect()
        hear_another = inbox(feed, "another")
        assert (await hear(), await hear_another()) == (None, None)
        commit = await log.add()
        assert PublishedCommit.read(await hear()).commit == commit


async def test_the_feed_outlives_a_kick_a_restart_and_a_connection_that_dies_silently(tmp_path, monkeypatch):
    monkeypatch.setattr(feed_module, "_PING_EVERY_S", 0.2)
    with Redis(tmp_path, durable=False) as redis:
        log = Log(Database.at(redis.url), "thing:one")

        def connect():
            redis.thaw()
            return log.database.connect()

        async with running(PubSub(Database(connect))) as feed:
            hear = inbox(feed, log.stream.key)
            assert await hear() is None
            await log.call("CLIENT", "KILL", "TYPE", "pubsub")
            assert await hear() is None
            redis.restart()
            assert await hear() is None
            redis.freeze()  # until the feed gives up on this connection
            assert await hear() is None
            commit = await log.add()
            assert PublishedCommit.read(await hear()).commit == commit
        await log.database.close()


async def test_a_user_with_no_channels_is_told_once_what_to_grant_and_then_needs_no_restart(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(feed_module, "_RETRY_DENIED_S", 0.02)
    monkeypatch.setattr(feed_module, "_RETRY_S", 3600)  # so the quick retry, if it were used, would show
    with Redis(tmp_path, durable=False) as redis, redis.client() as admin, capture_logs() as logs:
        admin.execute_command("ACL SETUSER deaf on >secret ~* +@all resetchannels")
        log = Log(Database.at(redis.url.replace("//", "//deaf:secret@")), "thing:one")
        async with running(PubSub(log.database)) as feed:
            hear = inbox(feed, log.stream.key)
            await asyncio.to_thread(
                eventually, lambda: sum(denial["count"] for denial in admin.acl_log()) > 2
            )
            [warning] = logs
            assert warning["event"] == "redis_channels_denied"
            admin.execute_command(warning["advice"].partition("them: ")[2].replace("<user>", "deaf"))
            assert await hear() is None
        await log.database.close()
