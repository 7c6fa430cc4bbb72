import pytest

from tests.services.in_process import Routes


@pytest.fixture
def routes(cluster):
    return Routes(cluster)
