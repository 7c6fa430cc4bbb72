"""ISK crosses between streams exactly once. `in_transit` checks the books each time that it is asked."""

import asyncio

import pytest

from engine.messages import Lane, Order
from engine.shuffle import commitment
from engine.table.commands import Close, Leave, Sit
from engine.table.events import PlayerSeated
from engine.wallet.commands import SendBuyIn
from engine.wallet.events import BuyInRefunded, IskReceived
from events.redis.connection import Unavailable
from services.features.tables.tables import submit
from services.platform.commit.tables import TABLES
from services.platform.commit.wallets import WALLETS
from services.platform.orders import to_wallet
from tests.engine.rules import under_rules
from tests.services.cluster import BUY_IN, GRANT, Stall, befall, lost_reply, lost_request, outcomes, refusal


async def stalled(node, kind, awaitable):
    """Starts it, and returns when it stands just before its next append to this kind of stream."""
    stall = befall(node, kind, Stall())
    task = asyncio.create_task(awaitable)
    await stall.reached.wait()

    async def wake():
        stall.released.set()
        return await task

    return wake


async def test_of_two_buy_ins_at_once_from_a_wallet_that_covers_one_just_one_succeeds(cluster):
    ann, one, two = await cluster.player("Ann"), cluster.node(), cluster.node()
    wakes = [
        await stalled(node, "wallet", submit(node, await cluster.table(ann), ann, Sit(600)))
        for node in (one, two)
    ]
    assert sorted(await outcomes(*(wake() for wake in wakes))) == ["insufficient_funds", "ok"]
    assert (await cluster.wallet(ann)).balance == GRANT - 600
    assert await cluster.in_transit() == 0


async def test_of_two_who_claim_one_seat_at_once_the_loser_keeps_their_isk(cluster):
    people = [await cluster.player(name) for name in ("Ann", "Bob")]
    table, wakes = await cluster.table(people[0]), []
    for person in people:
        node = cluster.node()
        wakes.append(await stalled(node, "table", submit(node, table, person, Sit(BUY_IN, seat=1))))
    assert await cluster.in_transit() == 2 * BUY_IN

    answers = await outcomes(*(wake() for wake in wakes))

    wallets = dict(zip(answers, [await cluster.wallet(person) for person in people], strict=True))
    assert (wallets["ok"].balance, wallets["ok"].tables) == (GRANT - BUY_IN, [table])
    assert (wallets["seat_taken"].balance, wallets["seat_taken"].tables) == (GRANT, [])
    assert await cluster.in_transit() == 0


@pytest.mark.parametrize(
    ("command", "code"), [(Sit(GRANT + 1), "insufficient_funds"), (Sit(BUY_IN, seat=0), "seat_taken")]
)
async def test_a_plainly_refused_buy_in_is_in_no_log(cluster, command, code):
    table, _ = await cluster.seated("Ann")
    bob = await cluster.player("Bob")
    heads = await cluster.heads()
    assert await refusal(submit(cluster.node(), table, bob, command)) == code
    assert await cluster.heads() == heads


async def test_a_node_that_wakes_after_a_worker_finished_its_buy_in_credits_nothing_more(cluster):
    ann, node = await cluster.player("Ann"), cluster.node()
    table, wallet = await cluster.table(ann), WALLETS.stream(ann.id)
    wake = await stalled(node, "table", submit(node, table, ann, Sit(BUY_IN, commitment=commitment("dice"))))
    assert await cluster.in_transit() == BUY_IN
    assert await cluster.due_at(wallet, Lane.TRANSFER)

    await cluster.work(wallet, Lane.TRANSFER)
    assert (await cluster.state(table)).seats[0].commitment == commitment("dice")
    await submit(cluster.context, table, ann, Leave())  # so that the stalled order would be legal again

    assert (await wake()).state.seats[0].stack == BUY_IN
    assert len(await cluster.events(TABLES.stream(table), PlayerSeated)) == 1
    assert (await cluster.wallet(ann)).balance == GRANT
    assert await cluster.due_at(wallet, Lane.TRANSFER) is None
    assert await cluster.in_transit() == 0


