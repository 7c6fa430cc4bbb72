"""Every screen and dialog, from 320 px up and in landscape: nothing is cut off, and axe-core is content.

To see them all: `SCREENSHOTS=/tmp/screens make test ARGS=tests/browser/test_tour.py`.
A few dialogs that only a fault can bring up are checked by the tests that plant the fault.
"""

import re
from secrets import token_hex

import pytest
from playwright.sync_api import expect

from tests.browser.play import SHORT, move, on_turn, play_out
from tests.browser.profiles import BLANK
from tests.browser.programs import ROOT
from tests.browser.tour import NARROWEST, Tour
from tests.browser.visitor import DESK, MOVES
from tests.client import DAY_MS, OPERATOR_TOKEN, Client, seated
from tests.processes import eventually

LONG_TITLE = "The Friday night game of the Reykjavik harbour pilots' society"
TWICE = (NARROWEST, DESK)
NAMES = "Cat Dan Eve Fay Gus Hal Ivy Jon Kim Leo May Ned Oda Pia"
LEGS = {}
"""Each part of the tour, with the names of the pages in main.js that it must reach."""
NEED_OTHER_SETTINGS = {"join", "reset", "openid"}
"""The pages whose layout test_doors.py and test_openid.py check, each with a service of its own."""


def leg(*pages):
    def enlist(walk):
        LEGS[walk] = set(pages)
        return walk

    return enlist


class Cast:
    """The players. Ann has a long name, and Bob the longest possible, with no space in it."""

    def __init__(self, anyone):
        self.anyone, self._mark = anyone, token_hex(3)
        self.ann = anyone.register(f"Annabelle Featherstonehaugh {self._mark}")
        self.bob = anyone.register(f"Bob{self._mark}".ljust(64, "o"))
        self.operator = Client(anyone.url, token=OPERATOR_TOKEN)

    def of(self, size):
        """Ann, Bob and some new players. Call it once."""
        others = (self.anyone.register(f"{name} {self._mark}") for name in NAMES.split()[: size - 2])
        return [self.ann, self.bob, *others]


def play_and_replay(tour, visitor, game, table, players):
    expect(visitor.page.locator(MOVES).first).to_be_visible()
    tour.look(visitor, f"{game} in play")
    play_out(table, *players)
    visitor.sees("Game 1 is over", within=".commentary")
    tour.look(visitor, f"{game} result")
    tour.dialogs(visitor, game, "Last result")
    tour.page(visitor, f"{game} replay", f"#/replay/{table}/1?at=30", "Step")


def on_anns_turn(game, players):
    clock = {"turn_ms": 7 * DAY_MS, "bank_ms": 60_000}
    table = on_turn(game, *players, name=LONG_TITLE, rated=True, rematch="ask", **clock)
    players[1].post(f"/v1/tables/{table}/chat", {"text": "Good luck, and may the best hand win."})
    return table


@leg("table", "replay")
def videtwolle(tour, visit, cast):
    table = on_anns_turn("videtwolle", players := cast.of(4))
    visitor = visit(f"#/table/{table}", cast.ann)
    tour.dialogs(visitor, "table", "Top up", "Leave")
    visitor.press(visitor.page.locator(".speaker"))
    tour.dialog(visitor, "table, a message")
    play_and_replay(tour, visitor, "videtwolle", table, players)
    tour.dialogs(visitor, "replay", "Share")


@leg("table", "replay")
def vidrasso(tour, visit, cast):
    table = on_anns_turn("vidrasso", players := cast.of(2))
    play_and_replay(tour, visit(f"#/table/{table}", cast.ann), "vidrasso", table, players)


@leg("table", "replay")
def poker(tour, visit, cast):
    table = on_anns_turn("vswp", players := cast.of(6))
    visitor = visit(f"#/table/{table}", cast.ann)
    tour.dialogs(visitor, "poker", "Order a drink", "Offer an object", "Propose rules", "Name a Dealer")
    play_and_replay(tour, visitor, "vswp", table, players)


