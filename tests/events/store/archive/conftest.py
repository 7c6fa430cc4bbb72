import pytest

from events.redis.database import Database


@pytest.fixture
async def database(redis_url):
    """A real Redis only, since fakeredis doesn't read a script's flags."""
    database = Database.at(redis_url)
    yield database
    await database.close()
