import pytest

from engine.table.hosting.registry import registered
from tests.engine.race import RACE


@pytest.fixture
def race():
    with registered(RACE):
        yield
