"""Each way in which lost records break a transfer, and how `mend` deals with it."""

import asyncio
from itertools import count
from random import Random

import pytest
from msgspec import to_builtins

from engine.messages import SERVICE, Lane, Order
from engine.table.commands import AddBot, Close, Leave, Settle, Sit, TopUp
from engine.table.events import TransfersDated
from engine.table.settings import Settings
from engine.tournament.commands import Join, Withdraw
from engine.tournament.settings import Terms
from engine.wallet import events as w
from engine.wallet.commands import SendBuyIn
from events.log import randomness
from events.redis.connection import Unavailable
from events.store.archive import writer
from events.store.archive.objects import ObjectStore
from events.store.reader import StreamReader
from services.features.accounts import acts, players, sessions
from services.features.history import statement
from services.features.moderation import operator
from services.features.registry import FEATURES
from services.features.tables import tables
from services.features.tournaments import tournaments
from services.features.wallets import transfers
from services.features.wallets.ledger import books as ledger
from services.features.wallets.ledger import mending
from services.features.wallets.ledger.mending import Mending, Reopened, mend
from services.platform import orders
from services.platform.commit.tables import TABLES
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.commit.wallets import WALLETS
from services.platform.rebuild import rebuild
from tests.services.cluster import GRANT, Stall, befall, lost_reply, lost_request, refusal
from tests.services.features.wallets.mending.losses import (
    finish_transfers,
    lose_whole,
    lost,
    snapshot,
    sound_books,
    undated_ids,
)

PRICE = 100


class Venue:
    """A table or a tournament whose transfer ids can recur, and two players who have yet to pay it."""

    def __init__(self, cluster, redis, is_a_tournament):
        self.cluster, self.context, self.redis = cluster, cluster.context, redis
        self.is_a_tournament = is_a_tournament

    async def set(self):
        self.ann, self.bob = await self.cluster.player("Ann"), await self.cluster.player("Bob")
        self.anns = WALLETS.stream(self.ann.id)
        await self.open(PRICE)
        return self

    async def open(self, price):
        """It has the same id each time."""
        self.price = price
        with undated_ids():
            if self.is_a_tournament:
                terms = Terms("videtwolle", "knockout", entry_fee=price)
                made = await tournaments.create(self.context, self.bob, terms, "key")
            else:
                made = await tables.create_table(
                    self.context, self.bob, Settings("videtwolle", seats=4), "key"
                )
        self.stream = (TOURNAMENTS if self.is_a_tournament else TABLES).stream(made.state.id)

    def submit(self, player, command):
        actions = tournaments if self.is_a_tournament else tables
        return actions.submit(self.context, self.stream.id, player or self.ann, command)

    def buy_in(self, id=None):
        return Join(id=id) if self.is_a_tournament else Sit(self.price, id=id)

    def pay(self, player=None, id=None):
        return self.submit(player, self.buy_in(id))

    def leave(self, player=None):
        return self.submit(player, Withdraw() if self.is_a_tournament else Leave())

    async def send(self):
        """Takes a buy-in from Ann's wallet without asking first if it is welcome. It stays on its way."""
        send = SendBuyIn(
            "x", self.stream.id, self.price, to_builtins(self.buy_in()), True, self.is_a_tournament
        )
        sent = await orders.to_wallet(self.context, self.ann.id, Order(self.ann.id, send))
        [transfer] = transfers.from_wallet(sent.after.state)
        return transfer

    async def send_and_finish(self):
        await transfers.complete(self.context, [transfer := await self.send()])
        return transfer

    def loses(self, stream):
        return lost(self.redis, stream)

    async def balance(self, player=None):
        return (await self.cluster.wallet(player or self.ann)).balance

    async def mend(self):
        """What was done, once it is shown that the books were broken, are sound, and need no more."""
        assert (await ledger.balance(self.context.reader)).broken_transfers > 0
        done, books = await mend(self.cluster.worker())
        assert (books.ok, books.broken_transfers, done.unmended) == (True, 0, [])
        await sound_books(self.cluster)
        assert (await mend(self.cluster.worker()))[0] == Mending()
        return done


