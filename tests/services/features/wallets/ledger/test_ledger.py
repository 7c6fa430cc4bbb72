import asyncio
import inspect
import json
import random
from contextlib import suppress

import pytest
from msgspec import structs

from engine.messages import Lane, Refusal
from engine.table import events as e
from engine.table.commands import AddBot, Close, Leave, Sit, TopUp
from engine.wallet import events as w
from events.redis.connection import Unavailable
from events.redis.keys import Stream
from events.store.reader import StreamReader
from services.features.tables.tables import submit
from services.features.wallets.ledger import transfers
from services.features.wallets.ledger.books import Difference, TransferLine, balance
from services.features.wallets.ledger.naming import with_names
from services.features.wallets.ledger.table_account import TableAccount
from services.features.wallets.ledger.wallet_account import WalletAccount
from services.platform.commit.tables import TABLES
from services.platform.commit.wallets import WALLETS
from tests.processes import croupier, free_port
from tests.services.cluster import BUY_IN, GRANT, befall, lost_request


class Scene:
    """Ann sits with 400 ISK at a table that hasn't started. Bob has only a wallet."""

    @classmethod
    async def set(cls, cluster):
        self = cls()
        self.cluster = cluster
        self.table, [self.ann] = await cluster.seated("Ann", seats=3)
        self.bob = await cluster.player("Bob")
        self.at_table = TABLES.stream(self.table)
        self.anns, self.bobs = WALLETS.stream(self.ann.id), WALLETS.stream(self.bob.id)
        return self

    async def forge(self, stream, *events):
        for event in events:
            await self.cluster.forge(stream, event.TYPE, event)

    async def send(self, amount=50):
        await self.forge(self.anns, w.BuyInSent("t", self.table, amount, {}, False))

    async def differences(self):
        books = await balance(self.cluster.context.reader)
        assert books.ok == (not books.differences)
        return [difference.reason for difference in books.differences]


@pytest.fixture
async def scene(cluster):
    return await Scene.set(cluster)


def totals(books):
    assert books.differences == []
    return books.grants, books.wallets, books.stacks, books.escrow, books.in_transit


async def test_isk_is_followed_through_a_game_and_home_again(cluster):
    reader = cluster.context.reader
    table, people = await cluster.seated("Ann", "Bob")
    escrow = (await cluster.state(table)).escrow
    assert escrow > 0
    assert totals(await balance(reader)) == (2000, 1200, 800 - escrow, escrow, 0)
    await cluster.finish_game(table, people)
    await submit(cluster.context, table, people[0], Close())
    await cluster.work(TABLES.stream(table), Lane.CHORE)
    books = await balance(reader, detail=True)
    assert totals(books) == (2000, 2000, 0, 0, 0)
    books = await with_names(cluster.context.database, books)
    held = {await cluster.name_of(person): (await cluster.wallet(person)).balance for person in people}
    assert {line.name: line.balance for line in books.detail.wallets} == held


async def test_a_transfer_is_in_transit_until_it_is_credited_or_refunded(scene):
    reader = scene.cluster.context.reader
    await scene.send(50)
    assert totals(await balance(reader)) == (2000, 1550, 400, 0, 50)
    await scene.forge(scene.at_table, e.BuyInRejected(scene.ann.id, 50, "t", "table_full", ""))
    books = await balance(reader, detail=True)
    assert books.detail.in_transit == [TransferLine("t", scene.anns.name, scene.at_table.name, 50)]
    await scene.forge(scene.anns, w.BuyInRefunded("t", 50))
    assert totals(await balance(reader)) == (2000, 1600, 400, 0, 0)


async def test_a_stack_that_a_dead_node_left_on_its_way_home_is_in_transit(scene):
    befall(scene.cluster.context, "wallet", lost_request)
    await submit(scene.cluster.context, scene.table, scene.ann, Leave())
    assert totals(await balance(scene.cluster.context.reader)) == (2000, 1600, 0, 0, BUY_IN)


async def test_a_transfer_credited_again_long_after_it_was_settled_is_named(scene):
    [seated] = await scene.cluster.events(scene.at_table, e.PlayerSeated)
    await scene.forge(scene.at_table, e.StackToppedUp(0, scene.ann.id, BUY_IN, seated.transfer))
    twice, total = (await balance(scene.cluster.context.reader)).differences
    place = scene.at_table.name
    assert twice == Difference(
        f"At record 5 of {place}, transfer {seated.transfer} of 400 ISK is credited a second time:"
        f" it was credited at record 4 of {place}.",
        place, 5, seated.transfer, 400,
    )  # fmt: skip
    assert total.reason == "2000 ISK was granted, but 2400 is held or in transit."


