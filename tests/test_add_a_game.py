"""The game in docs/add-a-game.md is run exactly as the page prints it."""

import re
import sys
from pathlib import Path
from types import ModuleType

import pytest

from engine.messages import Malformed
from tests.engine.conformance import LAWS, check
from tests.engine.driver import registered

PAGE = Path(__file__).parent.parent / "docs/add-a-game.md"
GAME_SOURCE, TEST_SOURCE = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)


@pytest.fixture
def game(monkeypatch):
    package = ModuleType("engine.swap")
    monkeypatch.setitem(sys.modules, package.__name__, package)
    exec(GAME_SOURCE, vars(package))
    [game] = package.VERSIONS
    with registered(game):
        yield game


@pytest.mark.usefixtures("game")
def test_the_example_passes_the_test_on_its_page():
    names = {}
    exec(TEST_SOURCE, names)
    names["test_a_swap_costs_the_ante_and_can_win"]()


@pytest.mark.parametrize("law", LAWS, ids=lambda law: law.__name__)
def test_the_example_obeys(game, law):
    check(game, law)


def test_the_example_judges_typed_cards(game):
    assert game.judge.ask(game.judge.question(["n03", " N12", "n09"])).winners == [1]
    with pytest.raises(Malformed, match="n01 to n12"):
        game.judge.ask(game.judge.question(["n13"]))
