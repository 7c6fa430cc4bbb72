import pytest
from redis import Redis

from engine.table.hosting.registry import registered
from tests.engine.race import RACE


@pytest.fixture
def race():
    with registered(RACE):
        yield


@pytest.fixture
def redis(redis_url):
    with Redis.from_url(redis_url) as client:
        yield client
