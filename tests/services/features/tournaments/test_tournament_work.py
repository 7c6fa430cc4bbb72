"""A tournament's due work, when it comes late or twice, and what `audit` makes of the outcome."""

import asyncio
import json
from unittest.mock import patch

import pytest

from engine.messages import OPERATOR, Lane, Order
from engine.table.commands import Unlist
from engine.table.events import TableCreated
from engine.tournament import prizes
from engine.tournament.commands import Cancel, Join, Start, Withdraw
from engine.tournament.settings import Terms
from services.features.tournaments import listing, tournaments
from services.platform import orders
from services.platform.commit.tables import TABLES
from services.platform.commit.tournaments import TOURNAMENTS
from tests.processes import croupier
from tests.services.cluster import GRANT, refusal


class Cup:
    """A final that has been paired, and whose table no worker has made yet."""

    async def start(self, cluster):
        self.cluster, self.host = cluster, await cluster.player("Host")
        self.players = [await cluster.player(name) for name in ("Ann", "Bob")]
        terms = Terms("videtwolle", "knockout", entry_fee=100)
        self.id = (await tournaments.create(cluster.context, self.host, terms, None)).state.id
        for player in self.players:
            await self.send(player, Join())
        [table] = (await self.send(self.host, Start())).state.rounds[0].pairings
        self.stream, self.table = TOURNAMENTS.stream(self.id), TABLES.stream(table)
        return self

    def send(self, player, command):
        return tournaments.submit(self.cluster.context, self.id, player, command)

    async def work(self):
        """Two workers race through each job."""
        for job in (self.stream, Lane.CHORE), (self.table, Lane.TRANSFER), (self.stream, Lane.TRANSFER):
            await asyncio.gather(self.cluster.work(*job), self.cluster.work(*job))
        assert len(await self.cluster.events(self.table, TableCreated)) == 1
        assert (await self.cluster.state(self.table.id)).status == "closed"
        assert [await self.cluster.due_at(self.stream, lane) for lane in TOURNAMENTS.lanes] == [None, None]
        return [(await self.cluster.wallet(player)).balance - GRANT for player in self.players]


@pytest.fixture
async def cup(cluster):
    return await Cup().start(cluster)


async def test_withdrawals_before_the_table_exists_close_it_and_nobody_is_paid_for_not_playing(cup):
    for player in cup.players:
        await cup.send(player, Withdraw())
    assert await cup.work() == [0, 0]


async def test_a_cancellation_before_the_table_exists_leaves_it_closed(cup):
    await cup.send(cup.host, Cancel())
    assert await cup.work() == [0, 0]


async def test_only_the_operator_unlists_one(cup, cluster):
    context = cluster.context
    assert await refusal(cup.send(cup.host, Unlist())) == "not_operator"
    assert len((await listing.page(context, ["running"], "", 9)).items) == 1
    await orders.submit(context, context.tournaments, cup.id, Order(OPERATOR, Unlist()))
    assert (await listing.page(context, ["running"], "", 9)).items == []


@pytest.mark.parametrize(("pays_absentees", "faults"), [(False, 0), (True, 1)])
async def test_audit_decides_it_afresh(cup, redis_url, pays_absentees, faults):
    for player in cup.players:
        await cup.send(player, Withdraw())
    with patch.object(prizes, "can_be_paid", lambda state, side: pays_absentees):
        await cup.work()
    report = json.loads(croupier("audit", "--redis-url", redis_url, "--json", "--jobs", 1).stdout)
    assert (report["tables"], report["tournaments"], report["unreadable"]) == (1, 1, [])
    assert [fault["table"] for fault in report["faults"]] == [cup.stream.name] * faults
