"""How a table's commits reach its sockets."""

import asyncio
import json
from contextlib import AsyncExitStack, asynccontextmanager

import pytest
from structlog.testing import capture_logs

from engine.messages import Lane
from engine.shuffle import commitment
from engine.table.commands import CommitEntropy, Leave, RevealEntropy
from events.redis.connection import Unavailable
from events.store import shard_clock
from events.store.pubsub import PublishedCommit
from services.features.tables.live import subscriber, table_watch
from services.features.tables.live.frames import Hello
from services.features.tables.live.subscriber import Subscriber
from services.features.tables.live.update_frame import UpdateFrame
from services.features.tables.tables import submit
from services.platform.commit.tables import TABLES
from services.platform.limits.quota import Quota
from tests.services.cluster import running


class FakeSocket:
    """It is backed up while `is_writable` is clear."""

    def __init__(self):
        self.quota = Quota("home", None)
        self.frames = asyncio.Queue()
        self.writes = []
        self.is_writable = asyncio.Event()
        self.is_writable.set()
        self.drained = self.is_writable.wait

    def push(self, *frames):
        if self.is_writable.is_set():
            self.writes.append([json.loads(frame) for frame in frames if frame])
            for frame in self.writes[-1]:
                self.frames.put_nowait(frame)
        return self.is_writable.is_set()

    async def send(self, frame):
        await self.drained()
        self.push(frame)

    async def seqs_through(self, seq):
        """The numbers of the records in each update, as far as this record."""
        updates = []
        while not updates or updates[-1][-1] < seq:
            if (frame := await self.frames.get())["type"] == "update":
                updates.append([record["seq"] for record in frame["records"]])
        return updates


@asynccontextmanager
async def watching(node, table):
    socket = FakeSocket()
    own = Subscriber(node, None, socket, Hello())
    with own.following(await node.tables.read(table)):
        await own.begin(Hello())
        socket.subscriber = own
        socket.seq = (await socket.frames.get())["view"]["seq"]
        async with running(own.run()):
            yield socket


async def commit_entropy(node, table, player, secret="mine"):
    return (await submit(node, table, player, CommitEntropy(commitment(secret)))).head


async def test_a_commit_that_was_never_announced_reaches_its_watchers_all_the_same(cluster, monkeypatch):
    monkeypatch.setattr(table_watch, "QUIET_S", 0.1)
    table, [ann, _] = await cluster.seated("Ann", "Bob")
    deaf = cluster.node()  # its pub/sub isn't running
    async with watching(deaf, table) as socket:
        missed = await commit_entropy(cluster.context, table, ann)
        assert socket.frames.empty()
        async with running(table_watch.sweep(deaf)):
            assert await socket.seqs_through(missed.seq) == [list(range(socket.seq + 1, missed.seq + 1))]
    assert (deaf.watches.by_channel, deaf.tables.cache.listeners) == ({}, {})


async def test_an_announced_commit_that_cannot_be_read_at_first_waits_for_no_sweep(cluster, monkeypatch):
    table, [ann, _] = await cluster.seated("Ann", "Bob")
    node = cluster.node()

    async def fails_once(id):
        monkeypatch.undo()
        raise Unavailable("a replica confirmed too late")

    async with watching(node, table) as socket:
        missed = await commit_entropy(cluster.context, table, ann)
        monkeypatch.setattr(node.tables, "read", fails_once)
        socket.subscriber.watch.hear(None)
        assert await socket.seqs_through(missed.seq) == [list(range(socket.seq + 1, missed.seq + 1))]


async def test_a_node_that_has_lost_touch_with_a_tables_shard_sends_it_no_heartbeat(cluster, monkeypatch):
    table, _ = await cluster.seated("Ann", "Bob")
    node, shard, real_ns = cluster.node(), TABLES.stream(table).shard, shard_clock.monotonic_ns
    async with watching(node, table) as socket:
        await node.clock.read(shard)
        monkeypatch.setattr(shard_clock, "monotonic_ns", lambda: real_ns() + 6 * 10**9)
        socket.subscriber.send_heartbeat()
        assert socket.frames.empty()
        await node.clock.read(shard)
        socket.subscriber.send_heartbeat()
        assert socket.frames.get_nowait()["type"] == "heartbeat"


async def test_commits_that_arrive_together_go_out_as_one_update(cluster):
    table, people = await cluster.seated("Ann", "Bob")
    node = cluster.node()
    async with watching(node, table) as socket:
        previous = (await node.tables.read(table)).head.hash
        heads = [await commit_entropy(cluster.context, table, player) for player in people]
        for commit in await node.reader.commits_from(TABLES.stream(table), socket.seq + 1):
            assert node.tables.cache.apply(table, PublishedCommit(previous, commit))
            previous = commit[-1].public.hash
        assert await socket.seqs_through(heads[-1].seq) == [list(range(socket.seq + 1, heads[-1].seq + 1))]


