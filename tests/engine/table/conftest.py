import pytest

from engine.testing import registered
from tests.engine import high_card


@pytest.fixture(autouse=True)
def _high_card():
    with registered(high_card.GAME):
        yield