@pytest.fixture(params=["table", "tournament"])
async def venue(request, cluster, redis):
    return await Venue(cluster, redis, request.param == "tournament").set()


@pytest.fixture
async def table(cluster, redis):
    return await Venue(cluster, redis, is_a_tournament=False).set()


def changes(done):
    return [(repair.change, repair.seats) for repair in done.repairs]


async def statement_of(venue):
    return (await statement.page(venue.context, venue.ann.id, 0, None, "", 100)).items


async def buy_in_credited_but_never_sent(v):
    with v.loses(v.anns):
        await v.pay()
    return [(-PRICE, 1)]


async def buy_in_confirmed_but_never_received(v):
    with v.loses(v.stream):
        await v.pay()
    return [(PRICE, -1)]


async def cash_out_credited_but_never_sent(v):
    await v.pay()
    with v.loses(v.stream):
        await v.leave()
    return [(-PRICE, 1)]


async def cash_out_confirmed_but_never_received(v):
    await v.pay()
    with v.loses(v.anns):
        await v.leave()
    return [(PRICE, -1)]


async def rejected_but_never_sent(v):
    await v.pay()
    with v.loses(v.anns):
        await v.send_and_finish()
    return [(0, 0)]


async def refunded_with_no_rejection(v):
    await v.pay()
    with v.loses(v.stream):
        await v.send_and_finish()
    return [(0, 0)]


async def refunded_though_credited(v):
    await v.pay()
    with v.loses(v.stream):
        transfer = await v.send_and_finish()
    await v.leave()
    await transfers.deliver(v.context, transfer)
    return [(-PRICE, 1)]


async def confirmed_though_rejected(v):
    with v.loses(v.stream):
        transfer = await v.send_and_finish()
    await v.pay()
    await transfers.deliver(v.context, transfer)
    return [(PRICE, -1)]


async def id_recurs_with_another_amount(v):
    await v.pay()
    await v.leave()
    lose_whole(v.redis, v.stream)
    await v.open(60)
    await v.pay()
    await v.leave()
    return [(PRICE, -1), (60 - PRICE, 0)]


async def id_recurs_with_another_player(v):
    await v.pay()
    await v.pay(v.bob)
    with v.loses(v.stream):
        await v.leave()
    await v.leave(v.bob)
    assert len({e.transfer for p in (v.ann, v.bob) for e in await received(v, p)}) == 1
    return [(-PRICE, 1)]


async def peer_lost_whole(v):
    await v.pay()
    await v.leave()
    await v.pay()
    lose_whole(v.redis, v.stream)
    return [(PRICE, -1), (PRICE, -1), (-PRICE, 1)]


async def buy_in_stuck_for_want_of_its_peer(v):
    await v.send()
    lose_whole(v.redis, v.stream)
    return [(PRICE, 0)]


def received(venue, player):
    return venue.cluster.events(WALLETS.stream(player.id), w.IskReceived)


@pytest.mark.parametrize(
    "mishap",
    [
        buy_in_credited_but_never_sent,
        buy_in_confirmed_but_never_received,
        cash_out_credited_but_never_sent,
        cash_out_confirmed_but_never_received,
        rejected_but_never_sent,
        refunded_with_no_rejection,
        refunded_though_credited,
        confirmed_though_rejected,
        id_recurs_with_another_amount,
        id_recurs_with_another_player,
        peer_lost_whole,
        buy_in_stuck_for_want_of_its_peer,
    ],
)
async def test_a_broken_transfer_is_mended_and_ann_ends_with_what_she_began_with(venue, mishap):
    expected = await mishap(venue)
    done = await venue.mend()
    assert changes(done) == expected
    recorded = await acts.about(venue.context, venue.ann.id)
    assert [(act.what, act.reason) for act in recorded] == [("mend", one.reason) for one in done.repairs]
    for repair in done.repairs:
        assert (repair.wallet, repair.peer, repair.granted) == (venue.anns.name, venue.stream.name, 0)
        assert (await venue.context.reader.record(venue.anns, repair.seq)).public.type == "transfer_mended"
    if (await venue.cluster.wallet(venue.ann)).sittings:
        await venue.leave()
    assert (await sound_books(venue.cluster)).wallets == 2 * GRANT
    assert await venue.balance() == sum(item.amount for item in await statement_of(venue)) == GRANT


