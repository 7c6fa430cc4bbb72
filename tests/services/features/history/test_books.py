"""Statements and histories, over HTTP."""

import csv
import io
import json
from codecs import BOM_UTF8
from datetime import UTC, datetime, timedelta, timezone

import pytest

from tests.client import refused
from tests.end_to_end.play import dealt, finish
from tests.processes import eventually


def rows_of(caller, path, **query):
    reply = caller.call("GET", path, params={"format": "csv", **query})
    assert reply.headers["content-disposition"].startswith("attachment")
    assert reply.content.startswith(BOM_UTF8)
    return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"))))


@pytest.fixture
def played(anyone, operator, ann, bob):
    """Two unlisted tables, now closed: one game was voided at a stake of 500, and one was played."""
    voided, *_ = dealt(ann, bob, listed=False, options={"build_cost": 500})
    operator.send(voided, "void")
    table, *players = dealt(ann, bob, listed=False)
    finish(table, *players)
    for one in (voided, table):
        anyone.wait_for(one, status="waiting")
        ann.send(one, "close")
    eventually(lambda: not ann.get("/v1/me")["tables"], "the stacks to come home")
    return voided, table


def test_a_voided_game_is_no_loss_and_the_statement_adds_up(ann, played):
    voided, _ = played
    items = ann.items("/v1/me/statement", limit=1)
    assert sum(item["amount"] for item in items) == ann.balance
    assert [(one["kind"], one["amount"], one["game"]) for one in items if one["table"] == voided] == [
        ("game", 0, 1)
    ]
    assert (items[-1]["kind"], items[-1]["reason"], items[-1]["amount"]) == ("grant", "welcome", 10_000)
    assert [int(row["amount"]) for row in rows_of(ann, "/v1/me/statement", limit=1)] == [
        one["amount"] for one in items
    ]

    games = rows_of(ann, f"/v1/players/{ann.id}/games", limit=1)
    assert 10_000 + sum(int(row["net"]) for row in games) == ann.balance
    assert (
        games[1]["paid"],
        games[1]["refunded"],
        ann.items(f"/v1/players/{ann.id}/games")[1]["refunded"],
    ) == ("500", "500", 500)


def test_only_a_player_and_the_operator_read_their_statement_and_unlisted_games(
    anyone, operator, ann, bob, played
):
    statement, games = f"/v1/players/{ann.id}/statement", f"/v1/players/{ann.id}/games"
    assert operator.items(statement) == ann.items(statement) == ann.items("/v1/me/statement")
    assert [len(caller.items(games)) for caller in (operator, ann, bob, anyone)] == [2, 2, 0, 0]
    with refused(403, "not_operator"):
        bob.get(statement)
    with refused(401, "unauthorized"):
        anyone.get(statement)
    with refused(404, "not_found"):
        operator.get("/v1/players/abc/statement", format="csv")


def test_a_name_stays_text_in_a_spreadsheet(anyone, ann):
    table, *players = dealt(ann, anyone.register(f'=cmd("{ann.id}"),ë;=1'))
    finish(table, *players)
    assert [row["opponents"] for row in rows_of(ann, f"/v1/players/{ann.id}/games")] == [
        f"'=cmd(\"{ann.id}\"),ë;'=1"
    ]


@pytest.mark.parametrize("path", ["/v1/me/statement", "/v1/players/{}/games"])
def test_a_time_may_be_iso_8601_but_not_seconds(ann, played, path):
    path = path.format(ann.id)
    newest = ann.items(path)[0]
    at = newest.get("at") or newest["ended_at"]
    moment = datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=at)
    east = moment.astimezone(timezone(timedelta(hours=2))).isoformat(timespec="milliseconds")
    for since in (moment.isoformat(), moment.isoformat()[:-6], east, east.replace("+", " ")):
        assert ann.items(path, since=since) == ann.items(path, since=at) != []
        assert newest not in ann.items(path, until=since)
    assert ann.items(path, since="2001-01-01", until="20990101") == ann.items(path, since=0)
    for name, wrong, words in (
        ("since", at // 1000, "looks like seconds"),
        ("until", at / 1000, "looks like seconds"),
        ("since", "Tuesday", "a date or time"),
        ("since", -1, "milliseconds"),
    ):
        with refused(422, "invalid_request") as caught:
            ann.get(path, **{name: wrong})
        assert caught.value.detail.startswith(f"`{name}` can't be read: ")
        assert words in caught.value.detail


@pytest.mark.parametrize("turn_is_named", [True, False])
def test_a_late_move_leaves_a_line_in_the_log(service, anyone, ann, bob, turn_is_named):
    table, lead, _ = dealt(ann, bob, turn_ms=1000)
    you = lead.view(table, at=anyone.records(table, "turn_started")[0]["seq"])["you"]
    eventually(lambda: anyone.records(table, "turn_timed_out"), "a time-out")
    move = {"type": "build", "turn": you["turn"] if turn_is_named else None}
    code = lead.request("POST", f"/v1/tables/{table}/commands", json=move).json()["code"]
    lines = [
        json.loads(line)
        for line in service.api.output.splitlines()
        if "move_late" in line and table[:8] in line
    ]
    assert [(line["table"], line["seat"], line["code"]) for line in lines] == [(table[:8], you["seat"], code)]
