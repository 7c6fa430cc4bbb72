"""The document itself. The client checks every reply and frame of every other test against it."""

import json
import re

import jsonschema_rs
import pytest

from tests.end_to_end.play import GAME, dealt

PROMISED = """
    post /v1/players    get /v1/players    get /v1/players/{id}/games    get /v1/me    get /v1/me/events
    get /v1/games    post /v1/games/videtwolle/judge    post /v1/tables    get /v1/tables
    get /v1/tables/{id}    post /v1/tables/{id}/commands    get /v1/tables/{id}/events
    get /v1/tables/{id}/games    get /v1/tables/{id}/export    get /healthz    get /readyz    get /
"""


@pytest.fixture
def document(anyone):
    return anyone.contract.document


@pytest.fixture
def operations(document):
    return {(method, path): op for path, ops in document["paths"].items() for method, op in ops.items()}


def test_every_route_is_described_under_a_name_of_its_own(operations):
    assert set(re.findall(r"(\w+) (/\S*)", PROMISED)) <= set(operations)
    assert len({operation["operationId"] for operation in operations.values()}) == len(operations)


def test_every_route_says_what_it_does(operations):
    assert [route for route, operation in operations.items() if not operation.get("description")] == []


def test_a_field_that_every_reply_has_is_required(document):
    update, feed = (document["components"]["schemas"][name]["required"] for name in ("Update", "Feed"))
    assert (update, "partial" in feed) == (["type", "more"], False)


def test_every_schema_is_valid_and_every_reference_resolves(document):
    schemas = document["components"]["schemas"]
    assert document["openapi"].startswith("3.1.")
    assert set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(document))) <= set(schemas)
    for name, schema in schemas.items():
        assert re.fullmatch(r"[\w.-]+", name)
        jsonschema_rs.meta.validate(schema)


def test_no_body_or_reply_is_left_undescribed(operations):
    for (method, path), operation in operations.items():
        bodiless = "/grant", "/revoke", "/unban", "/link", "/renewal", "{id}/reset", "{id}/invitations"
        takes_body = method in ("post", "patch") and not path.endswith(bodiless)
        assert ("requestBody" in operation) == (
            takes_body or path in ("/v1/me/password", "/v1/me/openid", "/v1/me/notices/read")
        )
        described = [reply for status, reply in operation["responses"].items() if status != "204"]
        for message in [*described, *filter(None, [operation.get("requestBody")])]:
            assert all(content["schema"] for content in message["content"].values())
        in_path = [p["name"] for p in operation.get("parameters", ()) if p["in"] == "path"]
        assert in_path == re.findall(r"\{(\w+)\}", path)


def test_a_parameters_bounds_are_described(operations):
    key, _ = operations["post", "/v1/tables"]["parameters"]
    text = key["schema"]["anyOf"][0]
    assert (key["name"], text["minLength"], text["maxLength"]) == ("Idempotency-Key", 1, 64)


def test_the_document_accepts_real_commands_and_no_others(anyone, operations):
    schema = operations["post", "/v1/tables/{id}/commands"]["requestBody"]["content"]["application/json"]
    anyone.contract.check({"type": "discard", "card": "WP3", "id": "any", "turn": 41}, schema["schema"])
    for command in ({"type": "settle"}, {"type": "sit"}, {"type": "top_up", "amount": 0}, {"card": "WP3"}):
        with pytest.raises(jsonschema_rs.ValidationError):
            anyone.contract.check(command, schema["schema"])


def test_the_document_would_catch_a_wrong_reply(ann, bob):
    table, lead, _ = dealt(ann, bob)
    view, record = lead.view(table), lead.records(table)[0]
    for name, wrong in [
        ("View", view | {"status": "dozing"}),
        ("View", view | {"state": {"builds": []}}),
        ("View", view | {"you": view["you"] | {"legal": [{"type": "dance"}]}}),
        ("Records", {"items": [record | {"owner": ann.id}]}),
        ("Update", {"type": "update", "view": view, "records": [record | {"secret": {}}]}),
        ("Settings", {"game": GAME, "turn_ms": 99}),
    ]:
        with pytest.raises(jsonschema_rs.ValidationError):
            ann.contract.check_named(wrong, name)


@pytest.mark.parametrize("path", ["/", "/healthz", "/readyz"])
def test_a_healthy_node_says_so(anyone, path):
    assert anyone.request("GET", path).status_code == 200
