"""Muting and reporting a player, from wherever they appear."""

import re

from playwright.sync_api import expect

from tests.browser.visitor import SHORT_PHONE
from tests.client import OPERATOR_TOKEN, Client, seated

GAME = "videtwolle"


def test_a_player_can_be_muted_reported_and_unmuted_wherever_they_appear(visit, ann, bob):
    operator, options = Client(ann.url, token=OPERATOR_TOKEN), f"Options for {bob.name}"
    table = seated(GAME, ann, bob, seats=3)
    cup = bob.post("/v1/tournaments", {"game": GAME, "format": "knockout"})["id"]
    bob.post(f"/v1/tournaments/{cup}/commands", {"type": "join"})
    bob.post("/v1/challenges", {"name": ann.name, "settings": {"game": GAME}})

    visitor = visit("", ann, screen=SHORT_PHONE)
    visitor.click(options)  # beside his challenge
    visitor.confirm("Mute")
    visitor.sees("is muted", within="#toast")

    places = {
        f"#/table/{table}": options,
        f"#/tournament/{cup}": options,
        f"#/player/{bob.id}": "Mute or report",
        "#/account": options,
    }
    for address, opener in places.items():
        visitor.page.goto("about:blank")  # so that the last page's button and toast are gone
        visitor.go(address)
        visitor.click(opener)
        visitor.field("What should the moderators know?").fill(f"<b>{address}</b>")
        visitor.confirm("Report")
        visitor.sees(f"You have reported {bob.name}", within="#toast")
    reports = [one for one in operator.get("/v1/operator/reports")["items"] if one["player"] == bob.id]
    for report in reports:
        operator.delete(f"/v1/operator/reports/{report['id']}")
    assert [(one["by"], one["text"]) for one in reports] == [(ann.id, f"<b>{place}</b>") for place in places]

    visitor.click(options)
    visitor.check_access()
    visitor.check_clipping()
    visitor.confirm("Unmute")
    visitor.sees("is no longer muted", within="#toast")
    assert ann.get("/v1/me")["muted"] == []


def test_an_open_table_says_why_the_muter_sits_out_and_follows_each_change_of_name(visit, ann, bob, cat):
    table = seated(GAME, ann, bob, cat, seats=4)
    cat.send(table, "leave")
    ann.put(f"/v1/me/muted/{bob.id}")
    visitor = visit(f"#/table/{table}", ann, screen=SHORT_PHONE)
    visitor.sees(f"You are sitting out, since you have muted {bob.name}.")
    expect(visitor.page.get_by_role("button", name=re.compile("Play for|Deal now|Sit in"))).to_have_count(0)
    visitor.sees(cat.name, within=".commentary")
    bob.call("PATCH", "/v1/me", json={"name": f"{bob.name}x"})
    visitor.sees(f"since you have muted {bob.name}x.")
    cat.delete("/v1/me")
    visitor.sees(f"Former player {cat.id[:6]}", within=".commentary")
    expect(visitor.page.locator("main")).not_to_contain_text(cat.name)
