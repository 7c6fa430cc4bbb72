import pytest

from tests.processes import Redis


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def shared_redis(tmp_path_factory):
    """One server for each pytest process. A test that kills or reconfigures Redis starts its own."""
    with Redis(tmp_path_factory.mktemp("redis"), durable=False) as server:
        yield server


@pytest.fixture
def redis_url(shared_redis):
    """A real Redis with no data and no scripts."""
    with shared_redis.client() as client:
        client.flushall()
        client.script_flush()
    return shared_redis.url


# Players at whichever service the test's folder calls `anyone`.


@pytest.fixture
def ann(anyone):
    return anyone.register()


@pytest.fixture
def bob(anyone):
    return anyone.register()


@pytest.fixture
def cat(anyone):
    return anyone.register()
