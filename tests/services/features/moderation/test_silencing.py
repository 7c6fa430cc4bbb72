"""A silenced player can play, but can put no words in front of anyone."""

from typing import Annotated, Literal

import pytest
from msgspec import Struct

from engine.game import NOT_FREE_TEXT, Move, TypedCard
from engine.table.hosting import registry
from services.features.accounts import acts, moderators, players
from services.features.tables import free_text
from tests.client import refused, seated
from tests.end_to_end.play import GAME, dealt, finish
from tests.services.in_process import Routes

HOME_MADE = {"add_ons": [[{"name": "Rude", "rank": 3}]]}


def silence(operator, player):
    operator.put(f"/v1/operator/silenced/{player.id}")


def tournament(player, **terms):
    return player.post("/v1/tournaments", {"game": "vswp", "format": "knockout", **terms})


def test_a_silenced_player_can_write_nothing(operator, ann, bob):
    table = seated("vswp", bob, ann, seats=3)
    offer = {"name": ann.name, "settings": {"game": GAME}}
    bob.post("/v1/challenges", offer)
    silence(operator, bob)
    assert [one["status"] for one in ann.get("/v1/challenges")["items"]] == ["cancelled"]
    for attempt in (
        lambda: bob.post(f"/v1/tables/{table}/chat", {"text": "Rude"}),
        lambda: bob.call("PATCH", "/v1/me", json={"name": f"Rude {bob.name}"}),
        lambda: bob.post("/v1/challenges", offer),
        lambda: bob.create(GAME, name="Rude"),
        lambda: bob.create("vswp", options=HOME_MADE),
        lambda: bob.create(GAME, invited=["Rude"]),
        lambda: tournament(bob, name="Rude"),
        lambda: tournament(bob, options=HOME_MADE),
        lambda: bob.send(table, "propose_rules", options=HOME_MADE),
        lambda: bob.send(table, "drink", kind="whiskey", name="Rude"),
        lambda: bob.send(table, "offer_object", name="Rude"),
        lambda: bob.send(table, "declare", gesture="Rude"),
        lambda: bob.send(table, "reveal_entropy", entropy="Rude"),
        lambda: bob.send(table, "bar", player="Rude"),
        lambda: bob.post(f"/v1/players/{ann.id}/reports", {"text": "Rude"}),
    ):
        with refused(403, "silenced"):
            attempt()
    operator.delete(f"/v1/operator/silenced/{bob.id}")
    bob.send(table, "drink", kind="whiskey", name="Islay")


def test_a_silenced_player_still_plays(operator, ann, bob, cat):
    silence(operator, bob)
    finish(*dealt(bob, ann))
    tournament(bob, options={"add_ons": ["uno"], "jokers": True})
    table = seated("vswp", ann, bob, seats=3, options=HOME_MADE)
    bob.send(table, "drink", kind="whiskey")
    bob.send(table, "propose_rules", options={"add_ons": [*HOME_MADE["add_ons"], "clue"]})
    bob.send(bob.create("vswp"), "name_dealer", name=cat.name)
    offer = ann.post("/v1/challenges", {"name": bob.name, "settings": {"game": GAME}})
    assert bob.post(f"/v1/challenges/{offer['id']}/accept", {})["table"]


def test_a_silence_reaches_an_open_socket_on_another_node(service, operator, ann, bob):
    table = seated("vswp", ann, bob, seats=3)
    with bob.via(service.apis[1].url).live(table) as socket:
        socket.play("drink", kind="whiskey", name="Islay")
        silence(operator, bob)
        # The other node hears of the silence before it hears of a later commit.
        socket.reach(ann.send(table, "sit_out")["seq"])
        with refused(403, "silenced"):
            socket.play("drink", kind="whiskey", name="Rude")


class Note(Struct, frozen=True):
    lines: dict[str, list[str]]


class Lay(Move, frozen=True):
    card: TypedCard
    pile: Literal["left", "right"]
    call: Annotated[str, NOT_FREE_TEXT]
    note: Note | None = None


def test_any_string_of_any_games_move_is_free_text_unless_its_type_says_otherwise():
    assert free_text.in_command(Lay("RP1", "left", "snap", id="a1")) == set()
    assert free_text.in_command(Lay("RP1", "left", "snap", Note({"You": ["Fool"]}))) == {"you", "fool"}


