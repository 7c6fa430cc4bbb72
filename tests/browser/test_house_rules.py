from playwright.sync_api import expect

from tests.browser.programs import ROOT
from tests.browser.visitor import PHONE
from tests.client import seated


def test_a_deck_file_is_proposed_disputed_upheld_by_the_dealer_and_dealt(visit, anyone, ann, bob, tmp_path):
    dee = anyone.register()
    table = seated("vswp", ann, bob, seats=3, turn_ms=6000, pause_ms=0, max_timeouts=99)
    host, rival, dealer = (visit(f"#/table/{table}", who, PHONE) for who in (ann, bob, dee))
    host.click("Name a Dealer")
    host.field("Player's name").fill(dee.name)
    host.click("Name the Dealer")
    dealer.sees("You are the Dealer.")

    host.click("Propose rules")
    (broken := tmp_path / "broken.toml").write_text('[[cards]]\nname = "Cod"')
    host.field("Your own deck").set_input_files(broken)
    host.page.get_by_role("dialog").get_by_role("button", name="Propose").click()
    host.sees('"Cod" must have exactly one of', within="dialog")
    host.excuse("422 (Unprocessable")
    host.check_access()
    broken.write_text('[[cards]]\nname = "Cod"\nrank = 3')
    host.confirm("Propose")
    host.sees("broken.toml has changed since you chose it.", within="dialog")
    host.field("Your own deck").set_input_files(ROOT / "examples/harbour.toml")
    for preset in ("Uno", "Clue", "Happy Families", "Elder Dragons", "One Ring"):
        host.field(preset).check()
    host.page.get_by_role("dialog").get_by_role("button", name="Propose").click()

    rival.sees("a home-made deck of 4")
    rival.sees("It counts from game 1.")
    rival.click("See the cards")
    expect(rival.page.locator("dialog .card")).to_have_count(76)
    rival.confirm("Close")
    rival.click("Dispute")
    dealer.sees(f"Does {ann.name}'s proposal stand?", within=".action-bar")
    dealer.click("Yes")
    rival.sees("Upheld by the Dealer.")
    host.click("Deal now")
    view = ann.wait_for(table, status="playing")
    assert len(view["state"]["add_on_cards"]) == 76
    host.sees("Elder Dragons", within=".terms")
    expect(host.page.locator(".near .pit .card")).to_have_count(2)
    host.check_access()


def test_an_object_offered_in_mid_hand_is_voted_on_after_it_and_a_refusers_value_counts(visit, ann, bob, cat):
    table = seated("vswp", ann, bob, cat)
    owner, voter = (visit(f"#/table/{table}", who) for who in (ann, bob))
    owner.click("Offer an object")
    owner.field("The object").fill("<b>a goat</b>")
    owner.click("Offer it")
    for _ in range(2):
        (ann, bob, cat)[ann.view(table)["to_act"][0]].send(table, "fold")
    voter.sees('offers "<b>a goat</b>". What is it worth?')
    voter.field("Its worth in chips").fill("300")
    voter.click("Refuse")
    cat.send(table, "vote", agree=True, value=200)
    owner.sees("10,250", within=".near")
