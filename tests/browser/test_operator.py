from contextlib import contextmanager
from secrets import token_hex

import pytest
from playwright.sync_api import expect

from tests.browser.play import play_out
from tests.browser.visitor import DESK, PHONE
from tests.client import OPERATOR_TOKEN, Client, seated
from tests.processes import eventually


def signed_in(visit, screen=DESK, token=OPERATOR_TOKEN, tab="overview"):
    visitor = visit(f"/operator#{tab}", screen=screen)
    visitor.field("Operator's token").fill(token)
    visitor.click("Sign in")
    return visitor


def open_tab(visitor, title):
    visitor.page.get_by_role("link", name=title, exact=True).click()
    expect(visitor.page.locator(".staff-tabs [aria-current]")).to_have_text(title)


def find(visitor, wanted):
    visitor.field("A player's name").fill(wanted)
    visitor.click("Find")
    return visitor.page.get_by_role("dialog")


def confirm(within, label, reason=""):
    within.get_by_role("button", name=label, exact=True).click()
    within.page.get_by_label("Reason").fill(reason)
    within.page.get_by_role("button", name=f"Yes, {label.lower()}").click()


def test_a_wrong_token_is_explained_and_not_kept(visit):
    visitor = signed_in(visit, token="a guess")
    visitor.sees("token", within="#toast")
    visitor.page.reload()
    expect(visitor.field("Operator's token")).to_be_visible()
    visitor.excuse("401")


@pytest.mark.parametrize("screen", [DESK, PHONE], ids=["desk", "phone"])
def test_a_paused_table_is_listed_as_stuck_and_closing_it_sends_the_stacks_home(visit, screen, ann, bob):
    name = f"<b>Loud</b> {token_hex(20)}"
    table = seated("videtwolle", ann, bob, name=name)
    Client(ann.url, token=OPERATOR_TOKEN).send(table, "pause")
    visitor = signed_in(visit, screen, tab="service")
    for part in "Redis", "Nodes", "Queue", "Archive", "Journal", "Ratings", "Proof index":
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
    expect(box).to_contain_text("Done: kick.")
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


def test_a_moderator_is_named_and_bans_a_player_who_is_told_why_and_keeps_their_login(visit, ann, bob):
    table = seated("videtwolle", ann, seats=3, name="Corner table")
    player = visit(f"/#/table/{table}", ann)
    player.sees(ann.name)
    operator = visit(f"/operator#token={OPERATOR_TOKEN}", screen=PHONE)
    confirm(box := find(operator, bob.name), "Name as moderator")
    expect(box).to_contain_text("Done: name as moderator.")
    assert operator.page.url.endswith("/operator")
    operator.click("Done")

    moderator = visit(player=bob, screen=PHONE)
    moderator.sees("Moderate", within=".pages")
    moderator.check_access()
    moderator.page.get_by_role("link", name="Moderate").click()
    expect(moderator.page.locator(".staff-tabs a")).to_have_text(["Overview", "Members"])
    open_tab(moderator, "Members")
    moderator.click("Online")
    expect(moderator.button("Online")).to_have_attribute("aria-pressed", "true")
    moderator.field("Any part of a name").fill(ann.name[1:].upper())
    expect(moderator.page.locator(".member")).to_have_count(1)
    moderator.check_access()
    moderator.page.locator(".member", has_text=ann.name).click()
    expect(box := moderator.page.get_by_role("dialog")).to_contain_text("Corner table")
    expect(box).not_to_contain_text("ISK")
    moderator.check_access()
    confirm(box, "Ban", "<b>Rude</b>")
    expect(box).to_contain_text("0 seats")
    player.sees("You are banned from this service until")
    player.sees("The reason: “<b>Rude</b>”")

    open_tab(operator, "Record")
    operator.sees(f"{bob.name} banned {ann.name}<b>Rude</b>")
    operator.check_access()
    operator.click(ann.name)
    confirm(box := operator.page.get_by_role("dialog"), "Unban")
    expect(box).to_contain_text("Done: unban.")
    operator.click("Statement")
    operator.sees("Welcome grant", within="dialog[aria-label=Statement]")
    operator.check_access()
    player.go("/")
    player.sees("10,000 ISK", within=".purse")
    player.excuse("403")

    player.leave()
    operator.confirm("Close")
    confirm(box, "Erase")
    expect(box).to_contain_text("Account ended")
    expect(box).not_to_contain_text(ann.name)


