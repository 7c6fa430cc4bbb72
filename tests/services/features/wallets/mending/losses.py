"""Makes a test's Redis lose records as a failover does, and checks the books that are mended afterwards."""

from collections import Counter, defaultdict
from contextlib import contextmanager

from engine.messages import Lane
from services.features.wallets.ledger.books import balance
from services.platform.commit.tables import TABLES
from services.platform.commit.wallets import WALLETS
from tests.engine.rules import under_rules


def undated_ids():
    """Tables and tournaments get rules under which a transfer's id can recur."""
    return under_rules(2, tournament=1)


def snapshot(redis, pattern="*"):
    return {key: redis.dump(key) for key in redis.keys(pattern)}


def roll_back(redis, saved, pattern):
    """Puts the keys that match back as they were in a snapshot with the same pattern."""
    for key in redis.keys(pattern):
        redis.delete(key)
    for key, dump in saved.items():
        redis.restore(key, 0, dump)


@contextmanager
def lost(redis, stream):
    """The stream loses what it records within the block."""
    saved = snapshot(redis, f"*:{stream.name}")
    yield
    roll_back(redis, saved, f"*:{stream.name}")


def lose_whole(redis, stream):
    roll_back(redis, {}, f"*:{stream.name}")


async def states(context):
    return {s: (await context.committer(s).read(s.id)).state for s in await context.reader.streams()}


async def finish_transfers(cluster):
    for stream, state in (await states(cluster.context)).items():
        if state.outbox:
            await cluster.work(stream, Lane.TRANSFER, cluster.context)


async def sound_books(cluster):
    """The books, once it is shown that they balance and that wallets list just the seats that they have."""
    await finish_transfers(cluster)
    books = await balance(cluster.context.reader)
    assert (books.differences, books.in_transit) == ([], 0)
    listed, held, balances = {}, defaultdict(Counter), 0
    for stream, state in (await states(cluster.context)).items():
        assert state.outbox == {}
        if stream.type == WALLETS.name:
            listed |= {state.id: state.sittings} if state.sittings else {}
            balances += state.balance
        elif stream.type == TABLES.name:
            for seat in () if state.match else state.seats.values():
                held[seat.player][state.id] += 1
        elif state.status in ("open", "running"):
            for player in state.entrants:
                held[player][stream.name] += 1
    assert (listed, balances) == (held, books.wallets)
    return books
