"""Following the journal: who sees which entries, paging, and entries that are lost."""

import pytest

from engine.messages import OPERATOR, Order
from engine.table.commands import Unlist
from events.store.archive import writer
from events.store.archive.objects import ObjectStore
from services.platform import orders
from services.platform.commit.tables import TABLES
from tests.client import OPERATOR_TOKEN
from tests.services.features.journal.outcomes import grow

AS_OPERATOR = {"Authorization": f"Bearer {OPERATOR_TOKEN}"}


async def page(http, headers=None, **query):
    return (await http.get("/v1/journal", params=query, headers=headers)).json()


async def everything(http, headers=None, **query):
    items, after = [], -1
    while (found := await page(http, headers, after=after, **query))["through"] > after:
        assert len(found["items"]) <= query["limit"]
        items, after = items + found["items"], found["through"]
    return items


@pytest.fixture
async def tables(cluster):
    """Six tables with a game each. The second and third are unlisted, and so are 300 entries after them."""
    ann, bob = await cluster.player("Annabel"), await cluster.player("Roberto")
    made = [await cluster.race(ann, bob, listed=listed) for listed in (True, False, False)]
    await cluster.journal()
    await grow(cluster, range(300))
    made += [await cluster.race(ann, bob) for _ in range(3)]
    await cluster.journal()
    return made


@pytest.mark.parametrize("limit", [1, 2, 1000])
async def test_the_operator_gets_every_entry_and_others_only_listed_play(http, tables, limit):
    whole, public = (
        await everything(http, AS_OPERATOR, limit=limit * 100 % 1001),
        await everything(http, limit=limit),
    )
    assert [item["position"] for item in whole] == list(range(306))
    assert [item["table"] for item in whole if item["type"] == "game"] == tables
    assert public == [whole[0], *whole[-3:]]
    assert [word for word in ("Annabel", "Roberto", "secret") if word in str(whole)] == []


async def test_a_table_that_is_unlisted_later_leaves_the_public_feed_but_a_lost_one_does_not(
    cluster, http, tables
):
    await orders.to_table(cluster.context, tables[3], Order(OPERATOR, Unlist()))
    await cluster.call(gone := TABLES.stream(tables[4]), "DEL", gone.key)
    assert [item["table"] for item in await everything(http, limit=9)] == [tables[0], *tables[4:]]


async def test_a_position_past_the_end_gets_the_real_end(http, tables):
    found = await page(http, after=999, wait_ms=20_000)
    assert (found["items"], found["through"], found["size"]) == ([], 305, 306)


async def test_the_feed_stops_at_lost_entries_and_says_where_they_end(cluster, http, folder):
    await writer.attach(cluster.context.database, ObjectStore(folder.url))
    await grow(cluster, range(2100))
    await cluster.archive()
    folder.write(sorted(folder.names("all"))[1], b"junk")
    before = await page(http, AS_OPERATOR, limit=1000)
    refusal = await page(http, AS_OPERATOR, after=before["through"])
    assert (len(before["items"]), refusal["code"]) == (256, "archive_damaged")
    assert "entries 256 to 767" in refusal["detail"]
    assert (await page(http, AS_OPERATOR, after=767))["items"][0]["position"] == 768
