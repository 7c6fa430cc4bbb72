"""Names are looked up wherever a player appears, and never logged."""

import json
from secrets import token_hex

from engine.names import player_id
from tests.client import seated
from tests.end_to_end.play import GAME, finish


def rename(player):
    player.name = f"Zoë {token_hex(5)}"
    player.call("PATCH", "/v1/me", json={"name": player.name})


def test_a_rename_shows_in_everything_from_before_it_on_any_node(ann, bob, other_node):
    table, poker = seated(GAME, ann, bob), bob.create("vswp")
    finish(table, ann, bob)
    bob.send(poker, "name_dealer", name=ann.name)
    ann.post(f"/v1/tables/{table}/chat", {"text": "well played"})
    ann.post("/v1/challenges", {"name": bob.name, "settings": {"game": GAME}})
    cup = bob.post("/v1/tournaments", {"game": GAME, "format": "swiss"})["id"]
    ann.post(f"/v1/tournaments/{cup}/commands", {"type": "join"})
    paths = [
        f"/v1/tables/{table}{part}" for part in ("", "/story", "/games", "/chat", "/verification?game=1")
    ]
    paths += [f"/v1/tables/{poker}", f"/v1/tables/{poker}/story", f"/v1/tournaments/{cup}", "/v1/challenges"]
    paths += [f"/v1/players/{bob.id}/games", f"/v1/players/{bob.id}/games?format=csv", "/v1/me/tables"]
    reader, first = bob.via(other_node), ann.name
    assert [path for path in paths if first not in reader.call("GET", path).text] == []

    with reader.live(table, patches=True, story=True) as socket:
        bob.send(table, "sit_out")
        rename(ann)
        ann.call("PATCH", "/v1/me", json={"bot": True})
        ann.send(table, "sit_out")
        bob.send(table, "sit_in")
        view = socket.wait_for(
            lambda view: view["seats"][0]["automated"] and view["seats"][0]["name"] == ann.name
        )
    assert view["last_result"]["players"][0]["name"] == ann.name
    texts = {path: reader.call("GET", path).text for path in paths}
    assert [path for path, text in texts.items() if first in text or ann.name not in text] == []


def test_a_newcomer_is_named_in_the_very_update_that_seats_them(ann, bob, other_node):
    table = seated(GAME, ann, seats=3)
    with ann.via(other_node).live(table, patches=True, story=True) as socket:
        bob.send(table, "sit", buy_in=100)
        view = socket.wait_for(lambda view: len(view["seats"]) == 2)
    assert [seat["name"] for seat in view["seats"]] == [ann.name, bob.name]
    assert socket.frames[-1]["story"][0]["parts"][0]["text"] == bob.name


def test_no_record_holds_a_name_and_an_exports_header_has_everyones(ann, bob, cat):
    table = seated(GAME, ann, cat, bob, seats=4)
    cat.send(table, "leave")
    ann.send(table, "start")
    finish(table, ann, bob)
    rename(cat)
    header, records = ann.export(table)
    assert header["names"] == {one.id: one.name for one in (ann, bob, cat)}
    assert ann.export(table, game=1)[0]["names"].items() >= {ann.id: ann.name, bob.id: bob.name}.items()
    logged = json.dumps([records, ann.get("/v1/me/events")])
    assert ann.id in logged
    assert "player " not in logged


def test_an_id_does_not_follow_from_a_name(anyone):
    assert (ann := anyone.register()).id != player_id(ann.name)
