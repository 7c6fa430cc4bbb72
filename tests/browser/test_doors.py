"""A club that admits by invitation, as its operator, a member and a newcomer see it on a phone."""

from urllib.parse import quote

from playwright.sync_api import expect

from tests.browser.visitor import SHORT_PHONE
from tests.client import OPERATOR_TOKEN, WITH_OPERATOR, Client
from tests.processes import Api

PASSWORD, NEW_PASSWORD = "plum kettle harbour", "quiet lantern orchard"


def looks_right(visitor):
    visitor.check_access()
    visitor.check_clipping()


def open_tab(visitor, name):
    visitor.press(visitor.page.locator(".staff-tabs").get_by_role("link", name=name))


def test_from_the_operators_invitation_to_a_friends_seat_and_a_forgotten_password(visit, redis_url):
    with Api(redis_url, env=WITH_OPERATOR | {"CROUPIER_REGISTRATION": "invited"}) as api:
        operator = visit(f"/operator#token={quote(OPERATOR_TOKEN)}", screen=SHORT_PHONE, via=api.url)
        open_tab(operator, "Doors")
        operator.click("Invite")
        looks_right(operator)
        operator.confirm("Make a link")
        invitation = operator.copies_link()

        ann = visit("/#/leaderboard", screen=SHORT_PHONE, via=api.url)
        ann.sees("This club is by invitation")
        looks_right(ann)
        ann.go(invitation).sees("Join the club")
        assert ann.page.url == f"{api.url}/#/join"
        looks_right(ann)
        ann.field("Name").fill("Ann")
        ann.field("Password").fill(PASSWORD)
        ann.click("Join")
        ann.confirm("I have kept it")
        expect(ann.page).to_have_url(f"{api.url}/#/")

        host = Client(api.url, token=ann.token)
        table = host.post("/v1/tables", {"game": "videtwolle", "seats": 2, "turn_ms": None})["id"]
        host.send(table, "sit", buy_in=100)
        ann.go(f"/#/table/{table}").click("Invite")
        ann.sees("2 newcomers", within="dialog")
        looks_right(ann)
        to_table = ann.copies_link()

        bob = visit(invitation, screen=SHORT_PHONE, via=api.url)
        bob.excuse("status of 403")
        bob.excuse("status of 401")  # the reset ends his old token, perhaps while a request is under way
        bob.field("Name").fill("Bob")
        bob.click("Join")
        bob.sees("That invitation has been used up", within="#toast")
        bob.go(to_table).sees("You're invited to a table")
        bob.field("Name").fill("Bob")
        bob.click("Join")
        expect(bob.page).to_have_url(f"{api.url}/#/table/{table}")
        bob.sees("Ann")
        guest = Client(api.url, token=bob.token)
        guest.send(table, "sit", buy_in=100)
        bob.sees("Game 1", within=".commentary")
        ann.go(to_table)
        expect(ann.page).to_have_url(f"{api.url}/#/table/{table}")

        staff, bobs_id = Client(api.url, token=OPERATOR_TOKEN), guest.get("/v1/me")["id"]
        staff.post(f"/v1/players/{bobs_id}/ban", {})
        bob.sees("You are banned")
        open_tab(operator, "Members")
        operator.press(operator.page.locator("button.member", has_text="Bob"))
        operator.sees("Invited by Ann", within="dialog")
        operator.click("Make a reset link")
        operator.click("Yes, make a reset link")
        reset = operator.copies_link()
        operator.confirm("Done")
        open_tab(operator, "Doors")
        operator.sees("Banned Bob")
        crowd = staff.post("/v1/operator/invitations", {"uses": 6})["code"]
        for number in range(6):
            Client(api.url).post("/v1/players", {"name": f"Newcomer {number}", "invitation": crowd})
        open_tab(operator, "Members")
        open_tab(operator, "Doors")
        operator.sees("Admitted 6 players")
        expect(operator.page.get_by_text("Newcomer 5")).to_be_hidden()
        operator.resize({"width": 320, "height": 553})
        looks_right(operator)
        operator.click("Revoke")
        operator.confirm("Revoke")
        operator.sees("Revoked · 1 of 2 used")

        bob.go(reset).sees("Choose a new password")
        assert bob.page.url == f"{api.url}/#/reset"
        looks_right(bob)
        bob.field("New password").fill(NEW_PASSWORD)
        bob.click("Save and sign in")
        bob.sees("You sign in as Bob", within="dialog")
        bob.confirm("I have kept it")
        bob.sees("You are banned")
        bob.leave()

        staff.post(f"/v1/players/{bobs_id}/unban", {})
        bob = visit(f"/#/table/{table}", screen=SHORT_PHONE, via=api.url)
        bob.field("Name").fill("Bob")
        bob.field("Password").fill(NEW_PASSWORD)
        bob.click("Sign in")
        bob.sees("Ann")
        for visitor in (operator, ann, bob):
            visitor.leave()
        assert not any(link.split("/")[5] in api.output for link in (invitation, to_table, reset))
