import pytest

from events.store.archive import writer
from events.store.archive.objects import ObjectStore


@pytest.fixture
async def cluster(cluster, folder):
    await writer.attach(cluster.context.database, ObjectStore(folder.url))
    return cluster
