"""A player who has both a seek and a challenge is seated by one of them, whoever races or dies."""

import asyncio

import pytest
from msgspec.structs import replace

from engine.messages import Lane
from engine.table.commands import Sit
from engine.table.settings import DAY_MS
from events.redis.connection import Unavailable
from events.redis.keys import Key
from events.store.due import Lease
from services.features.matchmaking import acceptance, challenges, pairing, seeks
from services.features.matchmaking.challenges import ChallengeOffer, ChallengeSettings
from services.features.matchmaking.seeks import Wish
from services.features.registry import WORK
from services.features.tables.tables import submit
from services.platform.work.due_work import DueWork
from tests.services.cluster import GRANT, Stall, befall, lost_request, outcomes, refusal

WISH = Wish("videtwolle")


class Scene:
    """Ann has challenged Bob. Cat is seeking, and so is one of the other two."""

    def __init__(self, cluster):
        self.cluster, self.context = cluster, cluster.context

    async def begin(self, seeker="Ann", turn_ms=30_000, automated=False):
        self.ann, self.bob, self.cat = [
            replace(await self.cluster.player(name), automated=automated) for name in ("Ann", "Bob", "Cat")
        ]
        self.seeker = self.ann if seeker == "Ann" else self.bob
        offer = ChallengeOffer("Bob", ChallengeSettings("videtwolle", turn_ms=turn_ms), 100)
        self.id = (await challenges.create(self.context, self.ann, offer, None, None)).id
        for person in self.seeker, self.cat:
            await seeks.begin(self.context, person, WISH, None)
        return self

    def accept(self, node=None):
        return acceptance.accept(node or self.cluster.node(), self.bob, self.id, None)

    def pair(self, worker=None):
        return pairing.pair(worker or self.cluster.worker())

    async def statuses(self):
        """Those of the challenge, the seeker's seek and Cat's."""
        sought = [await seeks.renew(self.context, person.id) for person in (self.seeker, self.cat)]
        return [one.status for one in (await challenges.read(self.context, self.ann.id, self.id), *sought)]

    async def seats(self):
        return len((await self.cluster.wallet(self.seeker)).tables)


@pytest.mark.parametrize("seeker", ["Ann", "Bob"])
async def test_an_accepted_challenge_ends_the_seek_of_either_player(cluster, seeker):
    scene = await Scene(cluster).begin(seeker)
    await scene.accept()
    await scene.pair()
    assert (await scene.statuses(), await scene.seats()) == (["accepted", "failed", "waiting"], 1)
    assert "a challenge was accepted" in (await seeks.renew(cluster.context, scene.seeker.id)).why_failed


async def test_accepting_again_leaves_a_later_seek_alone(cluster):
    scene = await Scene(cluster).begin()
    await scene.accept()
    await seeks.begin(cluster.context, scene.ann, WISH, None)
    await scene.accept()
    assert await scene.statuses() == ["accepted", "waiting", "waiting"]


async def test_nobody_is_paired_while_a_dead_nodes_challenge_waits_for_a_worker(cluster):
    scene, doomed = await Scene(cluster).begin(), cluster.node()
    befall(doomed, "table", lost_request)
    with pytest.raises(Unavailable):
        await scene.accept(doomed)
    await scene.pair()
    name = f"challenge:{scene.id}"
    await DueWork(cluster.worker(), WORK).run([Lease(Key.named(name).shard, Lane.TRANSFER, name, ends_at=0)])
    assert (await scene.statuses(), await scene.seats()) == (["accepted", "failed", "waiting"], 1)


@pytest.mark.parametrize(("seeker", "afterwards"), [("Ann", "cancelled"), ("Bob", "open")])
async def test_a_challenge_cannot_be_accepted_while_a_pairing_is_being_seated(cluster, seeker, afterwards):
    scene, worker = await Scene(cluster).begin(seeker), cluster.worker()
    stall = befall(worker, "table", Stall())
    seating = asyncio.create_task(scene.pair(worker))
    await stall.reached.wait()
    assert await refusal(scene.accept()) == "already_paired"
    stall.released.set()
    await seating
    assert (await scene.statuses(), await scene.seats()) == ([afterwards, "seated", "seated"], 1)


async def test_a_pairing_and_an_acceptance_that_race_seat_the_challenger_once(cluster):
    scene = await Scene(cluster).begin()
    await outcomes(scene.accept(), scene.pair(), scene.accept(), scene.pair())
    assert await scene.statuses() in (["accepted", "failed", "waiting"], ["cancelled", "seated", "seated"])
    assert (await scene.seats(), await cluster.in_transit()) == (1, 0)


@pytest.mark.parametrize("turn_ms", [DAY_MS, None])
async def test_a_challenge_to_a_slow_game_outlasts_a_pairing(cluster, turn_ms):
    scene = await Scene(cluster).begin(turn_ms=turn_ms)
    await scene.pair()
    assert await scene.statuses() == ["open", "seated", "seated"]


async def test_a_pairing_that_fails_cancels_no_challenge(cluster):
    scene = await Scene(cluster).begin()
    await submit(cluster.context, await cluster.table(scene.cat), scene.cat, Sit(GRANT))
    await scene.pair()
    assert await scene.statuses() == ["open", "waiting", "failed"]


async def test_a_challenger_who_cannot_pay_does_not_cost_the_opponent_their_seek(cluster):
    scene = await Scene(cluster).begin("Bob")
    await submit(cluster.context, await cluster.table(scene.ann), scene.ann, Sit(GRANT))
    assert await refusal(scene.accept()) == "cannot_sit"
    assert await scene.statuses() == ["cancelled", "waiting", "waiting"]


@pytest.mark.parametrize("order", [(Scene.accept, Scene.pair), (Scene.pair, Scene.accept)])
async def test_a_declared_bot_may_play_both(cluster, order):
    scene = await Scene(cluster).begin(automated=True)
    for step in order:
        await step(scene)
    assert (await scene.statuses(), await scene.seats()) == (["accepted", "seated", "seated"], 2)
