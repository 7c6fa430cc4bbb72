"""A command that must wait is sent at its moment, or else dropped with the player being told."""

import pytest
from playwright.sync_api import expect

from tests.browser.play import commands
from tests.browser.profiles import BLANK
from tests.browser.visitor import SHORT_PHONE
from tests.client import seated


@pytest.fixture
def relay(shared_relay):
    yield shared_relay
    shared_relay.reset()


def offer(visitor, name):
    visitor.click("Offer an object")
    visitor.field("The object").fill(name)
    visitor.confirm("Offer it")
    visitor.sees(f'Your offer of "{name}" waits until this hand ends', within=".waiting")


def fold(table, *players):
    view = players[0].wait_for(table, lambda view: view["to_act"])
    players[view["to_act"][0]].send(table, "fold")


def test_an_offer_whose_game_ends_first_is_dropped_and_that_stays_on_screen(visit, ann, bob):
    table = seated("vswp", ann, bob, options={"max_hands": 1})
    visitor = visit(f"#/table/{table}", ann, SHORT_PHONE)
    offer(visitor, "a goat")
    fold(table, ann, bob)
    dropped = 'Your offer of "a goat" was dropped, because the game ended first.'
    visitor.sees(dropped, within=".waiting")
    visitor.page.reload()
    visitor.sees(dropped, within=".waiting")
    visitor.check_access()
    visitor.click("Dismiss")
    expect(visitor.page.locator(".waiting")).to_have_count(0)


def test_an_offer_outlives_its_tab_and_no_second_one_can_be_queued(visit, ann, bob):
    table = seated("vswp", ann, bob, pause_ms=60_000)
    visitor = visit(f"#/table/{table}", ann)
    offer(visitor, "a goat")
    expect(visitor.button("Offer an object")).to_be_disabled()
    visitor.go(BLANK)
    fold(table, ann, bob)
    tab = visitor.new_tab("#/")
    assert ann.wait_for(table, lambda view: view["state"]["offer"])["state"]["offer"]["name"] == "a goat"
    tab.close()


def test_nothing_that_was_meant_for_one_game_is_sent_in_the_next(relay, visit, ann, bob):
    table = seated("vswp", ann, bob, options={"max_hands": 1}, pause_ms=0, reveal_ms=100)
    visitor = visit(f"#/table/{table}", ann)
    visitor.click("Propose rules")
    visitor.field("Jokers").check()
    visitor.confirm("Propose")
    visitor.sees("Your proposal waits until this game ends", within=".waiting")
    relay.go_silent()
    visitor.click("Offer to end the game")
    visitor.confirm("Offer to end the game")
    fold(table, ann, bob)
    ann.wait_for(table, game_number=2)
    relay.is_silent = False
    visitor.page.evaluate("dispatchEvent(new Event('online'))")
    visitor.sees("Your proposal was dropped, because the next game began first.", within=".waiting")
    expect(visitor.page.locator(".waiting .dropped", has_text="the game ended")).to_have_count(1)
    assert commands(ann, table, "agree_to_end") == commands(ann, table, "propose_rules") == []
