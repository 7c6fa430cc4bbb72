import pytest

from tests.services.cluster import Cluster


@pytest.fixture
async def cluster(redis_url):
    cluster = Cluster(redis_url)
    yield cluster
    await cluster.close()
