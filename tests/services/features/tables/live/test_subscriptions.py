import asyncio
import json
from contextlib import ExitStack

from structlog.testing import capture_logs

from engine.shuffle import commitment
from engine.table.commands import CommitEntropy, Leave
from events.store.feed import Announcement
from services.features.tables.live import subscriptions as subscriptions_module
from services.features.tables.live.subscription import Cursor
from services.features.tables.live.subscriptions import Subscriptions
from services.features.tables.live.update_frame import UpdateFrame, Wants
from services.features.tables.tables import submit
from services.platform.commit.tables import TABLES
from tests.processes import PATIENCE_S


async def test_a_commit_that_was_never_announced_reaches_its_watchers_all_the_same(cluster, monkeypatch):
    monkeypatch.setattr(subscriptions_module, "QUIET_S", 0.1)
    table, [ann, _] = await cluster.seated("Ann", "Bob")
    deaf = cluster.node()  # its feed isn't running
    subscriptions = Subscriptions(deaf)
    with subscriptions.watch(await deaf.tables.read(table)) as (subscription, wakeup):
        missed = await submit(cluster.context, table, ann, Leave())
        assert subscription.latest.head != missed.head
        sweeping = asyncio.create_task(subscriptions.sweep())
        async with asyncio.timeout(PATIENCE_S):
            while subscription.latest.head != missed.head:
                wakeup.clear()
                await wakeup.wait()
        sweeping.cancel()


async def waiting(stack, subscriptions, node, table, takes=True):
    """A socket that is up to date: the frames that it is handed, and its wakeup."""
    subscription, wakeup = stack.enter_context(subscriptions.watch(await node.tables.read(table)))
    frames = []

    def write_now(frame):
        if takes:
            frames.append(json.loads(frame))
        return takes

    subscription.waiters[wakeup] = Cursor(None, Wants(), subscription.latest.head, write_now)
    return frames, wakeup


async def test_commits_that_arrive_together_go_out_as_one_update_and_a_full_socket_is_woken(cluster):
    table, [ann, bob] = await cluster.seated("Ann", "Bob")
    node = cluster.node()
    subscriptions = Subscriptions(node)
    with ExitStack() as stack:
        frames, wakeup = await waiting(stack, subscriptions, node, table)
        _, full_wakeup = await waiting(stack, subscriptions, node, table, takes=False)
        before = (await node.tables.read(table)).head
        for player in (ann, bob):
            after = (await submit(cluster.context, table, player, CommitEntropy(commitment("mine")))).head
        previous = before.hash
        for commit in await node.reader.commits_from(TABLES.stream(table), before.seq + 1):
            assert node.tables.apply(table, Announcement(previous, commit))
            previous = commit[-1].public.hash
        await asyncio.wait_for(full_wakeup.wait(), PATIENCE_S)
    [update] = frames
    assert [record["seq"] for record in update["records"]] == list(range(before.seq + 1, after.seq + 1))
    assert (update["view"]["hash"], wakeup.is_set()) == (after.hash, False)


async def test_a_table_whose_update_cannot_be_made_silences_no_other(cluster, monkeypatch):
    broken, [ann, _] = await cluster.seated("Ann", "Bob")
    sound, [cat, _] = await cluster.seated("Cat", "Dan")

    def update(before, advances, *rest):
        return UpdateFrame(before, advances, *rest) if advances[-1].after.state.id == sound else 1 / 0

    monkeypatch.setattr("services.features.tables.live.subscription.UpdateFrame", update)
    node = cluster.node()
    subscriptions = Subscriptions(node)
    with ExitStack() as stack, capture_logs() as logs:
        unsent, woken = await waiting(stack, subscriptions, node, broken)
        sent, _ = await waiting(stack, subscriptions, node, sound)
        await asyncio.gather(
            submit(node, broken, ann, Leave()), submit(node, sound, cat, CommitEntropy(commitment("mine")))
        )
    assert (unsent, woken.is_set(), len(sent)) == ([], True, 1)
    assert {line["table"] for line in logs if line["event"] == "news_failed"} == {broken}
