import sys

import pytest

from tests.client import Client
from tests.deploy.deployment import SINGLE, deployed


@pytest.fixture(scope="session", autouse=True)
def _linux():
    if sys.platform != "linux":
        pytest.skip("containers are stood in for by loopback addresses that only Linux has")


@pytest.fixture(scope="package")
def shared_deployment(tmp_path_factory):
    with deployed(SINGLE, tmp_path_factory.mktemp("deployment")) as deployment:
        yield deployment


@pytest.fixture
def deployment(shared_deployment):
    """A test may stop any part of it. The next one gets it back in working order."""
    shared_deployment.up()
    return shared_deployment


@pytest.fixture
def anyone(deployment):
    return Client(deployment.url)
