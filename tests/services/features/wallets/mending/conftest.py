import pytest


@pytest.fixture
def redis(redis_url, shared_redis):
    with shared_redis.client() as client:
        yield client
