import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.play import finished, on_turn, play_out
from tests.browser.profiles import BLANK
from tests.client import seated
from tests.processes import croupier


def test_a_link_opens_the_same_moment_from_the_same_seat(visit, ann, bob):
    table = finished("vswp", ann, bob)
    sender = visit(f"#/replay/{table}/1")
    sender.field("Seen by").select_option(label=bob.name)
    for _ in range(3):
        sender.click("Next step")
    sender.click("Previous step")
    sender.sees("Step 3 of")
    sender.click("Share")

    reader = visit(sender.copies_link())
    reader.sees("Step 3 of")
    reader.sees(bob.name, within=".near .plate")
    expect(reader.page.get_by_role("img", name="2 cards face down")).to_have_count(1)
    assert reader.page.locator(".felt").aria_snapshot() == sender.page.locator(".felt").aria_snapshot()


def test_a_replay_has_its_rules_and_its_whole_step_on_screens_of_any_width(visit, ann, bob):
    table = seated("videtwolle", ann, bob, options={"build_cap": 7})
    play_out(table, ann, bob)
    visitor = visit(f"#/replay/{table}/1")
    visitor.sees(re.compile("Build Cap ?7"), within=".terms")
    visitor.page.locator(".timeline .step").evaluate("(label) => { label.textContent = 'Step 1000 of 1000' }")
    for width in 320, 375, 414, 600, 640, 1000, 1280:
        visitor.resize({"width": width, "height": 800})
        visitor.check_clipping()


def test_a_running_game_is_replayed_only_from_your_own_seat(visit, ann, bob):
    visitor = visit(f"#/replay/{on_turn('videtwolle', ann, bob)}/1?seat=all", ann)
    expect(visitor.page.get_by_role("option")).to_have_text(["A spectator", ann.name])
    expect(visitor.page.get_by_role("img", name="5 cards face down")).to_have_count(1)
    visitor.sees("can't be judged yet")


def test_the_download_passes_verify_and_a_receipt_kept_by_an_earlier_release_is_checked(
    visit, ann, bob, tmp_path
):
    table = finished("videtwolle", ann, bob)
    head = ann.export(table, game=1)[0]["head"]
    visitor = visit(f"#/replay/{table}/1", ann)
    visitor.sees("The service signed this log.")
    assert croupier("verify", visitor.downloads("Download the log", tmp_path)).returncode == 0

    for kept, finding in (
        (head, "agrees with the receipt kept here at"),
        (head | {"hash": "0" * 64}, "changed since this browser saw"),
    ):
        visitor.page.evaluate(
            "(item) => localStorage.setItem(...item)", [f"croupier:receipts:{table}", json.dumps({1: kept})]
        )
        visitor.page.reload()
        visitor.sees(f"{finding} record {head['seq']}.")
    visitor.sees("A fault was found")


@pytest.mark.parametrize("part", ["data", "secret"])
def test_an_edited_log_is_caught_though_the_service_calls_it_sound(part, visit, ann, bob):
    table = finished("videtwolle", ann, bob)
    header, records = ann.export(table, game=1)
    edited = [record for record in records if "secret" in record][-1]
    edited[part]["note"] = "added later"
    visitor = visit(BLANK)
    log = "\n".join(map(json.dumps, [header, *records]))
    visitor.page.route("**/export?*", lambda route: route.fulfill(body=log))
    visitor.go(f"/#/replay/{table}/1").sees(f"Record {edited['seq']} doesn't match its hash or its seal.")
    visitor.sees("A fault was found")
