"""One member's whole life in a club that is set up as docs/public-server.md says, behind a real Caddy."""

import json
import sys
import time

import pytest
from playwright.sync_api import expect

from tests.browser.play import clicking, play_out, short_game
from tests.browser.visitor import PHONE, SHORT_PHONE
from tests.client import DAY_MS, Client
from tests.deploy.public_server import UNTRUSTED, public_server
from tests.processes import croupier

pytestmark = [pytest.mark.long, pytest.mark.skipif(sys.platform != "linux", reason="the recipe is for Linux")]

NAME, MODERATOR, REASON = "Guðrún Ósvífursdóttir", "Snorri", "Insults at the table"
PASSWORD, NEW_PASSWORD = "plum kettle harbour", "quiet lantern orchard"


@pytest.fixture
def server(tmp_path):
    with public_server(tmp_path) as server:
        yield server


def invited(operator, visitor, name):
    """The operator makes a link, and the visitor joins by it."""
    operator.go("/operator#doors").click("Invite")
    operator.confirm("Make a link")
    link = operator.copies_link()
    assert link.startswith(f"{visitor.url}/#")
    visitor.go(link).sees("Join the club")
    visitor.field("Name").fill(name)
    visitor.field("Password").fill(PASSWORD)
    visitor.click("Join")
    visitor.confirm("I have kept it")
    visitor.sees(name, within=".purse")


def open_card(staff, part_of_name):
    staff.go("/operator#overview").field("A player's name").fill(part_of_name)
    staff.click("Find")


def test_a_member_is_invited_plays_is_reported_is_banned_resets_a_password_and_is_erased(server, visit):
    def behind_the_scenes(visitor):
        token = visitor.token
        return Client(
            server.direct_url, Client(server.direct_url, token=token).get("/v1/me")["id"], token=token
        )

    url = server.caddy.url
    operator = visit(server.operators_link, via=url)
    member, moderator = visit(screen=PHONE, via=url), visit(via=url)
    member.sees("This club is by invitation")
    expect(operator.page).to_have_url(f"{url}/operator")

    # She is invited, and so is the moderator.
    invited(operator, member, NAME)
    invited(operator, moderator, MODERATOR)
    [cookie] = member.page.context.cookies()
    assert (cookie["secure"], cookie["httpOnly"], cookie["name"][:7]) == (True, True, "__Host-")
    open_card(operator, MODERATOR)
    operator.confirm("Name as moderator")
    operator.confirm("Yes, name as moderator")
    operator.sees("Done: name as moderator.", within="dialog")
    operator.confirm("Done")

    # She plays a game, over a socket through Caddy.
    her, him = behind_the_scenes(member), behind_the_scenes(moderator)
    table = short_game("videtwolle", her, him, turn_ms=None, pause_ms=60_000)
    for visitor in member, moderator:
        visitor.go(f"#/table/{table}")
    expect(member.page.get_by_role("img", name="Connected")).to_have_count(2)
    play_out(table, her, him, by_hand=clicking(member))

    # She is reported.
    member.field("Your message").fill("You play like a goat")
    member.click("Send")
    moderator.sees("You play like a goat", within=".chat")
    moderator.press(moderator.page.locator(".speaker"))
    moderator.confirm("Report")
    moderator.sees("reported", within="#toast")

    # The moderator bans her for a day, with his own login. He can't while they share a table.
    him.send(table, "leave")
    moderator.go("/operator").sees(f"{NAME} said: You play like a goatReported by {MODERATOR}")
    moderator.click("Player")
    moderator.confirm("Ban")
    moderator.field("Reason").fill(REASON)
    moderator.field("How long").select_option(label="A day")
    before_ms = time.time() * 1000
    moderator.confirm("Yes, ban")
    member.excuse("status of 403")
    member.sees("You are banned from this service until")
    member.sees(REASON)
    staff = Client(server.direct_url, token=server.operators_token)
    until = staff.get(f"/v1/players/{her.id}")["banned_until"]
    assert before_ms - 1 <= until - DAY_MS <= time.time() * 1000

    # She has forgotten her password. A new one doesn't lift the ban.
    open_card(operator, "ósvífur")
    operator.confirm("Make a reset link")
    operator.confirm("Yes, make a reset link")
    link = operator.copies_link()
    member.excuse("status of 401")
    laptop = visit(link, via=url)
    laptop.excuse("status of 403")
    laptop.field("New password").fill(NEW_PASSWORD)
    laptop.click("Save and sign in")
    laptop.confirm("I have kept it")
    laptop.sees(REASON)
    assert her.request("GET", "/v1/me").status_code == 401

    # The operator erases her.
    laptop.excuse("status of 401")
    operator.confirm("Erase")
    operator.confirm("Yes, erase")
    operator.sees("Done: erase.", within="dialog")
    operator.confirm("Done")
    laptop.page.reload()
    laptop.sees("This club is by invitation")
    moderator.go(f"/#/player/{him.id}").sees("Former player")
    operator.go("/operator#doors").sees("Admitted Former player")
    assert NAME not in operator.page.content()
    operator.go("/operator#record").sees(f"{MODERATOR} banned Former player")
    for visitor in operator, moderator:
        assert NAME not in visitor.page.content()

    # Her game still verifies, the books balance, and no log has her name or a secret.
    export = server.path("/game.jsonl")
    export.write_bytes(staff.call("GET", f"/v1/tables/{table}/export").content)
    assert croupier("verify", export).returncode == 0
    assert croupier("ledger", "--data-dir", server.path("/var/lib/croupier")).returncode == 0
    written = server.serve.output + server.caddy.output + export.read_text()
    secrets = NAME, json.dumps(NAME)[1:-1], staff.token, link.rpartition("/")[2], "proxy_not_trusted"
    assert [secret for secret in secrets if secret in written] == []

    # Had her requests come through a proxy that isn't trusted, the operator would have been told.
    server.forward_untrusted()
    operator.resize(SHORT_PHONE)
    operator.go("/operator#service").sees(f"Requests are forwarded by {UNTRUSTED}")
    operator.check_access()
