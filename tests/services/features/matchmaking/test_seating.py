"""An accepted challenge ends with both players seated or both refunded, wherever its node dies."""

import asyncio

import pytest

from engine.messages import Lane
from engine.table.commands import Sit
from events.redis.connection import Unavailable
from events.redis.keys import Key
from events.store.due import Lease
from services.features.matchmaking import acceptance, challenges, seating
from services.features.matchmaking.challenges import ChallengeOffer, ChallengeSettings
from services.features.registry import FEATURES, WORK
from services.features.tables.tables import submit
from services.platform.commit.wallets import WALLETS
from services.platform.errors import NoRoom
from services.platform.limits import capacity
from services.platform.rebuild import rebuild
from services.platform.work.due_work import DueWork
from tests.services.cluster import GRANT, befall, lost_reply, lost_request

BUY_IN = 700
APPENDS = [("table", 0), ("wallet", 0), ("table", 1), ("wallet", 2), ("table", 2)]
"""Making the table, and then each player's debit and seat: the type of stream, and its appends before."""


class Accepted:
    """Ann's challenge, which Bob accepts on a node that dies at one of its appends."""

    def __init__(self, cluster):
        self.cluster = cluster

    async def cut_short(self, kind, appends_before, mishap):
        cluster, doomed = self.cluster, self.cluster.node()
        self.people = ann, bob = [await cluster.player(name) for name in ("Ann", "Bob")]
        offer = ChallengeOffer("Bob", ChallengeSettings("videtwolle", turn_ms=None), BUY_IN)
        self.id = (await challenges.create(cluster.context, ann, offer, None, None)).id
        self.name = f"challenge:{self.id}"
        self.shard = Key.named(self.name).shard
        for _ in range(appends_before):
            befall(doomed, kind, lambda append: append())
        befall(doomed, kind, mishap)
        with pytest.raises(Unavailable):
            await acceptance.accept(doomed, bob, self.id, None)
        return self

    async def is_due(self):
        database = self.cluster.context.database
        return await database.call(self.shard, "ZSCORE", self.shard.due(Lane.TRANSFER), self.name) is not None

    async def after_two_workers(self):
        assert await self.is_due()
        lease = Lease(self.shard, Lane.TRANSFER, self.name, ends_at=0)
        await asyncio.gather(*(DueWork(self.cluster.worker(), WORK).run([lease]) for _ in range(2)))
        for person in self.people:
            await self.cluster.work(WALLETS.stream(person.id), Lane.TRANSFER)
        assert (await self.is_due(), await self.cluster.in_transit()) == (False, 0)
        return await challenges.read(self.cluster.node(), self.people[0].id, self.id)

    async def balances(self):
        return [(await self.cluster.wallet(person)).balance for person in self.people]


@pytest.mark.parametrize("mishap", [lost_request, lost_reply])
@pytest.mark.parametrize(("kind", "appends_before"), APPENDS)
async def test_a_worker_seats_both_once(cluster, kind, appends_before, mishap):
    accepted = await Accepted(cluster).cut_short(kind, appends_before, mishap)
    challenge = await accepted.after_two_workers()
    assert (challenge.status, (await cluster.state(challenge.table)).status) == ("accepted", "playing")
    assert await accepted.balances() == [GRANT - BUY_IN] * 2


async def test_a_worker_refunds_the_challenger_if_the_opponent_can_no_longer_pay(cluster):
    accepted = await Accepted(cluster).cut_short("wallet", 2, lost_request)
    bob = accepted.people[1]
    await submit(cluster.context, await cluster.table(bob), bob, Sit(GRANT))
    challenge = await accepted.after_two_workers()
    assert (challenge.status, challenge.table, await accepted.balances()) == ("cancelled", None, [GRANT, 0])
    assert (await cluster.state(accepted.id)).status == "closed"


@pytest.mark.parametrize("is_lost", [True, False])
async def test_rebuild_leaves_it_due(cluster, is_lost):
    accepted = await Accepted(cluster).cut_short("table", 0, lost_request)
    if is_lost:
        await cluster.context.database.call(accepted.shard, "DEL", accepted.shard.due(Lane.TRANSFER))
    assert (await rebuild(cluster.context.database, FEATURES)).failures == {}
    assert (await accepted.after_two_workers()).table == accepted.id


@pytest.mark.parametrize(("kind", "appends_before"), APPENDS[:4])
async def test_players_who_agreed_long_ago_are_refunded_and_not_seated(
    cluster, monkeypatch, kind, appends_before
):
    accepted = await Accepted(cluster).cut_short(kind, appends_before, lost_request)
    monkeypatch.setattr(seating, "GIVE_UP_AFTER_MS", -1000)
    challenge = await accepted.after_two_workers()
    assert (challenge.status, challenge.table, await accepted.balances()) == ("cancelled", None, [GRANT] * 2)


async def test_a_game_that_began_is_not_given_up(cluster, monkeypatch):
    accepted = await Accepted(cluster).cut_short("table", 2, lost_reply)
    monkeypatch.setattr(seating, "GIVE_UP_AFTER_MS", -1000)
    assert (await accepted.after_two_workers()).table == accepted.id


async def test_an_acceptance_that_is_refused_for_lack_of_room_leaves_the_challenge_open(cluster, monkeypatch):
    ann, bob = [await cluster.player(name) for name in ("Ann", "Bob")]
    offer = ChallengeOffer("Bob", ChallengeSettings("videtwolle"), BUY_IN)
    id = (await challenges.create(cluster.context, ann, offer, None, None)).id
    monkeypatch.setattr(capacity, "_FULLEST_FOR_NEW_STREAMS", 0)
    with pytest.raises(NoRoom):
        await acceptance.accept(cluster.context, bob, id, None)
    assert (await challenges.refuse(cluster.context, ann.id, id)).status == "cancelled"