@leg("table")
def before_a_game(tour, visit, cast):
    table = seated("vswp", cast.ann, cast.bob, seats=10, name=LONG_TITLE)
    cast.bob.send(table, "propose_rules", options={"ante": 50})
    host = visit(f"#/table/{table}", cast.ann)
    host.press(host.page.get_by_text("As host"))
    tour.look(host, "table before a game")
    tour.dialogs(host, "host", "Invite", "Let a player sit", "Remove", "Close the table")
    host.leave()
    stranger = visit(BLANK)
    tour.page(stranger, "table for a visitor", f"#/table/{table}", "Sit here")
    tour.dialogs(stranger, "table", "Sit here")


@leg("table")
def after_a_challenge(tour, visit, cast):
    ann, bob = cast.of(2)
    settings = {"game": "videtwolle", "turn_ms": None, "rematch": "ask"}
    made = ann.post("/v1/challenges", {"name": bob.name, "settings": settings})
    table = bob.post(f"/v1/challenges/{made['id']}/accept", {})["table"]
    play_out(table, ann, bob)
    bob.send(table, "leave")
    visitor = visit(BLANK, ann)
    tour.page(visitor, "a deserted table", f"#/table/{table}", "has left the table")
    tour.dialogs(visitor, "table", "Challenge again")


class Cup:
    """A tournament of Videtwolle that Ann hosts. All the players but her have joined."""

    def __init__(self, players, format, **terms):
        self._host, self._players = players[0], {player.id: player for player in players}
        pace = {"turn_ms": DAY_MS, "pause_ms": 0, "extra_games": 0}
        terms |= {"game": "videtwolle", "format": format, "name": LONG_TITLE, "entry_fee": 100}
        id = self._host.post("/v1/tournaments", terms | pace)["id"]
        self._path, self.address = f"/v1/tournaments/{id}", f"#/tournament/{id}"
        for player in players[1:]:
            player.post(f"{self._path}/commands", {"type": "join"})

    def start(self):
        for command in "join", "start":
            self._host.post(f"{self._path}/commands", {"type": command})

    def play_to_its_last_match(self):
        """Returns that match's table, and the player who is to move there."""
        for round in range(1, self._view()["rounds"] + 1):
            tables = self._tables_of(round)
            for table in tables[: -1 if round == self._view()["rounds"] else None]:
                self._play(table)
        return tables[-1], self._mover(tables[-1])

    def finish(self, table):
        self._play(table)
        eventually(lambda: self._view()["status"] == "finished")

    def _view(self):
        return self._host.get(self._path)

    def _tables_of(self, round):
        eventually(lambda: self._view()["round"] == round and self._view()["tables"])
        return [match["table"] for match in self._host.get(f"{self._path}/rounds/{round}")["matches"]]

    def _mover(self, table):
        view = self._host.wait_for(table, lambda view: view["to_act"] or view["status"] == "closed")
        return view["to_act"] and self._players[view["seats"][view["to_act"][0]]["player"]]

    def _play(self, table):
        while mover := self._mover(table):
            move(mover, table)


def follow(tour, visit, name, cup):
    """Looks at a tournament in its last match, as one of that match's players, and then at its end."""
    cup.start()
    table, player = cup.play_to_its_last_match()
    visitor = visit(BLANK, player)
    tour.page(visitor, f"{name} running", cup.address, "Go to your table")
    tour.dialogs(visitor, name, "Withdraw")
    cup.finish(table)
    visitor.sees("has won")
    tour.look(visitor, f"{name} finished")
    return visitor, table


