"""A browser's login: where it is kept, and how its tabs share it."""

import json

from playwright.sync_api import expect

from tests.browser.profiles import BLANK
from tests.browser.relay import Relay
from tests.browser.visitor import PHONE
from tests.client import seated

PASSWORD = "correct horse"
NO_WORD_FROM_OTHER_TABS = "window.BroadcastChannel = class { postMessage() {} }"


def sign_in_by_link(visitor, player):
    tab = visitor.new_tab(f"/#/login/{player.token}")
    tab.get_by_role("button", name="Sign in").click()
    expect(tab.locator(".purse")).to_contain_text(player.name)
    return tab


def store_token(visitor, player):
    visitor.page.evaluate("token => localStorage.setItem('croupier:token', token)", json.dumps(player.token))


def test_a_login_from_the_release_moves_to_a_cookie_and_outlives_what_scripts_stored(visit, ann):
    visitor = visit(player=ann)
    visitor.sees(ann.name, within=".purse")
    assert (visitor.token, visitor.stored("token")) == (ann.token, None)
    assert [cookie["httpOnly"] for cookie in visitor.page.context.cookies()] == [True]
    visitor.page.evaluate("localStorage.clear(), sessionStorage.clear()")
    visitor.page.reload()
    visitor.sees(ann.name, within=".purse")


def test_other_tabs_follow_a_sign_in_and_a_sign_out(visit, ann, bob):
    visitor = visit(player=ann)
    visitor.sees(ann.name, within=".purse")
    visitor.excuse("401 (Unauthorized)")
    tab = sign_in_by_link(visitor, bob)
    visitor.sees(bob.name, within=".purse")
    tab.locator(".purse").click()
    tab.get_by_role("button", name="Sign out").click()
    tab.get_by_role("button", name="Sign out anyway").click()
    visitor.sees("signed out", within="#toast")
    visitor.sees("Sign in", within="#account")
    assert visitor.token is None


def test_a_tab_that_has_missed_a_sign_in_chats_as_the_player_whom_it_shows(visit, ann, bob):
    table, visitor = seated("videtwolle", ann, seats=2), visit(BLANK, ann)
    visitor.page.add_init_script(NO_WORD_FROM_OTHER_TABS)
    visitor.go(f"/#/table/{table}").sees(ann.name, within=".purse")
    message = visitor.field("Your message")
    message.fill("Who am I?")
    sign_in_by_link(visitor, bob)
    message.press("Enter")
    expect(message).to_have_value("")
    visitor.sees("Who am I?")
    visitor.sees(ann.name, within=".purse")
    assert [one["name"] for one in ann.get(f"/v1/tables/{table}/chat")["items"]] == [ann.name]


def test_a_second_guests_token_neither_replaces_the_login_nor_is_lost(visit, ann, bob):
    visitor = visit("#/account", ann, PHONE)
    visitor.sees(ann.name, within=".purse")
    store_token(visitor, bob)  # as a tab does that still runs the last release
    visitor.page.reload()
    visitor.sees("Another login")
    visitor.check_access()
    assert visitor.token == ann.token
    visitor.click("See whose it is")
    visitor.sees(f"Play here as {bob.name}")


def test_a_token_stays_where_it_was_if_the_cookie_does_not_stick(visit, ann):
    table, visitor = seated("videtwolle", ann, seats=2), visit(BLANK, ann)
    visitor.page.route("**/v1/cookie", lambda route: route.fulfill(status=204))
    visitor.go(f"/#/table/{table}").sees(ann.name, within=".near .plate")
    assert (visitor.token, visitor.stored("token")) == (None, ann.token)


def test_two_ports_of_one_host_keep_separate_logins(serve, visit, ann, bob):
    visitor = visit(player=ann)
    visitor.sees(ann.name, within=".purse")
    with Relay(serve.url) as other_port:
        visitor.go(other_port.url).sees("Sign in", within="#account")
        store_token(visitor, bob)
        visitor.page.reload()
        visitor.sees(bob.name, within=".purse")
        visitor.go("/").sees(ann.name, within=".purse")


def test_on_plain_http_the_cookie_works_and_goes_only_to_its_own_routes(serve, visit, ann):
    table, url = seated("videtwolle", ann, seats=2), serve.url.replace("127.0.0.1", "cards.test")
    visitor = visit(f"#/table/{table}", ann, via=url)
    visitor.sees(ann.name, within=".near .plate")
    assert (visitor.token, visitor.page.evaluate("isSecureContext")) == (ann.token, False)
    with Relay(serve.url) as other_port:
        other_url = other_port.url.replace("127.0.0.1", "cards.test")
        tab = visitor.new_tab("about:blank")
        for path in ("/healthz", "/v1/games"):
            assert "cookie" not in tab.goto(other_url + path).request.all_headers()


def test_a_wrong_recovery_code_is_refused_and_the_right_one_outlasts_a_lost_reply(visit, ann):
    code = ann.put("/v1/me/password", {"password": PASSWORD})["recovery_code"]
    visitor = visit("#/sign-in", screen=PHONE)
    visitor.excuse("401 (Unauthorized)")
    visitor.excuse("ERR_FAILED")
    visitor.click("Forgot your password?")
    for label, value in {"Name": ann.name, "Recovery code": "AAAA", "New password": PASSWORD}.items():
        visitor.field(label).fill(value)
    visitor.confirm("Recover")
    visitor.sees("don't match", within="dialog")
    assert visitor.token is None

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    visitor.page.route("**/v1/sessions/recovery", lose_the_reply, times=1)
    visitor.field("Recovery code").fill(code)
    visitor.confirm("Recover")
    visitor.confirm("I have kept it")
    visitor.sees(ann.name, within=".purse")
    assert ann.request("GET", "/v1/me").status_code == 401


def test_recovering_while_signed_in_shows_the_new_code(visit, ann):
    code = ann.put("/v1/me/password", {"password": PASSWORD})["recovery_code"]
    visitor = visit("#/sign-in", ann)
    visitor.excuse("401 (Unauthorized)")

    def reply_after_the_old_token_has_ended(route):
        reply = route.fetch()
        visitor.page.evaluate("dispatchEvent(new Event('login-in-doubt'))")  # as the feed does
        visitor.page.wait_for_timeout(300)
        route.fulfill(response=reply)

    visitor.page.route("**/v1/sessions/recovery", reply_after_the_old_token_has_ended)
    visitor.click("Forgot your password?")
    for label, value in {"Name": ann.name, "Recovery code": code, "New password": PASSWORD * 2}.items():
        visitor.field(label).fill(value)
    visitor.confirm("Recover")
    visitor.confirm("I have kept it")
    visitor.sees(ann.name, within=".purse")
    expect(visitor.page.locator("#toast")).not_to_contain_text("signed out")
