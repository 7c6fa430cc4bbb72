"""Downloading one's data and erasing one's account, on the account page."""

import json

from tests.browser.visitor import SHORT_PHONE
from tests.client import refused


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
