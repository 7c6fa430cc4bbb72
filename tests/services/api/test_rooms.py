import asyncio
import json
from contextlib import ExitStack

from structlog.testing import capture_logs

from engine.table.commands import Leave, SetEntropy
from events.feed import Announcement
from services.api import rooms as rooms_module
from services.api.news import News
from services.api.rooms import Reader, Rooms
from services.commands import submit
from services.journal.tables import TABLES
from tests.processes import PATIENCE_S


async def test_a_commit_that_was_never_announced_reaches_its_watchers_all_the_same(cluster, monkeypatch):
    monkeypatch.setattr(rooms_module, "QUIET_S", 0.1)
    table, [ann, _] = await cluster.seated("Ann", "Bob")
    deaf = cluster.node()  # its feed isn't running
    rooms = Rooms(deaf)
    with rooms.watch(await deaf.tables.read(table)) as (room, bell):
        missed = await submit(cluster.house, table, ann, Leave())
        assert room.latest.head != missed.head
        sweeping = asyncio.create_task(rooms.sweep())
        async with asyncio.timeout(PATIENCE_S):
            while room.latest.head != missed.head:
                bell.clear()
                await bell.wait()
        sweeping.cancel()


async def waiting(stack, rooms, node, table, takes=True):
    """A socket that is up to date: the frames that it is handed, and its bell."""
    room, bell = stack.enter_context(rooms.watch(await node.tables.read(table)))
    frames = []

    def write_now(frame):
        if takes:
            frames.append(json.loads(frame))
        return takes

    room.bells[bell] = Reader(None, room.latest.head, write_now)
    return frames, bell


async def test_commits_that_arrive_together_go_out_as_one_update_and_a_full_socket_is_rung(cluster):
    table, [ann, bob] = await cluster.seated("Ann", "Bob")
    node = cluster.node()
    rooms = Rooms(node)
    with ExitStack() as stack:
        frames, bell = await waiting(stack, rooms, node, table)
        _, full_bell = await waiting(stack, rooms, node, table, takes=False)
        before = (await node.tables.read(table)).head
        for player in (ann, bob):
            after = (await submit(cluster.house, table, player, SetEntropy("mine"))).head
        previous = before.hash
        for commit in await node.store.commits_from(TABLES.stream(table), before.seq + 1):
            assert node.tables.hear(table, Announcement(previous, commit))
            previous = commit[-1].public.hash
        await asyncio.wait_for(full_bell.wait(), PATIENCE_S)
    [update] = frames
    assert [record["seq"] for record in update["records"]] == list(range(before.seq + 1, after.seq + 1))
    assert (update["view"]["hash"], bell.is_set()) == (after.hash, False)


async def test_a_table_whose_news_cannot_be_made_silences_no_other(cluster, monkeypatch):
    broken, [ann, _] = await cluster.seated("Ann", "Bob")
    sound, [cat, _] = await cluster.seated("Cat", "Dan")

    def news(records, folded, now):
        return News(records, folded, now) if folded.state.id == sound else 1 / 0

    monkeypatch.setattr(rooms_module, "News", news)
    node = cluster.node()
    rooms = Rooms(node)
    with ExitStack() as stack, capture_logs() as logs:
        unsent, rung = await waiting(stack, rooms, node, broken)
        sent, _ = await waiting(stack, rooms, node, sound)
        await asyncio.gather(submit(node, broken, ann, Leave()), submit(node, sound, cat, SetEntropy("mine")))
    assert (unsent, rung.is_set(), len(sent)) == ([], True, 1)
    assert {line["table"] for line in logs if line["event"] == "news_failed"} == {broken}
