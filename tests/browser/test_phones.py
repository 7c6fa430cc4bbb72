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
SCROLLING = """() => [...document.querySelectorAll(".felt, .far-side")]
  .filter((part) => part.scrollHeight > part.clientHeight + 1).map((part) => part.className)"""
NEEDED = [".near .card", ".near .clock", ".middle :is(.card, .slot)", ".actions .button", ".far-side .name"]
SMALL_SCREENS = [{"width": 320, "height": 568}, {"width": 667, "height": 375}, {"width": 568, "height": 320}]


def check_every_screen(visitor):
    """On the narrowest phone and in landscape, no text is cut off, and the felt holds all its seats."""
    for screen in SMALL_SCREENS:
        visitor.resize(screen)
        visitor.check_clipping()
        assert visitor.page.evaluate(SCROLLING) == [], screen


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
    check_every_screen(visitor)

    visitor.go("#/").sees("Open tables")
    expect(visitor.page.locator("main > :first-child h2")).to_have_text("Your seats")


@pytest.mark.parametrize("seats", [3, 10])
def test_a_showdown_leaves_your_pit_the_board_the_seats_and_their_chips_in_view(seats, visit, anyone):
    players = [anyone.register(f"Ingrid {seats}s{seat}") for seat in range(seats)]
    table = seated("vswp", *players, options={"ante": 100})
    while to_act := anyone.view(table)["to_act"]:
        move(players[to_act[0]], table)
    visitor = visit(f"#/table/{table}", players[0], SHORT_PHONE)
    expect(visitor.page.locator(".showdown li").first).to_be_in_viewport(ratio=1)
    needed = [".near .card", ".near .chips", ".middle .card", ".far-side .name", ".far-side .chips"]
    assert visitor.page.evaluate(HIDDEN, needed) == []
    expect(visitor.page.locator(".near .card:visible")).to_have_count(2)
    expect(visitor.page.locator(".chips:visible")).to_have_count(seats)
    visitor.check_access()
    check_every_screen(visitor)


def test_a_free_seat_can_be_taken_while_a_result_fills_the_felt(visit, ann, bob, cat):
    table = seated("videtwolle", ann, bob, seats=8, rematch="ask")
    ann.send(table, "start")
    play_out(table, ann, bob)
    for player, offer in (ann, "Add a bot"), (cat, "Sit here"):
        bar = visit(f"#/table/{table}", player, SHORT_PHONE).page.locator(".action-bar")
        expect(bar.get_by_role("button", name=offer)).to_be_in_viewport(ratio=1)
