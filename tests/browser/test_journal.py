"""The browser checks its games against the journal: at a real service, and at one that lies."""

import json

import pytest
from playwright.sync_api import expect

from events.log import checkpoint
from tests.browser.play import finished, play_out, short_game
from tests.browser.profiles import BLANK
from tests.browser.test_fairness import until
from tests.browser.visitor import PHONE
from tests.processes import croupier, eventually
from tests.receipts.mock_journal import REWRITES, STRANGERS_KEY, MockJournal, fork, reorder

MINUTE_MS = 60_000
CHECK = "import('/static/js/network/context.js').then(({ journalChecker }) => journalChecker.check())"


def settlement(player, table):
    return eventually(lambda: player.records(table, "game_settled"))[-1]["hash"]


def stored(visitor, kind):
    items = visitor.page.evaluate("Object.entries(localStorage)")
    return [json.loads(value) for key, value in items if key.startswith(f"croupier:journal:{kind}:")]


@pytest.fixture
def lied_to(visit, ann, anyone):
    """Ann's browser, and a journal that answers it in the service's place, with a key that it publishes."""
    visitor, journal = visit(BLANK, ann), MockJournal(5)
    keys, context = anyone.get("/.well-known/jwks.json")["keys"], visitor.page.context
    context.route("**/jwks.json?*", lambda route: route.fulfill(json={"keys": keys + journal.keys()["keys"]}))
    context.route("**/journal/proofs?*", lambda route: route.fulfill(json=journal.reply(route.request.url)))
    return visitor, journal


def test_a_game_is_checked_unasked_and_its_replay_offers_the_proof(visit, ann, bob, anyone, tmp_path):
    table = short_game("videtwolle", ann, bob)
    visitor = visit(f"#/table/{table}", ann, PHONE)
    visitor.sees("Game 1 of", within=".commentary")
    play_out(table, ann, bob)
    hash = settlement(ann, table)
    eventually(lambda: anyone.get("/v1/journal/proofs", hashes=hash)["proofs"])
    until(visitor, lambda: visitor.stored("journal:checkpoint"))

    visitor.go(f"/#/replay/{table}/1").sees(
        "a signed checkpoint that is consistent with the one this browser kept"
    )
    file = visitor.downloads("Download the proof", tmp_path)
    position = checkpoint.parse_proof(file.read_text("utf-8")).position
    assert file.suffix == ".tlog-proof"
    (keys := tmp_path / "jwks.json").write_text(json.dumps(anyone.get("/.well-known/jwks.json")))
    verdict = croupier(
        "verify", visitor.downloads("Download the log", tmp_path), "--keys", keys, "--proof", file
    )
    assert (verdict.returncode, f"is entry {position} of the journal" in verdict.stdout) == (0, True)
    visitor.sees(f"This game is entry {position} of the journal")
    visitor.sees("No fault found")
    visitor.check_access()
    assert (stored(visitor, "game"), stored(visitor, "fault")) == ([], [])


@pytest.mark.parametrize("rewrite", [reorder, fork])
def test_a_rewrite_is_told_once_and_both_checkpoints_are_kept(rewrite, lied_to, ann, bob, tmp_path):
    (visitor, journal), table = lied_to, finished("videtwolle", ann, bob)
    journal.hashes.insert(4, settlement(ann, table))
    visitor.go(f"/#/replay/{table}/1").sees(
        "entry 4 of the journal, under a signed checkpoint that this browser"
    )
    before = journal.note()
    rewrite(journal)
    visitor.page.reload()
    visitor.sees(REWRITES[rewrite], within="dialog")
    visitor.sees("an honest restore from a backup looks the same", within="dialog")
    visitor.sees("A fault was found")
    visitor.check_access()

    visitor.page.reload()
    visitor.sees("This browser saw the journal change at an earlier check.")
    visitor.sees("is consistent with the one this browser kept")
    expect(visitor.page.get_by_role("dialog")).to_have_count(0)
    evidence = json.loads(visitor.downloads("Download the checkpoints", tmp_path).read_bytes())
    assert [(fault["kept"], fault["offered"]) for fault in evidence["faults"]] == [(before, journal.note())]
    assert journal.keys()["keys"][0] in evidence["keys"]


def test_a_dropped_game_is_told_after_two_late_checks_and_cleared_if_it_comes(lied_to, ann, bob):
    (visitor, journal), table = lied_to, finished("videtwolle", ann, bob)
    visitor.page.clock.install()
    visitor.go(f"/#/table/{table}")  # the game ended while this browser was away
    [game] = until(visitor, lambda: stored(visitor, "game"))
    assert game["hash"] == settlement(ann, table)
    visitor.go("/#/")
    for misses, wait_ms in enumerate([5000, 6 * MINUTE_MS, 6 * MINUTE_MS]):
        assert stored(visitor, "fault") == []
        visitor.page.clock.fast_forward(wait_ms)
        until(visitor, lambda: visitor.stored("journal:checkpoint") == journal.note())
        assert [game["misses"] for game in stored(visitor, "game")] == [misses]
        journal.grow()
    visitor.sees(f"Game 1 at table {table} still isn't in the journal", within="dialog")
    visitor.sees("The journal may only be late.", within="dialog")
    assert {*map(tuple, journal.asked)} == {(game["hash"],)}

    visitor.go(f"/#/replay/{table}/1").sees("This game still isn't in the journal.")
    expect(visitor.page.get_by_role("dialog")).to_have_count(0)
    journal.hashes.append(game["hash"])
    visitor.page.reload()
    visitor.sees("This game is entry 8 of the journal")
    assert (stored(visitor, "game"), stored(visitor, "fault")) == ([], [])


def test_lateness_an_outage_and_a_new_key_are_no_fault_but_a_strangers_key_is(lied_to, ann, bob):
    (visitor, journal), table = lied_to, finished("videtwolle", ann, bob)
    visitor.go(f"/#/replay/{table}/1").sees("This game isn't in the journal yet.")
    expect(visitor.button("Download the proof")).to_have_count(0)
    journal.hashes.append(settlement(ann, table))
    journal.rotate_key()
    visitor.page.route(
        "**/journal/proofs?*", lambda route: route.fulfill(body="<h1>Sign in to this wifi</h1>")
    )
    visitor.page.reload()
    visitor.sees("The journal can't be checked just now.")
    visitor.page.unroute("**/journal/proofs?*")
    visitor.page.reload()
    visitor.sees("This game is entry 5 of the journal")
    assert stored(visitor, "fault") == []

    kept, journal.key = journal.note(), STRANGERS_KEY
    visitor.page.reload()
    visitor.sees("isn't signed by the service's keys", within="dialog")
    assert visitor.stored("journal:checkpoint") == kept


def test_two_tabs_whose_replies_cross_raise_no_alarm(lied_to):
    (visitor, journal), held = lied_to, []
    visitor.page.evaluate(CHECK)
    other = visitor.new_tab(BLANK)
    journal.grow()
    visitor.page.route(
        "**/journal/proofs?*", lambda route: held.append((route, journal.reply(route.request.url))), times=1
    )
    visitor.page.evaluate(f"void (window.checking = {CHECK})")
    [(route, older)] = until(visitor, lambda: held)
    journal.grow(3)
    other.evaluate(CHECK)
    until(visitor, lambda: visitor.stored("journal:checkpoint") == journal.note())
    route.fulfill(json=older)
    assert visitor.page.evaluate("checking")["fault"] is None
    assert (visitor.stored("journal:checkpoint"), stored(visitor, "fault")) == (journal.note(), [])
