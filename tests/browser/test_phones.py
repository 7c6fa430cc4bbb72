"""With the most seats, all that a player needs is in view without scrolling."""

import pytest
from playwright.sync_api import expect

from tests.browser.play import move, play_out
from tests.browser.visitor import PHONE, SHORT_PHONE
from tests.client import seated

HIDDEN = """(selectors) => selectors.flatMap((selector) => {
  const parts = [...document.querySelectorAll(selector)];
  const isHidden = (part) => {
    const {left, top, right, bottom} = part.getBoundingClientRect();
    const frame = (part.closest(".far-side") ?? part.closest(".felt, .action-bar")).getBoundingClientRect();
    const isCut = part.matches(".name") && part.scrollWidth > part.clientWidth;
    const floor = Math.min(frame.bottom, innerHeight);
    return isCut || left < frame.left || right > frame.right || top < frame.top || bottom > floor;
  };
  if (!parts.length) return [`no ${selector}`];
  return parts.filter(isHidden).map((part) => part.outerHTML.slice(0, 80));
})"""
NEEDED = [".near .card", ".near .clock", ".middle :is(.card, .slot)", ".actions .button", ".far-side .name"]


def in_vswp(table, on_turn):
    while on_turn().view(table)["state"]["street"] != "flaps":
        move(on_turn(), table)
    on_turn().send(table, "bet", amount=700)
    for name in ("spin", "alpha"):
        on_turn().send(table, "multiply", to=name)
    for _ in range(6):
        move(on_turn(), table)


def in_videtwolle(table, on_turn):
    for _ in range(8):
        on_turn().send(table, "build")
        move(on_turn(), table)
    on_turn().send(table, "build")


@pytest.mark.parametrize(
    ("game", "seats", "options", "play"),
    [
        ("vswp", 10, {"ante": 100}, in_vswp),
        ("videtwolle", 8, {}, in_videtwolle),
        ("vidrasso", 2, {"trump_choice": "trailer"}, lambda *_: None),
    ],
)
def test_cards_clock_board_moves_and_names_are_in_view(game, seats, options, play, visit, anyone):
    players = [anyone.register(f"Catherine {game[2]}{game[3]}{seat}") for seat in range(seats)]
    table = seated(game, *players, options=options, turn_ms=600_000, bank_ms=60_000)

    def on_turn():
        return players[anyone.view(table)["to_act"][0]]

    play(table, on_turn)
    visitor = visit(f"#/table/{table}", on_turn(), PHONE)
    expect(visitor.page.locator(".action-bar.my-turn")).not_to_contain_text("Connecting")
    for screen in PHONE, SHORT_PHONE:
        visitor.resize(screen)
        assert visitor.page.evaluate(HIDDEN, NEEDED) == []
    visitor.check_access()

    visitor.go("#/").sees("Open tables")
    expect(visitor.page.locator("main > :first-child h2")).to_have_text("Your seats")


def test_a_free_seat_can_be_taken_while_a_result_fills_the_felt(visit, ann, bob, cat):
    table = seated("videtwolle", ann, bob, seats=8, rematch="ask")
    ann.send(table, "start")
    play_out(table, ann, bob)
    for player, offer in (ann, "Add a bot"), (cat, "Sit here"):
        bar = visit(f"#/table/{table}", player, SHORT_PHONE).page.locator(".action-bar")
        expect(bar.get_by_role("button", name=offer)).to_be_in_viewport(ratio=1)
