"""The price is shown before it is paid."""

from secrets import token_hex

from playwright.sync_api import expect

from tests.browser.play import commands, play_out
from tests.browser.visitor import PHONE
from tests.client import seated


def down_to(balance, player, rival):
    stake = player.balance - balance
    table = seated("vidrasso", player, rival, buy_in=stake, options={"stake": stake})
    player.send(table, "leave")
    player.wait_for(table, lambda view: len(view["seats"]) == 1)
    return player


def test_a_gargle_at_helmets_off_shows_what_it_takes(visit, ann, bob):
    table = seated("vswp", ann, bob, options={"chips": 2700})

    def on_turn():
        return (ann, bob)[ann.view(table)["to_act"][0]]

    on_turn().send(table, "bet", amount=10)
    for name in ("spin", "beta", "trimp", "twist", "flip"):
        on_turn().send(table, "multiply", to=name)
    visit(f"#/table/{table}", on_turn()).sees(
        "Gargle \N{MULTIPLICATION SIGN}20 2,570, all in", within=".actions"
    )


def test_the_stake_is_in_the_lobby_and_at_the_seat_and_too_little_is_not_taken(visit, ann, bob):
    table = seated(
        "vidrasso", bob, seats=2, buy_in=3000, options={"stake": 2500}, name=(name := token_hex(6))
    )
    visitor = visit(player=ann, screen=PHONE)
    visitor.sees("2,500 ISK a game", within=f"li[data-key='{table}']")
    visitor.field("Highest stake").fill("2499")
    visitor.field("Game").select_option("Vidrasso")
    expect(visitor.page.get_by_text(name)).to_have_count(0)
    visitor.go(f"#/table/{table}").click("Sit here")
    visitor.sees("Each game takes 2,500 ISK", within="dialog")
    visitor.field("Buy-in").fill("2499")
    visitor.confirm("Sit down")
    assert visitor.field("Buy-in").evaluate("input => input.validity.rangeUnderflow")
    assert commands(ann, table, "sit") == []


def test_a_player_who_cannot_pay_for_the_next_game_is_told_what_is_needed(visit, ann, bob):
    visitor = visit(f"#/table/{seated('vidrasso', ann, bob, buy_in=60)}", ann)
    visitor.sees("A game costs 100 ISK, and your stack is 60 ISK.", within=".action-bar")


def test_a_long_game_stakes_nothing_more_until_it_is_asked_to(visit, anyone, ann, bob):
    visitor = visit(player=ann)
    visitor.page.get_by_role("region", name="Vidrasso").get_by_role("button", name="Play now").click()
    visitor.sees("Game 1", within=".table-head")
    assert anyone.view(visitor.page.url.rpartition("/")[2])["rematch"] == "ask"

    table = seated("videtwolle", ann, bob, rematch="ask", pause_ms=0)
    play_out(table, ann, bob)
    ann.wait_for(table, status="waiting")
    bob.send(table, "sit_in")
    visitor.go(f"#/table/{table}").click("Play again for 10 ISK")
    visitor.sees("Game 2", within=".table-head")


def test_play_now_with_too_little_makes_no_table_and_says_when_the_grant_comes(visit, ann, bob, cat):
    visitor = visit(player=down_to(50, ann, bob), screen=PHONE)
    made = ann.get("/v1/me/tables")["items"]
    visitor.page.get_by_role("region", name="Vidrasso").get_by_role("button", name="Play now").click()
    visitor.sees("A game costs 100 ISK, and your wallet has 50 ISK.", within="dialog")
    visitor.check_access()
    visitor.confirm("Claim today's ISK")
    visitor.sees("1,050 ISK", within=".purse")
    assert len(ann.get("/v1/me/tables")["items"]) == len(made)

    down_to(50, ann, cat)
    visitor.page.reload()
    visitor.sees("The next comes on", within=".no-grant")


def test_a_time_out_shows_and_the_one_that_costs_the_seat_is_warned_of(visit, ann, bob):
    table = seated("vswp", ann, seats=2, turn_ms=1500, max_timeouts=2, pause_ms=0, reveal_ms=100)
    visitor = visit(f"#/table/{table}", ann, PHONE)
    visitor.sees("Waiting for players.")
    visitor.page.evaluate("""() => {
      window.seen = "";
      const observer = new MutationObserver(() => { seen += document.body.innerText });
      observer.observe(document.body, {childList: true, subtree: true});
    }""")
    ann.send(table, "add_bot")
    visitor.sees("Your time ran out too many times in a row", within="dialog")
    visitor.sees("ran out of time too often", within=".outcome")
    seen = visitor.page.evaluate("seen")
    assert all(words in seen for words in ("Timed out", "If your time runs out, you lose your seat."))
    visitor.page.reload()
    visitor.sees("ran out of time too often", within=".outcome")


def test_a_proposed_stake_is_the_price_shown_even_in_a_dialog_that_named_the_old_one(visit, ann, bob, cat):
    table = seated("vswp", ann, bob, seats=4)
    seated_player, newcomer = (visit(f"#/table/{table}", who, PHONE) for who in (ann, cat))
    newcomer.click("Sit here")
    newcomer.sees("Each game takes 100 ISK", within="dialog")
    bob.send(table, "propose_rules", options={"stake": 900})
    newcomer.sees("Each game takes 900 ISK", within="dialog")
    seated_player.sees(f"{bob.name} proposes Stake: from 100 to 900", within=".action-bar")
    seated_player.page.locator(".action-bar").get_by_role("button", name="Dispute").click()
    assert ann.wait_for(table, entry_fee=100)["rule_book"]["proposals"][0]["disputed_by"] == [0]