async def test_sound_books_with_transfers_in_transit_are_left_exactly_as_they_are(venue, redis):
    await venue.pay(venue.bob)
    befall(venue.context, "wallet", lost_request)
    await venue.leave(venue.bob)
    await venue.send()
    before = snapshot(redis)
    done, books = await mend(venue.cluster.worker())
    assert (done, books.ok, books.in_transit) == (Mending(), True, 2 * PRICE)
    assert snapshot(redis) == before


async def test_a_peer_that_lost_records_is_told_to_date_its_ids_and_one_that_lost_none_is_not(venue):
    await buy_in_credited_but_never_sent(venue)
    await venue.mend()
    assert await venue.cluster.events(venue.stream, TransfersDated) == []
    with venue.loses(venue.stream):
        await venue.leave()
    await venue.mend()
    await venue.leave()
    assert [event.transfer.count(".") for event in await received(venue, venue.ann)] == [1, 2]


async def test_a_shortfall_is_granted_only_after_the_wallets_credits_and_is_in_the_statement(table):
    with table.loses(table.anns):
        await table.submit(table.ann, Sit(900))
    with table.loses(table.stream):
        await table.submit(table.ann, TopUp(300))
    await table.submit(table.ann, TopUp(700))
    done = await table.mend()
    assert [(repair.change, repair.granted) for repair in done.repairs] == [(300, 0), (-900, 600)]
    assert await table.balance() == 0
    assert [(item.reason, item.amount) for item in await statement_of(table)] == [
        ("shortfall", 600),
        ("welcome", GRANT),
    ]


@pytest.mark.parametrize("loser", ["wallet", "table"])
@pytest.mark.parametrize("has_left", [False, True])
async def test_a_statement_lists_a_mended_refund_of_a_rollover_once(
    cluster, redis, monkeypatch, loser, has_left
):
    rng = Random(1)
    monkeypatch.setattr(randomness, "seed", lambda: rng.randbytes(32).hex())
    table, (bob, ann) = await cluster.seated("Bob", "Ann", pause_ms=0)
    stream, context = TABLES.stream(table), cluster.context
    while True:
        await cluster.finish_game(table, (bob, ann))
        if (await orders.to_table(context, table, Order(SERVICE, Settle()))).after.state.escrow:
            break
        await cluster.work(stream, Lane.CHORE, context)
    if has_left:
        await tables.submit(context, table, ann, Leave())
    with lost(redis, stream if loser == "table" else WALLETS.stream(ann.id)):
        await tables.submit(context, table, bob, Close())
    assert (await mend(cluster.worker()))[0].repairs
    if loser == "table":
        await tables.submit(context, table, bob, Close())
    await sound_books(cluster)
    items = (await statement.page(context, ann.id, 0, None, "", 100)).items
    assert [item.kind for item in items].count("refund") == 1
    assert sum(item.amount for item in items) == (await cluster.wallet(ann)).balance


async def test_a_persons_lost_wallet_is_opened_again_and_the_operator_can_let_them_in(venue, redis):
    await players.declare_bot(venue.context, venue.ann.id)
    await venue.pay()
    lose_whole(redis, venue.anns)
    await venue.leave()  # which can't be delivered
    done = await venue.mend()
    assert done.reopened == [Reopened(venue.anns.name, "Ann", bot=False, granted=GRANT)]
    wallet = await venue.cluster.wallet(venue.ann)
    assert (wallet.balance, wallet.token_hash, wallet.automated) == (GRANT, None, True)
    _, token = await operator.revoke(venue.context, venue.ann.id)
    assert await venue.cluster.name_of(await sessions.authenticate(venue.context, token)) == "Ann"


