"""Accepting proposals, and agreeing to pause a slow game."""

from playwright.sync_api import expect

from tests.browser.visitor import SHORT_PHONE
from tests.client import seated

DAY_MS = 86_400_000
BAR = ".action-bar"


def press(visitor, name, row=""):
    rows = visitor.page.locator(f"{BAR} .matters li", has_text=row)
    visitor.press(rows.get_by_role("button", name=name, exact=True))


def propose(player, table, **options):
    return player.send(table, "propose_rules", options=options)["rule_book"]["proposals"][-1]["id"]


def test_every_proposal_is_beside_play_again_and_accepting_them_ends_the_hold(visit, ann, bob, cat):
    options = {"max_hands": 1, "add_ons": ["uno", "clue"]}
    table = seated("vswp", ann, bob, cat, options=options, turn_ms=7 * DAY_MS, rematch="ask")
    for _ in range(2):
        (ann, bob, cat)[ann.view(table)["to_act"][0]].send(table, "fold")
    ann.wait_for(table, status="waiting")
    decks, first = propose(bob, table, add_ons=["clue"]), propose(bob, table, ante=5)
    cat.send(table, "dispute", proposal=first)
    second = propose(cat, table, ante=9)
    for proposal in decks, first:
        cat.send(table, "accept_proposal", proposal=proposal)
    bob.send(table, "accept_proposal", proposal=second)

    visitor = visit(f"#/table/{table}", ann, SHORT_PHONE)
    visitor.sees(f"Add-on decks: drop UnoIt counts from game 2. Accepted by {cat.name}.", within=BAR)
    visitor.sees(
        "Ante: from 0 to 9It clashes with a proposal that comes first, so it will lapse.", within=BAR
    )
    visitor.check_access()
    expect(visitor.button("Play again")).to_be_in_viewport()
    for player in bob, cat:
        player.send(table, "sit_in")
    visitor.click("Play again")
    visitor.sees("3 proposals wait for your answer.", within=BAR)
    press(visitor, "Accept", "drop Uno")
    visitor.sees(f"Accepted by {cat.name} and you.", within=BAR)
    press(visitor, "Accept", "to 5")
    press(visitor, "Dispute", "to 9")
    adopted = ann.wait_for(table, game_number=2)["options"]
    assert (adopted["add_ons"], adopted["ante"]) == (["clue"], 5)


def test_a_pause_is_asked_for_declined_agreed_resumed_and_left(visit, ann, bob):
    table = seated("videtwolle", ann, bob, turn_ms=DAY_MS)
    visitor = visit(f"#/table/{table}", ann, SHORT_PHONE)
    visitor.click("Ask for a pause")
    visitor.field("Pause for").select_option(label="3 days")
    visitor.check_access()
    visitor.confirm("Ask")
    visitor.sees(f"You ask to pause for 3 days.The clocks keep running. Waiting for {bob.name}.", within=BAR)
    bob.send(table, "decline_pause", request=bob.view(table)["pause_request"]["id"])
    visitor.sees(f"{bob.name} didn't agree to the pause.", within=BAR)

    bob.send(table, "request_pause")
    press(visitor, "Agree")
    visitor.sees("Paused by agreement until", within=BAR)
    visitor.check_access()
    visitor.check_clipping()
    press(visitor, "Resume")
    visitor.sees("Anyone else's clock runs from", within="dialog")
    visitor.confirm("Resume the game")
    ann.wait_for(table, status="playing")

    bob.send(table, "request_pause")
    press(visitor, "Agree")
    visitor.sees("Paused by agreement until", within=BAR)
    visitor.click("Leave")
    visitor.press(visitor.page.locator("dialog .dialog-foot .primary"))
    ann.wait_for(table, lambda view: view["you"] is None or view["seats"][0]["leaving"])


def test_a_quick_table_offers_no_pause(visit, ann, bob):
    visitor = visit(f"#/table/{seated('videtwolle', ann, bob, turn_ms=600_000)}", ann)
    expect(visitor.button("Sit out")).to_be_visible()
    expect(visitor.button("Ask for a pause")).to_have_count(0)
