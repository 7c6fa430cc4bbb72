import fakeredis
import pytest

from events.redis import scripts
from events.redis.database import Database
from tests.events.logs import Log


@pytest.fixture(params=["fakeredis", "redis"])
async def database(request, monkeypatch):
    if request.param == "fakeredis":
        without_flags = scripts.load("lease", "time", "shard_time", "publish")  # fakeredis knows no shebang
        monkeypatch.setattr(scripts, "LEASE", without_flags)
        pool = fakeredis.FakeAsyncRedis(server=fakeredis.FakeServer(), protocol=2).connection_pool
        database = Database(pool.make_connection)
    else:
        database = Database.at(request.getfixturevalue("redis_url"))
    yield database
    await database.close()


@pytest.fixture
def log(database):
    return Log(database, "thing:one")
