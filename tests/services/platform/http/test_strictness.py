"""No route ignores what it is sent, and no reply of the API may be stored. These walk every route."""

import json
import re

import httpx
import pytest
from websockets.sync.client import connect

from tests.client import refused
from tests.end_to_end.play import GAME
from tests.processes import PATIENCE_S

PAGES = ("/", "/operator", "/rules/{game}", "/docs", "/docs/{name}")


@pytest.fixture
def routes(anyone):
    """The method, a path and the description of each route but the web pages. No path names anything real."""
    return [
        (method, re.sub(r"\{\w+\}", "1", template), operation)
        for template, operations in anyone.contract.document["paths"].items()
        for method, operation in operations.items()
        if template not in PAGES
    ]


def detail(client, method, path, **arguments):
    with refused(422, "invalid_request") as refusal:
        client.call(method, path, **arguments)
    return refusal.value.detail


def test_every_route_refuses_an_unknown_parameter(ann, routes):
    for method, path, _ in routes:
        assert detail(ann, method, f"{path}?colour=red").startswith("There is no parameter `colour`."), path


def test_every_route_without_a_body_refuses_fields_but_not_an_empty_body(anyone, routes):
    bodiless = [(method, path) for method, path, operation in routes if "requestBody" not in operation]
    assert ("post", "/v1/players/1/unban") in bodiless
    for method, path in bodiless:
        for content in (b'{"days": 7}', iter([b'{"days"', b": 7}"])):
            said = detail(anyone, method, path, content=content)
            assert said == "There is no field `days`. This route takes no fields.", path
        statuses = {anyone.request(method, path, content=body).status_code for body in (None, b"\n", b"{}")}
        assert len(statuses) == 1, path


def test_every_object_in_every_body_refuses_unknown_fields(anyone, routes):
    schemas = anyone.contract.document["components"]["schemas"]
    waiting = [json.dumps([operation.get("requestBody") for *_, operation in routes])]
    waiting[0] += '"#/components/schemas/Hello" "#/components/schemas/FeedHello"'
    reached = set()
    while waiting:
        found = set(re.findall(r'"#/components/schemas/([^"]+)"', waiting.pop())) - reached
        reached |= found
        waiting += [json.dumps(schemas[name]) for name in found]
    objects = {name for name in reached if schemas[name].get("type") == "object"}
    assert {"Settings", "Gift", "Hello"} <= objects
    assert {name for name in objects if schemas[name].get("additionalProperties") is not False} == set()


@pytest.mark.parametrize("path", ["me", "tables/1"])
def test_a_socket_refuses_parameters(ann, path):
    url = f"ws{ann.url.removeprefix('http')}/v1/{path}/live?after=3"
    with connect(url, proxy=None, open_timeout=PATIENCE_S) as socket:
        socket.send(json.dumps({"type": "hello", "token": ann.token}))
        said = json.loads(socket.recv(PATIENCE_S))["detail"]
    assert said == "There is no parameter `after`. This route takes no parameters."


@pytest.mark.parametrize("path", ["/", "/operator", f"/rules/{GAME}", "/static/js/main.js"])
def test_a_page_opens_with_tracking_parameters_and_may_be_stored(anyone, path):
    reply = httpx.get(f"{anyone.url}{path}?utm_source=a&fbclid=b&fbclid=c", trust_env=False, verify=False)
    assert (reply.status_code, reply.headers["cache-control"]) == (200, "no-cache")


def test_a_bad_parameter_is_explained_in_plain_words(ann):
    for path, said in {
        "tables?limit=many": "`limit` must be a whole number from 1 to 200.",
        "tables?limit=1&limit=2": "`limit` can be given only once.",
        "players?name=Ann&prefix=Z": "Give `name` or `prefix`, not both.",
        "tables?joinable=perhaps": "`joinable` must be `true` or `false`.",
        "tables?cursor=first": "`cursor` must be the `next` of the page before.",
        f"tables?game={'x' * 65}": "`game` must be text of at most 64 characters.",
        "tables/1?seat=100": "`seat` must be a whole number from 0 to 99.",
        "tables/1/story?all=7": "`all` must be `true` or `false`.",
        "tables/1/export?format=csv": "There is no parameter `format`. This route takes `game`.",
        "tournaments?status=over": "`status` must be `open`, `running`, `finished` or `cancelled`.",
        "tournaments/1/rounds/last": "`number` must be a whole number.",
        "leaderboard": "`game` is missing. It must be text of at most 64 characters.",
        "me/statement?format=xls": "`format` must be `json` or `csv`.",
        "me/statement?since=1767225600": (
            "`since` can't be read: 1767225600 looks like seconds; give milliseconds, as in 1767225600000."
        ),
    }.items():
        assert detail(ann, "GET", f"/v1/{path}") == said
    said = detail(ann, "POST", "/v1/tables", json={"game": GAME}, headers={"Idempotency-Key": "k" * 65})
    assert said == "`Idempotency-Key` must be text of 1 to 64 characters."


def test_every_parameter_is_named_with_what_it_may_be(ann, routes):
    for method, path, operation in routes:
        query = [one for one in operation.get("parameters", ()) if one["in"] == "query"]
        required = {one["name"]: "1" * 8 for one in query if one["required"]}
        for name in (one["name"] for one in query):
            said = detail(ann, method, path, params=required | {name: "?" * 600})
            assert re.match(rf"`{name}` (must be (?!text\.)|can't be read: give )", said), (path, said)


def test_no_reply_of_the_api_may_be_stored(anyone, ann, routes):
    replies = [anyone.request(method, path) for method, path, _ in routes]
    replies += [anyone.call("POST", "/v1/players", json={"name": f"friend of {ann.id}"})]
    replies += [ann.call("POST", "/v1/sessions/link"), ann.call("GET", "/v1/me/statement?format=csv")]
    assert {reply.headers.get("cache-control") for reply in replies} == {"no-store"}
