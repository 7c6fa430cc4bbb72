import json
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from secrets import token_hex

import pytest

from tests.client import Client, refused
from tests.end_to_end.play import GAME, dealt, finish, play_games
from tests.processes import eventually


def test_a_new_player_has_a_token_and_the_starting_balance(anyone):
    name = f"Åsa <b>{token_hex(4)}</b> 🂡"
    reply = anyone.request("POST", "/v1/players", json={"name": name})
    assert reply.status_code == 201
    me = Client(anyone.url, **reply.json()).get("/v1/me")
    assert (me["id"], me["name"], me["balance"], me["tables"]) == (reply.json()["id"], name, 10_000, [])


def test_names_are_unique_and_found_ignoring_case(anyone, ann):
    with refused(409, "name_taken"):
        anyone.register(ann.name.upper())
    assert anyone.get("/v1/players", name=ann.name.upper())["items"] == [{"id": ann.id, "name": ann.name}]
    assert anyone.get("/v1/players", name=token_hex(8))["items"] == []


def test_one_of_many_who_want_a_name_at_once_gets_it(anyone, other_node):
    body = {"name": token_hex(8)}
    with ThreadPoolExecutor(6) as pool:
        nodes = [anyone, anyone.via(other_node)] * 3
        statuses = pool.map(lambda node: node.request("POST", "/v1/players", json=body).status_code, nodes)
    assert sorted(statuses) == [201, 409, 409, 409, 409, 409]


@pytest.mark.parametrize("name", ["   ", "a\0b", "a\nb", "\x1b[31m", "\u202eabc", "x" * 65])
def test_a_name_must_be_visible_and_short(anyone, name):
    with refused(422, "invalid_name"):
        anyone.register(name)


def test_players_are_paged_by_name(anyone):
    prefix = token_hex(4)
    for letter in "cAeBd":
        anyone.register(prefix + letter)
    pages = anyone.pages("/v1/players", prefix=prefix, limit=2)
    assert ["".join(player["name"][-1] for player in page) for page in pages] == ["AB", "cd", "e"]


def test_a_wrong_token_is_refused_even_where_none_is_needed(anyone, ann, bob):
    table = ann.create(GAME)
    borrowed = f"{ann.id}.{bob.token.partition('.')[2]}"
    for header in ("", "Bearer", f"Basic {ann.token}", f"Bearer {ann.token}x", f"Bearer {borrowed}", b"\xff"):
        for path in ("/v1/me", "/v1/tables", f"/v1/tables/{table}", f"/v1/tables/{table}/export"):
            reply = anyone.request("GET", path, headers={"Authorization": header})
            assert (reply.json()["code"], reply.headers["www-authenticate"]) == ("unauthorized", "Bearer")


def test_acting_needs_a_token(anyone, ann):
    table = ann.create(GAME)
    for attempt in (
        lambda: anyone.get("/v1/me"),
        lambda: anyone.get("/v1/me/events"),
        lambda: anyone.create(GAME),
        lambda: anyone.send(table, "sit", buy_in=10),
    ):
        with refused(401, "unauthorized"):
            attempt()


def test_only_a_hash_of_the_token_is_kept_and_it_is_never_shown(service, ann):
    table = ann.create(GAME)
    with ann.live(table) as socket:
        socket.play("sit", buy_in=100)
    ann.get("/v1/me/events")
    with service.redis.client() as redis:
        readers = {
            b"stream": redis.xrange,
            b"hash": redis.hgetall,
            b"string": redis.get,
            b"zset": lambda key: redis.zrange(key, 0, -1),
            b"list": lambda key: redis.lrange(key, 0, -1),
            b"set": redis.smembers,
            b"none": lambda key: None,
        }
        stored = repr([(key, readers[redis.type(key)](key)) for key in redis.scan_iter(count=1000)])
    digest = sha256(ann.token.encode()).hexdigest()
    assert digest in stored
    assert ann.token.partition(".")[2] not in stored + service.output
    assert digest not in "".join(ann.heard) + service.output


def test_a_wallet_records_what_leaves_and_returns(ann):
    table = ann.create(GAME)
    ann.send(table, "sit", buy_in=300)
    assert (ann.balance, ann.get("/v1/me")["tables"]) == (9700, [table])
    ann.send(table, "leave")
    assert (ann.balance, ann.get("/v1/me")["tables"]) == (10_000, [])
    records = ann.get("/v1/me/events")["items"]
    amounts = [(record["type"], record["data"]["amount"]) for record in records if "amount" in record["data"]]
    assert amounts == [("isk_granted", 10_000), ("buy_in_sent", 300), ("isk_received", 300)]
    assert ann.get("/v1/me/events", after=2)["items"] == records[2:]
    assert ann.get("/v1/me/events", after=2, limit=3)["items"] == records[2:5]
    assert ann.get("/v1/me/events", after=len(records))["items"] == []


def test_a_history_is_newest_first_and_can_be_cut_by_time(anyone, ann, bob):
    table, *players = dealt(ann, bob, pause_ms=0)
    play_games(3, table, *players)
    path = f"/v1/players/{ann.id}/games"
    third, second, first = anyone.items(path)
    assert [first, second, third] == anyone.items(f"/v1/tables/{table}/games")
    assert anyone.pages(path, limit=2) == [[third, second], [first]]
    assert anyone.items(path, since=second["ended_at"], limit=1) == [third, second]
    assert anyone.items(path, until=third["ended_at"], limit=1) == [second, first]
    assert anyone.items(path, until=0) == []


def test_an_unlisted_table_is_in_no_public_list_or_history(anyone, ann, bob):
    table, *players = dealt(ann, bob, listed=False)
    result = finish(table, *players)["last_result"]
    path = f"/v1/players/{ann.id}/games"
    assert (anyone.items(path), bob.items(path), ann.items(path)) == ([], [], [result])
    assert table not in [view["id"] for view in anyone.items("/v1/tables", limit=200)]
    assert anyone.view(table)["last_result"] == result


def test_log_lines_name_the_request_the_table_and_the_caller(service, ann):
    table = ann.create(GAME)
    request = ann.request("GET", f"/v1/tables/{table}").headers["x-request-id"]
    eventually(lambda: request in service.api.output, "the request's log line")
    [line] = [json.loads(line) for line in service.api.output.splitlines() if request in line]
    assert (line["request"], line["caller"], line["status"]) == (request, ann.id, 200)
    assert line["table"] == table[:8]


def test_a_callers_request_id_is_kept_only_if_it_is_plain(anyone):
    def answer_to(offered):
        return anyone.request("GET", "/v1/games", headers={"X-Request-Id": offered}).headers["x-request-id"]

    assert answer_to("trace-1.a") == "trace-1.a"
    assert answer_to('a" b').isalnum()