@leg("tournaments", "tournament")
def knockout(tour, visit, cast):
    cup, host = Cup(cast.of(16), "knockout"), visit(BLANK, cast.ann)
    tour.page(host, "tournaments", "#/tournaments", LONG_TITLE)
    tour.dialogs(host, "tournaments", "Hold a tournament")
    tour.page(host, "knockout open", cup.address, "Join for 100 ISK")
    tour.dialogs(host, "knockout", "Join for", "Cancel it")
    host.leave()
    follow(tour, visit, "knockout", cup)


@leg("tournament", "match")
def swiss(tour, visit, cast):
    cup, stranger = Cup(cast.of(5), "swiss", games=2, rounds=2), visit(BLANK)
    tour.page(stranger, "swiss open", cup.address, "Join for 100 ISK")
    stranger.leave()
    visitor, table = follow(tour, visit, "swiss", cup)
    tour.page(visitor, "a match's games", f"#/match/{table}", "Game 2")
    tour.page(visitor, "a match's table", f"#/table/{table}", "match")


@leg("")
def lobby(tour, visit, cast):
    ann, bob, cat = cast.of(3)
    on_turn("videtwolle", ann, bob, name=LONG_TITLE, rated=True, turn_ms=7 * DAY_MS, invited=[ann.id, bob.id])
    bob.post("/v1/challenges", {"name": ann.name, "settings": {"game": "vswp", "rated": True}})
    ann.post("/v1/challenges", {"name": cat.name, "settings": {"game": "vidrasso"}})
    ann.post("/v1/me/seek", {"game": "vswp"})
    visitor = visit("#/", ann)
    for text in "Your move", "challenges you", "Looking for a game":
        visitor.sees(text)
    tour.look(visitor, "lobby", axe_at=TWICE)
    ann.delete("/v1/me/seek")
    tour.dialogs(visitor, "lobby", "Play with people", "Challenge a player")
    for game in "Videtwolle", "Vidrasso", "Viking":
        tile = visitor.page.get_by_role("region", name=game)
        visitor.press(tile.get_by_role("button", name="Make a table"))
        tour.dialog(visitor, f"lobby, a table of {game}")
    visitor.click("Mute")
    visitor.sees("is muted", within="#toast")
    tour.look(visitor, "lobby with a toast", axe_at=())
    visitor.leave()


@leg("player", "statement", "leaderboard", "login", "account", "inbox")
def own_pages(tour, visit, cast):
    ann, bob = cast.ann, cast.bob
    for _ in range(5):  # enough to be on the leaderboard
        play_out(seated("videtwolle", ann, bob, rated=True, games=1, buy_in=100), ann, bob)
    play_out(on_turn("vswp", ann, bob, name=LONG_TITLE), ann, bob)
    eventually(lambda: ann.name in str(ann.items("/v1/leaderboard", game="videtwolle")))
    cast.operator.post(f"/v1/players/{ann.id}/adjustments", {"amount": 2500, "reason": "Lost by a fault"})
    bob.send(seated("videtwolle", bob, ann, seats=3, name=LONG_TITLE), "kick", seat=1, player=ann.id)
    eventually(lambda: {"correction", "kicked"} <= {one["kind"] for one in ann.items("/v1/me/notices")})
    ann.put(f"/v1/me/muted/{bob.id}")
    visitor = visit(BLANK, ann)
    tour.page(visitor, "inbox", "#/inbox", "Lost by a fault")
    tour.page(visitor, "history", f"#/player/{ann.id}", "game 1")
    tour.page(visitor, "another's history", f"#/player/{bob.id}", "game 1")
    tour.page(visitor, "statement", "#/statement", "ISK")
    tour.page(visitor, "leaderboard", "#/leaderboard/videtwolle", ann.name)
    tour.page(visitor, "login link", f"#/login/{bob.token}", "Play here as")
    tour.page(visitor, "account", "#/account", "Muted players")
    tour.dialogs(visitor, "account", "Use another device", "Sign out", "Erase my account")
    visitor.click("Set a password")
    tour.look(visitor, "account, Set a password")
    visitor.field("New password").fill("correct horse")
    visitor.confirm("Save")
    expect(visitor.page.get_by_role("dialog")).to_have_text(re.compile("I have kept it"))
    tour.look(visitor, "account, the recovery code")
    visitor.leave()