async def test_a_bots_lost_wallet_is_opened_again_so_that_its_stack_can_come_home(table, redis):
    [seat] = (await table.submit(table.bob, AddBot())).state.seats.values()
    lose_whole(redis, bots := WALLETS.stream(seat.player))
    done = await table.mend()
    assert done.reopened == [Reopened(bots.name, "Bot", bot=True, granted=0)]
    assert [repair.granted for repair in done.repairs] == [seat.stack]
    await table.submit(table.bob, Close())
    await sound_books(table.cluster)
    wallet = (await table.context.wallets.read(seat.player)).state
    assert (wallet.sponsor, wallet.balance) == (table.bob.id, seat.stack)


@pytest.mark.parametrize("loser", ["anns", "stream"])
async def test_a_late_retry_of_a_mended_buy_in_moves_nothing(venue, loser):
    with venue.loses(getattr(venue, loser)):
        await venue.pay(id="a1")
    await venue.mend()
    before = await venue.cluster.heads()
    assert await refusal(venue.pay(id="a1")) == "id_reused"
    assert await venue.cluster.heads() == before


async def test_a_retry_that_heals_a_transfer_just_before_its_repair_stops_the_repair(venue):
    with venue.loses(venue.anns):
        await venue.pay(id="a1")
        await venue.leave()
    worker = venue.cluster.worker()
    stall = befall(worker, "wallet", Stall())
    run = asyncio.create_task(mend(worker))
    await stall.reached.wait()
    await venue.pay(id="a1")
    stall.released.set()
    assert changes((await run)[0]) == [(PRICE, -1)]  # of her leaving alone
    await sound_books(venue.cluster)


async def test_an_id_that_is_used_again_just_before_the_ids_are_dated_is_not_mended_on_the_old_reading(venue):
    await cash_out_credited_but_never_sent(venue)
    worker = venue.cluster.worker()
    stall = befall(worker, venue.stream.type, Stall())
    run = asyncio.create_task(mend(worker))
    await stall.reached.wait()
    await venue.leave()
    stall.released.set()
    assert (await run)[0] == Mending()
    await sound_books(venue.cluster)


async def several_mishaps(venue):
    with venue.loses(venue.anns):
        await venue.pay()
    with venue.loses(venue.stream):
        await venue.submit(venue.ann, TopUp(30))
        await venue.leave()
    await venue.pay(venue.bob)
    lose_whole(venue.redis, WALLETS.stream(venue.bob.id))


async def check_each_was_mended_once(venue):
    await sound_books(venue.cluster)
    for player, expected in (venue.ann, [30, -PRICE, -PRICE - 30]), (venue.bob, [-PRICE]):
        repairs = await venue.cluster.events(WALLETS.stream(player.id), w.TransferMended)
        assert [repair.change for repair in repairs] == expected
        assert await venue.balance(player) == GRANT - PRICE


async def test_runs_at_once_make_each_repair_once(table):
    await several_mishaps(table)
    runs = await asyncio.gather(*(mend(table.cluster.worker()) for _ in range(3)))
    assert [books.ok for _, books in runs] == [True] * 3
    # Runs that make the same record in the same millisecond each take it for their own, and list it.
    assert len({repair for done, _ in runs for repair in done.repairs}) == 4
    assert len({wallet for done, _ in runs for wallet in done.reopened}) == 1
    await check_each_was_mended_once(table)


async def test_a_run_that_dies_at_each_append_in_turn_is_finished_by_the_next(table):
    await several_mishaps(table)
    for deaths in count():
        worker = table.cluster.worker()
        for kind in "table", "wallet":
            befall(worker, kind, lost_reply)
            befall(worker, kind, lost_request)
        try:
            await mend(worker)
            break
        except Unavailable:
            assert deaths < 10
    assert deaths == 6  # one for the table's ids, one for Bob's wallet, and four for the repairs
    await check_each_was_mended_once(table)


