"""A client for tests. It knows no game, and checks all that it receives against `/openapi.json`.

anyone = Client(url)
ann, bob = anyone.register(), anyone.register()
table = seated(game, ann, bob)
with refused(409, "already_seated"):
    ann.send(table, "sit", buy_in=100)
with bob.live(table) as socket:
    socket.play(**socket.view["you"]["legal"][0])
"""

import json
import re
import time
from contextlib import ExitStack, contextmanager
from functools import cache
from http.cookiejar import DefaultCookiePolicy
from secrets import token_hex

import httpx
import jsonpatch
import jsonschema_rs
import pytest
from prometheus_client.parser import text_string_to_metric_families
from websockets.sync.client import connect

from tests.processes import PATIENCE_S

DAY_MS = 24 * 60 * 60 * 1000
OPERATOR_TOKEN = "the operator's own"
WITH_OPERATOR = {"CROUPIER_OPERATOR_TOKEN": OPERATOR_TOKEN}
STUDIO = "https://play.studio.test"
"""An origin that the shared services allow."""
PROBLEM = "application/problem+json"

_http = httpx.Client(trust_env=False, verify=False, timeout=PATIENCE_S)
_http.cookies.jar.set_policy(DefaultCookiePolicy(allowed_domains=()))  # so that clients share no cookie


class Refused(Exception):
    """A problem document, or a `refused` frame."""

    def __init__(self, problem):
        super().__init__(problem)
        self.status, self.code, self.detail = problem["status"], problem["code"], problem["detail"]


@contextmanager
def refused(status, code):
    with pytest.raises(Refused) as caught:
        yield caught
    assert (caught.value.status, caught.value.code) == (status, code), caught.value.detail


class Contract:
    """A node's OpenAPI document, as a judge of what that node sends."""

    def __init__(self, url):
        self.document = _http.get(f"{url}/openapi.json").raise_for_status().json()
        self._validators = {}

    def check(self, value, schema):
        key = json.dumps(schema)
        if key not in self._validators:
            rooted = {**schema, "components": self.document["components"]}
            self._validators[key] = jsonschema_rs.Draft202012Validator(rooted, offline=True)
        self._validators[key].validate(value)

    def check_named(self, value, name):
        self.check(value, {"$ref": f"#/components/schemas/{name}"})

    def check_reply(self, reply):
        method, path = reply.request.method.lower(), reply.request.url.raw_path.decode().partition("?")[0]
        media_type = reply.headers.get("content-type", "").partition(";")[0]
        if reply.is_error:
            assert media_type == PROBLEM
            assert reply.json()["status"] == reply.status_code
        operation = self._operation(method, path)
        if operation is None:
            assert reply.status_code in (404, 405), f"{method} {path} isn't documented"
            return self.check_named(reply.json(), "Problem")
        assert str(reply.status_code) in operation["responses"], f"undocumented: {reply.text}"
        if reply.status_code == 204:
            return None
        schema = operation["responses"][str(reply.status_code)]["content"][media_type]["schema"]
        return self.check(reply.json() if media_type in ("application/json", PROBLEM) else reply.text, schema)

    def _operation(self, method, path):
        for template, operations in self.document["paths"].items():
            if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", template), path):
                return operations.get(method)
        return None


contract_at = cache(Contract)


class Client:
    """A spectator, or with a token a player. `heard` is the text of all that it has received."""

    def __init__(self, url, id=None, name=None, token=None):
        self.url, self.id, self.name, self.token = url, id, name, token
        self.contract = contract_at(url)
        self.heard = []

    def register(self, name=None):
        return type(self)(self.url, **self.post("/v1/players", {"name": name or f"player {token_hex(6)}"}))

    def via(self, url):
        """The same caller, at another node."""
        return type(self)(url, self.id, self.name, self.token)

    def request(self, method, path, *, headers=None, **arguments):
        """The reply, whatever its status."""
        login = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        reply = _http.request(method, self.url + path, headers=login | (headers or {}), **arguments)
        self.heard.append(reply.text)
        self.contract.check_reply(reply)
        return reply

    def call(self, method, path, **arguments):
        """The reply, unless it is a refusal, which is raised."""
        reply = self.request(method, path, **arguments)
        if reply.is_error:
            raise Refused(reply.json())
        return reply

    def get(self, path, **query):
        return self.call("GET", path, params=_given(query)).json()

    def post(self, path, body, key=None):
        """A body of bytes is sent as it is."""
        content = body if isinstance(body, bytes) else json.dumps(body)
        reply = self.call("POST", path, content=content, headers=_given({"Idempotency-Key": key}))
        return reply.json() if reply.content else None

    def put(self, path, body=None):
        reply = self.call("PUT", path, json=body)
        return reply.json() if reply.content else None

    def delete(self, path):
        return self.call("DELETE", path)

    def pages(self, path, **query):
        pages = [self.get(path, **query)]
        while pages[-1]["next"] is not None:
            pages.append(self.get(path, **query, cursor=pages[-1]["next"]))
        return [page["items"] for page in pages]

    def items(self, path, **query):
        return [item for page in self.pages(path, **query) for item in page]

    @property
    def balance(self):
        return self.get("/v1/me")["balance"]

    def create(self, game, **settings):
        """A table's id. Unless told otherwise it has no timer and a long pause, so it waits for the test."""
        return self.post("/v1/tables", {"game": game, "turn_ms": None, "pause_ms": DAY_MS, **settings})["id"]

    def send(self, table, type, **fields):
        return self.post(f"/v1/tables/{table}/commands", {"type": type, **fields})

    def view(self, table, **query):
        return self.get(f"/v1/tables/{table}", **query)

    def records(self, table, type=None):
        found = []
        while page := self.get(f"/v1/tables/{table}/events", after=len(found))["items"]:
            found += page
        return [record for record in found if type in (None, record["type"])]

    def export(self, table, game=None):
        """A log's header and its records."""
        reply = self.call("GET", f"/v1/tables/{table}/export", params=_given({"game": game}))
        header, *records = map(json.loads, reply.content.splitlines())
        for record in records:
            self.contract.check_named(record, "Record")
        return header, records

    def wait_for(self, table, check=lambda view: True, **fields):
        """The first view seen that has these fields and passes the check."""
        give_up_at = time.monotonic() + PATIENCE_S
        while not (_has(view := self.view(table), fields) and check(view)):
            assert time.monotonic() < give_up_at, f"gave up waiting for {fields or check} in {view}"
            self.get(f"/v1/tables/{table}/events", after=view["seq"], limit=1, wait_ms=1000)
        return view

    @contextmanager
    def socket(self, table, headers=None):
        """A socket on which nothing has been said yet. With no table, it is the player's feed."""
        url = f"ws{self.url.removeprefix('http')}/v1/{f'tables/{table}' if table else 'me'}/live"
        unbounded = {"max_size": None, "max_queue": None}
        with connect(
            url, proxy=None, open_timeout=PATIENCE_S, additional_headers=headers, **unbounded
        ) as connection:
            yield Socket(self, connection)

    @contextmanager
    def live(self, table, **hello):
        """A socket that has said hello and had its first update."""
        with self.socket(table) as socket:
            socket.send("hello", **_given({"token": self.token}), **hello)
            socket.receive("update")
            yield socket

    @contextmanager
    def feed(self, **hello):
        with self.socket(None) as socket:
            socket.send("hello", **_given({"token": self.token}), **hello)
            yield socket


