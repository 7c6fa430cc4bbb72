"""The browser's part in each deal, its receipts and its statement."""

import csv
import json
import shutil

import pytest

from engine.shuffle import commitment
from tests.browser.play import commands, finished, play_out, short_game
from tests.browser.profiles import BLANK
from tests.browser.visitor import DESK, PHONE, Visitor
from tests.browser.wire import Wire
from tests.client import Client
from tests.processes import Api, Redis, Worker, croupier
from tests.services.service_orders import restore

MINUTE_MS = 60_000


def until(visitor, check):
    """Like `eventually`, but waits inside Playwright, since a Wire passes frames on only then."""
    for _ in range(1500):
        if found := check():
            return found
        visitor.page.wait_for_timeout(20)
    raise AssertionError("gave up waiting")


def kept_by(visitor):
    stored = visitor.page.evaluate("Object.entries(localStorage)")
    return [json.loads(value) for key, value in stored if key.startswith("croupier:seen:")]


def sit(visitor, table):
    visitor.go(f"/#/table/{table}").click("Sit here, at seat 1")
    visitor.click("Sit down")
    visitor.sees("Your seat")


def test_play_now_reveals_from_the_first_hand_on(visit, anyone):
    visitor = visit()
    visitor.click("Play now")
    visitor.sees("Your own entropy went into this deal")
    [started] = anyone.records(visitor.page.url.rpartition("/")[2], "game_started")
    assert started["data"]["revealed"] == [0]


def test_it_commits_for_each_game_and_reveals_after_a_reload_in_between(visit, ann, bob):
    table = ann.create("videtwolle", seats=2, pause_ms=0, reveal_ms=MINUTE_MS)
    visitor = visit(BLANK, ann)
    sit(visitor, table)
    visitor.go(BLANK)
    assert bob.send(table, "sit", buy_in=1000)["to_reveal"] == [0]
    visitor.go(f"/#/table/{table}").sees("Your own entropy went into this deal")
    play_out(table, ann, bob)
    ann.wait_for(table, game_number=2)
    assert [record["data"]["revealed"] for record in ann.records(table, "game_started")] == [[0], [0]]
    assert [len(commands(ann, table, name)) for name in ("reveal_entropy", "commit_entropy")] == [2, 0]

    visitor.go(f"/#/replay/{table}/1").sees(f"took the reveal of {ann.name}")
    visitor.sees("The entropy that this browser revealed after the lock is in the shuffle.")
    visitor.sees("No fault found")


def test_a_player_is_told_if_their_reveal_was_left_out(visit, ann, bob):
    table = ann.create("videtwolle", seats=2, reveal_ms=1500)
    visitor = visit(BLANK, ann, PHONE)
    wire = Wire(visitor.page)
    sit(visitor, table)
    wire.losing = "reveals"
    bob.send(table, "sit", buy_in=1000)
    visitor.sees("Your reveal was left out of this deal")
    wire.losing = None
    visitor.page.reload()
    visitor.sees("Your reveal was left out of this deal")
    until(visitor, lambda: ann.view(table)["you"]["committed"])
    play_out(table, ann, bob)
    visitor.go(f"/#/replay/{table}/1").sees(f"No reveal came from {ann.name}.")
    visitor.check_access()


def test_a_player_whose_browser_sent_no_reveal_is_not_told_that_it_was_dropped(visit, ann, bob):
    table = ann.create("videtwolle", seats=2, reveal_ms=100)
    visitor = visit(BLANK, ann)
    sit(visitor, table)
    visitor.go(BLANK)
    bob.send(table, "sit", buy_in=1000)
    assert ann.wait_for(table, status="playing")["you"]["missed_reveal"]
    visitor.go(f"/#/table/{table}").sees("This deal has no entropy from this browser.")
    assert "dropped" not in visitor.page.locator("body").inner_text()


def test_it_commits_afresh_after_each_restore(visit, serve, ann):
    table = ann.create("videtwolle", seats=2)
    visitor = visit(BLANK, ann)
    sit(visitor, table)
    for _ in range(2):
        spent = {record["data"]["commitment"] for record in ann.records(table, "entropy_committed")}
        restore(serve.redis_url, table)
        until(visitor, lambda: ann.view(table)["you"]["committed"])
        assert ann.view(table)["you"]["commitment"] not in spent
    visitor.sees("The table is restored from a backup")


