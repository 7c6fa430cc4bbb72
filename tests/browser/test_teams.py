"""The example game, Spades, in a rated tournament of teams: two people in browsers, and two programs."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import anyio
from croupier_client import AsyncClient, Bot

from tests import tutorial
from tests.browser.visitor import DESK, PHONE, Visitor
from tests.client import Client
from tests.processes import PATIENCE_S, Serve, croupier, eventually


def with_spades(folder):
    env = tutorial.plug_in(folder, "spades", "")
    shutil.copytree(tutorial.ROOT / "examples/spades/spades_game", folder / "spades_game", dirs_exist_ok=True)
    return env


async def overbid_and_lose(player, cup, partner):
    async with AsyncClient(player.url, player.token) as client:
        with anyio.fail_after(2 * PATIENCE_S):
            return await Bot(client, lambda view: view["you"]["legal"][-1]).enter(cup, partner.id)


def play_by_clicking(anyone, table, visitors):
    while (view := anyone.view(table))["status"] != "closed":
        for seat in view["to_act"]:
            if visitor := visitors.get(view["seats"][seat]["player"]):
                is_bidding = str(seat) not in view["state"]["bids"]
                choices = visitor.page.locator(".actions .bid" if is_bidding else ".near .pick")
                choice = choices.nth(1 if is_bidding else -1)
                visitor.press(choice, position={"x": 8, "y": 20})  # cards overlap
        anyone.wait_for(
            table,
            lambda now, was=view: (
                (now["to_act"], now["status"], now["state"]) != (was["to_act"], was["status"], was["state"])
            ),
        )


def test_partners_enter_win_and_are_rated_as_a_team(profiles, tmp_path):
    env = with_spades(tmp_path)
    with Serve(tmp_path / "data", env=env) as serve, ThreadPoolExecutor() as programs:
        anyone = Client(serve.url)
        ann, bob, cat, dan = (anyone.register(name) for name in ("Ann", "Bob", "Cat", "Dan"))
        terms = {"game": "spades", "format": "knockout", "entry_fee": 50, "rated": True, "pause_ms": 0}
        cup = ann.post("/v1/tournaments", terms | {"options": {"cards": 3, "rounds": 1}})["id"]
        path, visitors = f"/v1/tournaments/{cup}", {}
        bots = [
            programs.submit(anyio.run, overbid_and_lose, *pair) for pair in ((bob, cup, dan), (dan, cup, bob))
        ]
        for player, partner, screen in (cat, ann, DESK), (ann, cat, PHONE):
            visitor = visitors[player.id] = Visitor(profiles, serve.url, player, screen).go(
                f"#/tournament/{cup}"
            )
            visitor.click("Join for 50 ISK")
            visitor.field("Your partner's name").fill(partner.name)
            visitor.confirm("Join")
            visitor.sees("Withdraw")
        visitor.sees("4 entrants")
        visitor.sees("Ann with Cat")
        visitor.click("Start now")
        visitor.sees("Partner", within=".far-side")
        visitor.check_access()
        play_by_clicking(anyone, eventually(lambda: anyone.get(path)["tables"])[0], visitors)
        visitor.sees("1st", within=".places")
        visitor.sees("You and Cat win the match", within=".match-result")

        assert [bot.result()["status"] for bot in bots] == ["finished"] * 2
        prizes = {one["name"]: one["prize"] for one in anyone.get(path)["standings"]}
        assert prizes == {"Ann": 100, "Cat": 100, "Bob": 0, "Dan": 0}
        visitor.go(f"#/tournament/{cup}").sees("have won. You came 1st of 2, and won 100 ISK.")
        visitor.check_access()
        assert croupier("verify", visitor.downloads("Download its log", tmp_path), env=env).returncode == 0
        rated = [
            eventually(lambda one=one: one.get(f"/v1/players/{one.id}/ratings")["items"])
            for one in (ann, bob, cat, dan)
        ]
        assert [rating["rating"] for [rating] in rated] == [1551, 1449, 1551, 1449]
        for visitor in visitors.values():
            visitor.leave()
            assert visitor.complaints == []
