"""Whatever is wrong with a request, the answer has a code, and nothing changes."""

import json
from contextlib import contextmanager

import pytest

from tests.client import Client, Refused, refused, seated
from tests.end_to_end.play import GAME, dealt

NOT_JSON = [b"", b"{", b'{"type": "ready"} x', b"type=ready", b"\xff\xfe{\0}\0", b'{"type": "ready",}']

MALFORMED_COMMANDS = [
    *((body, 400, "invalid_json") for body in NOT_JSON),
    (b'{"type": "ready", "id": "\xc3\x28"}', 400, "invalid_json"),
    (b'{"type": "ready", "id": "\\ud800 and more"}', 400, "invalid_json"),
    (b'{"type": "ready", "id": "\xed\xa0\x80"}', 400, "invalid_json"),
    (b'{"type": "ready", "turn": NaN}', 400, "invalid_json"),
    (b'{"a": ' + b"[" * 30_000 + b"]" * 30_000 + b', "type": "ready"}', 400, "invalid_json"),
    *((body, 422, "invalid_request") for body in (b"null", b"[]", b'"ready"', b"{}")),
    (b'{"type": "ready", "turn": 1e999}', 422, "invalid_request"),
    (b'{"type": "ready", "turn": ' + b"9" * 5000 + b"}", 422, "invalid_request"),
    *(
        (json.dumps(command).encode(), 422, code)
        for code, commands in {
            "invalid_request": [
                {"type": "ready", "colour": "red"},
                {"type": "ready", "id": ""},
                {"type": "ready", "id": "x" * 65},
                {"type": "ready", "id": 7},
                {"type": "ready", "turn": -1},
                {"type": "ready", "turn": 2**53},
                {"type": "discard"},
                {"type": "discard", "card": ["WP1"]},
                {"type": "kick", "seat": -1},
                {"type": "reveal_entropy", "entropy": "x" * 257},
                *({"type": "top_up", "amount": amount} for amount in (0, -5, 1.5, 1.0, "1", True, 2**64)),
            ],
            "unknown_command": [{"type": type} for type in ("fold", "READY", "", 1, None, "settle", "deal")],
            "unknown_card": [{"type": "discard", "card": card} for card in ("WP6", "", "\0")],
        }.items()
        for command in commands
    ),
]


@contextmanager
def unchanged(table, *players):
    def books():
        return players[0].view(table)["hash"], [player.get("/v1/me") for player in players]

    before = books()
    yield
    assert books() == before


def answer(attempt, *arguments, **keywords):
    with pytest.raises(Refused) as caught:
        attempt(*arguments, **keywords)
    assert caught.value.detail
    return caught.value.status, caught.value.code


def test_a_malformed_command_is_refused_over_http(ann, bob):
    table, lead, _ = dealt(ann, bob)
    with unchanged(table, ann, bob):
        for body, status, code in MALFORMED_COMMANDS:
            assert answer(lead.post, f"/v1/tables/{table}/commands", body) == (status, code), body[:80]


def test_a_malformed_command_is_refused_on_a_socket_which_stays_open(ann, bob):
    table, lead, _ = dealt(ann, bob)
    with lead.live(table) as socket:
        with unchanged(table, ann, bob):
            for body, status, code in MALFORMED_COMMANDS:
                socket.connection.send(body, text=body.isascii())
                assert answer(socket.receive, "accepted") == (status, code), body[:80]
        socket.play("build")


def test_an_illegal_command_is_refused(ann, bob, cat):
    table, lead, second = dealt(ann, bob)
    with unchanged(table, ann, bob, cat):
        for player, command, code in [
            (second, {"type": "build"}, "not_your_turn"),
            (lead, {"type": "discard", "card": "WP1"}, "nothing_to_discard"),
            (lead, {"type": "sit", "buy_in": 10}, "already_seated"),
            (lead, {"type": "sit_in"}, "no_change"),
            (lead, {"type": "top_up", "amount": 9001}, "insufficient_funds"),
            (ann, {"type": "kick", "seat": 7}, "seat_empty"),
            (cat, {"type": "sit", "buy_in": 10}, "table_full"),
            (cat, {"type": "sit", "buy_in": 10, "seat": 2}, "no_such_seat"),
            (cat, {"type": "ready"}, "not_seated"),
            (cat, {"type": "leave"}, "not_seated"),
            (cat, {"type": "top_up", "amount": 1}, "not_seated"),
        ]:
            assert answer(player.send, table, **command) == (409, code)


def test_commands_other_than_moves_have_a_budget(ann):
    table = seated(GAME, ann, seats=2)
    for number in range(29):
        ann.send(table, "commit_entropy", commitment=f"{number:064}")
    with refused(409, "too_many_commands"):
        ann.send(table, "sit_out")
    assert ann.send(table, "leave")["seats"] == []


