"""An action whose effect is out of sight, or is only that something vanishes, says that it was done."""

from playwright.sync_api import expect

from tests.browser.visitor import PHONE
from tests.client import seated


def is_told(visitor, text):
    visitor.sees(text, within="#toast")


def challenge(player, opponent):
    player.post("/v1/challenges", {"name": opponent.name, "settings": {"game": "videtwolle"}})


def test_sending_cancelling_and_declining_a_challenge_and_muting_its_sender(visit, ann, bob, cat):
    visitor = visit(player=ann, screen=PHONE)
    visitor.field("Player's name").fill(bob.name.upper())
    visitor.click("Challenge a player")
    visitor.confirm("Challenge")
    is_told(visitor, f"You have challenged {bob.name}.")
    visitor.click("Cancel")
    is_told(visitor, f"You have cancelled your challenge to {bob.name}.")
    challenge(bob, ann)
    visitor.click("Decline")
    is_told(visitor, f"You have declined the challenge from {bob.name}.")
    challenge(cat, ann)
    visitor.press(visitor.page.locator(".listing li", has_text=cat.name).get_by_role("button", name="Mute"))
    is_told(visitor, f"{cat.name} is muted.")
    assert ann.get("/v1/me")["muted"] == [cat.id]
    visitor.click("Undo")
    is_told(visitor, f"{cat.name} is no longer muted.")
    assert ann.get("/v1/me")["muted"] == []


def test_reporting_silencing_and_muting_in_chat_and_unmuting_under_the_account(visit, ann, bob):
    table = seated("videtwolle", ann, bob, seats=3)
    bob.post(f"/v1/tables/{table}/chat", {"text": "Hurry up"})
    visitor = visit(f"#/table/{table}", ann)
    speaker = visitor.page.locator(".speaker")
    for action, told in {
        "Report": "reported that message",
        "Silence": f"{bob.name} can't speak at this table",
        "Mute": f"{bob.name} is muted.",
    }.items():
        visitor.press(speaker)
        visitor.confirm(action)
        is_told(visitor, told)
    expect(speaker).to_have_count(0)
    assert ann.get(f"/v1/tables/{table}/chat")["silenced"] == [bob.id]
    visitor.click("Undo")
    visitor.sees("Hurry up", within=".chat")

    ann.put(f"/v1/me/muted/{bob.id}")
    visitor.go("#/account").click("Unmute")
    is_told(visitor, f"{bob.name} is no longer muted.")
    expect(visitor.button("Unmute")).to_have_count(0)
    visitor.click("Undo")
    visitor.sees(bob.name, within="[data-key='Muted players']")
