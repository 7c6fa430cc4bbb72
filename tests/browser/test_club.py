"""Accounts, challenges and chat, as a club uses them."""

from secrets import token_hex

import pytest
from playwright.sync_api import expect

from tests.browser.play import clicking, finished, on_turn
from tests.browser.visitor import PHONE
from tests.client import OPERATOR_TOKEN, Client
from tests.processes import Api

PASSWORD = "correct horse"
SPIES = """() => {
  window.alerts = [];
  document.hasFocus = () => false;
  OscillatorNode.prototype.start = () => alerts.push("note");
  OscillatorNode.prototype.stop = () => {};
  window.Notification = class {
    static requestPermission = async () => "granted";
    constructor(_, {body}) { alerts.push(body) }
  };
}"""


def test_a_guest_sets_a_password_loses_everything_and_finds_it_on_another_device(visit, anyone, bob):
    desk, name = visit(), f"Ann {token_hex(4)}"
    desk.click("Play now against bots")
    desk.sees("Guest", within=".near .plate")
    expect(desk.page.get_by_role("img", name="Bot")).not_to_have_count(0)
    guest, table = Client(anyone.url, token=desk.token), desk.page.url.rpartition("/")[2]
    clicking(desk)()
    finished("videtwolle", guest, bob)  # for the history, since the bots may take a minute over their game
    guest.send(table, "sit_out")
    desk.page.locator(".purse").click()
    desk.click("Sign out")
    desk.sees("no way back", within="dialog")
    desk.confirm("Set a password")
    desk.field("Name").fill(name)
    desk.field("New password").fill(PASSWORD)
    desk.confirm("Save")
    code = desk.page.locator(".recovery-code").inner_text()
    desk.confirm("I have kept it")
    desk.check_access()
    desk.leave()

    phone = visit("#/sign-in", screen=PHONE)
    phone.field("Name").fill(name)
    phone.field("Password").fill(PASSWORD)
    phone.check_access()
    phone.click("Sign in")
    phone.sees(f"{name}{guest.balance:,} ISK", within=".purse")
    seat = phone.page.locator(f"li[data-key='{table}']")
    expect(seat.get_by_role("link", name="Return")).to_have_attribute("href", f"#/table/{table}")
    phone.page.get_by_role("link", name="History").click()
    phone.sees("Videtwolle, game 1")
    phone.sees("Has also played as Guest")

    laptop = visit("#/sign-in")
    laptop.click("Forgot your password?")
    for label, value in {"Name": name, "Recovery code": code, "New password": PASSWORD * 2}.items():
        laptop.field(label).fill(value)
    laptop.confirm("Recover")
    laptop.confirm("I have kept it")
    laptop.sees(name, within=".purse")
    phone.sees("signed out", within="#toast")
    phone.excuse("401 (Unauthorized)")


def test_a_sign_up_whose_replies_are_lost_keeps_its_name_through_a_reload(visit, anyone):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    visitor, name = visit(), token_hex(6)
    visitor.excuse("ERR_FAILED")
    visitor.page.route("**/v1/players", lose_the_reply)
    visitor.field("Your name").fill(name)
    with visitor.page.expect_event("requestfailed"):
        visitor.click("Keep this name")
    visitor.page.reload()
    visitor.page.unroute_all(behavior="ignoreErrors")
    visitor.click("Keep this name")
    visitor.sees(name, within=".purse")


@pytest.fixture
def other_node(serve):
    with Api(serve.redis_url) as api:
        yield api.url


def test_two_players_on_different_nodes_challenge_chat_and_play(other_node, visit, anyone, ann, bob):
    desk, phone = visit(player=ann), visit(player=bob, screen=PHONE, via=other_node)
    desk.field("Player's name").fill(bob.name)
    desk.click("Challenge a player")
    desk.sees("the table is unlisted", within="dialog")
    desk.field("Show in the lobby").check()
    desk.confirm("Challenge")
    phone.sees("Shown in the lobby")
    desk.click("Cancel")
    expect(phone.page.get_by_text("Shown in the lobby")).to_have_count(0)
    desk.click("Challenge a player")
    desk.field("Opponent's name").fill(bob.name)
    desk.confirm("Challenge")
    phone.sees(f"{ann.name} challenges you")
    phone.sees("Unlisted")
    phone.check_access()
    phone.click("Accept")
    for visitor in (desk, phone):
        expect(visitor.page.get_by_role("img", name="Connected")).to_have_count(2)
    table, markup = desk.page.url.rpartition("/")[2], "<img src=x onerror=alert(1)>" + "W" * 200
    phone.field("Your message").fill(markup)
    phone.click("Send")
    desk.sees(markup, within=".chat")
    expect(phone.field("Your message")).to_have_value("")
    phone.check_access()
    for seat in (lead := ann.view(table)["state"]["lead"], 1 - lead):
        clicking((desk, phone)[seat])()
    ann.wait_for(table, lambda view: view["last_result"])

    for action in ("Report", "Mute"):
        desk.page.locator(".speaker").click()
        desk.confirm(action)
    expect(desk.page.locator(".speaker")).to_have_count(0)
    assert anyone.view(table)["host"] is None
    desk.go("/operator")
    desk.field("Operator's token").fill(OPERATOR_TOKEN)
    desk.click("Sign in")
    desk.sees(markup)
    desk.press(desk.page.locator(".entry", has_text=markup).get_by_role("button", name="Delete"))
    desk.sees("The message is deleted.", within="#toast")
    expect(phone.page.locator(".speaker")).to_have_count(0)


def test_a_turn_elsewhere_is_shown_and_each_alert_has_its_switch(visit, ann, bob):
    def alerts_at_a_new_turn():
        visitor.page.evaluate("alerts.length = 0")
        table = on_turn("videtwolle", ann, bob, turn_ms=3 * 86_400_000, name="By post")
        expect(visitor.page.locator(".due")).to_have_attribute("href", f"#/table/{table}")
        ann.send(table, "leave")
        expect(visitor.page.locator(".due")).to_have_count(0)
        return set(visitor.page.evaluate("alerts"))

    visitor = visit("#/account", ann)
    visitor.page.evaluate(SPIES)
    assert alerts_at_a_new_turn() == set()
    visitor.field("Sound").check()
    assert alerts_at_a_new_turn() == {"note"}
    visitor.field("Sound").uncheck()
    visitor.field("Notifications").check()
    assert alerts_at_a_new_turn() == {"It is your move at By post."}
    on_turn("videtwolle", ann, bob, turn_ms=3 * 86_400_000)
    visitor.go("#/")
    visitor.sees("Your move, ", within="[data-key='Your seats']")
