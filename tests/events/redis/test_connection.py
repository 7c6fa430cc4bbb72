import asyncio

import pytest
from redis.exceptions import ConnectionError, ResponseError

from events.redis import connection as connection_module
from events.redis.connection import Connection, Unavailable
from events.redis.database import Database
from events.store.writer import Append, Derived
from tests.events.logs import Log
from tests.processes import Redis


@pytest.fixture
def redis(tmp_path):
    with Redis(tmp_path) as server:
        yield server


@pytest.fixture
async def own(redis, monkeypatch):
    """A log on a Redis that the test may mistreat."""
    monkeypatch.setattr(connection_module, "_REST_S", 0)
    log = Log(Database.at(redis.url), "thing:one")
    yield log
    await log.database.close()


async def test_each_caller_in_a_batch_gets_its_own_answer_or_error(database):
    connection = Connection(database.connect)
    abandoned = connection.call("ECHO", "abandoned")
    replies = [
        connection.call("SET", "text", "é"),
        connection.call("INCR", "text"),
        connection.call("GET", "text"),
    ]
    abandoned.cancel()
    done, error, text = await asyncio.gather(*replies, return_exceptions=True)
    assert (done, type(error), text) == (b"OK", ResponseError, "é".encode())
    await connection.close()


def failing_once(database, error):
    """A database whose connection, once `armed`, reads one reply and then fails."""
    connection, armed = database.connect(), []
    read = connection.read_response

    async def read_and_fail(*arguments, **options):
        reply = await read(*arguments, **options)
        if armed:
            armed.clear()
            raise error
        return reply

    connection.read_response = read_and_fail
    return Database(lambda: connection), lambda: armed.append(True)


async def test_an_append_whose_reply_is_lost_is_sent_again_and_happens_once(database):
    flaky, arm = failing_once(database, ConnectionError())
    log = Log(flaky, "thing:one")
    first, second = await log.add(), await log.draft()
    arm()
    assert await log.offer(second, idempotency_keys=["mine"], idempotency_key="mine") is Append.DONE
    assert await log.commits() == [first, second]
    await flaky.close()


async def test_an_unforeseen_failure_leaves_no_caller_waiting_and_no_answer_misplaced(database, monkeypatch):
    monkeypatch.setattr(connection_module, "_REST_S", 0)
    flaky, arm = failing_once(database, RuntimeError("a fault in the client"))
    log = Log(flaky, "thing:one")
    await log.call("PING")
    arm()
    async with asyncio.timeout(5):
        answers = await asyncio.gather(log.call("ECHO", 1), log.call("ECHO", 2), return_exceptions=True)
    assert list(map(type, answers)) == [Unavailable, Unavailable]
    assert await log.call("ECHO", 3) == b"3"
    await flaky.close()


async def test_while_redis_is_down_calls_fail_and_afterwards_nothing_is_lost(redis, own):
    first = await own.add()
    redis.kill()
    with pytest.raises(Unavailable):
        await own.commits()
    redis.start()
    second = await own.add()
    assert await own.commits() == [first, second]


async def test_a_restart_between_calls_goes_unnoticed(redis, own):
    first = await own.add()
    redis.restart()
    assert await own.commits() == [first]


async def test_a_frozen_redis_fails_calls_and_its_late_answers_reach_nobody(redis, own, monkeypatch):
    await own.call("PING")
    redis.freeze()
    with monkeypatch.context() as patch:
        patch.setattr(connection_module, "TIMEOUT_S", 0.1)
        with pytest.raises(Unavailable, match="in time"):
            await own.call("ECHO", "late")
    redis.thaw()
    assert await own.call("ECHO", "fresh") == b"fresh"


async def test_a_full_redis_takes_no_part_of_a_commit_and_can_still_be_read(own):
    first = await own.add()
    await own.call("CONFIG", "SET", "maxmemory", 1)
    with pytest.raises(Unavailable, match="memory"):
        await own.add(derived=Derived({"chore": 5}), idempotency_keys=["mine"])
    assert await own.commits() == [first]
    assert (await own.due_at("chore"), await own.look_up("mine")) == (None, None)
    await own.call("CONFIG", "SET", "maxmemory", 0)
    second = await own.add(idempotency_keys=["mine"], idempotency_key="mine")
    assert await own.commits() == [first, second]
