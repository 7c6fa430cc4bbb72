import asyncio
from io import BytesIO

import pytest
from msgspec.structs import replace

from engine.table.commands import AddBot, Sit
from engine.table.house_rules.commands import ProposeRules
from events.log.export_reader import read_log
from services.actions.tables import submit
from services.audit.verify import verify
from services.projections import records
from services.runtime.settings import load
from tests.services.cluster import Stall, befall, outcomes, refusal

pytestmark = pytest.mark.anyio


@pytest.fixture
def capped(cluster):
    node = cluster.node()
    node.settings = replace(node.settings, max_bot_stake=100)
    return node


def test_there_is_no_cap_unless_it_is_set_and_it_may_be_0(monkeypatch):
    monkeypatch.delenv("CROUPIER_MAX_BOT_STAKE", raising=False)
    assert load().max_bot_stake is None
    monkeypatch.setenv("CROUPIER_MAX_BOT_STAKE", "0")
    assert load().max_bot_stake == 0


@pytest.mark.parametrize(
    ("game", "option"), [("videtwolle", "build_cost"), ("vidrasso", "stake"), ("vswp", "stake")]
)
async def test_a_bot_sits_at_the_cap_and_above_it_no_isk_is_made(cluster, capped, game, option):
    ann = await cluster.player("Ann")
    at, above = [await cluster.table(ann, game=game, options={option: stake}) for stake in (100, 101)]
    streams = await cluster.heads()
    assert await refusal(submit(capped, above, ann, AddBot("random"))) == "stakes_too_high"
    assert await cluster.heads() == streams
    assert (
        await outcomes(submit(capped, at, ann, AddBot()), submit(cluster.context, above, ann, AddBot()))
        == ["ok"] * 2
    )


async def test_a_proposal_is_no_way_round_the_cap(cluster, capped):
    ann, bob = await cluster.player("Ann"), await cluster.player("Bob")
    bot_first, proposal_first = [await cluster.table(ann, game="vswp", seats=4) for _ in range(2)]
    for table in (bot_first, proposal_first):
        for person in (ann, bob):
            await submit(capped, table, person, Sit(400))
    await submit(capped, bot_first, ann, AddBot())
    assert await refusal(submit(capped, bot_first, ann, ProposeRules({"stake": 101}))) == "stakes_too_high"
    await submit(capped, bot_first, ann, ProposeRules({"stake": 99}))
    await submit(capped, proposal_first, ann, ProposeRules({"stake": 101}))
    assert await refusal(submit(capped, proposal_first, ann, AddBot())) == "stakes_too_high"


@pytest.mark.parametrize("is_bot_late", [True, False])
async def test_nor_is_a_proposal_that_crosses_a_bot_on_its_way(cluster, capped, is_bot_late):
    table, (ann, _) = await cluster.seated("Ann", "Bob", game="vswp", seats=4)
    other = cluster.node()
    other.settings = capped.settings
    early, late = AddBot(), ProposeRules({"stake": 101})
    early, late = (late, early) if is_bot_late else (early, late)
    stall = befall(capped, "table", Stall())
    held = asyncio.create_task(submit(capped, table, ann, late))
    await stall.reached.wait()
    await submit(other, table, ann, early)
    stall.released.set()
    assert await refusal(held) == "stakes_too_high"
    state = await cluster.state(table)
    assert (len(state.seats), len(state.book.proposals)) == ((2, 1) if is_bot_late else (3, 0))
    assert await cluster.in_transit() == 0
    log = b"".join([chunk async for chunk in await records.export(other, table, None, None)])
    assert verify(*read_log(BytesIO(log))).ok
