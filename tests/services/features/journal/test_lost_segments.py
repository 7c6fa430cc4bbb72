"""A lost segment of the journal loses its own entries, and nothing else."""

import pytest

from events.store.archive import writer
from events.store.archive.objects import ObjectStore
from services.features.moderation import corrections
from services.features.moderation.corrections import Annulment
from services.features.ratings import ratings
from services.features.ratings.ratings import Subject
from services.features.registry import FEATURES
from services.platform.commit import outbox
from services.platform.commit.journal import JOURNAL
from services.platform.commit.tables import TABLES
from services.platform.journal import reading
from services.platform.rebuild import rebuild
from tests.services.features.journal.outcomes import entered, grow, made_up, note


class Club:
    """Ann has beaten Bob twice. The lost segment holds her first game, and the annulment of her second."""

    async def open(self, cluster, folder):
        self.cluster, self.folder = cluster, folder
        await writer.attach(cluster.context.database, ObjectStore(folder.url))
        self.ann, self.bob = await cluster.player("Ann"), await cluster.player("Bob")
        await cluster.race(self.ann, self.bob)
        await self.annul(Annulment("a cheat", table=await self.unentered_race(), game=1))
        await grow(cluster, range(1100))
        await note(cluster, [self._held])
        await cluster.journal()
        await cluster.archive()
        self.name = min(folder.names("all"))
        self.sound = folder.read(self.name)
        folder.delete(self.name)

    async def unentered_race(self):
        await self.cluster.journal()
        table = await self.cluster.race(self.ann, self.bob)
        shard = TABLES.stream(table).shard
        [member, _] = await self.cluster.context.database.call(shard, "ZPOPMIN", shard.index(outbox.INDEX))
        self._held = outbox.entry_in(member)
        return table

    async def annul(self, annulment):
        await corrections.annul(self.cluster.context, annulment, None)
        await self.cluster.journal()

    async def anns_games(self):
        [skill] = (
            await ratings.skills(self.cluster.context.database, [Subject("race", self.ann.id)])
        ).values()
        return skill.games


@pytest.fixture
async def club(cluster, folder):
    await (club := Club()).open(cluster, folder)
    return club


@pytest.mark.parametrize("forgets_the_backfill", [False, True])
async def test_nothing_enters_twice_though_the_index_is_lost_too(cluster, club, forgets_the_backfill):
    await cluster.call(JOURNAL, "DEL", JOURNAL.shard.key("positions").text)
    if forgets_the_backfill:
        await reading.backfilled(cluster.context.database).update(lambda _: "")
    assert "the positions" in (await rebuild(cluster.node().database, FEATURES)).failures
    assert (await cluster.context.surveyor.survey()).archive.bad_segments == 1
    await grow(cluster, [5000])
    club.folder.write(club.name, club.sound)
    assert (await rebuild(cluster.node().database, FEATURES)).failures == {}
    await cluster.journal()
    hashes = [entry.hash for entry in await entered(cluster)]
    assert (len(hashes), len(set(hashes)), await club.anns_games()) == (1104, 1104, 1)
    assert (await cluster.context.surveyor.survey()).archive.bad_segments == 0


async def test_an_annulment_in_it_still_holds_after_a_replay(cluster, club):
    await club.annul(Annulment("another", player=(await cluster.player("Cat")).id))
    assert await club.anns_games() == 0  # one game is lost, and the other is annulled


async def test_newer_entries_are_still_proved_to_a_client_whose_checkpoint_ends_in_it(http, club):
    lost, newer = made_up(3).hash, made_up(1099).hash
    reply = (await http.get("/v1/journal/proofs", params={"hashes": f"{lost},{newer}", "since": 5})).json()
    assert (list(reply["proofs"]), reply["consistency"]) == ([newer], [])


async def test_a_game_can_be_annulled_though_its_table_was_deleted(cluster):
    ann, bob = await cluster.player("Ann"), await cluster.player("Bob")
    stream = TABLES.stream(await cluster.race(ann, bob))
    await cluster.journal()
    await cluster.call(stream, "DEL", stream.key)
    await corrections.annul(cluster.node(), Annulment("a cheat", stream.id, 1), None)
    await cluster.journal()
    assert await ratings.skills(cluster.context.database, [one := Subject("race", ann.id)]) == {
        one: ratings.Skill()
    }
