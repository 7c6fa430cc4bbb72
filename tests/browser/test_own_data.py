"""Downloading one's data and erasing one's account, on the account page."""

import json

from tests.browser.test_operator import confirm, find, signed_in
from tests.browser.visitor import SHORT_PHONE
from tests.client import OPERATOR_TOKEN, Client, refused


def test_a_player_downloads_their_data_and_then_erases_their_account(visit, ann, anyone, tmp_path):
    visitor = visit("#/account", ann, SHORT_PHONE)
    assert (
        json.loads(visitor.downloads("Download my data", tmp_path).read_text())["player"]["name"] == ann.name
    )

    visitor.click("Erase my account")
    visitor.check_clipping()
    visitor.field("Type “erase” to confirm").fill("no")
    visitor.confirm("Erase for good")
    visitor.sees("if you are sure", within="dialog")
    assert ann.get("/v1/me")["name"] == ann.name

    visitor.excuse("401 (Unauthorized)")
    visitor.field("Type “erase” to confirm").fill("Erase")
    visitor.confirm("Erase for good")
    visitor.sees("Your account has been erased", within="#toast")
    visitor.sees("Sign in", within="#account")
    with refused(401, "unauthorized"):
        ann.get("/v1/me")
    assert anyone.get("/v1/players", name=ann.name)["items"] == []


def test_a_banned_player_has_the_same_buttons_and_the_operator_erases_from_their_card(visit, ann, tmp_path):
    Client(ann.url, token=OPERATOR_TOKEN).post(f"/v1/players/{ann.id}/ban", {})
    banned = visit("", ann, SHORT_PHONE)
    banned.excuse("403")
    banned.sees("You are banned")
    assert banned.page.locator("a.sign-in").count() == 0
    assert json.loads(banned.downloads("Download my data", tmp_path).read_text())["banned"]

    operator = signed_in(visit, SHORT_PHONE)
    card = find(operator, ann.name)
    confirm(card, "Erase", "Asked by email")
    operator.sees("Former player", within="dialog")
