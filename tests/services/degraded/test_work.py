"""A worker's routines go on for the shards that are up."""

import asyncio

from engine.messages import Lane
from engine.tournament.commands import Join, Start
from engine.tournament.settings import Terms
from events.redis.keys import SHARDS, Stream
from events.store import batches
from events.store.archive import catalog
from services.features.matchmaking import pairing, seeks
from services.features.matchmaking.seeks import Wish
from services.features.tournaments import tournaments
from services.platform.archiving.runner import ArchiveRunner
from services.platform.commit.tables import TABLES
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.commit.wallets import WALLETS
from services.platform.settings import Settings
from services.platform.work.dispatcher import Dispatcher
from tests.services.cluster import running
from tests.services.features.journal.outcomes import entered, made_up, note

GAME = "videtwolle"


async def test_seekers_are_paired_past_those_whose_shard_is_down(cluster):
    cat, dan, ann, bob = people = [await cluster.player(name) for name in ("Cat", "Dan", "Ann", "Bob")]
    for person in cat, dan, ann, bob:
        await seeks.begin(cluster.context, person, Wish(GAME), None)
    await seeks.take_bots(cluster.context, cat.id)
    with cluster.with_only(SHARDS[1], *(WALLETS.stream(one.id).shard for one in (ann, bob))):
        await pairing.pair(cluster.worker())
    found = [(await seeks.renew(cluster.context, one.id)).status for one in people]
    assert found == ["paired", "waiting", "seated", "seated"]


async def test_a_round_opens_the_tables_that_it_can_and_the_rest_later(cluster, monkeypatch):
    monkeypatch.setattr(batches, "_AT_ONCE", 1)
    context, people = cluster.context, [await cluster.player(f"P{number}") for number in range(8)]
    shards = []
    while len(set(shards)) < 3 or shards[0] == shards[1]:  # until the first table alone can be taken down
        id = (await tournaments.create(context, people[0], Terms(GAME, "knockout"), None)).state.id
        for person in people:
            await tournaments.submit(context, id, person, Join())
        started = await tournaments.submit(context, id, people[0], Start())
        cup, tables = TOURNAMENTS.stream(id), list(map(TABLES.stream, started.state.rounds[0].pairings))
        shards = [stream.shard for stream in (cup, *tables)]

    async def made():
        return [await context.reader.last_seq(table) > 0 for table in tables]

    with cluster.without(tables[0].shard):
        await cluster.work(cup, Lane.CHORE)
    assert await made() == [table.shard != tables[0].shard for table in tables]
    assert (await context.tournaments.read(id)).state.owes_its_tables
    await cluster.work(cup, Lane.CHORE)
    assert (await made(), (await context.tournaments.read(id)).state.owes_its_tables) == ([True] * 4, False)


async def test_the_archiver_goes_on(cluster, folder):
    worker = cluster.worker()
    worker.settings = Settings(archive_url=folder.url, archive_after_s=0)
    await (runner := ArchiveRunner(worker)).ready()
    table, people = await cluster.seated("Ann", "Bob", pause_ms=0)
    await cluster.play_games(1, table, people)
    stream = TABLES.stream(table)
    with cluster.with_only(stream.shard):
        async with running(Dispatcher(worker, runner).run()):
            while not await catalog.last(cluster.context.database, stream):  # noqa: ASYNC110
                await asyncio.sleep(0.01)
    assert folder.names()


async def test_the_journal_goes_on_without_a_shard_and_takes_its_outcomes_later(cluster):
    await cluster.journal()
    outcomes = list(map(made_up, range(100)))
    await note(cluster, outcomes)
    late = [one.at for one in outcomes if Stream.named(one.stream).shard == SHARDS[9]]
    with cluster.without(SHARDS[9]):
        await cluster.journal()
        assert 0 < 100 - len(await entered(cluster)) == len(late)
    await cluster.journal()
    assert [one.at for one in await entered(cluster)] == [at for at in range(100) if at not in late] + late
