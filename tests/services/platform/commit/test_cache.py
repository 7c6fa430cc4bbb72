"""A node's cache saves work, and never changes an answer."""

import asyncio
from secrets import token_hex
from unittest.mock import AsyncMock

import pytest
from msgspec import to_builtins
from structlog.testing import capture_logs

from engine.messages import SERVICE, Lane, Order, UnknownVersion
from engine.shuffle import commitment
from engine.table.commands import CommitEntropy, Leave, Sit, SitIn, SitOut, TopUp
from engine.table.events import GameStarted, TableCreated
from engine.videtwolle.messages import Build, Discard, Ready
from engine.wallet.commands import Receive, SendBuyIn
from engine.wallet.deciding import RESTATE_EVERY
from engine.wallet.events import WalletRestated
from events.store.pubsub import PublishedCommit
from services.features.accounts import players, sessions
from services.features.tables.tables import submit
from services.platform import orders
from services.platform.commit import cache, checkpoints, codec, loading
from services.platform.commit.tables import TABLES
from services.platform.commit.wallets import WALLETS
from services.platform.errors import NotFound
from tests.services.cluster import BUY_IN, GRANT, outcomes, refusal


async def test_a_read_is_never_stale(cluster):
    table, (ann,) = await cluster.seated("Ann")
    node = cluster.node()
    await node.tables.read(table)
    latest = await submit(cluster.context, table, ann, SitOut())
    assert await node.tables.read(table) == latest


async def test_a_node_far_behind_catches_up_all_the_way(cluster, monkeypatch):
    monkeypatch.setitem(vars(TABLES), "most_behind", 4)
    table, (ann,) = await cluster.seated("Ann")
    node = cluster.node()
    for behind in range(1, 7):
        await node.tables.read(table)
        for number in range(behind):
            latest = await submit(
                cluster.context, table, ann, CommitEntropy(commitment(f"{behind}.{number}"))
            )
        assert await node.tables.read(table) == latest


async def test_neither_a_refusal_nor_a_commit_rests_on_a_stale_cache(cluster):
    table, (ann,) = await cluster.seated("Ann")
    one, two = cluster.node(), cluster.node()
    await one.tables.read(table)
    await submit(two, table, ann, SitOut())
    await submit(one, table, ann, SitIn())  # its cache would refuse this
    assert await refusal(submit(two, table, ann, SitIn())) == "no_change"  # and this one's would accept


async def test_isk_that_came_home_through_another_node_can_be_spent(cluster):
    table, (ann,) = await cluster.seated("Ann")
    await submit(cluster.node(), table, ann, Leave())
    assert (await submit(cluster.context, table, ann, Sit(GRANT))).state.seats[0].stack == GRANT


async def test_commands_on_many_nodes_at_once_all_count_even_with_no_room_to_cache(cluster, monkeypatch):
    monkeypatch.setattr(cache, "CACHED_STREAMS", 1)
    table, people = await cluster.seated("Ann", "Bob", "Cy", seats=4)
    nodes = [cluster.node() for _ in range(3)]
    sent = [submit(node, table, who, TopUp(1)) for node in nodes for who in people for _ in range(3)]
    assert set(await outcomes(*sent)) == {"ok"}
    assert {seat.stack for seat in (await cluster.state(table)).seats.values()} == {BUY_IN + 9}
    assert await cluster.in_transit() == 0


async def test_an_announcement_is_folded_in_only_if_it_follows_the_cache(cluster):
    table, (ann,) = await cluster.seated("Ann")
    node, heard = cluster.node(), []
    states = [await node.tables.read(table)]
    for command in (SitOut(), SitIn()):
        states.append(await submit(cluster.context, table, ann, command))
        [commit] = await node.reader.commits_from(TABLES.stream(table), states[-1].head.seq)
        heard.append(PublishedCommit(states[-2].head.hash, commit))

    for announcement, follows, cached in [(1, False, 0), (0, True, 1), (1, True, 2), (0, False, 2)]:
        assert node.tables.cache.apply(table, heard[announcement]) is follows
        assert await node.tables.read_cached(table) == states[cached]


