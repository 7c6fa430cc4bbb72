import pytest

from tests.client import Client
from tests.end_to_end.service import running


@pytest.fixture(scope="session")
def durable_service(tmp_path_factory):
    with running(tmp_path_factory.mktemp("end-to-end"), durable=True) as service:
        yield service


@pytest.fixture
def service(durable_service):
    """A test may stop any part of it. The next one gets it back in working order."""
    durable_service.revive()
    yield durable_service
    print(durable_service.output[-10_000:])


@pytest.fixture
def anyone(service):
    return Client(service.api.url)
