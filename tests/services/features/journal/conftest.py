import httpx
import pytest

from engine.testing import registered
from services.api import app
from services.features.registry import PROJECTIONS
from services.platform.context import Context
from services.platform.settings import Settings
from tests.client import OPERATOR_TOKEN
from tests.engine.race import RACE


@pytest.fixture(autouse=True)
def _race():
    with registered(RACE):
        yield


@pytest.fixture
async def http(cluster):
    """A client of an API node in this process."""
    node = Context(
        Settings(operator_token=OPERATOR_TOKEN), cluster.node().database, PROJECTIONS, serves_players=True
    )
    node.is_migrated.set()
    async with httpx.AsyncClient(
        transport=httpx.ASGITransport(app.create(node)), base_url="http://here"
    ) as client:
        yield client