def test_the_overview_charts_games_and_an_announcement_reaches_an_open_page(visit, ann, bob):
    operator = Client(ann.url, token=OPERATOR_TOKEN)
    play_out(seated("videtwolle", ann, bob), ann, bob)
    eventually(lambda: any(day["games"] for day in operator.get("/v1/operator/activity")["items"]))
    player, text = visit(player=ann), f"<b>Finals</b> {token_hex(4)}"
    eventually(lambda: operator.get(f"/v1/players/{ann.id}")["online"] and ann.items("/v1/me/notices"))
    player.sees("1", within=".unread")  # the end of her game
    visitor = signed_in(visit, PHONE)
    expect(visitor.page.get_by_role("img", name="by day")).to_have_count(2)
    visitor.check_access()
    visitor.click("Make an announcement")
    visitor.field("Text").fill(text)
    visitor.confirm("Send to everyone")
    player.sees(text, within="#toast")
    player.page.get_by_role("link", name="Inbox: 2 unread").click()
    player.sees(f"Announcement: {text}")
    expect(player.page.locator(".unread")).to_have_count(0)
    visitor.press(visitor.page.locator(".entry", has_text=text).get_by_role("button", name="Withdraw"))
    visitor.confirm("Withdraw the announcement")
    expect(visitor.page.locator(".entry", has_text=text)).to_have_count(0)


def test_a_player_is_disqualified_from_their_tournaments_table(visit, anyone, ann, bob):
    cup = "/v1/tournaments/" + ann.post("/v1/tournaments", {"game": "vidrasso", "format": "knockout"})["id"]
    for player, command in (ann, "join"), (bob, "join"), (ann, "start"):
        player.post(f"{cup}/commands", {"type": command})
    [table] = eventually(lambda: anyone.get(cup)["tables"])
    box = find(signed_in(visit), table)
    confirm(box.get_by_role("listitem").filter(has_text=bob.name), "Disqualify")
    eventually(lambda: anyone.get(cup)["standings"][-1]["disqualified"])
    assert anyone.get(cup)["standings"][-1]["player"] == bob.id


@contextmanager
def intercepting(visitor, pattern, handle):
    visitor.page.route(pattern, handle)
    try:
        yield
    finally:
        visitor.page.unroute_all(behavior="ignoreErrors")


def review(visitor, label, value=None):
    """Fills in the open correction's form, and returns what the dialog then says."""
    if value:
        visitor.field(label).fill(value)
    visitor.field("Reason").fill("<i>Collusion</i>")
    visitor.click("Review")
    return visitor.page.get_by_role("dialog").last


def test_a_journal_that_is_behind_and_entries_set_aside_are_problems_with_advice(visit):
    aside = [{"position": 256, "count": 3, "reason": f"<b>the segment</b> {'f' * 120} is missing"}]
    consumers = [
        {"name": "ratings", "backlog": 0, "lag_ms": 0, "set_aside": 3, "latest_set_aside": aside},
        {"name": "positions", "backlog": 1, "lag_ms": 420_000, "set_aside": 0, "latest_set_aside": []},
    ]
    journal = {"size": 1200, "backlog": 7, "lag_ms": 120_000, "consumers": consumers}
    visitor = signed_in(visit, PHONE, tab="service")

    def unwell(route):
        route.fulfill(json=route.fetch().json() | {"journal": journal})

    with intercepting(visitor, "**/v1/operator/health*", unwell):
        visitor.sees("Redis")
        visitor.page.reload()
        for region, says in {
            "Journal": ["Behind", "1,200 entries", "7 outcomes waiting, for up to 2 min", "worker"],
            "Ratings": ["3 entries skipped", "Incomplete"],
            "Proof index": ["Behind", "for its proof", "1 entry waiting, for up to 7 min", "worker"],
            "Skipped entries": ["Ratings: entries 256 to 258", aside[0]["reason"], "croupier rebuild"],
        }.items():
            for text in says:
                visitor.sees(text, within=f'.unwell[aria-label="{region}"]')
        expect(visitor.page.get_by_role("region", name="Ratings")).not_to_contain_text("Up to date")
        visitor.check_access()
        open_tab(visitor, "Overview")
        visitor.sees("Proof index", within=".trouble")


