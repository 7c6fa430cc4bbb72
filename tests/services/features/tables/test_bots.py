import pytest

from engine.messages import Commanded, Lane
from engine.table.commands import AddBot, Close, Sit
from engine.table.events import PlayerSeated
from engine.videtwolle.messages import Ready
from events.redis.connection import Unavailable
from services.features.accounts import name_index, sessions
from services.features.tables.tables import submit
from services.platform.commit.tables import TABLES
from services.platform.commit.wallets import WALLETS
from tests.services.cluster import BUY_IN, GRANT, Stall, befall, lost_reply, lost_request, outcomes, refusal


async def bot_wallets(cluster):
    streams = [stream for stream in await cluster.context.reader.streams() if stream.type == WALLETS.name]
    wallets = [(await cluster.context.wallets.read(stream.id)).state for stream in streams]
    return [wallet for wallet in wallets if wallet.sponsor]


async def bot_to_move(cluster, **settings):
    table, [ann] = await cluster.seated("Ann", **settings)
    await submit(cluster.context, table, ann, AddBot("random"))
    if 0 in (await cluster.state(table)).dealt.clocks:
        await submit(cluster.context, table, ann, Ready())
    return table


async def test_a_bot_pays_from_a_wallet_that_nobody_can_find_or_log_in_to(cluster):
    table, [ann] = await cluster.seated("Ann", seats=3)
    await submit(cluster.node(), table, ann, AddBot())
    [bot] = await bot_wallets(cluster)
    assert (bot.balance, bot.tables, (await cluster.wallet(ann)).balance) == (0, [table], GRANT - BUY_IN)
    assert (await cluster.events(TABLES.stream(table), Commanded))[-1].by == ann.id
    assert [found.id for found in (await name_index.page(cluster.context, "", "", 10)).items] == [ann.id]
    with pytest.raises(sessions.Unauthorized):
        await sessions.authenticate(cluster.context, f"{bot.id}.token")
    await submit(cluster.node(), table, ann, Close())
    assert ((await cluster.wallet(bot)).balance, await cluster.in_transit()) == (1000, 0)


async def test_one_id_adds_one_bot_even_once_the_table_is_full(cluster):
    table, [ann] = await cluster.seated("Ann")
    sends = [submit(cluster.node(), table, ann, AddBot(id="x")) for _ in range(3)]
    assert await outcomes(*sends) == ["ok"] * 3
    await submit(cluster.node(), table, ann, AddBot(id="x"))
    assert await refusal(submit(cluster.node(), table, ann, AddBot("random", id="x"))) == "id_reused"
    assert (len(await bot_wallets(cluster)), await cluster.in_transit()) == (1, 0)


async def test_a_refused_bot_gets_no_wallet(cluster):
    table, [ann, bob] = await cluster.seated("Ann", "Bob")
    before = await cluster.heads()
    sends = [submit(cluster.node(), table, who, AddBot()) for who in (ann, bob)]
    assert await outcomes(*sends) == ["table_full", "not_host"]
    assert await cluster.heads() == before


@pytest.mark.parametrize("mishap", [lost_request, lost_reply])
async def test_a_worker_seats_the_bot_that_a_dead_node_paid_for(cluster, mishap):
    table, [ann] = await cluster.seated("Ann", seats=3)
    befall(node := cluster.node(), "table", mishap)
    with pytest.raises(Unavailable):
        await submit(node, table, ann, AddBot("random"))
    [bot] = await bot_wallets(cluster)
    await cluster.work(WALLETS.stream(bot.id), Lane.TRANSFER)
    seated = await cluster.events(TABLES.stream(table), PlayerSeated)
    assert [(event.player, event.bot) for event in seated] == [(ann.id, None), (bot.id, "random")]
    assert ((await cluster.wallet(bot)).outbox, await cluster.in_transit()) == ({}, 0)


async def test_a_bot_that_loses_the_last_seat_keeps_its_isk(cluster):
    table, [ann] = await cluster.seated("Ann")
    stall = befall(node := cluster.node(), "table", Stall())

    async def overtake():
        await stall.reached.wait()
        await submit(cluster.node(), table, await cluster.player("Bob"), Sit(BUY_IN))
        stall.released.set()

    assert await outcomes(submit(node, table, ann, AddBot()), overtake()) == ["table_full", "ok"]
    assert ([bot.balance for bot in await bot_wallets(cluster)], await cluster.in_transit()) == ([1000], 0)


async def test_only_the_bot_lane_moves_a_bot_and_it_names_the_turn(cluster):
    table = await bot_to_move(cluster, pause_ms=0)
    stream, before = TABLES.stream(table), await cluster.state(table)
    for lane in (Lane.CLOCK, Lane.CHORE, Lane.TRANSFER):
        await cluster.work(stream, lane)
    assert await cluster.state(table) == before
    await cluster.work(stream, Lane.BOT)
    move = (await cluster.events(stream, Commanded))[-1]
    assert (move.by, move.secret["turn"]) == (before.seats[1].player, before.dealt.turns[1])


async def test_a_stale_job_for_a_table_with_no_bot_to_move_writes_nothing(cluster):
    table, _ = await cluster.seated("Ann", "Bob")
    stream, before = TABLES.stream(table), await cluster.heads()
    await cluster.call(stream, "ZADD", stream.shard.due(Lane.BOT), 1, stream.name)
    await cluster.work(stream, Lane.BOT)
    assert (await cluster.heads(), await cluster.due_at(stream, Lane.BOT)) == (before, None)
