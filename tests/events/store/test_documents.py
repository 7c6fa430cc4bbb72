"""Documents change atomically."""

import asyncio

from events.redis.database import Database
from events.redis.keys import Key
from events.store.documents import Document


async def test_processes_that_make_the_same_change_at_once_are_all_counted(redis_url):
    databases = [Database.at(redis_url) for _ in range(4)]
    counters = [Document(database, Key.named("counter:1"), int, 0) for database in databases]

    async def count(counter):
        for _ in range(10):
            await counter.update(lambda number: number + 1)

    await asyncio.gather(*map(count, counters))
    assert await counters[0].read() == 40
    for database in databases:
        await database.close()
