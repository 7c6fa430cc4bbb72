"""axe-core on every page and dialog. A few that are hard to reach are checked where other tests get there."""

import pytest
from playwright.sync_api import expect

from tests.browser.play import SHORT, on_turn, play_out
from tests.browser.visitor import DESK, MOVES, PHONE


def test_the_lobby_and_the_pages_to_read(visit):
    visitor = visit(screen=PHONE)
    visitor.sees("Open tables")
    visitor.check_access()
    visitor.check_dialog("Make a table")
    pages = {f"/rules/{game}": "Escrow" for game in SHORT}
    for address, text in (pages | {"/#/deck": "The specials", "/#/table/none": "Sorry"}).items():
        visitor.go(address).sees(text)
        visitor.check_access()
    visitor.excuse("404 (Not Found)")


@pytest.mark.parametrize(("game", "screen"), [("videtwolle", PHONE), ("vidrasso", PHONE), ("vswp", DESK)])
def test_a_table_its_result_and_its_replay(game, screen, visit, ann, bob):
    table = on_turn(game, ann, bob, turn_ms=600_000, bank_ms=60_000)
    visitor = visit(f"#/table/{table}", ann, screen)
    expect(visitor.page.locator(MOVES).first).to_be_visible()
    visitor.check_access()
    play_out(table, ann, bob)
    visitor.sees("Game 1 is over", within=".commentary")
    visitor.check_access()
    visitor.go(f"#/replay/{table}/1?at=20").sees("Step")
    visitor.check_access()


def test_the_dialogs_of_a_player_and_their_history(visit, ann, bob):
    table = on_turn("vswp", ann, bob)
    visitor = visit(f"#/table/{table}", ann, PHONE)
    for opener in ("Invite", "Top up", "Order a drink", "Leave"):
        visitor.check_dialog(opener)
    play_out(table, ann, bob)
    ann.wait_for(table, status="waiting")
    visitor.go(f"#/player/{ann.id}").sees("game 1")
    visitor.check_access()


def test_an_empty_table(visit, ann):
    visitor = visit(f"#/table/{ann.create('vswp', seats=10)}", screen=PHONE)
    visitor.sees("Waiting for players.")
    visitor.check_access()
    visitor.check_dialog("Sit here")
