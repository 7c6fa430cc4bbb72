"""Each test sends a move and a top-up. Nothing but its id stops a top-up from being applied twice."""

import pytest
from playwright.sync_api import expect

from tests.browser.play import commands, on_turn
from tests.browser.profiles import BLANK
from tests.browser.wire import Wire


@pytest.fixture
def table(ann, bob):
    return on_turn("videtwolle", ann, bob)


def settle_in(visitor, ann, table):
    visitor.go(f"/#/table/{table}").sees("Build for a new card")
    while not ann.view(table)["you"]["committed"]:
        visitor.page.wait_for_timeout(20)  # frames cross a Wire only while Playwright is waiting


def build_and_top_up(visitor):
    visitor.click("Build")
    expect(visitor.button("Build")).to_be_disabled()
    visitor.click("Top up")
    visitor.field("ISK to add").fill("7")
    visitor.page.keyboard.press("Enter")


def check_each_counted_once(visitor, ann, table):
    visitor.sees("Choose a card to discard.")
    visitor.sees("987 ISK", within=".near .plate")
    visitor.page.locator(".pick").last.click()
    visitor.sees("discards", within=".commentary")
    assert [len(commands(ann, table, name)) for name in ("build", "top_up")] == [1, 1]
    assert visitor.page.evaluate("Object.keys(sessionStorage)") == ["croupier:player"]  # no command waits
    visitor.excuse("WebSocket is closed before the connection is established")
    assert visitor.page.locator("#toast").text_content() == ""


@pytest.mark.parametrize("lost", ["commands", "replies"])
def test_a_reload_in_mid_move(lost, visit, ann, table):
    visitor = visit(BLANK, ann)
    wire = Wire(visitor.page)
    settle_in(visitor, ann, table)
    wire.losing = lost
    build_and_top_up(visitor)
    while lost == "replies" and not commands(ann, table, "top_up"):
        visitor.page.wait_for_timeout(20)
    assert len(commands(ann, table, "build")) == (lost == "replies")
    wire.losing = None
    visitor.page.reload()
    check_each_counted_once(visitor, ann, table)


def test_moves_made_offline_are_sent_on_return(visit, ann, table):
    visitor = visit(player=ann)
    settle_in(visitor, ann, table)
    visitor.page.context.set_offline(True)
    visitor.sees("Connecting…")
    build_and_top_up(visitor)
    assert commands(ann, table, "build") == []
    visitor.page.context.set_offline(False)
    check_each_counted_once(visitor, ann, table)
    visitor.excuse("ERR_INTERNET_DISCONNECTED")


def test_a_node_killed_in_mid_move(visit, serve, ann, table):
    visitor = visit(player=ann)
    settle_in(visitor, ann, table)
    node = serve.child("api")
    node.suspend()
    try:
        build_and_top_up(visitor)
    finally:
        node.kill()
    check_each_counted_once(visitor, ann, table)
    assert serve.child("api").pid != node.pid
    visitor.excuse("net::ERR_")
    visitor.excuse("WebSocket connection to")
