"""A connected browser's entropy goes into every deal, whichever page it shows."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.play import move, play_out
from tests.processes import croupier, eventually

ELSEWHERE = "#/leaderboard/videtwolle"
HIDE = """Object.defineProperties(document, {hidden: {value: true}, visibilityState: {value: "hidden"}});
document.dispatchEvent(new Event("visibilitychange"));"""


def revealed(player, table):
    return [record["data"].get("revealed") for record in player.records(table, "game_started")]


def test_verify_finds_every_connected_players_reveal_in_every_deal_of_a_knockout(visit, anyone, tmp_path):
    players = [anyone.register() for _ in range(4)]
    terms = {"game": "videtwolle", "format": "knockout", "games": 2, "pause_ms": 0, "turn_ms": 600_000}
    cup = f"/tournament/{players[0].post('/v1/tournaments', terms | {'extra_games': 0})['id']}"
    path = cup.replace("/tournament/", "/v1/tournaments/")
    visitors = [visit(f"#{cup}", player) for player in players]
    for visitor in visitors:
        visitor.click("Join")
        visitor.confirm("Join")
        visitor.sees("Withdraw")
    _taken_to_the_table, elsewhere, hidden, in_two_tabs = visitors
    elsewhere.go(f"/{ELSEWHERE}")
    hidden.go("/#/account").page.evaluate(HIDE)
    in_two_tabs.new_tab(f"/{ELSEWHERE}")
    players[0].post(f"{path}/commands", {"type": "start"})

    def play_on():
        for player in players:
            if (table := player.get(path)["table"]) and (you := player.view(table)["you"]) and you["legal"]:
                move(player, table)
        return anyone.get(path)

    for round in (1, 2):
        eventually(lambda round=round: (view := play_on())["round"] > round or view["status"] == "finished")
    (file := tmp_path / "cup.jsonl").write_bytes(anyone.call("GET", f"{path}/export").content)
    verdict = json.loads(croupier("verify", file, "--json").stdout)
    assert (verdict["reason"], verdict["games"], verdict["games_without_reveals"]) == (None, 6, 0)
    counts = sorted((one["games"], one["revealed"]) for one in verdict["entropy"])
    assert counts == [(2, 2), (2, 2), (4, 4), (4, 4)]


def test_a_challenger_on_another_page_reveals_and_keeps_the_evidence(visit, ann, bob):
    visitor = visit(player=ann)
    visitor.field("Player's name").fill(bob.name)
    visitor.click("Challenge a player")
    visitor.confirm("Challenge")
    expect(visitor.page.get_by_role("dialog")).to_have_count(0)
    visitor.go(f"/{ELSEWHERE}")
    [challenge] = eventually(lambda: bob.get("/v1/challenges")["items"])
    table = bob.post(f"/v1/challenges/{challenge['id']}/accept", {})["table"]
    assert ann.wait_for(table, status="playing")["you"]["revealed"]
    visitor.go(f"/#/table/{table}").sees("Your own entropy went into this deal")


@pytest.mark.parametrize("shows_the_table", [True, False])
def test_it_commits_again_when_the_device_that_took_over_hangs_up(visit, ann, bob, shows_the_table):
    table = ann.create("videtwolle", seats=2, reveal_ms=60_000)
    ann.send(table, "sit", buy_in=1000)
    visit(f"#/table/{table}" if shows_the_table else ELSEWHERE, ann)
    first = ann.wait_for(table, lambda view: view["you"]["commitment"])["you"]["commitment"]
    phone = visit(f"#/table/{table}", ann)
    second = ann.wait_for(table, lambda view: view["you"]["commitment"] != first)["you"]["commitment"]
    phone.leave()
    ann.wait_for(table, lambda view: view["you"]["commitment"] != second)
    bob.send(table, "sit", buy_in=1000)
    assert ann.wait_for(table, game_number=1)["you"]["revealed"]


def test_it_commits_and_reveals_at_a_table_that_it_has_never_shown(visit, ann, bob):
    table = ann.create("videtwolle", seats=2, pause_ms=0, reveal_ms=60_000)
    ann.send(table, "sit", buy_in=1000, commitment="ab" * 32)  # from a device that has since gone
    visit(ELSEWHERE, ann)
    ann.wait_for(table, lambda view: view["you"]["commitment"] != "ab" * 32)
    bob.send(table, "sit", buy_in=1000)
    ann.wait_for(table, game_number=1)
    play_out(table, ann, bob)
    ann.wait_for(table, game_number=2)
    assert revealed(ann, table) == [[0], [0]]
