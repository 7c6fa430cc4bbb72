"""Whatever waits for a player, or has happened to them, shows on a phone wherever they are.

The browsers are on one node, and everything is caused through another.
"""

import re
from dataclasses import dataclass

import pytest
from playwright.sync_api import expect

from tests.browser.play import on_turn, play_out
from tests.browser.visitor import SHORT_PHONE
from tests.client import DAY_MS, OPERATOR_TOKEN, WITH_OPERATOR, Client, seated
from tests.processes import Api, eventually


@dataclass
class Cast:
    """`me` has the browsers."""

    me: Client
    rival: Client
    third: Client
    operator: Client


@pytest.fixture(scope="module")
def other_node(serve):
    with Api(serve.redis_url, WITH_OPERATOR) as api:
        yield api


@pytest.fixture
def cast(other_node):
    anyone = Client(other_node.url)
    return Cast(*(anyone.register() for _ in range(3)), Client(other_node.url, token=OPERATOR_TOKEN))


def scroll_down(visitor):
    visitor.page.evaluate("scrollTo(0, document.documentElement.scrollHeight)")
    assert visitor.page.evaluate("scrollY") > 100


def in_three_places(visit, cast, cause):
    """Runs `cause` while the player is at another table and in the lobby, and then opens a third browser.

    Returns what `cause` returns, and the three visitors.
    """
    at_a_table = visit(f"#/table/{seated('videtwolle', cast.me, seats=2)}", cast.me, SHORT_PHONE)
    in_the_lobby = visit("#/", cast.me, SHORT_PHONE)
    at_a_table.sees("Waiting for players")
    in_the_lobby.sees("Open tables")
    scroll_down(at_a_table)
    scroll_down(in_the_lobby)
    outcome = cause(cast)
    return outcome, (at_a_table, in_the_lobby, visit("#/leaderboard", cast.me, SHORT_PHONE))


def entered(cast, **terms):
    """The path of a knockout that the player and their rival have joined."""
    cup = cast.third.post(
        "/v1/tournaments", {"game": "videtwolle", "format": "knockout", "entry_fee": 100, **terms}
    )
    for player in cast.me, cast.rival:
        player.post(f"/v1/tournaments/{cup['id']}/commands", {"type": "join"})
    return f"/v1/tournaments/{cup['id']}"


def a_move(cast):
    return "Your move", f"#/table/{on_turn('videtwolle', cast.me, cast.rival)}", ".action-bar.my-turn"


def a_round(cast):
    cast.third.post(f"{(cup := entered(cast, pause_ms=DAY_MS))}/commands", {"type": "start"})
    [table] = eventually(lambda: cast.me.get(cup)["tables"])
    return "Round 1", f"#/table/{table}", ".felt"


def a_challenge(cast):
    cast.rival.post("/v1/challenges", {"name": cast.me.name, "settings": {"game": "videtwolle"}})
    return "Challenge", "#/", "button:text-is('Accept')"


def a_rematch(cast):
    table = seated("videtwolle", cast.me, cast.rival, rematch="ask")
    play_out(table, cast.me, cast.rival)
    cast.rival.wait_for(table, status="waiting")
    cast.rival.send(table, "sit_in")
    return "Rematch", f"#/table/{table}", ".action-bar button:has-text('Play again')"


def a_question(cast):
    table = seated("vswp", cast.rival, cast.third, seats=3, turn_ms=DAY_MS)
    cast.rival.send(table, "name_dealer", name=cast.me.name)
    cast.rival.send(table, "propose_rules", options={"ante": 7})
    [proposal] = cast.third.view(table)["rule_book"]["proposals"]
    cast.third.send(table, "dispute", proposal=proposal["id"])
    return "Your ruling", f"#/table/{table}", ".action-bar button:text-is('Yes')"


def a_request_for_a_pause(cast):
    table = on_turn("videtwolle", cast.rival, cast.me, turn_ms=DAY_MS)
    cast.rival.send(table, "request_pause")
    return "Your answer", f"#/table/{table}", ".action-bar"


def a_seek(cast):
    cast.me.post("/v1/me/seek", {"game": "vswp", "turn_ms": max(game_offer(cast, "vswp")["clocks_ms"])})
    return "Seeking", "#/", "button:text-is('Stop looking')"


def game_offer(cast, id):
    return next(game for game in cast.me.get("/v1/games")["items"] if game["id"] == id)