@leg("", "sign-in")
def signed_out(tour, visit, cast):
    visitor = visit(BLANK)
    tour.page(visitor, "lobby for a visitor", "#/", "Open tables")
    tour.page(visitor, "sign-in", "#/sign-in", "Forgot your password?")
    tour.dialogs(visitor, "sign-in", "Forgot your password?")
    tour.page(visitor, "deck", "#/deck", "The specials")
    tour.page(visitor, "not found", "#/table/none", "Sorry")
    visitor.excuse("404 (Not Found)")
    for game in SHORT:
        tour.page(visitor, f"{game} rules", f"/rules/{game}", "Escrow")
    visitor.leave()


@leg()
def operator(tour, visit, cast):
    table = seated("videtwolle", cast.bob, cast.ann, name=LONG_TITLE, buy_in=100)
    message = cast.bob.post(f"/v1/tables/{table}/chat", {"text": "You play like a goat."})["id"]
    cast.ann.put(f"/v1/tables/{table}/chat/{message}/report")
    cast.operator.send(table, "pause")
    cast.operator.post(f"/v1/players/{cast.bob.id}/adjustments", {"amount": -2500, "reason": "Collusion"})
    visitor = visit(BLANK)
    tour.page(visitor, "operator's sign-in", "/operator", "Operator's token")
    visitor.field("Operator's token").fill(OPERATOR_TOKEN)
    visitor.click("Sign in")
    visitor.sees("like a goat")
    tour.look(visitor, "operator")
    for wanted, correction in {table: "Annul a game", cast.bob.name: "Adjust the wallet"}.items():
        visitor.field("A player's name").fill(wanted)
        visitor.click("Find")
        visitor.click(correction)
        tour.dialog(visitor, f"operator, {correction}")
        tour.dialog(visitor, f"operator, before {correction}")
    for tab, shows in {
        "Service": "Stuck tables",
        "Members": "Joined",
        "Record": "What staff have done",
    }.items():
        visitor.page.get_by_role("link", name=tab, exact=True).click()
        visitor.sees(shows)
        tour.look(visitor, f"operator, {tab}")
    tour.dialogs(visitor, "operator", "Latest corrections")
    cast.operator.delete(f"/v1/operator/reports/{message}")
    cast.operator.send(table, "close")


@leg()
def banned(tour, visit, cast):
    visitor = visit("#/account", cast.ann)
    visitor.sees("Your account")
    visitor.go(BLANK)  # or the page would reload itself at the ban
    visitor.excuse("403 (Forbidden)")
    cast.operator.post(f"/v1/players/{cast.ann.id}/ban", {})
    tour.page(visitor, "banned", "/", "You are banned")


@leg()
def api_reference(tour, visit, cast):
    visitor = visit(BLANK)
    tour.page(visitor, "reference", "docs", "API reference", axe_at=())  # it has some 400 links to check
    tour.page(visitor, "reference, routes", "docs/challenges", "Parameters and headers")
    tour.page(visitor, "reference, a type", "docs/Settings", "Used by", axe_at=())


@pytest.mark.parametrize("walk", LEGS)
def test_nothing_is_cut_off(walk, visit, anyone):
    tour = Tour()
    walk(tour, visit, Cast(anyone))
    assert not tour.faults, "\n".join(tour.faults)
    assert LEGS[walk] <= tour.pages


def test_the_tour_has_every_page():
    source = (ROOT / "services/web/static/js/main.js").read_text()
    [table] = re.findall(r"const PAGES = new Map\(\[(.*?)\]\);", source, re.DOTALL)
    assert set(re.findall(r'\[\s*"([^"]*)",', table)) == NEED_OTHER_SETTINGS.union(*LEGS.values())
