"""Tournaments, quick pairing and ratings, as people use them."""

import re
from secrets import token_hex

from playwright.sync_api import expect

from tests.browser.play import clicking
from tests.browser.visitor import DESK, PHONE
from tests.client import Client, seated
from tests.processes import croupier, eventually


def play_a_match(anyone, table, visitors):
    """Plays until the table closes, including any tie-break games. `visitors` are keyed by player id."""
    while (view := anyone.wait_for(table, lambda view: view["to_act"] or view["status"] == "closed"))[
        "to_act"
    ]:
        mover = visitors[view["seats"][view["to_act"][0]]["player"]]
        if not mover.page.url.endswith(table) and "/table/" in mover.page.url:
            mover.page.get_by_role("link", name="Go to your next table").click()
        clicking(mover)()
        anyone.wait_for(table, lambda now, was=view: now["state"] != was["state"])


def test_four_people_join_a_knockout_and_play_it_to_its_prizes(visit, anyone, ann, tmp_path):
    host = visit(player=ann, screen=PHONE)
    host.click("Hold a tournament")
    host.field("Tournament name").fill("<b>Friday</b>")
    host.check_access()
    host.confirm("Make the tournament")
    host.sees("<b>Friday</b>", within="h1")
    address = "#" + host.page.url.partition("#")[2]
    path, visitors = f"/v1/tournaments/{address.rpartition('/')[2]}", {}
    for visitor in (host, *(visit(address, screen=screen) for screen in (PHONE, DESK, DESK))):
        visitor.click("Join for 100 ISK")
        if visitor is not host:
            visitor.field("Your name").fill(f"Guest {token_hex(4)}")
        visitor.confirm("Join")
        visitor.sees("9,900 ISK", within=".purse")
        visitors[Client(anyone.url, token=visitor.token).get("/v1/me")["id"]] = visitor
    host.sees("4 entrants")
    host.click("Start now")
    for visitor in visitors.values():
        visitor.page.wait_for_url("**/table/*")

    for round in (1, 2):
        eventually(lambda round=round: (view := anyone.get(path))["round"] == round and view["tables"])
        for table in anyone.get(path)["tables"]:
            play_a_match(anyone, table, visitors)

    eventually(lambda: anyone.get(path)["status"] == "finished")
    places = [visitors[one["player"]] for one in anyone.get(path)["standings"]]
    for visitor, words, purse in zip(
        places,
        ("1st of 4, and won 280 ISK", "2nd of 4, and won 120 ISK", "3rd of 4.", "4th of 4."),
        ("10,180", "10,020", "9,900", "9,900"),
        strict=True,
    ):
        visitor.go(address).sees(f"You came {words}")
        visitor.sees(f"{purse} ISK", within=".purse")
    host.check_access()
    assert croupier("verify", host.downloads("Download its log", tmp_path)).returncode == 0
    host.page.get_by_role("link", name="Replay").last.click()
    if anyone.view(table)["game_number"] > 1:  # the final was drawn, so its games are listed
        host.page.get_by_role("region", name="Its games").get_by_role("link", name="Replay").first.click()
    host.page.wait_for_url("**/replay/*/1")


def test_two_strangers_are_paired_and_a_rating_is_charted(visit, anyone, ann, bob):
    for _ in range(5):
        table = seated("vidrasso", ann, bob, rated=True, games=1, pause_ms=0)
        mover = None
        while mover is not bob:  # who must move, or Ann would have a walkover
            mover = (ann, bob)[anyone.view(table)["to_act"][0]]
            mover.send(table, **mover.view(table)["you"]["legal"][0])
        bob.send(table, "leave")
    phone, desk = visit(player=ann, screen=PHONE), visit(player=bob)
    for visitor in (phone, desk):
        visitor.click("Play with people")
        visitor.confirm("Find a game")
        if visitor is phone:
            visitor.sees("Looking for a game")
            visitor.check_access()
    phone.page.wait_for_url("**/table/*")
    expect(desk.page).to_have_url(phone.page.url)

    [leader] = eventually(
        lambda: [one for one in anyone.items("/v1/leaderboard", game="vidrasso") if one["player"] == ann.id]
    )
    phone.go("#/leaderboard/vidrasso").sees(
        re.compile(rf"{ann.name}\s*{leader['cautious']}\s*{leader['rating']}")
    )
    phone.check_access()
    phone.page.get_by_role("main").get_by_role("link", name=ann.name).click()
    expect(phone.page.locator("svg.chart")).to_be_visible()
    phone.check_access()
