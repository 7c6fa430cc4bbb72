import pytest
from websockets.exceptions import ConnectionClosed

from engine.table.hosting import registry
from tests.client import Client, refused, seated
from tests.end_to_end.play import GAME, dealt, finish
from tests.processes import croupier


def verdict(client, table, game):
    return client.get(f"/v1/tables/{table}/verification", game=game)


def test_a_player_is_forbidden_what_the_operator_may_do(ann, bob):
    table, *_ = dealt(ann, bob)
    for command in ("pause", "resume", "void"):
        with refused(403, "not_operator"):
            ann.send(table, command)
    for route, body in ("grants", {"amount": 1}), ("revoke", {}):
        with refused(403, "not_operator"):
            ann.post(f"/v1/players/{bob.id}/{route}", body)
        with refused(401, "unauthorized"):
            Client(ann.url, token="a guess").post(f"/v1/players/{bob.id}/{route}", body)


def test_a_paused_game_keeps_its_secrets_resumes_and_verifies(operator, anyone, ann, bob):
    table, lead, other = dealt(ann, bob, turn_ms=600_000)
    deadline = ann.view(table)["deadline"]
    paused = operator.send(table, "pause", id="once")
    assert (paused["status"], paused["you"]) == ("paused", None)
    assert operator.send(table, "pause", id="once")["seq"] == paused["seq"]
    assert table in [view["id"] for view in anyone.items("/v1/tables", status="paused")]
    assert operator.export(table) == anyone.export(table)
    with refused(403, "secret"):
        operator.view(table, seat=0)
    with refused(409, "table_paused"):
        lead.send(table, "ready")
    resumed = operator.send(table, "resume")
    [record] = anyone.records(table, "table_resumed")
    assert resumed["deadline"] == deadline + record["data"]["paused_ms"]
    assert verdict(anyone, table, 1)["ok"]
    ended = finish(table, lead, other)
    assert verdict(anyone, table, 1)["judged_through"] >= ended["seq"]
    assert "An operator pauses" in str(anyone.get(f"/v1/tables/{table}/story"))


@pytest.mark.parametrize("game", [game.id for game in registry.games()])
def test_a_voided_game_is_refunded_and_verifies(game, operator, anyone, ann, bob):
    table = seated(game, ann, bob)
    operator.send(table, "void")
    view = anyone.wait_for(table, status="waiting")
    assert (view["last_result"]["reason"], view["escrow"]) == ("voided", 0)
    assert [seat["stack"] for seat in view["seats"]] == [1000, 1000]
    assert verdict(anyone, table, 1)["judged_through"] == view["seq"]


def test_the_books_balance_after_a_void_with_escrow_carried(service, operator, ann, bob):
    table = seated(GAME, ann, bob, buy_in=10_000, pause_ms=0)
    while (view := ann.wait_for(table, status="playing"))["escrow"] == 20:  # until a game has no winner
        finish(table, *((ann, bob) if view["state"]["lead"] == 0 else (bob, ann)))
    ann.send(table, "close")
    operator.send(table, "void")
    ann.wait_for(table, status="closed")
    assert [record["data"]["amount"] for record in ann.records(table, "escrow_refunded")] == [10] * 4
    ledger = croupier("ledger", "--redis-url", service.redis.url)
    assert ledger.returncode == 0, ledger.stdout


def test_a_grant_is_made_once_for_each_key(service, operator, ann):
    route = f"/v1/players/{ann.id}/grants"
    assert operator.post(route, {"amount": 7}, key="k")["balance"] == 10_007
    assert operator.via(service.apis[1].url).post(route, {"amount": 7}, key="k")["balance"] == 10_007
    with refused(409, "id_reused"):
        operator.post(route, {"amount": 8}, key="k")
    with refused(422, "invalid_request"):
        operator.post(route, {"amount": -1})
    with refused(404, "not_found"):
        operator.post("/v1/players/0123456789abcdef/grants", {"amount": 1})
    operator.post(route, {"amount": 7})
    assert ann.balance == 10_014


@pytest.mark.parametrize("node", [0, 1])
def test_a_revoked_token_stops_working_everywhere_and_its_replacement_works(node, service, operator, ann):
    table, there = ann.create(GAME), ann.via(service.apis[node].url)
    with there.live(table) as socket:
        replacement = operator.post(f"/v1/players/{ann.id}/revoke", b"")
        with refused(401, "unauthorized"):
            socket.receive("update")
        with pytest.raises(ConnectionClosed, match="1008"):
            socket.receive("update")
    with refused(401, "unauthorized"):
        there.get("/v1/me")
    assert Client(there.url, **replacement).balance == 10_000


def test_bots_play_alone_at_the_operators_table(operator, anyone):
    table = operator.create(GAME, seats=3, pause_ms=0)
    with refused(401, "unauthorized"):
        operator.send(table, "sit", buy_in=10)
    for _ in range(2):
        bot = operator.send(table, "add_bot", level="random")["seats"][0]["player"]
    with refused(409, "not_a_person"):
        operator.post(f"/v1/players/{bot}/revoke", b"")
    assert operator.send(table, "start")["exhibition"]
    operator.send(table, "close")
    anyone.wait_for(table, status="closed")
    assert verdict(anyone, table, 1)["games"] == 1