def forgeries(s):
    """Each is what follows a buy-in "t" of 50 ISK from Ann's wallet, under the words that must name it."""
    ann, bob, table = s.ann.id, s.bob.id, s.at_table
    credit = (table, e.StackToppedUp(0, ann, 50, "t"))
    rejection = (table, e.BuyInRejected(ann, 50, "t", "table_full", ""))
    accept, refund = (s.anns, w.BuyInAccepted("t")), (s.anns, w.BuyInRefunded("t", 50))
    return {
        f"is credited, but {table.name} never sent it": [(s.bobs, w.IskReceived("x", s.table, 9, False))],
        "table:nowhere never sent it": [(s.bobs, w.IskReceived("x", "nowhere", 9, False))],
        f"60 ISK is credited, but record 7 of {s.anns.name} sent 50": [
            (table, e.StackToppedUp(0, ann, 60, "t"))
        ],
        f"but {s.bobs.name} never sent it to {table.name}": [(table, e.PlayerSeated(1, bob, "Bob", 50, "t"))],
        f"never sent it to {s.bobs.name}": [
            (table, e.PlayerLeft(0, ann, "left", 400, "h")),
            (s.bobs, w.IskReceived("h", s.table, 400, True)),
        ],
        "disagree on whether it moves a seat": [
            (table, e.PlayerLeft(0, ann, "left", 400, "h")),
            (s.anns, w.IskReceived("h", s.table, 400, False)),
            (table, e.TransferConfirmed("h")),
        ],
        "by the stream that sent it": [(s.anns, w.IskReceived("t", s.table, 50, False))],
        "is sent to table:nowhere, which doesn't exist": [(s.bobs, w.BuyInSent("x", "nowhere", 9, {}, True))],
        "the repair of transfer x leaves the wallet at +9 ISK and +0 seats": [
            (s.bobs, w.TransferMended("x", s.table, 9, 0, 1))
        ],
        "the repair of transfer t leaves the wallet at +50 ISK and +0 seats": [
            credit,
            accept,
            (s.anns, w.TransferMended("t", s.table, 50, 0, 1)),
        ],
        "leaves the wallet at +0 ISK and +1 seats": [
            refund,
            (s.anns, w.TransferMended("t", s.table, 0, 1, 1)),
        ],
        "recorded no rejection": [refund],
        "is refunded, but it was credited": [credit, refund],
        "is confirmed, but it was rejected": [rejection, accept],
        f"{table.name} never received it": [accept],
        f"{s.anns.name} never received it": [
            (table, e.PlayerLeft(0, ann, "left", 400, "h")),
            (table, e.TransferConfirmed("h")),
        ],
        "70 ISK is refunded, but record": [rejection, (s.anns, w.BuyInRefunded("t", 70))],
        "refunds 50 ISK for transfer t, which it never sent or has concluded": [rejection, refund, refund],
        "leaves the balance negative, at -1 ISK": [(s.bobs, w.BuyInSent("x", s.table, 1001, {}, True))],
        "leaves the stack at seat 0 negative, at -1 ISK": [(table, e.EscrowFunded(0, 401))],
        "leaves Escrow negative, at -5 ISK": [(table, e.EscrowPaid(0, ann, 5))],
        "moves a negative amount": [(s.bobs, w.BuyInSent("x", s.table, -5, {}, True))],
        "sends 500 ISK home from a stack of 400": [(table, e.PlayerLeft(0, ann, "left", 500, "h"))],
        "who isn't there": [(table, e.EscrowFunded(0, 5)), (table, e.EscrowPaid(0, bob, 5))],
        "who paid 0": [(table, e.EscrowFunded(0, 5)), (table, e.EscrowRefunded(None, bob, 5, "h"))],
        "gives away seat 0": [(table, e.PlayerSeated(0, ann, "Ann", 50, "t"))],
        "rolls over 5 ISK from an Escrow of 0": [(table, e.EscrowRolledOver(5))],
    }


