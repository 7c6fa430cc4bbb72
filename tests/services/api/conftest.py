import pytest

from tests.client import Client
from tests.end_to_end.service import running, without_errors


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """Two API nodes and a worker for each pytest process. Tests share them, so none may stop one."""
    with running(tmp_path_factory.mktemp("api"), nodes=2) as service:
        yield service


@pytest.fixture
def anyone(service):
    with without_errors(service):
        yield Client(service.api.url)


@pytest.fixture
def other_node(service):
    return service.apis[1].url