@pytest.mark.parametrize(
    ("path", "field"), [("/v1/players", "name"), ("/v1/tables", "game"), (f"/v1/games/{GAME}/judge", "hands")]
)
def test_every_body_is_checked(ann, path, field):
    for body in NOT_JSON:
        assert answer(ann.post, path, body)[0] in (400, 422), body
    for value in (b'"\\udc00"', b'"\xff"', b'[["\\ud800"]]', b"1e999", b"9" * 5000, b"null", b"[" * 50_000):
        assert answer(ann.post, path, b'{"%b": %b}' % (field.encode(), value))[0] in (400, 422), value[:80]
    assert answer(ann.post, path, b'{"\xff": 1}')[0] in (400, 422)


@pytest.mark.parametrize("depth", [100, 900, 990, 30_000])
def test_deeply_nested_options_are_refused(ann, depth):
    body = b'{"game": "%b", "options": {"build_cost": %b}}' % (GAME.encode(), b"[" * depth + b"]" * depth)
    assert answer(ann.post, "/v1/tables", body)[0] in (400, 422)


def test_an_oversized_body_is_refused_whether_or_not_its_length_is_declared(ann):
    table, spaces = ann.create(GAME), b" " * 40_000
    for path in ("/v1/players", "/v1/tables", f"/v1/tables/{table}/commands", f"/v1/games/{GAME}/judge"):
        for content in (spaces * 50, iter([spaces, spaces])):
            assert answer(ann.call, "POST", path, content=content) == (413, "too_large")


def test_a_wrong_method_is_told_the_right_ones(anyone):
    paths = anyone.contract.document["paths"]
    for template, operations in paths.items():
        as_an_id = paths.get(f"{template.rpartition('/')[0]}/{{id}}", {})  # its last word may pass for one
        for method in {"get", "post", "put", "patch", "delete", "options"} - {*operations, *as_an_id}:
            reply = anyone.request(method, template.replace("{id}", "abc"))
            assert (reply.status_code, reply.json()["code"]) == (405, "method_not_allowed")
            assert set(reply.headers["allow"].lower().split(", ")) == set(operations)
    assert answer(anyone.post, "/openapi.json", {}) == (405, "method_not_allowed")


@pytest.mark.parametrize("id", ["abc", "0" * 24, "f" * 500, "ABC", "%00", "%ff", "a%0A", "%7Ba%7D", "*", "é"])
def test_an_odd_id_is_not_found(ann, id):
    for path in ("tables/{}", "tables/{}/events", "tables/{}/games", "tables/{}/export", "players/{}/games"):
        assert answer(ann.get, "/v1/" + path.format(id)) == (404, "not_found")
    assert answer(ann.send, id, "sit", buy_in=10) == (404, "not_found")


@pytest.mark.parametrize("path", ["/v1", "/v1/tables/", "/v1/games/snap/judge", "/docs/Nothing", "/%ff"])
def test_an_unknown_path_is_not_found(anyone, path):
    assert answer(anyone.get, path) == (404, "not_found")


def test_no_value_of_any_query_parameter_is_a_fault_of_the_service(ann, bob):
    table = seated(GAME, ann, bob)
    values = ["", "0", "-1", "1.5", "1e3", str(2**53 - 1), str(2**64), "9" * 5000, ":", "a:b:c", "%00", "%ff"]
    values += ["%ed%a0%80", "%f4%8f%bf%bf", "(", "%2B", "%0A"]
    for template, operations in ann.contract.document["paths"].items():
        path = template.replace("{id}", ann.id if "players" in template else table)
        for parameter in operations.get("get", {}).get("parameters", ()):
            for value in values if parameter["in"] == "query" else ():
                reply = ann.request("GET", f"{path}?{parameter['name']}={value}")
                assert reply.status_code in (200, 403, 404, 422), reply.url


@pytest.mark.parametrize(
    "query", [{"limit": 1001}, {"limit": 0}, {"after": -1}, {"wait_ms": 60_001}], ids=str
)
def test_a_parameter_out_of_bounds_is_named(ann, query):
    with refused(422, "invalid_request") as refusal:
        ann.get(f"/v1/tables/{ann.create(GAME)}/events", **query)
    assert refusal.value.detail.startswith(f"`{next(iter(query))}` must be a whole number from")


def test_a_well_formed_token_of_nobody_is_refused(anyone):
    assert answer(Client(anyone.url, token=f"{'0' * 16}.abc").get, "/v1/me") == (401, "unauthorized")