async def test_every_way_to_make_or_lose_isk_is_named(scene):
    cluster, streams = scene.cluster, (scene.at_table, scene.anns, scene.bobs)
    await scene.send(50)
    honest = {stream: await cluster.call(stream, "DUMP", stream.key) for stream in streams}
    for words, records in forgeries(scene).items():
        assert await scene.differences() == []
        for stream, event in records:
            await scene.forge(stream, event)
        named = [reason for reason in await scene.differences() if "was granted" not in reason]
        assert [words in reason for reason in named] == [True], (words, named)
        for stream, dump in honest.items():
            await cluster.call(stream, "RESTORE", stream.key, 0, dump, "REPLACE")


async def test_a_wallets_restatement_is_not_believed_and_its_error_is_named_once(scene):
    for seq in (3, 4):
        await scene.forge(scene.bobs, w.WalletRestated(scene.bob.id, "Bob", 1, 0, seq, 0, 5000, {}, {}))
    assert (await scene.cluster.wallet(scene.bob)).balance == 5000
    assert await scene.differences() == [
        f"Record 3 of {scene.bobs.name} restates the balance as 5000 ISK, but the records give 1000."
    ]


async def test_a_games_restatement_of_its_table_is_not_believed(cluster):
    table, (ann, _) = await cluster.seated("Ann", "Bob")
    stream, state = TABLES.stream(table), await cluster.state(table)
    [started] = await cluster.events(stream, e.GameStarted)
    seats = (structs.replace(state.seats[0], stack=9000), state.seats[1])
    standing = structs.replace(started.table, seats=seats, carried=state.paid_in)
    await cluster.forge(stream, started.TYPE, structs.replace(started, table=standing, secret=None))
    [difference] = (await balance(cluster.context.reader)).differences
    assert f"restates the stack of player {ann.id} at seat 0 as 9000 ISK" in difference.reason
    assert (difference.seq, difference.amount) == (state.seq + 1, 9000 - state.seats[0].stack)


async def test_an_edited_record_breaks_the_chain_even_where_the_sums_agree(scene):
    [(entry, fields)] = await scene.cluster.call(scene.bobs, "XRANGE", scene.bobs.key, "-", "+")
    await scene.cluster.call(scene.bobs, "DEL", scene.bobs.key)
    edited = [field.replace(b'"amount":1000', b'"amount":9000') for field in fields]
    await scene.cluster.call(scene.bobs, "XADD", scene.bobs.key, entry, *edited)
    [reason] = await scene.differences()
    assert reason.startswith(f"Record 2 of {scene.bobs.name} breaks the chain.")


async def test_a_missing_record_is_named(scene):
    await scene.cluster.call(scene.anns, "XDEL", scene.anns.key, "4-0")
    assert "Record 3 is missing" in (await scene.differences())[0]


async def test_an_unreadable_stream_is_named_and_the_rest_are_counted(scene):
    cluster = scene.cluster
    await cluster.forge(scene.at_table, "isk_teleported", {})
    await cluster.forge(Stream.named("vault:1"), "opened", {})
    await cluster.call(scene.anns, "XADD", scene.anns.key, "9-0", "hash", "", "records", "[{")
    await cluster.call(scene.bobs, "SET", scene.bobs.key, "text")
    books = await balance(cluster.context.reader)
    assert all("can't be read" in difference.reason for difference in books.differences)
    places = {(scene.at_table.name, 5), ("vault:1", 1), (scene.anns.name, 7), (scene.bobs.name, 1)}
    assert {(difference.stream, difference.seq) for difference in books.differences} == places
    assert (books.grants, books.wallets, books.stacks) == (GRANT, GRANT - BUY_IN, BUY_IN)


@pytest.mark.parametrize("late", ["table", "wallet"])
async def test_a_cause_is_found_beyond_a_streams_end_or_in_a_stream_that_is_new(scene, late):
    cluster, context = scene.cluster, scene.cluster.context

    class Overtaken(StreamReader):
        """Much happens after some streams are measured, and before the `late` one is."""

        async def last_seq(self, stream):
            if stream == {"table": scene.at_table, "wallet": scene.anns}[late] and not happened:
                happened.append(True)
                other = await cluster.table(scene.ann)
                await submit(context, scene.table, scene.ann, Leave())
                await submit(context, other, scene.ann, Sit(7))
                await submit(context, scene.table, await cluster.player("Cat"), Sit(9))
            return await super().last_seq(stream)

    happened = []
    books = await balance(Overtaken(cluster.node().database))
    assert books.differences == []
    assert books.streams == 4


