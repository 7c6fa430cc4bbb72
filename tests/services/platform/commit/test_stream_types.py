"""Nothing takes a stream that isn't a table for a wallet."""

import dataclasses

from engine import wallet
from engine.messages import SERVICE, Lane, Order
from engine.wallet.commands import ConcludeBuyIn, Receive, SendBuyIn
from events.redis.keys import Stream
from events.store.indexes import IndexEntry, members
from services.features.wallets import transfers
from services.platform import orders
from services.platform.commit.projection import IndexChanges, Projection
from services.platform.commit.registry import STREAM_TYPES
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context
from tests.services.cluster import GRANT

JARS = dataclasses.replace(WALLETS, name="jar")


async def test_a_third_type_takes_transfers_and_has_projections_of_its_own(cluster, monkeypatch):
    monkeypatch.setitem(STREAM_TYPES, JARS.name, JARS)
    balances = Projection(
        source=JARS,
        families=("balances",),
        changes=lambda before, after: IndexChanges([IndexEntry("balances", f"{after.id}:{after.balance}")]),
        stream_id=lambda entry: entry.member.partition(":")[0],
    )
    context = Context(cluster.context.settings, cluster.context.database, [balances], serves_players=True)
    ann, jar = await cluster.player("Ann"), JARS.stream("tips")
    await context.committer(jar).create("tips", lambda time: wallet.create("tips", "", 0, time.now))
    await orders.to_wallet(context, ann.id, Order(ann.id, SendBuyIn("t", "tips", 7, {}, False)))
    offer = Order(SERVICE, Receive("t", ann.id, 7, False))
    tip = transfers.Transfer("t", WALLETS.stream(ann.id), jar, offer, lambda _: ConcludeBuyIn("t", True))
    for _ in range(2):
        await transfers.complete(context, [tip])
    after = await cluster.wallet(ann)
    assert (after.balance, after.outbox) == (GRANT - 7, {})
    assert await members(context.database, ["balances"], most=9) == ["tips:0", "tips:7"]


async def test_a_worker_leaves_the_work_of_an_unknown_type_for_a_newer_one(cluster):
    ann = await cluster.player("Ann")
    stream = Stream.named(f"tournament:{ann.id}")
    await cluster.forge(stream, "tournament_opened", {})
    await cluster.call(stream, "ZADD", stream.shard.due(Lane.TRANSFER), 5, stream.name)
    await cluster.work(stream, Lane.TRANSFER)
    assert await cluster.due_at(stream, Lane.TRANSFER) == 5
