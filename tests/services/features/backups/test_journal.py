"""Backups hold the journal, and a restore leaves each outcome in it once."""

import pytest

from engine.journal.entries import GameEntry, RestoreEntry
from engine.journal.events import Rewind
from engine.table.events import GameSettled
from engine.testing import registered
from events.redis.keys import Stream
from events.store.reader import StreamReader
from services.features.backups import restoring, taking
from services.features.ratings import ratings
from services.features.ratings.ratings import Subject
from services.platform.commit.journal import JOURNAL
from services.platform.journal import reading
from tests.engine.race import RACE
from tests.services.features.journal.outcomes import entered, waiting


@pytest.fixture
async def race(cluster):
    with registered(RACE):
        ann, bob = await cluster.player("Ann"), await cluster.player("Bob")
        await cluster.journal()

        async def play():
            return await cluster.race(ann, bob)

        play.winner = Subject("race", ann.id)
        yield play


async def restore(copy, backups):
    restored = await restoring.restore(
        copy.context.database, copy.context.settings, restoring.chosen(backups, None)
    )
    assert restored.failures == {}


async def test_the_journal_goes_on_from_where_the_backup_left_it(cluster, copy, backups, race):
    tables = [await race(), await race()]
    await cluster.journal()
    tables.append(await race())  # which is only in an outbox, and backups leave those out
    before = (await reading.latest(cluster.context)).state
    await taking.take(cluster.node().database, backups)
    await restore(copy, backups)
    assert ((await reading.latest(copy.context)).state, await waiting(copy)) == (before, 2)
    await copy.journal()
    *games, last = await entered(copy)
    assert ([game.table for game in games], type(last)) == (tables, RestoreEntry)
    assert (await reading.latest(copy.context)).state.restores == (Rewind(last.at, kept=2),)
    assert (await ratings.skills(copy.context.database, [race.winner]))[race.winner].wins == 3


async def test_a_backup_that_has_an_entry_has_its_game(cluster, copy, backups, race, monkeypatch):
    head, late = StreamReader.head, []

    async def play_just_before_the_journals_end_is_noted(reader, stream):
        if stream == JOURNAL and not late:
            late.append(await race())
            await cluster.journal()
        return await head(reader, stream)

    with monkeypatch.context() as patch:
        patch.setattr(StreamReader, "head", play_just_before_the_journals_end_is_noted)
        await taking.take(cluster.node().database, backups)
    await restore(copy, backups)
    [entry] = await entered(copy)
    assert (type(entry), [entry.table]) == (GameEntry, late)
    record = (await copy.context.reader.record(Stream.named(entry.stream), entry.seq)).public
    assert (record.type, record.hash) == (GameSettled.TYPE, entry.hash)
