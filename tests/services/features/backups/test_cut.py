"""A backup is a state that the service could have been in, whatever happens while it is taken."""

import asyncio
import random
from contextlib import suppress

import pytest

from engine.messages import Lane, Refusal
from engine.table.commands import AddBot, Leave, Sit, TopUp
from engine.tournament.commands import Cancel, Withdraw
from events.store.reader import StreamReader
from services.features.backups import cut, restoring, taking
from services.features.tables.tables import submit
from services.features.wallets.ledger.books import balance
from tests.services.features.tournaments.test_tournament_work import Cup


def interrupting(monkeypatch, happen):
    """Has something happen before each stream's end is noted."""
    head, one_at_a_time = StreamReader.head, asyncio.Lock()

    async def note(reader, stream):
        async with one_at_a_time:
            with monkeypatch.context() as meanwhile:
                meanwhile.setattr(StreamReader, "head", head)
                await happen()
            return await head(reader, stream)

    monkeypatch.setattr(StreamReader, "head", note)


async def back_up_and_restore(cluster, copy, backups, monkeypatch, happen):
    with monkeypatch.context() as patch:
        interrupting(patch, happen)
        await taking.take(cluster.node().database, backups)
    await restoring.restore(copy.context.database, copy.context.settings, restoring.chosen(backups, None))
    return await balance(copy.context.reader)


async def bustle(cluster, seed):
    """Gives a function that moves some ISK at random, also through wallets and tables that are new."""
    rng = random.Random(seed)
    people = [await cluster.player(f"Player {number}") for number in range(4)]
    tables = [await cluster.table(host, seats=4) for host in people[:2]]

    async def happen():
        if rng.random() < 0.3:
            people.append(await cluster.player(f"Player {len(people)}"))
            tables.append(await cluster.table(people[-1], seats=4))
        for _ in range(6):
            command = rng.choice([Sit(50), Sit(70), TopUp(5), Leave(), Leave(), AddBot()])
            with suppress(Refusal):
                await submit(cluster.context, rng.choice(tables), rng.choice(people), command)

    await happen()
    return happen


@pytest.mark.parametrize("seed", range(5))
async def test_the_books_balance_though_isk_moves_between_any_two_reads(
    cluster, copy, backups, monkeypatch, seed
):
    books = await back_up_and_restore(cluster, copy, backups, monkeypatch, await bustle(cluster, seed))
    assert (books.differences, books.grants >= 4000) == ([], True)


async def test_they_would_not_without_reading_on_to_the_causes(cluster, copy, backups, monkeypatch):
    async def none(*_):
        return {}

    monkeypatch.setattr(cut, "extensions", none)
    happen = await bustle(cluster, seed=0)

    async def much():
        for _ in range(5):
            await happen()

    assert (await back_up_and_restore(cluster, copy, backups, monkeypatch, much)).differences


@pytest.mark.parametrize("ending", [Withdraw, Cancel])
@pytest.mark.parametrize("moment", range(5))
async def test_a_tournament_agrees_with_its_table_and_its_wallets(
    cluster, copy, backups, monkeypatch, ending, moment
):
    cup = await Cup().start(cluster)
    await cluster.work(cup.stream, Lane.CHORE)
    moments = iter(range(5))

    async def happen():
        if next(moments) == moment:
            for sender in [cup.host] if ending is Cancel else cup.players:
                await cup.send(sender, ending())
            await cup.work()

    assert (await back_up_and_restore(cluster, copy, backups, monkeypatch, happen)).differences == []
    tournament = (await copy.context.tournaments.read(cup.id)).state
    table = await copy.state(cup.table.id)
    assert (table.status == "closed") >= bool(tournament.rounds[0].placings or tournament.is_called_off)
    assert (tournament.status != "running") >= table.match.reported