@pytest.mark.parametrize("first_act", ["read", "commit", "retry"])
@pytest.mark.parametrize("new_commits", [0, 1, 3], ids=["shorter", "as long", "longer"])
async def test_a_history_replaced_under_a_node_replaces_its_cache(cluster, new_commits, first_act):
    table, (ann,) = await cluster.seated("Ann")
    node, stream = cluster.node(), TABLES.stream(table)
    replica = {key: await cluster.call(stream, "DUMP", key) for key in (stream.key, stream.idempotency_keys)}
    await submit(node, table, ann, CommitEntropy(commitment("lost"), id="e"))
    for key, dump in replica.items():
        await cluster.call(stream, "RESTORE", key, 0, dump, "REPLACE")
    for number in range(new_commits):
        await submit(cluster.context, table, ann, CommitEntropy(commitment(f"kept {number}")))
    committed = (await cluster.state(table)).seats[0].commitment

    match first_act:
        case "read":
            latest = await node.tables.read(table)
        case "commit":
            latest = await submit(node, table, ann, SitOut())
        case "retry":
            committed = commitment("lost")
            latest = await submit(node, table, ann, CommitEntropy(committed, id="e"))

    assert latest.state.seats[0].commitment == committed
    assert latest == await cluster.node().tables.read(table)


async def test_a_stream_that_is_gone_is_gone_from_the_cache_and_is_not_written_to(cluster):
    table, (ann,) = await cluster.seated("Ann")
    stream = TABLES.stream(table)
    await cluster.call(stream, "DEL", stream.key, stream.idempotency_keys)
    with pytest.raises(NotFound):
        await submit(cluster.context, table, ann, SitOut(id="o"))
    with pytest.raises(NotFound):
        await cluster.context.tables.read_cached(table)
    assert await cluster.call(stream, "EXISTS", stream.key, stream.idempotency_keys) == 0


async def test_a_token_from_a_lost_history_does_not_open_the_new_owners_wallet(cluster, monkeypatch):
    node = cluster.node()
    monkeypatch.setattr(players, "random_id", AsyncMock(return_value="a" * 16))
    ann, old_token = await players.register(node, "Ann")
    assert await sessions.authenticate(node, old_token) == ann
    stream = WALLETS.stream(ann.id)
    await cluster.call(stream, "DEL", stream.key, stream.idempotency_keys)
    namesake, token = await players.register(cluster.context, "Anna")
    with pytest.raises(sessions.Unauthorized):
        await sessions.authenticate(node, old_token)
    assert await sessions.authenticate(node, token) == namesake


@pytest.mark.parametrize("cached", [False, True])
@pytest.mark.parametrize("novelty", ["type", "field", "game rules", "table rules"])
async def test_a_node_writes_nothing_to_a_table_that_it_does_not_understand(cluster, novelty, cached):
    table, (ann, _) = await cluster.seated("Ann", "Bob")
    stream, node = TABLES.stream(table), cluster.context if cached else cluster.node()
    [started] = await cluster.events(stream, GameStarted)
    start = to_builtins(started) | {"secret": None}
    forgeries = {
        "type": ("from_the_future", {}),
        "field": ("sat_out", {"seat": 0, "until": 5}),
        "game rules": ("game_started", start | {"version": 99}),
        "table rules": ("game_started", start | {"table": start["table"] | {"version": 99}}),
    }
    await cluster.forge(stream, *forgeries[novelty])
    heads = await cluster.heads()
    for command in (Ready(), SitIn(), TopUp(5)):
        with pytest.raises(UnknownVersion):
            await submit(node, table, ann, command)
    with capture_logs() as logged:
        await cluster.work(stream, Lane.CLOCK)
    assert [line["event"] for line in logged] == ["stream_failed"]
    assert await cluster.heads() == heads


async def test_a_table_in_an_unknown_format_cannot_be_read(cluster):
    table, _ = await cluster.seated("Ann")
    [created] = await cluster.events(TABLES.stream(table), TableCreated)
    await cluster.forge(TABLES.stream("newer"), created.TYPE, to_builtins(created) | {"format": 99})
    with pytest.raises(UnknownVersion):
        await cluster.node().tables.read("newer")


async def assert_every_record_loads_as_a_full_fold(cluster, kind, id):
    state, stream = None, kind.stream(id)
    async for commit in cluster.context.reader.forwards(stream):
        for stored in commit:
            folded = kind.fold(state, [stored])
            assert await loading.load(cluster.context.reader, kind, stream, stored.public.seq) == folded
            state = folded.state
    return folded