@pytest.mark.slow
async def test_there_is_no_false_alarm_while_players_sit_top_up_and_leave(cluster):
    host = await cluster.player("Host")
    tables = [await cluster.table(host, seats=4) for _ in range(3)]
    rng = random.Random(1)

    async def come_and_go(number):
        node = cluster.node()
        for visit in range(6):
            player = await cluster.player(f"Player {number}.{visit}")
            for table in rng.choices(tables, k=8):
                for command in (Sit(rng.randint(1, 9), seat=rng.randrange(3)), TopUp(1), Leave()):
                    with suppress(Refusal, Unavailable):
                        await submit(node, table, player, command)

    class Dawdling(StreamReader):
        """Finds each stream's end at another moment, as it would on a large service."""

        async def last_seq(self, stream):
            await asyncio.sleep(rng.random() / 50)
            return await super().last_seq(stream)

    load = asyncio.gather(*map(come_and_go, range(6)))
    reader, audits = Dawdling(cluster.node().database), []
    while not load.done():
        audits.append(await balance(reader))
    await load
    assert [difference for books in audits for difference in books.differences] == []
    assert len({books.records for books in audits}) > 1
    assert totals(await balance(reader))[-1] == await cluster.in_transit()


async def test_settled_transfers_are_forgotten_and_a_long_wallet_balances(scene, monkeypatch):
    for _ in range(100):
        table = await scene.cluster.table(scene.bob)
        await submit(scene.cluster.context, table, scene.bob, Sit(1))
        await submit(scene.cluster.context, table, scene.bob, Leave())
    unsettled, sizes, is_settled = set(), [], transfers.is_settled

    def watched(legs):
        (unsettled.discard if is_settled(legs) else unsettled.add)(legs[0].transfer)
        sizes.append(len(unsettled))
        return is_settled(legs)

    monkeypatch.setattr(transfers, "is_settled", watched)
    assert await scene.differences() == []
    assert await scene.cluster.events(scene.bobs, w.WalletRestated)
    assert len(sizes) >= 600
    assert max(sizes) < 80


async def test_the_command_writes_nothing_and_needs_no_derived_key(scene, redis_url, shared_redis):
    with shared_redis.client() as redis:
        redis.delete(*(key for key in redis.scan_iter(count=1000) if b":log:" not in key))
        changes = redis.info("persistence")["rdb_changes_since_last_save"]
        done = croupier("ledger", "--redis-url", redis_url, "--json")
        assert redis.info("persistence")["rdb_changes_since_last_save"] == changes
    books = json.loads(done.stdout)
    assert (done.returncode, books["ok"], books["differences"]) == (0, True, [])
    assert [books[total] for total in ("grants", "wallets", "stacks")] == [2000, 1600, 400]


async def test_the_command_exits_1_on_a_difference_and_keeps_control_codes_off_the_terminal(scene, redis_url):
    opened = w.WalletOpened("eve", "\x1b[2J[red]Eve", 1, "eve", "create_player", 0)
    await scene.forge(WALLETS.stream("eve"), opened, w.IskReceived("\x1b[2J", scene.table, 9, False))
    done = croupier("ledger", "--redis-url", redis_url, "--detail")
    assert (done.returncode, "\x1b" in done.stdout) == (1, False)
    assert "\\x1b[2J[red]Eve" in done.stdout
    assert "transfer \\x1b[2J of 9 ISK is credited" in done.stdout


@pytest.mark.parametrize("command", ["ledger", "rebuild"])
def test_without_redis_there_is_one_line_and_status_2(command):
    done = croupier(command, "--redis-url", f"redis://:hunter2@127.0.0.1:{free_port()}")
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert "can't use Redis" in done.stderr
    assert "hunter2" not in done.stderr


def test_every_record_that_holds_an_amount_is_one_that_the_ledger_books():
    booked = inspect.getsource(TableAccount) + inspect.getsource(WalletAccount)
    moving = [event for event in (*e.ALL, *w.ALL) if "amount" in event.__struct_fields__]
    assert [event.TYPE for event in moving if f".{event.__name__}(" not in booked] == []


async def test_a_bots_stack_is_granted_like_any_other(scene):
    await submit(scene.cluster.context, scene.table, scene.ann, AddBot())
    stack = (await scene.cluster.state(scene.table)).seats[1].stack
    assert totals(await balance(scene.cluster.context.reader)) == (2000 + stack, 1600, 400 + stack, 0, 0)
