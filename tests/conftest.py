import gc
import os
from functools import partial

import pytest
from hypothesis import HealthCheck, settings

from engine import table
from tests.archives import Folder, S3Server
from tests.processes import Redis

# A busy machine is no reason for a test to fail.
settings.register_profile(
    "untimed", settings.default, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("untimed")


def pytest_collection_modifyitems(items):
    """Long tests go first, so that none is left running alone at the end."""
    items.sort(key=lambda item: not item.get_closest_marker("long"))


def pytest_collection_finish():
    """Spares the garbage collector from scanning the imported modules and collected tests again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def ordinary_import_path():
    """A node that ran in this process may have set this for its children. Other tests' mustn't inherit it."""
    os.environ.pop("PYTHONSAFEPATH", None)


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


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    with S3Server(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture
def bucket(s3_server, monkeypatch):
    with s3_server.bucket() as bucket:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            monkeypatch.delenv(name)
        for name, value in bucket.credentials.items():
            monkeypatch.setenv(name, value)
        yield bucket


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "the archive")


@pytest.fixture(params=["folder", pytest.param("bucket", marks=pytest.mark.slow)])
def archive(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def under_limits(monkeypatch):
    """Tables are made as by a node whose limits are on."""
    monkeypatch.setattr(table, "create", partial(table.create, limited=True))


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
