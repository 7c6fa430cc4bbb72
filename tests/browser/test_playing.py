import re

import pytest
from playwright.sync_api import expect

from tests.browser.play import SHORT, clicking, commands, move, on_turn, play_out, short_game
from tests.browser.visitor import DESK, MOVES, PHONE

EXPLANATIONS = {"videtwolle": ".outcome p", "vidrasso": ".tallies", "vswp": ".showdown"}


@pytest.mark.parametrize(
    "screen", [PHONE, pytest.param(DESK, marks=pytest.mark.thorough)], ids=["phone", "desk"]
)
@pytest.mark.parametrize("game", SHORT)
def test_a_game_is_played_to_its_result_and_replayed(game, screen, visit, ann, bob):
    table = short_game(game, ann, bob)
    visitor = visit(f"#/table/{table}", ann, screen)
    page = visitor.page
    result = play_out(table, ann, bob, by_hand=clicking(visitor))

    headlines = {(0,): "You win", (1,): f"{bob.name} wins", (0, 1): "share", (): "No winner"}
    visitor.sees(headlines[tuple(result["winners"])], within=".outcome h2")
    expect(page.locator(EXPLANATIONS[game]).first).to_be_visible()
    visitor.sees("Game 1 is over", within=".commentary")
    visitor.check_width()

    ann.wait_for(table, status="waiting")
    visitor.go(page.get_by_role("link", name="Replay").get_attribute("href"))
    visitor.sees("Step 1 of")
    expect(page.locator(".outcome")).to_have_count(0)
    expect(page.locator(".holding .back")).to_have_count(0)
    steps = int(visitor.field("Timeline").get_attribute("max")) + 1
    for step in (steps // 2, 1, steps):
        visitor.field("Timeline").fill(str(step - 1))
        visitor.sees(f"Step {step} of {steps}")
        visitor.check_width()
    visitor.sees(headlines[tuple(result["winners"])], within=".outcome h2")
    visitor.sees("No fault found")
    visitor.sees("agrees with the receipt")
    stacks = [f"{seat['stack']:,}" for seat in ann.view(table)["seats"]]
    expect(page.locator("[data-key^=Stacks] .legend strong")).to_have_text(stacks)
    if game != "videtwolle":
        tally = ann.view(table)["state"]["chips" if game == "vswp" else "scores"]
        shown = page.locator(".legend").first.locator("strong")
        expect(shown).to_have_text([f"{tally[seat]:,}" for seat in "01"])


def test_a_hand_is_played_by_keyboard_alone(visit, ann, bob):
    table = on_turn("videtwolle", ann, bob)
    visitor = visit(f"#/table/{table}", ann)
    keyboard, focused = visitor.page.keyboard, visitor.page.locator(":focus")

    def tab_to(name):
        expect(visitor.button(name)).to_be_enabled()
        for _ in range(20):
            if visitor.button(name).and_(focused).count():
                return
            keyboard.press("Tab")
        pytest.fail(f"Tab never reaches {name}")

    def say_ready():
        tab_to("Ready")
        keyboard.press("Space")

    tab_to("Build")
    keyboard.press("Enter")
    expect(focused).to_have_attribute("class", "pick")
    keyboard.press("Tab")
    discarded = focused.get_attribute("data-key")
    keyboard.press("Enter")
    view = ann.wait_for(table, lambda view: len(view["you"]["hand"]) == 5)
    assert discarded not in view["you"]["hand"]
    play_out(table, ann, bob, by_hand=say_ready)
    expect(visitor.page.locator(".outcome h2")).to_be_visible()


def test_a_pointer_is_not_shown_a_card_as_if_chosen(visit, ann, bob):
    visitor = visit(f"#/table/{on_turn('videtwolle', ann, bob)}", ann)
    visitor.click("Build")
    expect(visitor.page.locator(".pick")).to_have_count(6)
    expect(visitor.page.locator(".pick:focus")).to_have_count(0)


def test_betting_climbs_the_graph_and_leaves_your_cards_in_sight_on_a_phone(visit, anyone, ann):
    others = [anyone.register() for _ in range(3)]
    players = [ann, *others]
    table = on_turn("vswp", *players, turn_ms=600_000)
    visitor = visit(f"#/table/{table}", ann, PHONE)
    visitor.field("Chips to bet").fill("70")
    visitor.page.get_by_role("button", name="Bet", exact=True).click()
    ann.wait_for(table, lambda view: view["state"]["base_bet"] == 70)
    for name in ("spin", "alpha"):
        players[ann.view(table)["to_act"][0]].send(table, "multiply", to=name)
    move(players[ann.view(table)["to_act"][0]], table)

    expect(visitor.button(re.compile("Splish .7 420"))).to_be_visible()
    visitor.sees("Alpha", within=".graph .here")
    expect(visitor.page.locator(".graph .node.open")).to_contain_text(["Double Indemnity", "Splish"])
    cards, bar = (visitor.page.locator(part).bounding_box() for part in (".near .holding", ".action-bar"))
    assert cards["y"] + cards["height"] <= bar["y"]
    assert bar["y"] + bar["height"] <= PHONE["height"]
    visitor.check_dialog("Call it aloud")
    visitor.click("Splish")
    ann.wait_for(table, lambda view: view["state"]["multiplier"] == "splish")


def test_a_seat_taken_elsewhere_reveals_new_entropy_in_each_later_game(visit, anyone, ann, bob):
    table = short_game("videtwolle", ann, bob, pause_ms=0, reveal_ms=60_000)
    visit(f"#/table/{table}", ann).page.locator(".felt").wait_for()
    for number in (1, 2, 3):
        ann.wait_for(table, lambda view: view["you"]["committed"], game_number=number)
        play_out(table, ann, bob)
    for number in (2, 3):
        verdict = anyone.get(f"/v1/tables/{table}/verification", game=number)
        assert [player["name"] for player in verdict["entropy"] if player["revealed"]] == [ann.name]
    offers = [record["data"]["entropy"] for record in ann.records(table, "entropy_revealed")]
    assert len(set(offers)) == len(offers) >= 2


def test_a_host_sits_out_deals_removes_a_player_and_closes(visit, ann, bob):
    table = short_game("videtwolle", ann, bob, seats=3)
    visitor = visit(f"#/table/{table}", ann)
    visitor.click("Sit out")
    visitor.sees("Sitting out")
    visitor.click("Sit in")
    expect(visitor.button("Sit out")).to_be_visible()
    visitor.click("Deal now")
    ann.wait_for(table, status="playing")
    play_out(table, ann, bob)
    visitor.page.get_by_text("As host").click()
    visitor.click(f"Remove {bob.name}")
    visitor.confirm("Remove")
    ann.wait_for(table, lambda view: len(view["seats"]) == 1)
    visitor.click("Close the table")
    visitor.page.get_by_role("dialog").get_by_role("button", name="Close the table").click()
    visitor.sees("This table is closed.")
    expect(visitor.page.locator(MOVES)).to_have_count(0)
    assert len(commands(ann, table, "close")) == 1
    visitor.check_access()
