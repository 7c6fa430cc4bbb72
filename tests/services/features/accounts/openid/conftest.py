import pytest

from tests.services.features.accounts.openid.mock_provider import MockProvider, Node


@pytest.fixture
async def provider(monkeypatch):
    monkeypatch.setattr("services.features.accounts.openid.provider.FETCH_EVERY_S", 0)
    async with MockProvider().running() as provider:
        yield provider


@pytest.fixture
def node(cluster, provider):
    return Node(cluster, provider)
