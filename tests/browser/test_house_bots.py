"""The house's bots are offered only where they would sit."""

from playwright.sync_api import expect

from tests.browser.visitor import PHONE, Visitor
from tests.client import Client, seated
from tests.processes import Api


def test_add_a_bot_comes_and_goes_with_a_proposal_that_is_too_dear_for_one(visit, ann, bob):
    table = seated("vswp", ann, bob, seats=4, buy_in=3000, options={"stake": 2500})
    assert ann.get(f"/v1/tables/{table}/bots") == {"items": ["strong"]}
    visitor = visit(f"#/table/{table}", ann, PHONE)
    expect(visitor.button("Add a bot")).to_have_count(1)
    with visitor.page.expect_response("**/bots*") as asked:
        [proposal] = bob.send(table, "propose_rules", options={"stake": 2501})["rule_book"]["proposals"]
    assert asked.value.json() == {"items": []}
    expect(visitor.button("Add a bot")).to_have_count(0)
    bob.send(table, "withdraw_proposal", proposal=proposal["id"])
    visitor.click("Add a bot")
    ann.wait_for(table, lambda view: len(view["seats"]) == 3)


def test_the_lobby_offers_bots_only_under_the_operators_cap(profiles, redis_url):
    with Api(redis_url, env={"CROUPIER_MAX_BOT_STAKE": "10"}) as api:
        ann = Client(api.url).register()
        visitor = Visitor(profiles, api.url, ann, PHONE)
        visitor.page.clock.install()
        visitor.go("")
        expect(visitor.page.get_by_role("button", name="Play with people")).to_have_count(3)
        expect(visitor.page.get_by_role("button", name="Play now against bots")).to_have_count(1)
        for stake, offers in (50, 0), (10, 1):
            ann.post("/v1/me/seek", {"game": "videtwolle", "stake": stake})
            visitor.sees(f"for {stake} ISK, near your rating")
            visitor.page.clock.fast_forward(21_000)
            visitor.sees("Nobody else is waiting")
            expect(visitor.button("Play bots instead")).to_have_count(offers)
        visitor.leave()
