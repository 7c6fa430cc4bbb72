"""Getting out is as easy as getting in."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.play import commands, finished, move, play_out
from tests.browser.visitor import SHORT_PHONE
from tests.client import seated
from tests.processes import eventually

NARROW_PHONE = {"width": 320, "height": 553}


def leave_button(visitor):
    return visitor.page.locator(".table-head").get_by_role("button", name="Leave")


def in_bar(visitor, name):
    return visitor.page.locator(".action-bar").get_by_role("button", name=name)


def is_sitting_out(view):
    return view["seats"][0]["sitting_out"]


def test_leave_is_in_view_on_the_smallest_phone_and_says_what_it_costs(visit, ann, bob):
    table = seated("videtwolle", ann, bob, rated=True, rematch="ask", pause_ms=0)
    visitor = visit(f"#/table/{table}", ann, NARROW_PHONE)
    expect(leave_button(visitor)).to_be_in_viewport(ratio=1)
    visitor.press(leave_button(visitor))
    visitor.sees("The game is rated, and leaving counts against you.", within="dialog")
    visitor.sees("Your stack of 990 ISK goes back to your wallet once the game is settled.", within="dialog")
    play_out(table, ann, bob)
    visitor.sees("Leaving now doesn't affect your rating.", within="dialog")
    visitor.check_access()
    visitor.confirm("Close")
    expect(leave_button(visitor)).to_be_in_viewport(ratio=1)
    visitor.press(leave_button(visitor))
    visitor.confirm("Leave the table")
    expect(leave_button(visitor)).to_have_count(0)
    assert ann.view(table)["you"] is None
    assert commands(ann, table, "sit_in") == []


def test_no_game_takes_a_stake_while_the_player_decides_and_staying_plays_on(visit, ann, bob):
    table = seated("videtwolle", ann, bob, pause_ms=0)
    visitor = visit(f"#/table/{table}", ann, SHORT_PHONE)
    visitor.press(leave_button(visitor))
    ann.wait_for(table, is_sitting_out)
    play_out(table, ann, bob)
    view = ann.wait_for(table, status="waiting")
    visitor.sees(
        f"Your stack of {view['seats'][0]['stack']:,} ISK goes back to your wallet.", within="dialog"
    )
    visitor.sees("No new game is dealt to you while you decide.", within="dialog")
    assert (view["game_number"], view["next_deal_at"]) == (1, None)
    visitor.confirm("Close")
    visitor.sees("Game 2", within=".table-head")


def test_a_deal_that_comes_anyway_rewords_the_question_and_a_press_at_that_moment_is_ignored(visit, ann, bob):
    table = seated("vidrasso", ann, seats=2)
    visitor = visit(f"#/table/{table}", ann)
    visitor.press(leave_button(visitor))
    ann.wait_for(table, is_sitting_out)
    visitor.page.evaluate("""() => {
      const about = document.querySelector("dialog .about");
      const pressAtOnce = () => document.querySelector("dialog [type=submit]").click();
      new MutationObserver(pressAtOnce).observe(about, {characterData: true, subtree: true});
      dispatchEvent(new Event("input"));
    }""")
    ann.send(table, "sit_in")  # as from another device
    bob.send(table, "sit", buy_in=100)
    visitor.sees("Game 1 has just been dealt to you. You forfeit the match", within="dialog")
    assert commands(ann, table, "leave") == []
    visitor.confirm("Leave the table")
    ann.wait_for(table, you=None)


def test_going_elsewhere_says_that_stakes_go_on_and_the_lobby_has_the_stack_and_leave(visit, ann, bob):
    table = finished("videtwolle", ann, bob)
    visitor = visit(f"#/table/{table}", ann, SHORT_PHONE)
    visitor.sees("Next game")
    visitor.go("#/").sees("and paying 10 ISK a game", within="#toast")
    visitor.sees(f"Your stack is {ann.view(table)['seats'][0]['stack']:,} ISK")
    visitor.check_access()
    toast = visitor.page.locator("#toast")
    expect(toast.get_by_role("button", name="Leave")).to_be_in_viewport(ratio=1)
    visitor.press(toast.get_by_role("button", name="Sit out"))
    row = visitor.page.locator(f"li[data-key='{table}']")
    expect(row).to_contain_text("Sitting out")

    visitor.press(row.get_by_role("button", name="Leave"))
    visitor.sees("goes back to your wallet.", within="dialog")
    visitor.confirm("Leave the table")
    expect(row.get_by_role("button", name="Leave")).to_have_count(0)
    assert ann.view(table)["you"] is None


def test_a_player_who_is_removed_in_mid_game_is_told_can_leave_and_is_offered_no_seat(visit, ann, bob, cat):
    table = seated("videtwolle", ann, bob, cat)
    ann.send(table, "kick", seat=1)
    visitor = visit(player=bob, screen=SHORT_PHONE)
    expect(
        visitor.page.locator(f"li[data-key='{table}']").get_by_role("button", name="Leave")
    ).to_be_visible()
    visitor.go(f"#/table/{table}").sees("You have been removed.", within=".action-bar")
    visitor.press(leave_button(visitor))
    visitor.confirm("Leave the table")
    expect(leave_button(visitor)).to_have_count(0)
    play_out(table, ann, bob, cat)
    visitor.sees("You can't sit here unless the host lets you back.", within=".action-bar")
    expect(visitor.button("Sit here")).to_have_count(0)
    visitor.go("#/").sees("Watch", within=f"li[data-key='{table}']")


def test_once_a_paired_stranger_has_gone_another_is_sought_for_the_same_stake_and_clock(visit, ann, bob):
    wish = {"game": "vidrasso", "stake": 500, "turn_ms": 120_000}
    for player in ann, bob:
        player.post("/v1/me/seek", wish)
    table = eventually(lambda: ann.get("/v1/me/seek")["table"])
    visitor = visit(f"#/table/{table}", ann, SHORT_PHONE)
    bob.send(table, "leave")
    visitor.sees(f"{bob.name} has left the table.", within=".action-bar")
    expect(in_bar(visitor, "Play again")).to_have_count(0)
    expect(in_bar(visitor, "Leave")).to_be_in_viewport(ratio=1)
    visitor.press(in_bar(visitor, "New opponent"))
    visitor.sees("at 500 ISK a game and 2 minutes a move", within="dialog")
    visitor.confirm("Leave and find one")
    visitor.sees("Looking for a game")
    assert (wish | {"status": "waiting", "buy_in": 10_000}).items() <= ann.get("/v1/me/seek").items()
    assert ann.view(table)["you"] is None
    ann.delete("/v1/me/seek")


def test_a_challenger_who_is_away_can_be_challenged_again(visit, ann, bob):
    settings = {"game": "videtwolle", "rematch": "ask", "turn_ms": 600_000}
    challenge = bob.post("/v1/challenges", {"name": ann.name, "settings": settings, "buy_in": 50})["id"]
    table = ann.post(f"/v1/challenges/{challenge}/accept", {})["table"]
    play_out(table, bob, ann)
    visitor = visit(f"#/table/{table}", ann, SHORT_PHONE)
    visitor.sees(f"{bob.name} is away", within=".action-bar")
    expect(in_bar(visitor, "Play again")).to_be_in_viewport(ratio=1)
    visitor.press(in_bar(visitor, "Challenge again"))
    visitor.confirm("Leave and challenge")
    [again] = eventually(
        lambda: [one for one in bob.get("/v1/challenges")["items"] if one["status"] == "open"]
    )
    assert (settings.items() <= again["settings"].items(), again["buy_in"]) == (True, 50)


@pytest.mark.parametrize(
    ("format", "has_moved", "words", "is_out"),
    [
        ("knockout", True, "and are out of the tournament.", True),
        ("swiss", False, "out of the tournament, because you haven't made a move here", True),
        ("swiss", True, "but stay in the tournament", False),
    ],
)
def test_leaving_a_tournaments_table_does_what_it_says(format, has_moved, words, is_out, visit, ann, bob):
    terms = {"game": "vidrasso", "format": format, "pause_ms": 0, "turn_ms": 600_000}
    path = f"/v1/tournaments/{ann.post('/v1/tournaments', terms)['id']}"
    for player in ann, bob:
        player.post(f"{path}/commands", {"type": "join"})
    ann.post(f"{path}/commands", {"type": "start"})
    table = eventually(lambda: ann.get(path)["table"])

    def on_clock():
        view = ann.wait_for(table, lambda view: view["to_act"])
        return ann if view["you"]["seat"] in view["to_act"] else bob

    stays = on_clock()
    goes = bob if stays is ann else ann
    while on_clock() is stays:
        move(stays, table)
    if has_moved:
        move(goes, table)
    visitor = visit(f"#/table/{table}", goes, SHORT_PHONE)
    visitor.press(leave_button(visitor))
    visitor.sees(words, within="dialog")
    expect(visitor.page.get_by_role("dialog")).not_to_contain_text(re.compile("wallet|ISK"))
    visitor.confirm("Leave the table")
    visitor.sees(f"{stays.name} won this match", within=".action-bar")
    [own] = (one for one in ann.get(path)["standings"] if one["player"] == goes.id)
    assert (own["eliminated"] or own["withdrawn"]) == is_out


def test_opening_leave_does_not_end_the_hold_of_a_proposal_that_awaits_you(visit, ann, bob, cat):
    table = seated("vswp", ann, bob, seats=3, turn_ms=600_000, pause_ms=0)
    bob.send(table, "propose_rules", options={"ante": 500})
    [proposal] = cat.send(table, "sit", buy_in=1000)["rule_book"]["proposals"]
    cat.send(table, "accept_proposal", proposal=proposal["id"])
    visitor = visit(f"#/table/{table}", ann, SHORT_PHONE)
    visitor.sees("Waiting for you", within=".action-bar")
    visitor.click("Leave")
    visitor.sees("goes back to your wallet", within="dialog")
    visitor.page.keyboard.press("Escape")
    visitor.click("Dispute")
    bob.wait_for(table, game_number=1)
    assert commands(ann, table, "sit_out") == []