async def test_a_slow_socket_holds_few_frames_and_then_catches_up_from_the_log(cluster, monkeypatch):
    monkeypatch.setattr(subscriber, "_MOST_UNSENT_BYTES", 0)
    table, [ann, _] = await cluster.seated("Ann", "Bob")
    node = cluster.node()
    async with watching(node, table) as slow, watching(node, table) as quick:
        slow.is_writable.clear()
        last = [await commit_entropy(node, table, ann, str(number)) for number in range(5)][-1].seq
        first, *later = await quick.seqs_through(last)
        assert len(later) == 4
        slow.is_writable.set()
        assert await slow.seqs_through(last) == [first, [seq for update in later for seq in update]]


async def test_a_table_whose_update_cannot_be_encoded_silences_no_other(cluster, monkeypatch):
    broken, [ann, _] = await cluster.seated("Ann", "Bob")
    sound, [cat, _] = await cluster.seated("Cat", "Dan")
    encoded_for = UpdateFrame.encoded_for

    def fails_at_one_table(update, *arguments):
        return encoded_for(update, *arguments) if update.after.table.state.id == sound else 1 / 0

    monkeypatch.setattr(UpdateFrame, "encoded_for", fails_at_one_table)
    node = cluster.node()
    async with AsyncExitStack() as stack:
        logs = stack.enter_context(capture_logs())
        sockets = [await stack.enter_async_context(watching(node, table)) for table in (broken, sound)]
        left, committed = await asyncio.gather(
            submit(node, broken, ann, Leave()), commit_entropy(node, sound, cat)
        )
        for socket, head in zip(sockets, (left.head, committed), strict=True):
            assert (await socket.seqs_through(head.seq))[0][0] == socket.seq + 1
    assert {line["table"] for line in logs if line["event"] == "update_failed"} == {broken}


async def test_a_reply_shares_a_write_with_its_update_or_else_goes_alone(cluster):
    table, [ann, _] = await cluster.seated("Ann", "Bob")
    node = cluster.node()
    async with watching(node, table) as socket:
        await socket.seqs_through((await commit_entropy(node, table, ann)).seq)  # now the names are at hand
        socket.writes.clear()
        await commit_entropy(node, table, ann, "another")
        for _ in "the command", "a repeat, which commits nothing":
            await socket.subscriber.reply_after_update(b'{"type": "accepted"}')
    assert [[frame["type"] for frame in write] for write in socket.writes] == [
        ["update", "accepted"],
        ["accepted"],
    ]


async def game_over(cluster, **settings):
    """A table of three whose game is yet to be settled, and who have all committed to entropy."""
    table, people = await cluster.seated("Ann", "Bob", "Cat", seats=3, **settings)
    for person in people:
        await commit_entropy(cluster.context, table, person, person.id)
    await cluster.finish_game(table, people)
    return table, people


async def next_update(socket):
    return {record["type"] for record in (await socket.frames.get())["records"]}


@pytest.mark.parametrize("pause_ms", [0, 60_000])
async def test_a_payout_waits_only_for_a_deal_that_is_due_at_once(cluster, monkeypatch, pause_ms):
    monkeypatch.setattr(table_watch, "HOLD_S", 600)
    table, _ = await game_over(cluster, pause_ms=pause_ms)
    node = cluster.node()
    async with watching(node, table) as socket:
        await cluster.work(TABLES.stream(table), Lane.CHORE, node)
        assert await next_update(socket) & {"game_settled", "deal_locked"} == (
            {"game_settled"} if pause_ms else {"game_settled", "deal_locked"}
        )


@pytest.mark.parametrize(("hold_s", "revealers"), [(600, 3), (0.01, 2)])
async def test_reveals_go_out_with_the_deal_unless_it_is_long_in_coming(
    cluster, monkeypatch, hold_s, revealers
):
    monkeypatch.setattr(table_watch, "HOLD_S", hold_s)
    table, people = await game_over(cluster, pause_ms=0, reveal_ms=60_000)
    node = cluster.node()
    await cluster.work(TABLES.stream(table), Lane.CHORE, node)
    async with watching(node, table) as socket:
        await asyncio.gather(*(submit(node, table, one, RevealEntropy(one.id)) for one in people[:revealers]))
        update = await socket.frames.get()
    assert [record["type"] for record in update["records"]].count("entropy_revealed") == revealers
    assert update["view"]["status"] == ("playing" if revealers == 3 else "waiting")
