from secrets import token_hex

from playwright.sync_api import expect

from tests.browser.play import finished, on_turn, play_out
from tests.browser.visitor import MOVES, PHONE
from tests.client import seated


def test_a_newcomer_makes_a_move_with_the_second_click(visit):
    visitor = visit()
    visitor.click("Play now against bots")
    visitor.click("Build")
    visitor.sees("Choose a card to discard.")
    visitor.sees("9,000 ISK", within=".purse")


def test_a_table_is_made_from_the_schema_and_a_friend_invited_and_watched(visit, anyone):
    host, name = visit(), f"Friday {token_hex(4)}"
    host.page.get_by_role("region", name="Vidrasso").get_by_role("button", name="Make a table").click()
    host.field("Table name").fill(name)
    host.field("Stake").fill("25")
    host.field("Set-aside card").select_option("gift")
    host.field("Time for a move").select_option("No clock")
    host.click("Make the table")
    host.click("Invite")
    link = host.copies_link()

    friend = visit(link, screen=PHONE)
    friend.click("Sit here")
    friend.field("Your name").fill(f"Friend of {name}")
    friend.click("Sit down")
    host.sees(f"Friend of {name}", within=".far-side")
    expect(friend.page.locator(".near .fan .marked")).to_have_count(8)
    view = anyone.view(link.rpartition("/")[2])
    assert view["options"] == {"stake": 25, "target": 300, "set_aside": "gift", "trump_choice": "fixed"}
    assert (view["escrow"], view["turn_ms"]) == (50, None)

    watcher = visit()
    watcher.page.get_by_role("link", name=f"Watch: {name}").click()
    expect(watcher.page.get_by_role("img", name="8 cards face down")).to_have_count(2)
    expect(watcher.page.locator(MOVES)).to_have_count(0)


def test_a_name_that_is_taken_is_explained(visit, ann):
    visitor = visit()
    visitor.field("Your name").fill(ann.name)
    visitor.click("Keep this name")
    visitor.sees("name", within="#toast")
    expect(visitor.field("Your name")).to_have_value(ann.name)
    visitor.excuse("409 (Conflict)")


def test_a_login_is_carried_to_another_device_once_accepted_there(visit, ann, bob):
    desk = visit(player=ann)
    desk.click(ann.name)
    desk.click("Use another device")
    phone = visit(desk.copies_link(), bob, PHONE)
    phone.sees(f"This browser will forget {bob.name}")
    assert phone.page.url.endswith("#/login")
    assert phone.token == bob.token
    phone.page.reload()
    phone.sees(f"Play here as {ann.name}")
    phone.check_access()
    phone.click("Sign in")
    phone.sees(ann.name, within=".purse")
    assert phone.token != ann.token


def test_an_empty_wallet_claims_the_grant(visit, ann, bob):
    everything = ann.balance
    table = seated("vidrasso", ann, bob, buy_in=everything, options={"stake": everything})
    ann.send(table, "leave")
    ann.wait_for(table, lambda view: len(view["seats"]) == 1)
    visitor = visit(player=ann)
    visitor.click("Claim today's ISK")
    visitor.sees("1,000 ISK", within=".purse")
    expect(visitor.button("Claim today's ISK")).to_have_count(0)


def test_history_is_found_by_name_and_leads_to_a_replay(visit, ann, bob):
    finished("videtwolle", ann, bob)
    visitor = visit()
    visitor.field("Player's name").fill(ann.name)
    visitor.click("Look up")
    visitor.sees(f"against {bob.name}")
    visitor.field("On this day").fill("2001-01-01")
    visitor.sees("No finished games.")
    visitor.field("On this day").fill("")
    visitor.page.get_by_role("link", name="Replay").click()
    visitor.sees("has no receipt to compare")


def test_a_long_name_made_of_markup_stays_text_and_fits_a_phone(visit, anyone, ann):
    markup = "<img src=x onerror=alert(1)>" + token_hex(18)
    eve = anyone.register(markup)
    table = on_turn("videtwolle", eve, ann, name=markup)
    visitor = visit(f"#/table/{table}", eve, PHONE)

    def check(*places):
        for place in places:
            visitor.sees(markup, within=place)
        expect(visitor.page.locator("img")).to_have_count(1)  # the logo
        visitor.check_width()

    check("h1", ".purse", ".near .plate", ".commentary")
    play_out(table, eve, ann)
    for address, places in {
        f"#/replay/{table}/1?at=999": [".legend", ".timeline select", ".commentary"],
        f"#/player/{eve.id}": ["h1"],
        f"#/player/{ann.id}": [".listing"],
        "#/": ["[data-key='Your seats']"],
        f"#/login/{eve.token}": ["h1"],
    }.items():
        visitor.go(address)
        check(*places)


def test_the_security_policy_stops_markup_from_ever_being_parsed(visit):
    visitor = visit()
    parse = "try { document.body.innerHTML = '<b></b>'; 'parsed' } catch (error) { error.name }"
    assert visitor.page.evaluate(parse) == "TypeError"
    assert any("TrustedHTML" in complaint for complaint in visitor.complaints)
    visitor.excuse("TrustedHTML")


def test_a_partial_list_says_so_and_a_guest_gets_a_name_that_can_be_checked(visit):
    visitor, refused_names = visit(screen=PHONE), []
    visitor.excuse("503")

    def as_partial(route):
        route.fulfill(json=route.fetch().json() | {"partial": True})

    def refuse_the_first_name(route):
        name = route.request.post_data_json["name"]
        if refused_names and name not in refused_names:
            return route.continue_()
        refused_names.append(name)
        return route.fulfill(status=503, json={"code": "unavailable", "detail": "Choose another name."})

    visitor.sees("Pull up a chair")
    assert visitor.page.locator(".partial").count() == 0
    visitor.page.route("**/v1/tables?*", as_partial)
    visitor.page.route("**/v1/players", refuse_the_first_name)
    visitor.click("Keep this name")
    visitor.sees("some tables and tournaments may be missing")
    assert (len(refused_names), bool(visitor.token)) == (1, True)
    visitor.check_access()
    visitor.page.unroute_all(behavior="ignoreErrors")