@pytest.mark.parametrize(
    "cause", [a_move, a_round, a_challenge, a_rematch, a_question, a_request_for_a_pause, a_seek]
)
def test_what_waits_is_in_view_and_in_the_title_and_one_tap_leads_to_it(cause, visit, cast):
    (label, address, control), visitors = in_three_places(visit, cast, cause)
    for visitor in visitors:
        page = visitor.page
        if not (cause is a_round and visitor is visitors[1]):  # the lobby goes to a new round by itself
            link = page.get_by_role("banner").get_by_role("link", name=label)
            expect(link).to_be_in_viewport(ratio=1)
            expect(page).to_have_title(re.compile(f"{label} · "))
            link.click()
        expect(page).to_have_url(re.compile(f"{address}$"))
        expect(page.locator(control)).to_be_in_viewport()
    cast.me.delete("/v1/me/seek")


def a_games_end(cast):
    table = seated("videtwolle", cast.me, cast.rival)
    play_out(table, cast.me, cast.rival)
    return "game 1 at “Videtwolle”", f"#/table/{table}"


def a_lost_seat(cast):
    table = seated("videtwolle", cast.me, cast.rival, turn_ms=2000, max_timeouts=1)
    if cast.rival.view(table)["you"]["legal"]:
        cast.rival.send(table, "ready")
    return "as your time ran out too often", f"#/table/{table}"


def a_kick(cast):
    cast.rival.send(table := seated("videtwolle", cast.rival, cast.me, seats=3), "kick", seat=1)
    return "The host removed you", f"#/table/{table}"


def a_close(cast):
    cast.rival.send(table := seated("videtwolle", cast.rival, cast.me, seats=3), "close")
    return "closed, on the host's order. Your stack of 1,000 ISK went back", f"#/table/{table}"


def a_cancellation(cast):
    cast.third.post(f"{(cup := entered(cast))}/commands", {"type": "cancel"})
    return "Your entry fee of 100 ISK was refunded.", f"#/tournament/{cup.rpartition('/')[2]}"


def a_prize(cast):
    cast.third.post(f"{(cup := entered(cast, pause_ms=0))}/commands", {"type": "start"})
    [table] = eventually(lambda: cast.me.get(cup)["tables"])
    cast.rival.post(f"{cup}/commands", {"type": "withdraw"})
    cast.me.wait_for(table, lambda view: {"type": "build"} in view["you"]["legal"])
    cast.me.send(table, "build")
    return "Your prize of 200 ISK went to your wallet.", f"#/tournament/{cup.rpartition('/')[2]}"


def a_correction(cast):
    cast.operator.post(f"/v1/players/{cast.me.id}/adjustments", {"amount": -250, "reason": "<b>Oops</b>"})
    return "took 250 ISK from your wallet: “<b>Oops</b>”", "#/statement"


@pytest.mark.parametrize(
    "cause", [a_games_end, a_lost_seat, a_kick, a_close, a_cancellation, a_prize, a_correction]
)
def test_what_happened_leaves_one_notice_with_a_link_and_the_wallet_follows(cause, visit, cast):
    (words, address), visitors = in_three_places(visit, cast, cause)
    for visitor in visitors:
        expect(visitor.page.get_by_role("link", name="Inbox: 1 unread")).to_be_in_viewport(ratio=1)
        expect(visitor.page).to_have_title(re.compile(r"^\(1\) "))
    balance = eventually(lambda: settled_balance(cast.me))
    for visitor in visitors:
        visitor.sees(f"{balance:,} ISK", within=".purse")

    reader = visitors[-1]
    reader.page.get_by_role("link", name="Inbox").click()
    expect(reader.page.locator(".notices li")).to_contain_text([words])
    expect(reader.page.locator(".notices a")).to_have_attribute("href", address)
    for visitor in visitors:
        expect(visitor.page.locator(".unread")).to_have_count(0)


def settled_balance(player):
    """The player's balance, once nothing is on its way to their wallet."""
    own = player.get("/v1/me")
    seats = [view for view in player.items("/v1/me/tables") if view["you"]]
    return len(seats) == len(own["tables"]) and not own["tournaments"] and own["balance"]


