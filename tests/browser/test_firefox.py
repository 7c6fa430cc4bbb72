import json
from functools import partial

import pytest

from tests.browser import programs
from tests.browser.firefox import firefox
from tests.browser.play import SHORT, play_out, short_game
from tests.browser.visitor import SHORT_PHONE
from tests.processes import eventually


def click_until_it_counts(tab, selector, player, table):
    """Clicks until the move is made, since a redraw can move the button from under the pointer."""
    turn = player.view(table)["you"]["turn"]
    eventually(lambda: tab.click(selector) or player.view(table)["you"]["turn"] != turn)


@pytest.mark.skipif(not programs.firefox(), reason="needs Firefox, which `make test` installs if it can")
def test_a_game_of_each_kind_is_played_to_its_result_and_replayed(serve, ann, bob, tmp_path):
    with firefox(programs.firefox(), tmp_path) as tab:
        tab.resize(SHORT_PHONE)
        tab.go(f"{serve.url}/rules/vswp")
        eventually(lambda: tab.text("main .card"))
        tab.evaluate(f"localStorage.setItem('croupier:token', {json.dumps(json.dumps(ann.token))})")
        for game in SHORT:
            table = short_game(game, ann, bob)
            tab.go(f"{serve.url}/#/table/{table}")
            eventually(lambda: tab.text(".commentary li"))
            move = "[data-key=Ready]:enabled" if game == "videtwolle" else ".pick, .my-turn .actions button"
            play_out(table, ann, bob, by_hand=partial(click_until_it_counts, tab, move, ann, table))
            eventually(lambda: tab.text(".outcome h2"))
            ann.wait_for(table, status="waiting")
            tab.go(f"{serve.url}/#/replay/{table}/1")
            eventually(lambda: "No fault found" in tab.text("main"))
        assert tab.complaints == []
