"""The story over HTTP, and `croupier replay` against what the service itself shows."""

import json
import random

import pytest
from typer.testing import CliRunner

from services.cli import app
from tests.client import refused, seated

SHORT = {"videtwolle": {"build_cap": 2}, "vidrasso": {"target": 1}, "vswp": {"max_hands": 2, "ante": 5}}


def story(client, table, **query):
    return client.get(f"/v1/tables/{table}/story", **query)


def told(client, table, kind=None, **query):
    items = story(client, table, **query)["items"]
    return ["".join(part["text"] for part in item["parts"]) for item in items if kind in (None, item["kind"])]


def finish(table, *players):
    for player in players:
        player.send(table, "ready")
    players[0].wait_for(table, status="waiting")


def test_secrets_are_told_as_they_were_known_or_as_they_are_open_now(anyone, ann, bob):
    table = seated("videtwolle", ann, bob)
    anns, bobs = (f"{p.name} is dealt {' '.join(p.view(table)['you']['hand'])}." for p in (ann, bob))
    not_anns, not_bobs = (f"{player.name} is dealt five cards." for player in (ann, bob))
    for query in {}, {"all": True}, {"seat": 0}:
        assert told(ann, table, "deal", **query) == [anns, not_bobs]
        assert told(anyone, table, "deal", **query) == [not_anns, not_bobs]
    assert told(ann, table, "deal", seat=1) == [not_anns, not_bobs]
    before = told(anyone, table, "fairness", all=True)

    finish(table, ann, bob)
    assert told(ann, table, "deal") == [anns, not_bobs]
    assert told(ann, table, "deal", seat=1) == told(anyone, table, "deal", seat=1) == [not_anns, bobs]
    assert told(anyone, table, "deal", all=True) == [anns, bobs]
    seed = anyone.records(table, "game_started")[0]["secret"]["data"]["seed"]
    assert seed in " ".join(told(anyone, table, all=True))
    assert seed not in " ".join(before + told(ann, table) + told(ann, table, seat=0))


def test_a_newcomer_to_a_seat_is_not_told_its_last_sitters_cards_as_their_own(ann, bob, cat):
    table = seated("videtwolle", ann, bob)
    finish(table, ann, bob)
    bob.send(table, "leave")
    cat.send(table, "sit", buy_in=100)
    assert told(cat, table, "deal") == [f"{player.name} is dealt five cards." for player in (ann, bob)]


def test_pages_of_any_size_from_any_node_make_the_same_story(ann, bob, other_node):
    table = seated("videtwolle", ann, bob)
    finish(table, ann, bob)
    whole, items, page = story(ann, table), [], {"through": 0, "more": True}
    readers = random.Random(0)
    while page["more"]:
        page = story(readers.choice([ann, ann.via(other_node)]), table, after=page["through"], limit=3)
        items += page["items"]
    assert (items, page["through"]) == (whole["items"], ann.view(table)["seq"])
    assert story(ann, table, after=9999) == {"items": [], "through": whole["through"], "more": False}


def test_a_story_that_cannot_be_told_is_refused(ann):
    table = ann.create("videtwolle", seats=2)
    with refused(404, "not_found"):
        story(ann, table, seat=2)
    with refused(404, "not_found"):
        story(ann, "abc123")
    with refused(422, "invalid_request"):
        story(ann, table, seat=0, all=True)


@pytest.mark.parametrize("game", SHORT)
def test_an_offline_replay_agrees_with_the_service(game, anyone, ann, bob):
    rng, players = random.Random(game), [ann, bob]
    table = seated(game, *players, options=SHORT[game], pause_ms=0)
    view = ann.view(table)
    while not view["last_result"]:
        mover = players[view["to_act"][0]]
        mover.send(table, **rng.choice(mover.view(table)["you"]["legal"]))
        view = ann.wait_for(table, lambda view: view["to_act"] or view["last_result"])
    ann.wait_for(table, lambda view: view["game_number"] == 2 or view["status"] == "waiting")
    log = anyone.call("GET", f"/v1/tables/{table}/export", params={"game": 1}).content
    head = json.loads(log.splitlines()[0])["head"]["seq"]

    def replay(*options):
        run = CliRunner().invoke(app, ["replay", "-", *map(str, options)], input=log, catch_exceptions=False)
        assert run.exit_code == 0
        return run.stdout

    for at in rng.sample(range(view["last_result"]["first_seq"], head), 6):
        for seat in 0, 1:
            served = anyone.call("GET", f"/v1/tables/{table}", params={"at": at, "seat": seat}).text
            assert replay("--json", "--at", at, "--seat", seat) == served + "\n"
    assert json.loads(replay("--json")) == anyone.view(table, at=head)
    of_game_1 = [line for line in told(bob, table, limit=head) if "seed of game 2" not in line]
    assert [line[34:] for line in replay("--seat", 1).splitlines()] == of_game_1