def test_news_is_announced_with_a_link(visit, cast):
    visitor = visit("#/tournaments", cast.me, SHORT_PHONE)
    a_challenge(cast)
    visitor.sees("Challenge", within=".waits")  # so the feed is open
    words, address = a_kick(cast)
    visitor.sees(words, within="#toast")
    expect(visitor.page.get_by_role("link", name="Go there")).to_have_attribute("href", address)
    visitor.page.evaluate("(address) => location.assign(address)", address)
    expect(visitor.page.locator("#toast")).not_to_contain_text(
        words, timeout=5000
    )  # sooner than it would pass


def test_a_hidden_tabs_title_tells_that_its_game_is_over(visit, cast):
    table = seated("vidrasso", cast.me, cast.rival)
    visitor = visit(f"#/table/{table}", cast.me, SHORT_PHONE)
    expect(visitor.page.get_by_role("img", name="Connected")).to_have_count(1)
    hide = """(value) => {
      Object.defineProperty(document, "hidden", {value, configurable: true});
      document.dispatchEvent(new Event("visibilitychange"));
    }"""
    visitor.page.evaluate(hide, True)
    cast.rival.send(table, "leave")
    expect(visitor.page).to_have_title(re.compile("Game over · "))
    visitor.page.evaluate(hide, False)
    expect(visitor.page).not_to_have_title(re.compile("Game over"))


def test_a_seek_that_was_dropped_with_its_tab_leaves_a_notice(visit, cast):
    a_seek(cast)
    eventually(lambda: cast.me.items("/v1/me/notices"))
    for address in f"#/table/{cast.rival.create('videtwolle')}", "#/", "#/inbox":
        visitor = visit(address, cast.me, SHORT_PHONE)
        if address != "#/inbox":
            expect(visitor.page.get_by_role("link", name="Inbox: 1 unread")).to_be_in_viewport(ratio=1)
    visitor.sees("Your search for a game ended, and cost you nothing. You were no longer connected.")
    visitor.check_access()


def test_a_ban_is_told_on_every_page_and_its_browser_can_sign_out(visit, cast):
    _, visitors = in_three_places(
        visit, cast, lambda _: cast.operator.post(f"/v1/players/{cast.me.id}/ban", {})
    )
    for visitor in visitors:
        visitor.excuse("403 (Forbidden")
        visitor.sees("You are banned from this service")
    visitor.check_access()
    for other in visitors[:-1]:
        other.leave()
    visitor.click("Sign out")
    visitor.confirm("Sign out")
    visitor.sees("Pull up a chair")
    assert visitor.token is None


def test_nothing_that_waits_hides_another_or_a_page(visit, cast):
    labels = [cause(cast)[0] for cause in (a_move, a_round, a_challenge, a_rematch, a_question, a_seek)]
    table = on_turn("videtwolle", cast.me, cast.third)
    visitor = visit(f"#/table/{table}", cast.me, SHORT_PHONE)
    frame = visitor.page.get_by_role("banner")
    for label in labels:
        expect(frame.get_by_role("link", name=label)).to_be_in_viewport(ratio=1)
    expect(visitor.button("Ready")).to_be_in_viewport(ratio=1)
    visitor.check_clipping()
    visitor.check_access()

    scroll_down(visitor)
    visitor.click("Over to you")
    expect(visitor.button("Ready")).to_be_in_viewport(ratio=1)

    visitor.click("Menu")
    for name in "Tournaments", "Leaderboards", "History", "Play":
        frame.get_by_role("link", name=name, exact=True).click()
        expect(frame.locator("[aria-current]")).to_have_text(name)
        expect(frame.get_by_role("link", name="2 moves")).to_be_in_viewport(ratio=1)
    visitor.sees("Open tables")
    visitor.check_access()

    frame = visitor.go("/rules/videtwolle").page.get_by_role("banner")
    scroll_down(visitor)
    frame.get_by_role("link", name="Challenge").click()
    visitor.sees("challenges you")
    cast.me.delete("/v1/me/seek")


def test_the_site_can_be_put_on_a_home_screen(visit):
    page = visit("#/", screen=SHORT_PHONE).page
    found = page.context.new_cdp_session(page).send("Page.getAppManifest")
    assert (found["errors"], found["manifest"]["display"]) == ([], "kStandalone")
    measure = """async (address) => {
      const image = Object.assign(new Image(), {src: address});
      await image.decode();
      return `${image.naturalWidth}x${image.naturalHeight}`;
    }"""
    sized = [icon for icon in found["manifest"]["icons"] if icon["type"] == "image/png"]
    assert [page.evaluate(measure, icon["url"]) for icon in sized] == ["192x192", "512x512"]
