import asyncio
import dataclasses
from io import BytesIO

import pytest
from msgspec.structs import replace

from engine.messages import OPERATOR
from engine.table.commands import AddBot, Sit, TopUp
from engine.table.hosting.registry import offered
from engine.table.house_rules.commands import Dispute, ProposeRules
from engine.table.settings import Settings
from events.log.export_reader import read_log
from services.audit.verify import verify
from services.features.games import bot_stakes
from services.features.history import exports
from services.features.matchmaking import seeks
from services.features.tables.tables import create_at, submit
from services.platform.settings import load
from tests.services.cluster import Stall, befall, outcomes, refusal

pytestmark = pytest.mark.anyio


@pytest.fixture
def capped(cluster):
    node = cluster.node()
    node.settings = replace(node.settings, max_bot_stake=100)
    return node


def test_the_operators_cap_is_optional_and_may_be_0(monkeypatch):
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
    log = b"".join([chunk async for chunk in await exports.export(other, table, None, None)])
    assert verify(*read_log(BytesIO(log))).ok


@pytest.mark.parametrize(
    ("game", "option", "usual", "highest"),
    [("videtwolle", "build_cost", 10, 250), ("vidrasso", "stake", 100, 2500), ("vswp", "stake", 100, 2500)],
)
async def test_by_default_each_level_has_its_limit(cluster, game, option, usual, highest):
    ann = await cluster.player("Ann")
    for level, most in ("random", usual), ("strong", highest), (None, highest):
        tables = [await cluster.table(ann, game=game, options={option: stake}) for stake in (most, most + 1)]
        sent = [submit(cluster.context, table, ann, AddBot(level)) for table in tables]
        assert await outcomes(*sent) == ["ok", "stakes_too_high"]


async def test_the_operators_cap_may_be_higher_and_an_exhibition_has_none(cluster, capped):
    ann = await cluster.player("Ann")
    await submit(capped, await cluster.table(ann, options={"build_cost": 100}), ann, AddBot("random"))
    settings = Settings("vswp", options={"stake": 10**6})
    shown = (await create_at(capped, "ab" * 12, OPERATOR, settings, None)).state
    assert bot_stakes.check(shown, AddBot("random"), None) is None


@pytest.mark.parametrize(
    ("level", "cost", "builds", "outcome"),
    [
        ("random", 10, 11, "stakes_too_high"),
        ("random", 1, 100, "ok"),
        ("strong", 250, 11, "stakes_too_high"),
        ("strong", 10, 100, "ok"),
    ],
)
async def test_what_moves_can_cost_is_limited_too(cluster, level, cost, builds, outcome):
    ann = await cluster.player("Ann")
    table = await cluster.table(ann, options={"build_cost": cost, "build_cap": builds})
    assert await outcomes(submit(cluster.context, table, ann, AddBot(level))) == [outcome]


@pytest.mark.parametrize(
    ("game", "options", "outcome"),
    [
        ("vswp", {"stake": 2500, "max_hands": 1, "ante": 1}, "stakes_too_high"),
        ("vswp", {"stake": 101, "max_hands": 10}, "stakes_too_high"),
        ("vswp", {"stake": 100, "max_hands": 1}, "ok"),
        ("vswp", {"stake": 2500, "max_hands": 10, "ante": 100}, "ok"),
        ("vidrasso", {"stake": 2500, "target": 1}, "stakes_too_high"),
        ("videtwolle", {"build_cost": 250, "build_cap": 0}, "stakes_too_high"),
    ],
)
async def test_a_strong_bot_has_its_higher_limit_only_with_the_usual_options(cluster, game, options, outcome):
    ann = await cluster.player("Ann")
    table = await cluster.table(ann, game=game, options=options)
    assert await outcomes(submit(cluster.context, table, ann, AddBot("strong"))) == [outcome]


async def test_unusual_options_cannot_be_proposed_once_a_strong_bot_sits_at_a_high_stake(cluster):
    table, (ann, _) = await cluster.seated("Ann", "Bob", game="vswp", seats=5, options={"stake": 150})
    await submit(cluster.context, table, ann, AddBot("strong"))
    proposed = submit(cluster.context, table, ann, ProposeRules({"max_hands": 1}))
    assert await refusal(proposed) == "stakes_too_high"


async def test_the_weakest_bot_at_a_table_limits_proposals_however_rich_the_people_are(cluster):
    table, (ann, bob) = await cluster.seated("Ann", "Bob", game="vswp", seats=5)
    for person in ann, bob:
        await submit(cluster.context, table, person, TopUp(600))
    for level in "strong", "random":
        await submit(cluster.context, table, ann, AddBot(level))
    assert (
        await refusal(submit(cluster.context, table, bob, ProposeRules({"stake": 101}))) == "stakes_too_high"
    )


async def test_a_bot_that_sat_under_a_higher_limit_stays_and_its_price_cannot_rise(cluster, capped):
    table, (ann, _) = await cluster.seated("Ann", "Bob", game="vswp", seats=5, options={"stake": 150})
    await submit(cluster.context, table, ann, AddBot())
    assert await refusal(submit(capped, table, ann, ProposeRules({"stake": 151}))) == "stakes_too_high"
    assert await refusal(submit(capped, table, ann, AddBot())) == "stakes_too_high"
    await submit(capped, table, ann, ProposeRules({"stake": 120}))


async def test_proposals_are_priced_together_and_even_while_disputed(cluster, monkeypatch):
    def priced(game, options):
        """As a game would declare it whose entry fee follows from two options."""
        return real(game, options | {"stake": options.get("stake", 100) * (1 + options.get("rainy", 0))})

    real = bot_stakes._price
    monkeypatch.setattr(bot_stakes, "_price", priced)
    table, (ann, bob) = await cluster.seated("Ann", "Bob", game="vswp", seats=5, options={"stake": 50})
    await submit(cluster.context, table, ann, AddBot("random"))
    [first] = (await submit(cluster.context, table, ann, ProposeRules({"stake": 51}))).state.book.proposals
    await submit(cluster.context, table, bob, Dispute(first.id))
    assert (
        await refusal(submit(cluster.context, table, bob, ProposeRules({"rainy": True}))) == "stakes_too_high"
    )


async def test_proposals_with_too_many_outcomes_to_price_are_refused(cluster):
    table, (ann, _) = await cluster.seated("Ann", "Bob", game="vswp", seats=5)
    await submit(cluster.context, table, ann, AddBot())
    for option in "chips", "min_bet", "ante", "max_hands", "utc_offset_minutes", "stake":
        await submit(cluster.context, table, ann, ProposeRules({option: 20}))
    last = submit(cluster.context, table, ann, ProposeRules({"rainy": True}))
    assert await refusal(last) == "too_many_proposals"


def test_a_game_with_no_strategy_or_no_stake_option_has_bots_only_at_its_usual_stake():
    game = offered("vidrasso")
    assert bot_stakes.max_stakes(dataclasses.replace(game, strong_bot=None), None) == {"random": 100}
    assert bot_stakes.max_stakes(dataclasses.replace(game, stake_option=None), None)["strong"] == 100


async def test_quick_pairing_has_bots_at_its_highest_stake_and_under_a_cap_the_seek_waits_on(cluster, capped):
    ann = await cluster.player("Ann")
    await seeks.begin(capped, ann, seeks.Wish("videtwolle", stake=250), None)
    assert await refusal(seeks.take_bots(capped, ann.id)) == "stakes_too_high"
    assert (await seeks.renew(capped, ann.id)).status == "waiting"
    assert (await seeks.take_bots(cluster.context, ann.id)).status == "paired"
