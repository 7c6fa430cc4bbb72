import pytest

from tests.engine import high_card
from tests.engine.driver import registered


@pytest.fixture(autouse=True)
def _high_card():
    with registered(high_card.GAME):
        yield