def test_our_games_have_free_text_only_in_moves_that_a_player_can_do_without():
    ours = (game for game in registry.games() if game.id in ("videtwolle", "vidrasso", "vswp"))
    wordy = {move.TYPE for game in ours for move in game.moves if free_text._text_fields(move)}
    assert wordy == {"declare", "drink", "offer_object"}


@pytest.mark.parametrize("is_former", [False, True])
def test_a_name_that_is_taken_away_shows_nowhere(is_former, operator, ann, bob):
    table, insult = seated(GAME, ann, bob, seats=3), f"Rude {bob.name}"
    bob.call("PATCH", "/v1/me", json={"name": insult})
    if is_former:
        bob.call("PATCH", "/v1/me", json={"name": f"Polite {bob.name}"})
    name = operator.post(f"/v1/operator/names/{bob.id}/remove", {"name": insult} if is_former else {})["name"]
    profile = ann.get(f"/v1/players/{bob.id}/profile")
    assert name.startswith("Polite" if is_former else "Player ")
    assert (profile["name"], profile["former_names"]) == (name, [bob.name])
    assert ann.view(table)["seats"][1]["name"] == name


@pytest.mark.anyio
async def test_a_moderator_acts_on_members_but_not_on_staff_and_it_is_recorded(cluster):
    context, routes = cluster.context, Routes(cluster)
    logins = [await players.register(context, name) for name in ("Ann", "Bob", "Cat")]
    (ann, anns), (bob, bobs), (cat, cats) = logins
    table = await cluster.table(bob)
    for moderator in ann, cat:
        await moderators.set_moderator(context, moderator.id, True)

    async def acts_on(writer, token, reporter):
        chat = f"/v1/tables/{table}/chat"
        said = (await routes.request("POST", chat, {"text": "Rude"}, token=token)).json()["id"]
        await routes.request("PUT", f"{chat}/{said}/report", token=reporter)
        shown = [one["player"] for one in (await routes.get("/v1/operator/reports", token=anns))["items"]]
        attempts = (
            ("PUT", f"/v1/operator/silenced/{writer.id}"),
            ("PUT", f"/v1/tables/{table}/silenced/{writer.id}"),
            ("DELETE", f"{chat}/{said}"),
            ("DELETE", f"/v1/operator/reports/{said}"),
            ("POST", f"/v1/operator/names/{writer.id}/remove"),
        )
        return shown, {(await routes.request(*one, token=anns, reason="Why")).status_code for one in attempts}

    assert await acts_on(cat, cats, bobs) == ([], {403})
    assert await acts_on(bob, bobs, cats) == ([bob.id], {200, 204})
    recorded = await acts.about(context, ann.id)
    whats = ["silence", "silence", "delete_message", "dismiss_report", "remove_name"]
    assert [(one.what, one.player, one.reason) for one in recorded] == [
        (what, bob.id, "Why") for what in whats
    ]

    await routes.request("PUT", f"/v1/operator/silenced/{ann.id}")
    lifting = await routes.refusal("DELETE", f"/v1/operator/silenced/{bob.id}", token=anns, reason="Rude")
    assert lifting == (403, "silenced")


def test_a_report_is_about_a_player_and_says_who_made_it(operator, ann, bob, cat):
    def reports():
        return [one for one in operator.get("/v1/operator/reports")["items"] if one["player"] == bob.id]

    table, path = seated(GAME, ann, bob, seats=3), f"/v1/players/{bob.id}/reports"
    evidence = {"table": table, "message": bob.post(f"/v1/tables/{table}/chat", {"text": "Rude"})["id"]}
    ann.put(f"/v1/me/muted/{bob.id}")
    for _ in range(2):
        ann.post(path, {"text": "He stalls"})
    cat.post(path, evidence)
    for player, wrong in ((bob, {}), (ann, {"table": table})):
        with refused(422, "invalid_request"):
            player.post(path, wrong)
    with refused(422, "invalid_request"):
        ann.post(f"/v1/players/{cat.id}/reports", evidence)
    first, second = reports()
    assert (first["by_name"], first["name"], first["text"], first["message"]) == (
        ann.name,
        bob.name,
        "He stalls",
        None,
    )
    assert (second["by"], second["message"]["text"]) == (cat.id, "Rude")
    for report in first, second:
        operator.delete(f"/v1/operator/reports/{report['id']}")
    assert reports() == []
