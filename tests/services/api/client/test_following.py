"""The library follows the journal."""

import json
from itertools import islice

import httpx
import pytest
from croupier_client import Client, JournalChanged, Refused, transport

from tests.client import OPERATOR_TOKEN
from tests.end_to_end.play import dealt, finish
from tests.receipts.mock_journal import record_hash
from tests.services.api.client.mock_service import answered_by, problem


def page(positions, size, through=None, restores=()):
    restores = [{"at": place, "kept": kept} for place, kept in enumerate(restores)]
    items = [{"type": "adjustment", "position": position} for position in positions]
    through = size - 1 if through is None else through
    return httpx.Response(
        200, json={"items": items, "through": through, "size": size, "origin": "ours", "restores": restores}
    )


END = problem(503, "archive_damaged")


async def followed(*replies, **options):
    """Follows until it raises. Returns the positions yielded, each request's `after`, and the error."""
    script, positions, afters = iter(replies), [], []

    def answer(request):
        afters.append(int(request.url.params.get("after", -9)))
        if isinstance(reply := next(script), Exception):
            raise reply
        return reply

    async with answered_by(answer, patience_s=0) as client:
        try:
            async for item in client.journal(**options):
                positions.append(item["position"])
        except (JournalChanged, Refused) as error:
            return positions, afters, error
    raise AssertionError("the journal has no end")


@pytest.mark.anyio
async def test_it_resumes_through_outages_but_not_through_a_damaged_archive(monkeypatch):
    monkeypatch.setattr(transport, "_FIRST_WAIT_S", 0.001)
    outage = httpx.ReadError("cut"), problem(429, "rate_limited"), problem(503, "unavailable")
    positions, afters, error = await followed(page([0, 1], 4), *outage, page([], 5), page([5], 6), END)
    assert (positions, afters, error.code) == ([0, 1, 5], [-1, 3, 3, 3, 3, 4, 5], "archive_damaged")


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("later", "kept"),
    [
        (page([8], 9, restores=[2, 7]), 7),
        (page([8], 9, restores=[2, 2]), 2),
        (page([8], 9, restores=[1]), 1),  # from a backup older than the first restore
        (page([], 7, restores=[2]), None),
    ],
)
async def test_it_raises_if_a_restore_undid_what_it_yielded(later, kept):
    positions, _, error = await followed(page([6, 7], 8, restores=[2]), later, after=5)
    assert (positions, error.position, error.kept) == ([6, 7], 7, kept)
    assert "restored from a backup" in str(error)


@pytest.mark.anyio
async def test_it_goes_back_for_entries_that_replace_ones_it_never_saw():
    restored = page([6], 7, restores=[2]), page([3, 6], 7, restores=[2])
    positions, afters, _ = await followed(page([1], 6), *restored, END)
    assert (positions, afters) == ([1, 3, 6], [-1, 5, 1, 6])


@pytest.mark.anyio
async def test_it_raises_if_a_games_records_have_been_undone():
    game = {"type": "game", "position": 0, "table": "7ab1e", "number": 1, "hash": record_hash("first")}
    first = httpx.Response(
        200, json={"items": [game], "through": 0, "size": 1, "origin": "ours", "restores": []}
    )
    export = httpx.Response(200, text="{}\n" + json.dumps({"hash": record_hash("replayed")}))
    positions, _, error = await followed(first, export, records=True)
    assert (positions, type(error)) == ([], JournalChanged)


@pytest.mark.anyio
async def test_it_goes_on_past_a_game_whose_records_are_lost_and_stops_at_another_journal():
    games = [{"type": "game", "position": n, "table": "7ab1e", "number": 1, "hash": ""} for n in range(2)]
    ours = {"items": games, "through": 1, "size": 2, "origin": "ours", "restores": []}
    first, other = (httpx.Response(200, json=ours | change) for change in ({}, {"origin": "theirs"}))
    lost = problem(503, "archive_damaged"), problem(404, "not_found")
    positions, _, error = await followed(first, *lost, other, records=True)
    assert (positions, type(error)) == ([0, 1], JournalChanged)


def test_it_follows_a_real_service_and_resumes_by_position_and_hash(anyone, ann, bob):
    with Client(anyone.url, OPERATOR_TOKEN) as client:
        size = client.request("GET", "/v1/journal")["size"]
        items, games = client.journal(size - 1, records=True), []
        for _ in range(2):
            table, *players = dealt(ann, bob, games=1, listed=False)
            finish(table, *players)
            games.append(next(item for item in items if item.get("table") == table))
        first, second = games
        [settled] = [record for record in first["records"] if record["type"] == "game_settled"]
        assert settled["hash"] == first["hash"]

        positions = range(first["position"] + 1, second["position"] + 1)
        resumed = islice(client.journal(first["position"], hash=first["hash"]), len(positions))
        assert [item["position"] for item in resumed] == list(positions)
        for wrong in client.journal(first["position"], hash=second["hash"]), client.journal(10**9):
            with pytest.raises(JournalChanged):
                next(wrong)