async def test_a_ledger_that_sees_a_repair_reads_on_to_its_cause(table):
    cluster, happened = table.cluster, []

    class Overtaken(StreamReader):
        """A transfer is broken and mended after the table is measured, and before the wallet is."""

        async def last_seq(self, stream):
            if stream == table.anns and not happened:
                happened.append(await buy_in_credited_but_never_sent(table))
                await table.mend()
            return await super().last_seq(stream)

    books = await ledger.balance(Overtaken(cluster.node().database))
    assert (books.differences, books.stacks) == ([], PRICE)


async def test_a_wrong_repair_is_put_right_by_another(table):
    await buy_in_credited_but_never_sent(table)
    [first] = (await table.mend()).repairs
    await table.cluster.forge(
        table.anns, "transfer_mended", w.TransferMended(first.transfer, table.stream.id, 7, 0, 2)
    )
    assert changes(await table.mend()) == [(-7, 0)]


async def test_more_transfers_than_the_ledger_lists_are_all_mended(table, monkeypatch):
    monkeypatch.setattr(ledger, "MOST_DIFFERENCES", 3)
    await table.pay()
    for _ in range(60):  # enough for the wallet to be restated among its repairs
        with table.loses(table.stream):
            await table.submit(table.ann, TopUp(1))
    assert changes(await table.mend()) == [(1, 0)] * 60


@pytest.mark.parametrize("end", ["stream", "anns"])
@pytest.mark.parametrize("damage", ["unreadable", "false"])
async def test_transfers_of_a_damaged_stream_are_left_and_others_are_mended(table, end, damage):
    cluster, damaged = table.cluster, getattr(table, end)
    await buy_in_confirmed_but_never_received(table)
    other = await cluster.table(table.bob)
    with table.loses(TABLES.stream(other)):
        await tables.submit(table.context, other, table.bob, Sit(5))
    if damage == "unreadable":
        await cluster.forge(damaged, "isk_teleported", {})
    else:
        await cluster.forge(
            damaged, "buy_in_accepted" if end == "anns" else "transfer_confirmed", {"transfer": "y"}
        )
    seq = (await cluster.heads())[damaged.name].seq
    done, books = await mend(cluster.worker())
    assert (changes(done), books.ok) == ([(5, -1)], False)
    assert done.unmended == [
        mending.Unmended(damaged.name, 1, f"It is damaged or unreadable at record {seq}.")
    ]
    assert (damaged.name, seq) in [(difference.stream, difference.seq) for difference in books.differences]


async def test_a_table_that_only_the_catalog_has_lost_is_left_for_rebuild(table, folder, redis):
    await writer.attach(table.context.database, ObjectStore(folder.url))
    await table.pay()
    await table.submit(table.bob, Close())
    await finish_transfers(table.cluster)
    await table.cluster.archive()
    redis.hdel(table.stream.shard.archive, table.stream.name)
    done, books = await mend(table.cluster.worker())
    [left] = done.unmended
    assert (done.repairs, books.ok, left.stream, left.transfers) == ([], False, table.stream.name, 2)
    assert "croupier rebuild" in left.reason
    await rebuild(table.context.database, FEATURES)
    await sound_books(table.cluster)


async def test_a_bots_wallet_that_is_wholly_archived_can_be_mended(table, folder):
    await writer.attach(table.context.database, ObjectStore(folder.url))
    await table.submit(table.bob, AddBot())
    with table.loses(table.stream):
        await table.submit(table.bob, Close())
        await table.cluster.work(table.stream, Lane.TRANSFER)
    assert (await table.cluster.archive()).streams == 3  # with the two people's
    assert [repair.seats for repair in (await table.mend()).repairs] == [1]