def test_a_wallet_is_adjusted_once_though_the_button_is_pressed_twice_and_a_reply_is_lost(visit, ann):
    journal_size = ann.get("/v1/journal", limit=1)["size"]
    visitor = signed_in(visit, PHONE)
    find(visitor, ann.name)
    visitor.click("Adjust the wallet")
    expect(review(visitor, "Amount", "10001")).to_contain_text("holds only 10,000 ISK")
    visitor.check_access()
    box = review(visitor, "Amount", "2500")
    expect(box).to_contain_text(f"2,500 ISK will be taken from {ann.name}'s wallet")
    expect(box).to_contain_text("from 10,000 ISK to 7,500 ISK")
    expect(box).to_contain_text("Reason: <i>Collusion</i>")
    visitor.check_access()
    assert ann.balance == 10_000

    def refused_after_it_was_done(route):
        route.fetch()
        route.fulfill(status=429, json={"code": "rate_limited", "detail": "The reply was lost."})

    with intercepting(visitor, "**/adjustments", refused_after_it_was_done):
        visitor.click("Yes, adjust the wallet")
        expect(box).to_contain_text("The reply was lost.")
    visitor.double_taps(visitor.button("Yes, adjust the wallet"))
    expect(box).to_contain_text("now holds 7,500 ISK")
    assert [line["amount"] for line in ann.items("/v1/me/statement")] == [-2500, 10_000]
    visitor.excuse("429")

    operator = Client(ann.url, token=OPERATOR_TOKEN)
    eventually(lambda: ann.id in str(operator.get("/v1/journal", after=journal_size - 1)))
    visitor.page.reload()
    open_tab(visitor, "Record")
    visitor.click("Latest corrections")
    visitor.sees(f"Took 2,500 ISK from {ann.name}", within="dialog li:first-child")
    visitor.sees("<i>Collusion</i>", within="dialog li:first-child")


def test_one_game_is_annulled_and_then_all_of_a_players(visit, ann, bob):
    def rated():
        return sum(one["games"] for one in bob.get(f"/v1/players/{bob.id}/ratings")["items"])

    tables = [seated("videtwolle", ann, bob, rated=True) for _ in range(2)]
    for table in tables:
        play_out(table, ann, bob)
    eventually(lambda: rated() == 2)

    visitor = signed_in(visit)
    find(visitor, f"{ann.url}/#/replay/{tables[0]}/1")
    visitor.click("Annul a game")
    expect(review(visitor, "Game's number", "2")).to_contain_text("no finished game 2")
    box = review(visitor, "Game's number", "1")
    expect(box).to_contain_text(f"Game 1, which {ann.name} and {bob.name} finished")
    visitor.click("Yes, annul this game")
    expect(box).to_contain_text("Game 1 is annulled")
    eventually(lambda: rated() == 1)

    visitor.page.reload()
    find(visitor, ann.name)
    visitor.click("Annul all their games")
    expect(review(visitor, "Reason")).to_contain_text(f"Every rated game that {ann.name} has finished so far")
    assert rated() == 1
    visitor.click("Yes, annul all their games")
    eventually(lambda: rated() == 0)

    visitor.page.reload()
    open_tab(visitor, "Record")
    visitor.click("Latest corrections")
    visitor.sees(f"Annulled all the games of {ann.name}", within="dialog li:first-child")
    link = visitor.page.locator("dialog li:nth-child(2)").get_by_role("link")
    expect(link).to_have_attribute("href", f"/#/replay/{tables[0]}/1")
