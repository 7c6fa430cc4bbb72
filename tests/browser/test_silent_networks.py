"""A move made in time counts, and nothing that is queued is lost or doubled."""

import pytest
from playwright.sync_api import expect

from tests.browser.play import commands, on_turn, play_out
from tests.browser.profiles import BLANK
from tests.browser.relay import Relay
from tests.browser.visitor import PHONE
from tests.client import seated


@pytest.fixture
def relay(shared_relay):
    yield shared_relay
    shared_relay.reset()


@pytest.fixture
def table(ann, bob):
    return on_turn("videtwolle", ann, bob)


def seated_visitor(visit, ann, table):
    visitor = visit(f"/#/table/{table}", ann)
    visitor.excuse("WebSocket is closed before the connection is established")
    ann.wait_for(table, lambda view: view["you"]["committed"])
    visitor.sees("Build for a new card")
    return visitor


def test_a_move_on_a_dead_socket_is_sent_again_on_a_new_one_within_three_seconds(relay, visit, ann, table):
    visitor = seated_visitor(visit, ann, table)
    page = visitor.page
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 1)  # so that the test holds at any speed
    page.keyboard.press("Tab")
    relay.cut()
    visitor.click("Build")
    visitor.sees("Sending your move")
    page.clock.run_for(2500)
    visitor.sees("Choose a card to discard.")
    assert len(commands(ann, table, "build")) == 1


def test_what_is_queued_in_a_silence_is_shown_can_be_cancelled_and_counts_once(relay, visit, ann, table):
    visitor = seated_visitor(visit, ann, table)
    relay.go_silent()
    visitor.click("Build")
    visitor.sees("Build has no answer yet", within=".waiting")
    visitor.click("Sit out")
    visitor.click("Top up")
    visitor.field("ISK to add").fill("7")
    visitor.confirm("Top up")
    visitor.sees("Top up by 7 ISK", within=".waiting")
    expect(visitor.page.get_by_role("button", name="Top up", exact=True)).to_be_disabled()
    visitor.page.locator(".waiting li", has_text="Sit Out").get_by_role("button", name="Cancel").click()
    visitor.check_access()
    relay.is_silent = False
    visitor.sees("987 ISK", within=".near .plate")
    expect(visitor.page.locator(".waiting")).to_have_count(0)
    assert [len(commands(ann, table, name)) for name in ("build", "top_up", "sit_out")] == [1, 1, 0]


@pytest.mark.parametrize(("turn_ms", "noticed_ms"), [(600_000, 5500), (None, 13_500)])
def test_a_silent_socket_is_noticed_with_nothing_to_send(turn_ms, noticed_ms, relay, visit, ann, bob):
    table = on_turn("videtwolle", ann, bob, turn_ms=turn_ms)
    visitor = visit(BLANK, ann)
    visitor.page.clock.install()
    visitor.go(f"/#/table/{table}").sees("Build for a new card")
    ann.wait_for(table, lambda view: view["you"]["committed"])
    visitor.page.clock.pause_at(visitor.page.evaluate("Date.now()") / 1000 + 1)
    relay.cut()
    play_out(table, ann, bob)
    visitor.page.clock.run_for(noticed_ms)
    visitor.sees("Game 1 is over", within=".commentary")
    visitor.excuse("WebSocket is closed before the connection is established")


def test_a_page_that_is_opened_during_an_outage_comes_back_by_itself(visit, ann, table):
    visitor = visit(BLANK, ann)
    visitor.page.route("**/v1/**", lambda route: route.abort())
    visitor.go(f"/#/table/{table}").sees("This page will come back by itself.")
    visitor.page.unroute("**/v1/**")
    visitor.sees("Build for a new card")
    visitor.excuse("ERR_FAILED")
    visitor.excuse("can't be reached")


def test_an_offer_and_a_proposal_wait_for_their_moments_through_a_reload(visit, ann, bob):
    table = seated("vswp", ann, bob, options={"max_hands": 2})
    visitor = visit(f"#/table/{table}", ann)
    visitor.click("Offer an object")
    visitor.field("The object").fill("a goat")
    visitor.confirm("Offer it")
    visitor.click("Propose rules")
    visitor.field("Jokers").check()
    visitor.confirm("Propose")
    visitor.sees("Your proposal waits", within=".waiting")
    visitor.page.reload()
    visitor.sees('Your offer of "a goat" waits', within=".waiting")
    (ann, bob)[ann.view(table)["to_act"][0]].send(table, "fold")
    ann.wait_for(table, lambda view: view["state"]["offer"])
    bob.send(table, "leave")
    [proposal] = ann.wait_for(table, lambda view: view["rule_book"].get("proposals"))["rule_book"][
        "proposals"
    ]
    assert proposal["options"] == {"jokers": True}
    expect(visitor.page.locator(".waiting")).to_have_count(0)


def test_what_is_queued_is_sent_though_the_player_goes_to_another_page(visit, ann, bob):
    table = seated("vswp", ann, bob, options={"max_hands": 2})
    visitor = visit(f"#/table/{table}", ann, PHONE)
    visitor.click("Offer an object")
    visitor.field("The object").fill("a goat")
    visitor.confirm("Offer it")
    expect(visitor.page.locator(".waiting")).to_be_in_viewport()
    visitor.go("#/").sees("1 thing waits to be sent", within=f"li[data-key='{table}']")
    (ann, bob)[ann.view(table)["to_act"][0]].send(table, "fold")
    assert ann.wait_for(table, lambda view: view["state"]["offer"])["state"]["offer"]["name"] == "a goat"


def test_a_request_is_not_held_up_by_each_dead_connection_in_turn(serve, visit, ann):
    with Relay(serve.url) as relay:  # with no cache, so that loading the page opens all six connections
        visitor = visit(via=relay.url)
        visitor.sees("Open tables")
        relay.cut()
        searches = []
        visitor.page.on("request", lambda request: "/v1/players?" in request.url and searches.append(request))
        visitor.field("Player's name").fill(ann.name)
        visitor.click("Look up")
        visitor.sees("'s games", within="h1")
        assert len(searches) <= 2
        visitor.leave()
