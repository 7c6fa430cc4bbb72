"""One gesture is one action."""

from playwright.sync_api import expect

from tests.browser.play import commands, finished, move, on_turn
from tests.client import seated


def test_a_double_tap_sets_a_card_aside_and_leads_none(visit, ann, bob):
    table = seated("vidrasso", ann, bob)
    players = ann, bob
    while (view := ann.view(table))["state"]["phase"] == "trumps":
        move(players[view["to_act"][0]], table)
    leader = players[view["state"]["leader"]]
    move(players[1 - view["state"]["leader"]], table)
    visitor = visit(f"#/table/{table}", leader)
    visitor.double_taps(visitor.page.locator(".pick").first)
    visitor.sees("Your lead.")
    assert [len(commands(leader, table, name)) for name in ("set_aside", "play")] == [1, 0]


def test_a_double_tap_calls_and_does_not_check_the_next_street(visit, ann, bob):
    table = seated("vswp", ann, bob)
    opener, other = (ann, bob) if ann.view(table)["to_act"] == [0] else (bob, ann)
    opener.send(table, "check")
    other.send(table, "bet", amount=50)
    visitor = visit(f"#/table/{table}", opener)
    visitor.double_taps(visitor.button("Call 50"))
    visitor.sees("Check, or set the base bet")
    assert [len(commands(opener, table, name)) for name in ("call", "check")] == [1, 1]


def test_enter_twice_on_build_discards_nothing(visit, ann, bob):
    table = on_turn("videtwolle", ann, bob)
    visitor = visit(f"#/table/{table}", ann)
    visitor.page.clock.install()
    visitor.page.clock.pause_at(visitor.page.evaluate("Date.now()") / 1000 + 1)
    visitor.button("Build").press("Enter")
    visitor.sees("Choose a card to discard.")
    visitor.page.clock.run_for(220)
    visitor.page.keyboard.press("Enter")
    visitor.page.locator(".pick").first.press("Enter")
    visitor.page.clock.run_for(500)
    expect(visitor.page.locator(".pick")).to_have_count(6)
    assert commands(ann, table, "discard") == []


def test_removing_a_player_and_forfeiting_ask_first(visit, ann, bob):
    table = seated("vidrasso", ann, bob)
    visitor = visit(f"#/table/{table}", ann)
    visitor.page.get_by_text("As host").click()
    visitor.double_taps(visitor.button(f"Remove {bob.name}"))
    visitor.sees("can't sit here again", within="dialog")
    visitor.confirm("Close")
    visitor.click("Leave")
    visitor.sees("You forfeit the match", within="dialog")
    assert commands(ann, table, "kick") == commands(ann, table, "leave") == []


def test_a_replays_buttons_stay_under_the_finger_and_count_every_tap(visit, ann, bob):
    visitor = visit(f"#/replay/{finished('vswp', ann, bob)}/1", ann, {"width": 375, "height": 553})
    places = set()
    for step in range(1, int(visitor.field("Timeline").get_attribute("max")) + 2):
        visitor.sees(f"Step {step} of")
        places.add(tuple(visitor.button("Next step").bounding_box().values()))
        visitor.click("Next step")
    assert len(places) == 1
    visitor.double_taps(visitor.button("Previous step"))
    visitor.sees(f"Step {step - 2} of")
