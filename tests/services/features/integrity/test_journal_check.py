"""The audit checks the journal against the tables, in both directions."""

import json

import pytest
from msgspec.structs import replace

from engine.journal.events import EntryAdded
from engine.messages import OPERATOR, Lane, Order
from engine.wallet.commands import Adjust
from events.redis.keys import SHARDS
from events.store.archive import writer
from events.store.archive.objects import ObjectStore
from services.platform import orders
from services.platform.commit import outbox
from services.platform.commit.journal import JOURNAL
from tests.processes import croupier
from tests.services.cluster import settling
from tests.services.features.journal.outcomes import entered, made_up, note

pytestmark = pytest.mark.slow


async def game(cluster, *names):
    await cluster.work(stream := await settling(cluster, *names), Lane.CHORE)
    return stream


async def take_from_outboxes(cluster):
    call, found = cluster.context.database.call, []
    for shard in SHARDS:
        found += (await call(shard, "ZPOPMIN", shard.index(outbox.INDEX), 9))[::2]
    return list(map(outbox.entry_in, found))


def faults(redis_url):
    done = croupier("audit", "--redis-url", redis_url, "--json", "--jobs", 1)
    report = json.loads(done.stdout)
    assert (done.returncode, report["unreadable"]) == (1 if report["faults"] else 0, [])
    return {fault["table"]: fault["reason"] for fault in report["faults"]}


async def test_it_names_each_way_in_which_the_journal_and_the_logs_can_differ(cluster, redis_url):
    await cluster.journal()
    deleted, _ = await game(cluster, "Ann", "Bob"), await game(cluster, "Cat", "Dan")
    await orders.to_wallet(
        cluster.context, (await cluster.player("Eve")).id, Order(OPERATOR, Adjust(-5, "a test"))
    )
    await cluster.journal()
    await game(cluster, "Fay", "Gus")  # which is still in its outbox
    assert faults(redis_url) == {}

    await cluster.journal()
    left_out = await game(cluster, "Hal", "Ida")
    await take_from_outboxes(cluster)
    altered = await game(cluster, "Jon", "Kim")
    [entry] = await take_from_outboxes(cluster)
    await note(cluster, [replace(entry, result=replace(entry.result, escrow=1)), made_up(0xABC)])
    await cluster.journal()
    await cluster.call(deleted, "DEL", deleted.key, deleted.idempotency_keys)
    found = faults(redis_url)
    assert found.keys() == {deleted.id, left_out.id, altered.id, "wallet:abc"}
    assert "Entry 0 of the journal is of game 1, which is missing" in found[deleted.id]
    assert "leaves out" in found[left_out.id]
    assert "differs" in found[altered.id]


@pytest.mark.parametrize(("position", "words"), [(1, "repeats an earlier one"), (5, "doesn't follow")])
async def test_it_finds_an_entry_that_breaks_the_journals_own_rules(cluster, redis_url, position, words):
    await game(cluster)
    await cluster.journal()
    [entry] = await entered(cluster)
    forged = EntryAdded(await cluster.now(JOURNAL), replace(entry, position=position))
    await cluster.forge(JOURNAL, forged.TYPE, forged)
    assert words in faults(redis_url)[JOURNAL.name]


async def test_it_goes_on_past_a_lost_segment_of_the_journal(cluster, redis_url, folder):
    await writer.attach(cluster.context.database, ObjectStore(folder.url))
    await game(cluster, "Ann", "Bob")
    await cluster.journal()
    [first] = await entered(cluster)
    await note(cluster, (replace(first, hash=made_up(number).hash, at=0) for number in range(1100)))
    await cluster.journal()
    deleted = await game(cluster, "Cat", "Dan")
    await cluster.journal()
    await cluster.archive()
    folder.delete(min(folder.names("all")))
    await cluster.call(deleted, "DEL", deleted.key)
    report = json.loads(
        croupier("audit", "--redis-url", redis_url, "--json", "--jobs", 1, "--since", 1).stdout
    )
    assert [[one["table"] for one in report[kind]] for kind in ("faults", "unreadable")] == [
        [deleted.id],
        [JOURNAL.name],
    ]
    assert 0 < report["journal_entries"] < 1102
