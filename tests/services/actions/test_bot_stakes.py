import pytest
from msgspec.structs import replace

from engine.table.commands import AddBot, Sit
from engine.table.house_rules.commands import ProposeRules
from services.actions.tables import submit
from services.runtime.settings import load
from tests.services.cluster import outcomes, refusal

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
