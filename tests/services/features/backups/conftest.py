import pytest

from tests.services.cluster import Cluster


@pytest.fixture
async def copy(redis_url):
    """An empty service beside `cluster`, in another database of the same Redis."""
    copy = Cluster(f"{redis_url}/1")
    yield copy
    await copy.close()


@pytest.fixture
def backups(tmp_path):
    return tmp_path / "my 100% backups?"
