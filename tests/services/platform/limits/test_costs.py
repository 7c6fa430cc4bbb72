"""What is costly to store or to show is bounded, whatever its count."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from tests.client import OPERATOR_TOKEN, Client, Refused, refused, seated
from tests.end_to_end.play import GAME, dealt, finish

_addresses = (f"198.51.100.{number}" for number in count(100))


def deck(mark="\U0001f41f"):
    """As large as a table's may be."""
    return [{"name": f"{mark * 36} {n}", "suit": mark * 40, "rank": 1} for n in range(120)]


class Stranger(Client):
    """A caller from an address that no other test uses, so that it spends nobody else's allowance."""

    address = ""

    @classmethod
    def new(cls, url, address=None):
        visitor = cls(url)
        visitor.address = address or next(_addresses)
        vars(visitor).update(visitor.post("/v1/players", {"name": f"stranger {next(_addresses)}"}))
        return visitor

    def request(self, method, path, *, headers=None, **arguments):
        return super().request(
            method, path, headers={"X-Forwarded-For": self.address} | (headers or {}), **arguments
        )

    def post_compactly(self, path, body):
        return self.post(path, json.dumps(body, ensure_ascii=False).encode())

    def bulky_table(self, **settings):
        body = {"game": "vswp", "turn_ms": None, "options": {"add_ons": [deck()]}} | settings
        return self.post_compactly("/v1/tables", body)["id"]


@pytest.fixture
def stranger(anyone):
    return Stranger.new(anyone.url)


def proposals_until_refused(player):
    """Gives how many were stored, and the last table."""
    for stored in range(0, 1000, 8):
        table = player.create("vswp", listed=False)
        player.send(table, "sit", buy_in=100)
        for number in range(8):
            proposal = {"type": "propose_rules", "options": {"add_ons": [deck()]}}
            try:
                seq = player.post_compactly(f"/v1/tables/{table}/commands", proposal)["rule_book"][
                    "proposals"
                ][0]["id"]
                player.send(table, "withdraw_proposal", proposal=seq)
            except Refused as refusal:
                return stored + number, table, refusal
    pytest.fail("nothing was refused")


@pytest.mark.slow
def test_bulky_proposals_use_up_a_budget_of_bytes_but_moving_and_leaving_stay_free(service, stranger, bob):
    game, *order = dealt(stranger, bob)
    stored, table, refusal = proposals_until_refused(stranger)
    assert (refusal.status, refusal.code) == (429, "rate_limited")
    assert "bytes" in refusal.detail
    assert stored >= 30
    assert finish(game, *order)["status"] == "settling"
    assert stranger.send(table, "leave")["seats"] == []


def test_a_lobby_of_bulky_tables_comes_in_small_pages_that_miss_none(stranger, anyone):
    made = [stranger.bulky_table() for _ in range(6)]
    assert len(anyone.call("GET", "/v1/tables", params={"limit": 200}).content) < 150_000
    listed = [view["id"] for view in anyone.items("/v1/tables", game="vswp", limit=200)]
    assert [table for table in listed if table in made] == made[::-1]
    for table in made:
        stranger.send(table, "close")


def test_bulky_records_come_in_small_pages_that_miss_none(stranger):
    table = stranger.create("vswp", listed=False)
    stranger.send(table, "sit", buy_in=100)
    for _ in range(12):
        proposal = {"type": "propose_rules", "options": {"add_ons": [deck()]}}
        view = stranger.post_compactly(f"/v1/tables/{table}/commands", proposal)
        last = stranger.send(table, "withdraw_proposal", proposal=view["rule_book"]["proposals"][0]["id"])[
            "seq"
        ]
    page = stranger.call("GET", f"/v1/tables/{table}/events")
    assert len(page.content) < 1_200_000
    assert page.json()["items"][-1]["seq"] < last
    assert [record["seq"] for record in stranger.records(table)] == list(range(1, last + 1))
    assert stranger.get(f"/v1/tables/{table}/story")["more"]
    with stranger.live(table, after=0) as socket:
        socket.reach(last)
        assert socket.records == stranger.records(table) == stranger.export(table)[1]


@pytest.mark.parametrize(
    "file", ["a." * 12_000 + "a=1", "[[cards]]\nrank=1\nname." + "a." * 1500 + "a=1"], ids=["key", "name"]
)
def test_a_deck_with_a_long_dotted_key_is_refused(anyone, file):
    with refused(422, "invalid_deck"):
        anyone.post("/v1/games/vswp/deck", file.encode())


def test_many_costly_reads_at_once_are_all_answered(stranger, bob):
    table, *order = dealt(stranger, bob)
    seq = finish(table, *order)["seq"]
    paths = [
        f"/v1/tables/{table}{rest}" for rest in (f"?at={seq}", "/story", "/export", "/verification?game=1")
    ]
    with ThreadPoolExecutor(40) as crowd:
        replies = list(crowd.map(lambda path: stranger.request("GET", path), paths * 20))
    assert {reply.status_code for reply in replies} == {200}


def test_a_table_is_under_limits_unless_it_is_the_operators(operator, ann, bob):
    def is_limited(table):
        return ann.records(table, "table_created")[0]["data"].get("limited", False)

    assert (is_limited(seated(GAME, ann, bob)), is_limited(operator.create(GAME))) == (True, False)


def test_the_operator_exports_though_their_address_has_used_up_its_exports(stranger):
    export, operator = (
        f"/v1/tables/{stranger.create(GAME)}/export",
        Stranger(stranger.url, token=OPERATOR_TOKEN),
    )
    spectator = Stranger(stranger.url)
    spectator.address = operator.address = stranger.address
    assert any(spectator.request("GET", export).status_code == 429 for _ in range(2000))
    assert {operator.request("GET", export).status_code for _ in range(30)} == {200}
