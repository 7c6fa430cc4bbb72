import pytest

from events.redis.database import Database
from events.redis.url import for_connecting
from events.store.pubsub import PublishedCommit, PubSub
from tests.client import Client
from tests.end_to_end.play import dealt
from tests.events.logs import Log, inbox, running
from tests.processes import Api, Worker, eventually

OF_REPLIES = ["protocol=3", "decode_responses=True", "encoding=utf-16", "socket_read_size=0", "%70rotocol=3"]


def test_options_for_connecting_are_kept_as_written():
    kept = "unix:///a%20b.sock?db=1&password=a%26b&ssl_ca_certs=/ca.pem&socket_keepalive=no"
    assert for_connecting(f"{kept}&protocol=3&socket_timeout=1") == kept


@pytest.mark.parametrize("option", OF_REPLIES)
async def test_no_option_changes_how_replies_are_read(redis_url, option):
    log = Log(Database.at(f"{redis_url}?{option}"), "thing:one")
    async with running(PubSub(log.database)) as feed:
        hear = inbox(feed, log.stream.key)
        assert await hear() is None
        commit = await log.add()
        assert [PublishedCommit.read(await hear()).commit] == await log.commits() == [commit]
    await log.database.close()


@pytest.mark.slow
def test_nor_does_any_stop_the_job_queue(redis_url):
    url = f"{redis_url}?{'&'.join(OF_REPLIES)}"
    with Worker(url, {"CROUPIER_QUEUE_URL": url}), Api(url) as api:
        anyone = Client(api.url)
        table, *_ = dealt(anyone.register(), anyone.register(), turn_ms=100)
        eventually(lambda: anyone.records(table, "turn_timed_out"), "the worker to enforce a clock")