class RetryingClient(Client):
    """Repeats a request that gets 503 `unavailable`, or whose reply breaks off, as the manual advises.

    On a Cluster that can happen to any request, when a machine that stalls makes a replica confirm too late.
    """

    def call(self, method, path, **arguments):
        give_up_at = time.monotonic() + PATIENCE_S
        while True:
            try:
                return super().call(method, path, **arguments)
            except (Refused, httpx.RemoteProtocolError) as error:
                is_final = isinstance(error, Refused) and error.code != "unavailable"
                if is_final or time.monotonic() > give_up_at:
                    raise
            time.sleep(0.1)

    def post(self, path, body, key=None):
        return super().post(path, body, key or body.get("id") or token_hex(16))


class Socket:
    """Keeps the `records` and the latest `view` of the updates that have been read."""

    def __init__(self, client, connection):
        self.connection = connection
        self.frames, self.records, self.view = [], [], None
        self._client = client

    def send(self, type, **fields):
        self.connection.send(json.dumps({"type": type, **fields}))

    def receive(self, type):
        """The next frame of this type. A refusal on the way is raised."""
        give_up_at = time.monotonic() + PATIENCE_S
        while (frame := self._next())["type"] != type:
            assert time.monotonic() < give_up_at, f"no {type} came"
            if frame["type"] == "refused":
                raise Refused(frame)
        return frame

    def until(self, type, check):
        """The next frame of this type that passes the check."""
        give_up_at = time.monotonic() + PATIENCE_S
        while not check(frame := self.receive(type)):
            assert time.monotonic() < give_up_at, frame
        return frame

    def play(self, type, **fields):
        """Sends a command, and gives its `accepted` frame once its update has come too."""
        command_id = fields.setdefault("id", token_hex(8))
        self.send(type, **fields)
        accepted = self.receive("accepted")
        assert accepted["id"] == command_id
        self.reach(accepted["seq"])
        return accepted

    def wait_for(self, check=lambda view: True, **fields):
        give_up_at = time.monotonic() + PATIENCE_S
        while not (_has(self.view, fields) and check(self.view)):
            assert time.monotonic() < give_up_at, f"gave up waiting for {fields or check} in {self.view}"
            assert (frame := self._next())["type"] != "refused", frame
        return self.view

    def reach(self, seq):
        return self.wait_for(lambda view: view["seq"] >= seq)

    def _next(self):
        text = self.connection.recv(PATIENCE_S)
        self._client.heard.append(text)
        self.frames.append(frame := json.loads(text))
        self._client.contract.check_named(frame, frame["type"].title())
        if frame["type"] == "update":
            view = frame.get("view") or jsonpatch.apply_patch(self.view, frame["patch"])
            if "records" in frame:
                self._follow(frame["records"], view)
            self.view = view
        return frame

    def _follow(self, records, view):
        known = self.view["seq"] if self.view else view["seq"] - len(records)
        assert [record["seq"] for record in records] == list(range(known + 1, view["seq"] + 1))
        assert not records or records[-1]["hash"] == view["hash"]
        self.records += records


@contextmanager
def all_live(table, clients):
    with ExitStack() as stack:
        yield [stack.enter_context(client.live(table)) for client in clients]


def seated(game, *players, buy_in=1000, **settings):
    """The id of a table that the first player made, with each at the seat of their position."""
    table = players[0].create(game, **{"seats": len(players), **settings})
    for player in players:
        player.send(table, "sit", buy_in=buy_in)
    return table


def measured(url):
    """A process's metrics, each under its name and labels, as in `croupier_due_backlog:clock`.

    It sends the operator's token, which the players' port needs and a metrics port ignores.
    """
    login = {"Authorization": f"Bearer {OPERATOR_TOKEN}"}
    text = _http.get(f"{url}/metrics", headers=login).raise_for_status().text
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return {":".join([sample.name, *sample.labels.values()]): sample.value for sample in samples}


def _given(values):
    return {name: value for name, value in values.items() if value is not None}


def _has(view, fields):
    return all(view[name] == value for name, value in fields.items())
