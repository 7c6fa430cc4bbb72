"""What happened can be seen, and is true."""

from playwright.sync_api import expect

from engine.videtwolle.cards import DECK
from tests.browser.play import move, play_out, short_game
from tests.browser.visitor import PHONE, SHORT_PHONE
from tests.client import seated


def test_a_rounds_last_trick_is_drawn_and_the_result_can_be_seen_again(visit, ann, bob):
    table = seated("vidrasso", ann, bob, pause_ms=0)
    visitor = visit(f"#/table/{table}", ann, PHONE)
    ann.wait_for(table, lambda view: view["you"]["committed"])
    while (view := ann.wait_for(table, lambda view: view["to_act"]))["state"]["round"] == 1:
        if view["state"]["tricks_won"] in ({"0": 1, "1": 0}, {"0": 0, "1": 1}) and view["state"]["trick"]:
            expect(visitor.page.get_by_role("group", name="Last trick").locator(".card")).to_have_count(2)
        move((ann, bob)[view["to_act"][0]], table)
    visitor.sees("Round 2")
    visitor.click("Last result")
    visitor.sees(f"took {ann.records(table, 'trick_won')[-1]['data']['points']}", within="dialog")
    visitor.sees(str(view["state"]["scores"]["0"]), within="dialog .tallies")
    visitor.check_access()


def test_a_showdown_with_an_empty_pot_has_its_scores_and_their_labels(visit, ann, bob):
    table = seated("vswp", ann, seats=2)
    ann.send(table, "drink", kind="whiskey")
    view = bob.send(table, "sit", buy_in=100)
    while view["to_act"]:
        view = (ann, bob)[view["to_act"][0]].send(table, "check")
    visitor = visit(f"#/table/{table}", ann)
    expect(visitor.page.locator(".showdown .arithmetic")).to_have_count(2)
    visitor.sees("15 for whiskey", within=".showdown")


def test_a_leavers_cards_stay_in_the_showdown_and_only_the_winner_is_you(visit, ann, bob):
    table = short_game("videtwolle", ann, bob, pause_ms=0, reveal_ms=100)
    while not (result := play_out(table, ann, bob))["winners"]:
        ann.wait_for(table, game_number=result["number"] + 1)
    winner, loser = (ann, bob) if result["winners"] == [0] else (bob, ann)
    for player, words in (winner, "You win"), (loser, f"{winner.name} wins"), (None, f"{winner.name} wins"):
        visitor = visit(f"#/replay/{table}/{result['number']}?at=99999", player)
        visitor.sees(words, within=".outcome h2")
        visitor.leave()

    table = short_game("videtwolle", ann, bob)
    bob.send(table, "leave")
    ann.send(table, "ready")
    ann.wait_for(table, lambda view: len(view["seats"]) == 1)
    expect(visit(f"#/table/{table}", ann).page.locator(".outcome .card:visible")).to_have_count(5)


def test_closing_shows_in_mid_game_and_refunded_escrow_does_not_roll_over(visit, ann, bob):
    table = short_game("videtwolle", ann, bob)
    visitor = visit(f"#/table/{table}", bob)
    ann.send(table, "close")
    visitor.sees("The table closes after this game.")
    play_out(table, ann, bob)
    visitor.sees("This table is closed.")
    undecided = """async (table) => {
      const view = await (await fetch(`/v1/tables/${table}`)).json();
      view.last_result.winners = [];
      const {outcome} = await import("/static/js/table/outcome.js");
      return outcome({view, hands: new Map()}).firstChild.textContent;
    }"""
    assert visitor.page.evaluate(undecided, table) == "No winner: 20 ISK went back to those who paid it"


def test_the_commentary_draws_its_cards(visit, ann, bob):
    visitor = visit(f"#/table/{short_game('videtwolle', ann, bob)}", ann)
    expect(visitor.page.locator(".commentary .small-card")).to_have_count(5)
    text = visitor.page.locator(".commentary").inner_text()
    assert not [word for word in (*DECK, "seat 0") if word in text]


def test_a_refusal_is_in_plain_words_in_view_and_keeps_what_was_typed(visit, ann):
    visitor = visit(screen=SHORT_PHONE)
    visitor.field("Your name").fill("")
    visitor.click("Play now")
    visitor.sees("Your name can't be empty.", within="#toast")

    visitor = visit(player=ann, screen=SHORT_PHONE)
    visitor.page.get_by_role("region", name="Viking").get_by_role("button", name="Make a table").click()
    visitor.field("Your buy-in").fill("99")
    visitor.field("Cricket").check()
    visitor.confirm("Make the table")
    visitor.sees("your buy-in must be at least that", within=".complaint")
    expect(visitor.page.locator(".complaint")).to_be_in_viewport(ratio=1)
    expect(visitor.field("Cricket")).to_be_checked()
    assert ann.get("/v1/me/tables")["items"] == []


def test_the_rules_pages_show_cards_and_no_code(visit):
    for game in ("videtwolle", "vidrasso", "vswp"):
        page = (visitor := visit(f"/rules/{game}", screen=PHONE)).page
        expect(page.locator(".fan .card").nth(15)).to_be_visible()
        visitor.check_width()
        assert set(page.locator("code").all_inner_texts()) <= {"examples/harbour.toml"}