def test_a_reveal_for_a_deal_that_a_restore_cancelled_is_not_said_to_count(visit, serve, ann, bob):
    table = ann.create("videtwolle", seats=2, pause_ms=0, reveal_ms=MINUTE_MS)
    visitor = visit(BLANK, ann)
    sit(visitor, table)
    bob.send(table, "sit", buy_in=1000, commitment=commitment("never revealed"))
    until(visitor, lambda: ann.records(table, "entropy_revealed"))
    visitor.go(BLANK)
    restore(serve.redis_url, table)
    ann.send(table, "leave")  # so that the deal doesn't wait for her to commit again
    ann.send(table, "sit", buy_in=1000)
    bob.send(table, "commit_entropy", commitment=commitment("anew"))
    bob.wait_for(table, to_reveal=[1])
    bob.send(table, "reveal_entropy", entropy="anew")
    visitor.go(f"/#/table/{table}").sees("This deal has no entropy from this browser.")
    play_out(table, ann, bob)
    visitor.go(f"/#/replay/{table}/1").sees("The table was restored from a backup")
    visitor.sees("No fault found")


def test_it_reveals_for_no_lock_that_the_log_lacks(visit, ann):
    table = ann.create("videtwolle", seats=2)
    visitor, sent = visit(BLANK, ann), []

    def lying(client):
        def relay(text):
            frame = json.loads(text)
            if frame["type"] == "update" and frame["view"]["you"]:
                frame["view"]["lock_seq"], frame["view"]["you"]["reveal"] = frame["view"]["seq"], True
            client.send(json.dumps(frame))

        def pass_on(text):
            sent.append(json.loads(text)["type"])
            server.send(text.replace('"patches":true', '"patches":false'))  # whole views are easier to forge

        server = client.connect_to_server()
        server.on_message(relay)
        client.on_message(pass_on)

    visitor.page.route_web_socket("**/live", lying)
    sit(visitor, table)
    for label in ("Sit out", "Sit in", "Sit out"):
        visitor.click(label)
    assert ("sit_in" in sent, "reveal_entropy" in sent) == (True, False)


def test_it_never_reveals_the_same_entropy_for_a_second_lock_and_disowns_a_reveal_in_its_name(
    visit, ann, bob
):
    table = ann.create("videtwolle", seats=2, pause_ms=0, reveal_ms=MINUTE_MS)
    visitor = visit(BLANK, ann)
    sit(visitor, table)
    bob.send(table, "sit", buy_in=1000)
    visitor.sees("Your own entropy went into this deal")
    visitor.go(BLANK)
    entropy = ann.records(table, "entropy_revealed")[0]["data"]["entropy"]
    ann.send(table, "commit_entropy", commitment=commitment(entropy))  # as the service could
    play_out(table, ann, bob)
    ann.wait_for(table, to_reveal=[0])
    visitor.go(f"/#/table/{table}").sees("Shuffling")
    visitor.click("Sit out")
    visitor.sees("Sit in")
    ann.send(table, "reveal_entropy", entropy=entropy)
    visitor.sees("This deal has no entropy from this browser.")
    visitor.go(f"/#/replay/{table}/2").sees("The reveal in your name isn't this browser's.")


def test_two_tabs_keep_a_reveal_and_a_signed_receipt_for_every_game(visit, ann, bob):
    table = ann.create("videtwolle", seats=2, pause_ms=0, reveal_ms=MINUTE_MS)
    visitor = visit(BLANK, ann)
    sit(visitor, table)
    other = visitor.new_tab(f"/#/table/{table}")
    other.get_by_text("Your seat").wait_for()
    bob.send(table, "sit", buy_in=1000)
    for number in range(1, 7):
        ann.wait_for(table, lambda view: view["you"]["committed"], game_number=number)
        play_out(table, ann, bob)
    for kind in ("entropy", "receipt"):
        until(
            visitor,
            lambda kind=kind: {seen["game"] for seen in kept_by(visitor) if kind in seen} >= set(range(1, 7)),
        )