@pytest.mark.parametrize("held_bytes", [10**6, 1000], ids=["short games", "long games"])
async def test_a_table_folded_from_its_latest_game_is_as_if_folded_from_the_start(
    cluster, monkeypatch, held_bytes
):
    monkeypatch.setattr(loading, "_HELD_BYTES", held_bytes)
    monkeypatch.setattr(checkpoints, "_EVERY", 7)
    table, people = await cluster.seated("Ann", "Bob", pause_ms=0)
    for _ in range(3):
        mover = await cluster.to_act(table, people)
        built = (await submit(cluster.context, table, mover, Build())).state
        card = built.dealt.state.hands[people.index(mover)][0]
        live = await submit(cluster.context, table, mover, Discard(card))
        assert await cluster.node().tables.read(table) == live
        await cluster.finish_game(table, people)
        await cluster.work(TABLES.stream(table), Lane.CHORE)

    full = await assert_every_record_loads_as_a_full_fold(cluster, TABLES, table)
    assert full.state.dealt.number == 4
    assert full == await cluster.context.tables.read(table) == await cluster.node().tables.read(table)
    with pytest.raises(NotFound):
        await cluster.context.tables.at(table, full.head.seq + 1)
    assert await cluster.in_transit() == 0


async def test_a_restated_wallet_keeps_its_isk_login_seats_transfers_and_idempotency_keys(cluster):
    ann, token = await players.register(cluster.context, "Ann")
    table = await cluster.table(ann)
    first = await submit(cluster.context, table, ann, Sit(BUY_IN, id="s"))
    pending = SendBuyIn("pending", table, 7, to_builtins(TopUp(7)), takes_seat=False)
    await orders.to_wallet(cluster.context, ann.id, Order(ann.id, pending))
    for number in range(RESTATE_EVERY):
        live = await orders.to_wallet(
            cluster.context, ann.id, Order(SERVICE, Receive(f"{number}", "elsewhere", 0, vacated=False))
        )
    assert len(await cluster.events(WALLETS.stream(ann.id), WalletRestated)) == 2

    assert await assert_every_record_loads_as_a_full_fold(cluster, WALLETS, ann.id) == live.after
    loaded = await sessions.authenticate(cluster.node(), token)
    assert (loaded.balance, loaded.tables, list(loaded.outbox)) == (GRANT - BUY_IN - 7, [table], ["pending"])
    assert await submit(cluster.node(), table, ann, Sit(BUY_IN, id="s")) == first
    await asyncio.gather(*(cluster.work(WALLETS.stream(ann.id), Lane.TRANSFER) for _ in range(2)))
    assert (await cluster.state(table)).seats[0].stack == BUY_IN + 7
    assert await cluster.in_transit() == 0


async def test_a_late_moment_of_a_long_game_is_folded_once_however_many_ask(cluster, monkeypatch):
    monkeypatch.setattr(loading, "_HELD_BYTES", 3000)
    monkeypatch.setattr(checkpoints, "_EVERY", 8)
    table, people = await cluster.seated("Ann", "Bob")
    for person in people * 25:
        last = await submit(cluster.context, table, person, CommitEntropy(commitment(token_hex(4))))
    folded, read = [], codec.read
    monkeypatch.setattr(codec, "read", lambda *record: folded.append(None) or read(*record))
    found = await asyncio.gather(*(cluster.node().tables.at(table, last.head.seq) for _ in range(10)))
    assert found == [last] * 10
    assert len(folded) < last.head.seq + 10 * 8


async def test_a_step_of_a_replay_folds_only_from_the_last_checkpoint(cluster, monkeypatch):
    monkeypatch.setattr(checkpoints, "_EVERY", 8)
    table, people = await cluster.seated("Ann", "Bob")
    moments = [
        await submit(cluster.context, table, one, CommitEntropy(commitment(token_hex(4))))
        for one in people * 25
    ]
    assert await cluster.context.tables.at(table, moments[-1].head.seq) == moments[-1]
    folded, read = [], codec.read
    monkeypatch.setattr(codec, "read", lambda *record: folded.append(None) or read(*record))
    for moment in moments[5:]:
        folded.clear()
        assert await cluster.context.tables.at(table, moment.head.seq) == moment
        assert len(folded) < 8


async def test_bulky_tables_leave_the_cache_before_they_fill_it_and_plain_ones_stay(cluster, monkeypatch):
    monkeypatch.setattr(cache, "_CACHED_BULK_BYTES", 15_000)
    ann, node = await cluster.player("Ann"), cluster.node()
    deck = [{"name": f"{'x' * 30} {number}", "rank": 1} for number in range(120)]
    tables = [await cluster.table(ann)]
    tables += [await cluster.table(ann, game="vswp", options={"add_ons": [deck]}) for _ in range(4)]
    first = [await node.tables.read(table) for table in tables]
    again = [await node.tables.read_cached(table) for table in tables[::-1]][::-1]
    assert again == first
    assert [one is other for one, other in zip(first, again, strict=True)] == [True, False, False, True, True]
