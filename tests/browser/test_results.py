"""What a game did to ratings, to a match and to a player's ISK."""

import re

from playwright.sync_api import expect

from tests.browser.play import move, play_out
from tests.browser.profiles import BLANK
from tests.browser.test_phones import check_every_screen
from tests.browser.visitor import SHORT_PHONE
from tests.client import OPERATOR_TOKEN, Client, seated
from tests.processes import eventually


def test_ratings_are_at_the_table_and_their_change_in_the_result_the_history_and_the_replay(visit, ann, bob):
    name = f"<b>{'M' * 50}</b>"
    table = seated("vidrasso", ann, bob, rated=True, name=name)
    visitor = visit(f"#/table/{table}", ann, SHORT_PHONE)
    ratings = visitor.page.locator(".plate .rating")
    expect(ratings).to_contain_text(["(1500?)", "(1500?)"])
    for _ in range(2):  # a game against someone who never moved doesn't count
        move((ann, bob)[ann.view(table)["to_act"][0]], table)
    bob.send(table, "leave")
    changes = [f"{ann.name}: rating 1500 → 1579 (+79)", f"{bob.name}: rating 1500 → 1421 (\u221279)"]
    expect(visitor.page.locator(".rating-changes li")).to_have_text(changes)
    visitor.sees("(1579?)", within=".near .plate")
    visitor.check_access()
    visitor.check_clipping()
    ann.send(table, "leave")
    expect(ratings).to_have_count(0)

    visitor.go(f"#/player/{bob.id}").sees(f"{name}, game 1", within=".ledger")
    visitor.sees(re.compile(r"Vidrasso · .* · rated 1500 → 1421"), within=".ledger")
    visitor.check_access()
    check_every_screen(visitor)

    visitor.page.get_by_role("link", name="Replay").click()
    expect(ratings).to_contain_text(["(1500)", "(1500)"])
    visitor.field("Timeline").fill(visitor.field("Timeline").get_attribute("max"))
    expect(visitor.page.locator(".rating-changes li")).to_have_text(changes)


def test_a_tournaments_table_never_calls_its_score_isk_and_says_who_won_the_match(visit, anyone, ann, bob):
    terms = {"game": "videtwolle", "format": "swiss", "rounds": 1, "entry_fee": 100, "pause_ms": 0}
    path = f"/v1/tournaments/{(cup := ann.post('/v1/tournaments', terms)['id'])}"
    for player, command in (ann, "join"), (bob, "join"), (ann, "start"):
        player.post(f"{path}/commands", {"type": command})
    [table] = eventually(lambda: anyone.get(path)["tables"])
    players = sorted((ann, bob), key=lambda player: player.view(table)["you"]["seat"])
    visitor = visit(f"#/table/{table}", ann, SHORT_PHONE)

    def check_words():
        for part in ".felt", ".commentary", ".action-bar":
            expect(visitor.page.locator(part)).not_to_contain_text(re.compile("ISK|wallet"))

    ann.wait_for(table, game_number=1)
    visitor.sees("Score at stake20", within=".felt")
    check_words()
    play_out(table, *players)
    eventually(lambda: anyone.get(path)["status"] == "finished")
    [points] = (one["points"] for one in anyone.get(path)["standings"] if one["player"] == ann.id)
    verdict = [f"{bob.name} wins the match", "The match is drawn", "You win the match"][points]
    visitor.sees(verdict, within=".match-result")
    visitor.sees("in the standings.", within=".match-result")
    check_words()
    visitor.check_access()

    visitor.go(f"#/replay/{table}/1?at=9999").sees(verdict, within=".match-result")
    check_words()
    check_every_screen(visitor)
    visitor.page.get_by_role("link", name="Standings").click()
    visitor.page.wait_for_url(f"**/tournament/{cup}")


def test_a_statement_adds_up_on_each_page_while_its_player_is_in_a_game(visit, ann, bob):
    operator = Client(ann.url, token=OPERATOR_TOKEN)
    for amount in range(1, 56):
        operator.post(f"/v1/players/{ann.id}/adjustments", {"amount": amount, "reason": "A bonus"})
    ann.send(seated("videtwolle", ann, bob, buy_in=100, name="Friday"), "ready")
    visitor, total = visit("#/statement", ann, SHORT_PHONE), 10_000 + sum(range(56))

    def check_sum():
        visitor.sees(f"In all: +{total:,} ISK. Your wallet holds {total - 100:,} ISK.")
        amounts = visitor.page.locator(".ledger .net").all_inner_texts()
        assert sum(int(amount.replace(",", "")) for amount in amounts) == total

    visitor.sees("All older lines together")
    visitor.sees("FridayA stack of 90, and 10 in the current game100", within=".at-tables")
    check_sum()
    visitor.click("Show older lines")
    visitor.sees("Welcome grant")
    check_sum()
    expect(visitor.page.locator(".balance").last).to_have_text("makes 10,000")
    visitor.check_access()
    check_every_screen(visitor)


def test_a_leaderboard_and_a_history_say_what_they_lack(visit, ann):
    visitor = visit(BLANK)
    for path, lost in ("leaderboard", "wallet"), ("players/*/ratings", "game"), ("players/*/games", "table"):
        reply = {"items": [], "next": None, "lost": [{"kind": lost}]}
        visitor.page.route(f"**/v1/{path}?*", lambda route, _, reply=reply: route.fulfill(json=reply))
    visitor.go("/#/leaderboard").sees("1 player is left out, as the records are missing or damaged.")
    expect(visitor.page.locator("main")).not_to_contain_text("Nobody yet")
    visitor.go(f"/#/player/{ann.id}").sees("1 game is left out of the charts")
    visitor.sees("The games at a table can't be shown")
