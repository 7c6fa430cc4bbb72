"""Signing in through a real OpenID provider, npm's `oidc-provider`, on a phone."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.play import on_turn
from tests.browser.visitor import SHORT_PHONE
from tests.client import Client
from tests.processes import Api, Process, free_port

CLIENT, SECRET = "card-room", "a secret: with+marks"
PASSWORD = "plum kettle harbour"


class Provider(Process):
    def __init__(self, port, redirect_uri):
        super().__init__(
            ["node", Path(__file__).with_name("openid_provider.js"), port, redirect_uri, CLIENT, SECRET]
        )

    def is_ready(self):
        return "listening" in self.latest_output


@pytest.fixture
def club(redis_url):
    """An open node and a closed one of the same service, which start before their provider does."""
    env = {
        "CROUPIER_OIDC_ISSUER": f"http://127.0.0.1:{(port := free_port())}",
        "CROUPIER_OIDC_CLIENT_ID": CLIENT,
        "CROUPIER_OIDC_CLIENT_SECRET": SECRET,
        "CROUPIER_OIDC_NAME": "Acme",
        "CROUPIER_LOG_LEVEL": "debug",
    }
    with (
        Api(redis_url) as open_node,
        Api(redis_url, env | {"CROUPIER_REGISTRATION": "closed"}) as node,
        Provider(port, f"{node.url}/") as provider,
    ):
        yield Client(open_node.url), node, provider


def looks_right(visitor):
    visitor.check_access()
    visitor.check_clipping()


def answer_provider(visitor, name):
    visitor.field("Staff name").fill(name)
    visitor.button("Continue").click()


def test_signing_in_linking_signing_out_and_playing_on_while_the_provider_is_down(club, visit):
    anyone, node, provider = club
    ann, bob = anyone.register("Ann"), anyone.register("Bob")
    bob.put("/v1/me/password", {"password": PASSWORD})
    table = on_turn("videtwolle", ann, bob, turn_ms=None)

    newcomer = visit(f"/#/table/{table}", screen=SHORT_PHONE, via=node.url)
    newcomer.sees("Sign in with Acme to join")
    looks_right(newcomer)
    newcomer.click("Sign in with Acme")
    newcomer.button("Cancel").click()
    newcomer.sees("The sign-in was cancelled")
    looks_right(newcomer)
    newcomer.press(newcomer.page.get_by_role("link", name="Go back"))
    newcomer.click("Sign in with Acme")
    answer_provider(newcomer, "cy")
    newcomer.sees("cy", within=".purse")
    expect(newcomer.page).to_have_url(f"{node.url}/#/table/{table}")
    newcomer.go("/?code=planted&state=planted").sees("was started in another tab")

    guest = visit("/#/account", ann, screen=SHORT_PHONE, via=node.url)
    guest.sees("You are a guest")
    looks_right(guest)
    guest.click("Link your Acme login")
    answer_provider(guest, "ann.at.work")
    guest.sees("Sign in on any device with Acme.")
    guest.excuse("status of 401")  # signing out ends the token, perhaps while a request is under way
    guest.click("Sign out")
    guest.sees("Members only")
    assert ann.request("GET", "/v1/me").status_code == 401

    provider.restart()  # with a new key
    guest.go(f"/#/table/{table}").click("Sign in with Acme")
    answer_provider(guest, "ann.at.work")
    guest.sees("Ann", within=".purse")

    member = visit("/#/account", bob, screen=SHORT_PHONE, via=node.url)
    member.click("Link your Acme login")
    answer_provider(member, "bob.at.work")
    member.field("Your password").fill(PASSWORD)
    looks_right(member)
    member.click("Link")
    member.sees("with Acme, or with your name and password")

    provider.kill()
    member.excuse("status of 503")
    member.go("/#/sign-in").click("Sign in with Acme")
    member.sees("Signing in with Acme isn't working just now", within="#toast")
    guest.page.reload()
    readied = bob.records(table, "player_readied")
    guest.click("Ready")
    bob.wait_for(table, lambda _: bob.records(table, "player_readied") != readied)
    assert [secret for secret in (SECRET, "eyJ", "code=") if secret in node.output] == []
