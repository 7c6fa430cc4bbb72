"""The operator's tools for tables and players that are a nuisance."""

import pytest
from websockets.exceptions import ConnectionClosed

from tests.client import Client, refused, seated
from tests.end_to_end.play import GAME, dealt, finish
from tests.processes import croupier, eventually


def in_lobby(anyone, table, **query):
    return table in [view["id"] for view in anyone.get("/v1/tables", **query)["items"]]


def test_only_the_operator_has_these_tools(ann, bob):
    table = seated(GAME, ann, bob)
    with refused(403, "not_operator"):
        ann.send(table, "unlist")
    for route in ("ban", "unban"):
        with refused(403, "not_operator"):
            ann.post(f"/v1/players/{bob.id}/{route}", b"")
    for route in (f"players/{bob.id}", "operator/health", "operator/tables", f"operator/tables/{table}"):
        with refused(403, "not_operator"):
            ann.get(f"/v1/{route}")
        with refused(401, "unauthorized"):
            Client(ann.url).get(f"/v1/{route}")


def test_closing_a_paused_table_frees_its_stacks_and_the_books_balance(service, operator, ann, bob):
    table, *_ = dealt(ann, bob)
    operator.send(table, "pause")
    operator.send(table, "unlist")
    operator.send(table, "close")
    eventually(lambda: (ann.balance, bob.balance) == (10_000, 10_000), "the stacks to come home")
    assert ann.get(f"/v1/tables/{table}/verification", game=1)["ok"]
    assert "on an operator's order" in str(ann.get(f"/v1/tables/{table}/story"))
    for command in ("ledger", "rebuild"):
        run = croupier(command, "--redis-url", service.redis.url)
        assert run.returncode == 0, run.stdout


def test_a_kicked_players_stack_is_home_when_the_operator_has_the_reply(operator, ann, bob):
    table = seated(GAME, ann, bob, seats=3)
    operator.send(table, "pause")
    assert [seat["player"] for seat in operator.send(table, "kick", seat=1)["seats"]] == [ann.id]
    assert bob.balance == 10_000


def test_an_unlisted_table_leaves_the_lobby_open_or_closed_and_plays_on(operator, anyone, ann, bob):
    (playing, *order), closed = dealt(ann, bob), ann.create(GAME)
    ann.send(closed, "close")
    assert in_lobby(anyone, playing)
    assert in_lobby(anyone, closed, status="closed")
    for table in (playing, closed):
        assert not operator.send(table, "unlist")["listed"]
    finish(playing, *order)
    assert not in_lobby(anyone, playing)
    assert not in_lobby(anyone, closed, status="closed")
    assert anyone.get(f"/v1/players/{ann.id}/games")["items"] == []


@pytest.mark.parametrize("node", [0, 1])
def test_a_banned_player_is_shut_out_everywhere_and_keeps_their_isk(node, service, operator, ann):
    table, there = seated(GAME, ann, seats=2), ann.via(service.apis[node].url)
    with there.live(table) as socket:
        banned = operator.post(f"/v1/players/{ann.id}/ban", b"")
        with refused(403, "banned"):
            socket.receive("accepted")  # an update may come first, as a worker frees the seat
        with pytest.raises(ConnectionClosed, match="1008"):
            socket.receive("update")
    eventually(lambda: not operator.get(f"/v1/players/{ann.id}")["tables"], "the seat to be freed")
    again = operator.post(f"/v1/players/{ann.id}/ban", b"")
    assert (banned["banned"], again["balance"], operator.view(table)["seats"]) == (True, 10_000, [])
    for attempt in (lambda: there.balance, lambda: there.create(GAME), lambda: there.send(table, "leave")):
        with refused(403, "banned"):
            attempt()
    with refused(403, "banned"), there.live(table):
        pass
    with refused(403, "banned"):
        Client(ann.url, **operator.post(f"/v1/players/{ann.id}/revoke", b"")).get("/v1/me")
    assert not operator.post(f"/v1/players/{ann.id}/unban", b"")["banned"]
    assert Client(there.url, **operator.post(f"/v1/players/{ann.id}/revoke", b"")).balance == 10_000


def test_paused_and_fast_growing_tables_are_on_the_watch_list_though_unlisted(operator, ann, bob):
    def watched(kind):
        return {item["table"]["id"]: item for item in operator.get("/v1/operator/tables")[kind]}

    table = seated(GAME, ann, bob, listed=False, turn_ms=100, pause_ms=0, max_timeouts=10**6)
    eventually(lambda: next(iter(watched("growing")), None) == table, "the table to grow fastest")
    assert watched("growing")[table]["table"]["address"] == "127.0.0.1"
    assert table not in watched("stuck")
    operator.send(table, "pause")
    assert [seat["name"] for seat in watched("stuck")[table]["table"]["seats"]] == [ann.name, bob.name]
    operator.send(table, "close")
    assert table not in watched("stuck")


def test_the_operator_sees_each_node_and_worker(operator):
    def roles():
        return [process["role"] for process in operator.get("/v1/operator/health")["processes"]]

    eventually(lambda: roles() == ["api", "api", "bots", "worker"], "every process to report")
    assert operator.get("/v1/operator/health")["queue_works"]
