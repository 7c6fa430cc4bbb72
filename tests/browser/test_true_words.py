"""Every dialog, deadline and error is true at the moment that it is read."""

import re

from playwright.sync_api import expect

from tests.browser.play import commands, on_turn, play_out
from tests.browser.profiles import BLANK
from tests.browser.visitor import SHORT_PHONE
from tests.client import DAY_MS, seated

DATE = re.compile(r"[A-Z][a-z]{2} \d+, \d+:\d\d")


def open_tournament(host, *entrants):
    terms = {"game": "vidrasso", "format": "swiss", "entry_fee": 100, "pause_ms": DAY_MS}
    cup = host.post("/v1/tournaments", terms)["id"]
    for player in entrants:
        player.post(f"/v1/tournaments/{cup}/commands", {"type": "join"})
    return cup


def test_withdraw_pressed_just_after_the_start_does_nothing_and_promises_no_refund(visit, ann, bob):
    cup = open_tournament(ann, ann, bob)
    visitor = visit(f"#/tournament/{cup}", bob, SHORT_PHONE)
    visitor.sees("2 entrants")
    visitor.page.evaluate("Object.defineProperty(document, 'hidden', {value: true})")  # so that nothing polls
    visitor.click("Withdraw")
    visitor.sees("Your entry fee of 100 ISK comes back.", within="dialog")
    ann.post(f"/v1/tournaments/{cup}/commands", {"type": "start"})
    visitor.confirm("Withdraw")
    visitor.sees("Your entry fee of 100 ISK stays in the prizes.", within="dialog")
    visitor.sees("nothing was done", within="dialog")
    visitor.check_access()
    assert not any(one["withdrawn"] for one in ann.get(f"/v1/tournaments/{cup}")["standings"])


def test_cancel_closes_at_the_start_if_the_host_plays(visit, ann, bob):
    cup = open_tournament(ann, ann, bob)
    visitor = visit(f"#/tournament/{cup}", ann)
    visitor.click("Cancel it")
    visitor.page.evaluate("""() => document.querySelector("dialog").addEventListener("close", () => {
      window.reason = document.getElementById("toast").textContent;
    })""")  # the news of round 1 may soon replace it
    ann.post(f"/v1/tournaments/{cup}/commands", {"type": "start"})
    expect(visitor.page.locator("dialog")).to_have_count(0)
    assert "only the operator can cancel it now" in visitor.page.evaluate("reason")


def test_a_swisss_rounds_are_set_in_its_form(visit, ann):
    visitor = visit(player=ann, screen=SHORT_PHONE)
    visitor.click("Hold a tournament")
    rounds = visitor.page.get_by_role("spinbutton", name="Rounds")
    expect(visitor.field("Format")).to_be_visible()
    expect(rounds).to_have_count(0)
    visitor.field("Format").select_option("swiss")
    rounds.fill("5")
    visitor.check_access()
    visitor.confirm("Make the tournament")
    visitor.sees("Swiss · 5 rounds")


def test_sit_takes_another_seat_if_its_own_is_taken_and_closes_if_none_is_left(visit, anyone, ann, bob, cat):
    table = seated("videtwolle", ann, seats=3)
    visitor = visit(f"#/table/{table}")
    visitor.click("Sit here, at seat 2")
    visitor.field("Buy-in").fill("77")
    bob.send(table, "sit", buy_in=100)
    visitor.sees("That seat has been taken, so you will get another.", within="dialog")
    expect(visitor.field("Buy-in")).to_have_value("77")
    cat.send(table, "sit", buy_in=100)
    visitor.sees("The last seat was taken before you sat down.", within="#toast")
    expect(visitor.page.get_by_role("dialog")).to_have_count(0)


def test_the_hosts_questions_and_top_up_follow_the_table(visit, ann, bob):
    table = seated("videtwolle", ann, bob)
    visitor = visit(f"#/table/{table}", ann)
    visitor.page.get_by_text("As host").click()
    visitor.click("Close the table")
    visitor.sees("This game is played to its end.", within="dialog")
    play_out(table, ann, bob)
    visitor.sees("The table closes at once", within="dialog")
    visitor.confirm("Close")
    visitor.click(f"Remove {bob.name}")
    visitor.sees("loses their seat at once", within="dialog")
    bob.send(table, "leave")
    visitor.sees(f"{bob.name} has left the table, so nobody was removed.", within="#toast")
    visitor.click("Top up")
    ann.send(table, "close")
    visitor.sees("nothing was added", within="#toast")


def test_a_deadline_a_week_away_has_its_date(visit, ann, bob):
    table = on_turn("videtwolle", ann, bob, turn_ms=7 * DAY_MS)
    visitor = visit(player=ann, screen=SHORT_PHONE)
    visitor.sees(DATE, within=f"li[data-key='{table}']")
    visitor.go(f"#/table/{table}")
    for place in ".near .clock", ".action-bar":
        visitor.sees(DATE, within=place)
    visitor.check_access()


def test_a_clock_stops_while_the_table_cannot_be_reached(shared_relay, visit, ann, bob):
    table = on_turn("videtwolle", ann, bob, turn_ms=600_000)
    visitor = visit(BLANK, ann, SHORT_PHONE)
    visitor.excuse("WebSocket")
    visitor.page.clock.install()
    visitor.go(f"/#/table/{table}").sees("Build for a new card")
    visitor.click("Leave")
    try:
        shared_relay.go_silent()
        visitor.page.clock.run_for(5500)
        visitor.sees("If the card room is down, the clocks wait for it.", within=".action-bar")
        visitor.sees("this may be out of date", within="dialog")
        visitor.page.clock.fast_forward(700_000)
        expect(visitor.page.locator(".near .clock.stopped")).to_have_text(re.compile(r"9:\d\d|10:00"))
    finally:
        shared_relay.reset()
    visitor.sees("Build for a new card")
    expect(visitor.page.locator(".stopped, .warning")).to_have_count(0)


CLICK_BEFORE_HEARING_OF_A_SIT_OUT = """(button, [table, token]) => {
  const request = new XMLHttpRequest();
  request.open("POST", `/v1/tables/${table}/commands`, false);
  request.setRequestHeader("Authorization", `Bearer ${token}`);
  request.setRequestHeader("Content-Type", "application/json");
  request.send('{"type": "sit_out"}');
  button.click();
}"""


def test_the_refusal_of_a_command_goes_when_a_retry_works(visit, ann, bob):
    table = seated("videtwolle", ann, bob, seats=3)
    visitor = visit(f"#/table/{table}", ann)
    visitor.sees("Waiting for players.")
    visitor.page.clock.install()
    visitor.page.clock.pause_at(visitor.page.evaluate("Date.now()") / 1000 + 1)  # so that no toast expires
    visitor.button("Deal now").evaluate(CLICK_BEFORE_HEARING_OF_A_SIT_OUT, [table, bob.token])
    visitor.sees("A game needs two players", within="#toast")
    bob.send(table, "sit_in")
    visitor.click("Deal now")
    visitor.sees("Game 1", within=".table-head")
    expect(visitor.page.locator("#toast")).not_to_contain_text("A game needs")
    assert len(commands(ann, table, "start")) == 1
