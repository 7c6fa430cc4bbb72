import threading

from services.platform.work.queue import Jobs
from tests.processes import Redis


async def test_a_queue_that_is_full_or_hangs_takes_no_jobs_and_asking_leaves_no_key(tmp_path):
    with Redis(tmp_path, durable=False) as redis, redis.client() as client:
        jobs = Jobs(redis.url, "croupier:a-worker", threading.Event())
        assert (await jobs.takes_jobs(), client.keys()) == (True, [])
        client.config_set("maxmemory", 1)
        assert not await jobs.takes_jobs()
        client.config_set("maxmemory", 0)
        redis.freeze()
        assert not await jobs.takes_jobs()
