from secrets import token_hex

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import DESK, PHONE
from tests.client import OPERATOR_TOKEN, Client, seated
from tests.processes import eventually


def signed_in(visit, screen=DESK, token=OPERATOR_TOKEN):
    visitor = visit("/operator", screen=screen)
    visitor.field("Operator's token").fill(token)
    visitor.click("Sign in")
    return visitor


def find(visitor, wanted):
    visitor.field("A player's name").fill(wanted)
    visitor.click("Find")
    return visitor.page.get_by_role("dialog")


def confirm(within, label):
    within.get_by_role("button", name=label).click()
    within.page.get_by_role("button", name=f"Yes, {label.lower()}").click()


def test_a_wrong_token_is_explained_and_not_kept(visit):
    visitor = signed_in(visit, token="a guess")
    visitor.sees("token", within="#notice")
    visitor.page.reload()
    expect(visitor.field("Operator's token")).to_be_visible()
    visitor.excuse("401")


@pytest.mark.parametrize("screen", [DESK, PHONE], ids=["desk", "phone"])
def test_a_paused_table_is_listed_as_stuck_and_closing_it_sends_the_stacks_home(visit, screen, ann, bob):
    name = f"<b>Loud</b> {token_hex(20)}"
    table = seated("videtwolle", ann, bob, name=name)
    Client(ann.url, token=OPERATOR_TOKEN).send(table, "pause")
    visitor = signed_in(visit, screen)
    for part in "Redis", "Nodes", "Queue", "Archive":
        expect(visitor.page.get_by_role("region", name=part, exact=True)).to_contain_text("Working")
    visitor.check_access()

    stuck = visitor.page.get_by_role("region", name="Stuck tables").get_by_role("listitem")
    stuck.filter(has_text=name).get_by_role("button", name="Manage").click()
    visitor.sees(bob.name, within="dialog")
    visitor.check_access()
    confirm(visitor.page.get_by_role("dialog"), "Close the table")
    visitor.sees("closed", within="dialog")
    expect(stuck.filter(has_text=name)).to_have_count(0)
    eventually(lambda: (ann.balance, bob.balance) == (10_000, 10_000))


def test_a_table_is_found_by_its_link_and_unlisted_and_a_player_kicked(visit, anyone, ann):
    table = seated("videtwolle", ann, seats=3)
    box = find(signed_in(visit), f"{ann.url}/#/table/{table}")
    confirm(box, "Unlist")
    expect(box).to_contain_text("unlisted")
    confirm(box.get_by_role("listitem"), "Kick")
    expect(box).not_to_contain_text(ann.name)
    assert table not in [view["id"] for view in anyone.get("/v1/tables")["items"]]
    assert ann.balance == 10_000


def test_a_table_and_a_tournament_are_found_by_the_prefix_that_logs_show(visit, ann):
    table = seated("videtwolle", ann, seats=3, listed=False)
    cup = ann.post("/v1/tournaments", {"game": "videtwolle", "format": "knockout", "listed": False})["id"]
    visitor = signed_in(visit)
    expect(find(visitor, table[:8])).to_contain_text(ann.name)
    visitor.click("Done")
    expect(find(visitor, cup[:8]).get_by_role("link")).to_have_attribute("href", f"/#/tournament/{cup}")


def test_a_banned_player_is_told_loses_their_seat_and_keeps_their_login(visit, ann):
    player = visit(f"/#/table/{seated('videtwolle', ann, seats=3)}", ann)
    player.sees(ann.name)
    box = find(signed_in(visit), ann.name.upper())
    confirm(box, "Ban")
    expect(box).to_contain_text("Banned · 10,000 ISK · 0 seats")
    player.sees("The operator has banned you")

    box.get_by_role("button", name="Unban").click()
    expect(box).to_contain_text("Not banned")
    player.go("/")
    player.sees("10,000 ISK", within=".purse")
    player.excuse("403")


def test_a_player_is_disqualified_from_their_tournaments_table(visit, anyone, ann, bob):
    cup = "/v1/tournaments/" + ann.post("/v1/tournaments", {"game": "vidrasso", "format": "knockout"})["id"]
    for player, command in (ann, "join"), (bob, "join"), (ann, "start"):
        player.post(f"{cup}/commands", {"type": command})
    [table] = eventually(lambda: anyone.get(cup)["tables"])
    box = find(signed_in(visit), table)
    confirm(box.get_by_role("listitem").filter(has_text=bob.name), "Disqualify")
    eventually(lambda: anyone.get(cup)["standings"][-1]["disqualified"])
    assert anyone.get(cup)["standings"][-1]["player"] == bob.id