async def test_a_worker_finishes_a_buy_in_with_entropy_that_an_earlier_release_stored(cluster):
    ann = await cluster.player("Ann")
    with under_rules(2):
        table = await cluster.table(ann)
    stored = {"type": "sit", "buy_in": BUY_IN, "entropy": "dice", "id": "once"}
    await to_wallet(cluster.context, ann.id, Order(ann.id, SendBuyIn("ab" * 12, table, BUY_IN, stored, True)))
    await cluster.work(WALLETS.stream(ann.id), Lane.TRANSFER)
    seat = (await cluster.state(table)).seats[0]
    assert (seat.stack, seat.entropy, await cluster.in_transit()) == (BUY_IN, "dice", 0)


async def test_a_node_that_wakes_after_its_buy_in_was_refunded_does_not_seat_the_player(cluster):
    ann, bob, node = await cluster.player("Ann"), await cluster.player("Bob"), cluster.node()
    table = await cluster.table(ann)
    wake = await stalled(node, "table", submit(node, table, ann, Sit(BUY_IN, seat=0)))
    await submit(cluster.context, table, bob, Sit(BUY_IN, seat=0))
    await cluster.work(WALLETS.stream(ann.id), Lane.TRANSFER)
    await submit(cluster.context, table, bob, Leave())

    assert await refusal(wake()) == "seat_taken"
    assert len(await cluster.events(WALLETS.stream(ann.id), BuyInRefunded)) == 1
    assert (await cluster.state(table)).seats == {}
    assert await cluster.in_transit() == 0


async def test_a_buy_in_on_its_way_to_a_table_that_closes_is_refunded(cluster):
    ann, node = await cluster.player("Ann"), cluster.node()
    table = await cluster.table(ann)
    befall(node, "table", lost_request)
    with pytest.raises(Unavailable):
        await submit(node, table, ann, Sit(BUY_IN))
    await submit(cluster.context, table, ann, Close())
    await cluster.work(WALLETS.stream(ann.id), Lane.TRANSFER)
    assert (await cluster.wallet(ann)).balance == GRANT
    assert await cluster.in_transit() == 0


@pytest.mark.parametrize("keys_lost", [False, True])
@pytest.mark.parametrize(("mishap", "moving"), [(lost_request, BUY_IN), (lost_reply, 0)])
async def test_workers_finish_a_cash_out_that_was_left_half_done(cluster, mishap, moving, keys_lost):
    table, (ann,) = await cluster.seated("Ann")
    node, stream, wallet = cluster.node(), TABLES.stream(table), WALLETS.stream(ann.id)
    befall(node, "wallet", mishap)
    assert (await submit(node, table, ann, Leave())).state.seats == {}
    assert await cluster.in_transit() == moving
    assert await cluster.due_at(stream, Lane.TRANSFER)
    if keys_lost:
        await cluster.call(wallet, "DEL", wallet.idempotency_keys)

    await asyncio.gather(*(cluster.work(stream, Lane.TRANSFER) for _ in range(2)))

    assert len(await cluster.events(wallet, IskReceived)) == 1
    assert (await cluster.wallet(ann)).balance == GRANT
    assert (await cluster.state(table)).outbox == {}
    assert await cluster.due_at(stream, Lane.TRANSFER) is None
    assert await cluster.in_transit() == 0


@pytest.mark.parametrize("trouble", ["newer", "gone"])
async def test_trouble_with_one_wallet_neither_fails_a_command_nor_holds_up_other_wallets(cluster, trouble):
    table, (ann, bob) = await cluster.seated("Ann", "Bob", seats=3)
    broken = WALLETS.stream(bob.id)
    if trouble == "newer":
        await cluster.forge(broken, "from_the_future", {})
    else:
        await cluster.call(broken, "DEL", broken.key)
    node = cluster.node()

    async def slowly(append):
        await asyncio.sleep(0.05)
        return await append()

    befall(node, "wallet", slowly)
    assert (await submit(node, table, ann, Close())).state.status == "closed"
    assert (await cluster.wallet(ann)).balance == GRANT
    assert [leg.player for leg in (await cluster.state(table)).outbox.values()] == [bob.id]
