import pytest

from events.store.archive import writer
from events.store.archive.objects import ObjectStore


@pytest.fixture
async def cluster(cluster, folder):
    await writer.attach(cluster.context.database, ObjectStore(folder.url))
    return cluster


@pytest.fixture
def redis(shared_redis, redis_url):
    with shared_redis.client() as client:
        yield client