def test_a_rewrite_within_a_game_shows_in_the_evidence_and_stays_on_the_page(visit, ann, bob, tmp_path):
    table = short_game("videtwolle", ann, bob)
    visitor = visit(BLANK)
    seen = json.dumps({"game": 1, "seq": 12, "hash": "ab" * 32})
    visitor.page.evaluate(
        "(item) => localStorage.setItem(...item)", [f"croupier:seen:{table}:1:{'ab' * 32}", seen]
    )
    visitor.go(f"/#/table/{table}").sees("Record 12 isn't the one that this device saw.", within="dialog")
    visitor.page.reload()
    visitor.sees("This table's history has changed")
    verdict = json.loads(
        croupier("verify", visitor.downloads("Download the evidence", tmp_path), "--json").stdout
    )
    assert (verdict["ok"], verdict["seq"], verdict["proof"]) == (False, 12, False)


def test_a_receipt_that_is_not_properly_signed_is_reported(visit, ann, bob):
    table = finished("videtwolle", ann, bob)
    sound = ann.get(f"/v1/tables/{table}/receipt", seq=ann.view(table)["last_result"]["last_seq"])["receipt"]
    other = ann.get(f"/v1/tables/{table}/receipt", seq=1)["receipt"]
    forged = f"{sound.rpartition('.')[0]}.{other.rpartition('.')[2]}"
    visitor = visit(BLANK)
    visitor.page.route("**/receipt?*", lambda route: route.fulfill(json={"receipt": forged}))
    visitor.go(f"/#/table/{table}").sees("isn't properly signed", within="dialog")


@pytest.mark.parametrize(
    "is_watching",
    [True, pytest.param(False, marks=pytest.mark.thorough)],
    ids=["while it watches", "while it is closed"],
)
def test_evidence_of_a_rewrite_is_never_overwritten_and_convicts(profiles, tmp_path, is_watching):
    with Redis(data := tmp_path / "redis") as redis, Api(redis.url) as api, Worker(redis.url):
        ann, bob = (Client(api.url).register() for _ in range(2))
        table = short_game("videtwolle", ann, bob)
        shutil.copytree(data, tmp_path / "older")
        visitor = Visitor(profiles, api.url, None, DESK).go(f"/#/table/{table}")
        visitor.sees("Game 1 of")

        def signed():
            return [seen["receipt"] for seen in kept_by(visitor) if "receipt" in seen]

        play_out(table, ann, bob)
        [kept] = until(visitor, signed)
        visitor.page.context.set_offline(True) if is_watching else visitor.go(BLANK)
        redis.kill()
        shutil.rmtree(data)
        shutil.copytree(tmp_path / "older", data)
        redis.start()
        api.restart()
        bob.send(table, "top_up", amount=1)
        play_out(table, ann, bob)
        ann.wait_for(table, status="waiting")
        visitor.page.context.set_offline(False) if is_watching else visitor.go(f"/#/table/{table}")

        visitor.sees("may have lost data, or rewritten it", within="dialog")
        until(visitor, lambda: len(signed()) > 1)
        assert kept in signed()
        evidence = visitor.downloads("Download the evidence", tmp_path)
        (keys := tmp_path / "jwks.json").write_text(json.dumps(ann.get("/.well-known/jwks.json")))
        verdict = json.loads(croupier("verify", evidence, "--keys", keys, "--json").stdout)
        assert (verdict["ok"], verdict["signed"], verdict["proof"]) == (False, True, True)
        visitor.page.keyboard.press("Escape")
        visitor.go(f"/#/replay/{table}/1").sees("The log has changed since this browser saw")
        visitor.leave()


def downloaded_rows(visitor, folder):
    text = visitor.downloads("Download as CSV", folder).read_text("utf-8")
    assert text.rfind("\ufeff") == 0
    return list(csv.DictReader(text[1:].splitlines()))


def test_the_statement_adds_up_on_the_page_and_in_its_download(visit, ann, bob, tmp_path):
    table = finished("videtwolle", ann, bob)
    ann.send(table, "close")
    visitor = visit(f"#/player/{ann.id}", ann, PHONE)
    games = downloaded_rows(visitor, tmp_path)
    visitor.page.get_by_role("link", name="Statement").click()
    visitor.sees(f"In all: +{ann.balance:,} ISK. Your wallet holds {ann.balance:,} ISK.")
    visitor.check_access()
    lines = downloaded_rows(visitor, tmp_path)
    assert sum(int(line["amount"]) for line in lines) == 10_000 + int(games[0]["net"]) == ann.balance
