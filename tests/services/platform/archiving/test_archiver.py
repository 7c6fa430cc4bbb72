"""What leaves Redis, and what still works afterwards."""

import asyncio
import shutil
from io import BytesIO

import pytest

from engine.messages import Lane
from engine.table.commands import AddBot, Bar, Close, Leave, Sit, SitIn, SitOut, TopUp
from engine.table.events import GameStarted
from engine.videtwolle.messages import Ready
from engine.wallet.deciding import RESTATE_EVERY
from events.log.export_reader import read_log
from events.log.record import GENESIS, decode_commit
from events.store.archive import catalog, schedule
from events.store.archive.errors import ArchiveUnavailable, BadSegment
from events.store.archive.objects import ObjectStore
from services.audit.verify import verify
from services.features.history import exports
from services.features.moderation import operator
from services.features.tables.tables import submit
from services.features.wallets import transfers
from services.platform.archiving import cut
from services.platform.archiving.drain import drain
from services.platform.commit.tables import TABLES
from services.platform.commit.wallets import WALLETS
from tests.archives import Folder
from tests.processes import PATIENCE_S
from tests.services.cluster import BUY_IN, GRANT, Stall, befall, lost_request, refusal


async def in_redis(cluster, stream):
    """The types of the records that Redis holds."""
    commits = map(decode_commit, await cluster.context.reader.in_redis(stream, 1))
    return [stored.public.type for commit in commits for stored in commit]


async def with_games(cluster, count):
    table, people = await cluster.seated("Ann", "Bob", pause_ms=0)
    await cluster.play_games(count, table, people)
    return table, people, TABLES.stream(table)


async def closed(cluster, table, people):
    await submit(cluster.context, table, people[0], Close(id="enough"))
    await cluster.play_games(1, table, people)
    assert (await cluster.state(table)).status == "closed"


async def test_a_table_in_its_first_game_has_nothing_to_archive(cluster):
    *_, stream = await with_games(cluster, 0)
    assert await cluster.due_at(stream, schedule.LANE) is None
    assert (await cluster.archive()).records == 0


async def test_an_open_table_keeps_its_running_game_and_plays_on_with_the_store_down(cluster, folder):
    table, people, stream = await with_games(cluster, 3)
    before = await cluster.events(stream)
    assert (await cluster.archive()).streams == 1
    types = await in_redis(cluster, stream)
    assert (types.count("game_started"), types.count("game_ended")) == (1, 0)
    assert await cluster.events(stream) == before

    with folder.cut_off():
        for _ in range(2):
            for person in people:  # on nodes with nothing cached
                await submit(cluster.node(), table, person, Ready(id=f"at {await cluster.now(stream)}"))
            await cluster.work(stream, Lane.CHORE)
        await submit(cluster.node(), table, people[0], Close(id="enough"))
        await cluster.finish_game(table, people)
        await cluster.work(stream, Lane.CHORE)
    assert (await cluster.state(table)).games_finished == 6
    assert await cluster.in_transit() == 0


async def test_only_play_that_finished_long_enough_ago_leaves_and_the_rest_is_scheduled(cluster):
    table, people, stream = await with_games(cluster, 2)
    await asyncio.sleep(0.01)
    until = await cluster.now(stream)
    await asyncio.sleep(0.01)
    await cluster.play_games(2, table, people)
    found = await cut.find(cluster.context.reader, stream, GENESIS, until)
    starts = [
        one.public
        async for one in cluster.context.reader.records(stream, 1, 10**6)
        if one.public.type == GameStarted.TYPE
    ]
    types = [one.public.type for entry in found.entries for one in entry.commit]
    assert (types.count("game_settled"), found.next_since) == (2, starts[3].at)

    assert (await cluster.archive(older_than_s=3600)).records == 0
    assert await cluster.due_at(stream, schedule.LANE) == starts[1].at


async def test_a_long_backlog_goes_in_several_goes(cluster, monkeypatch):
    monkeypatch.setattr(cut, "_ENOUGH_RECORDS", 1)
    *_, stream = await with_games(cluster, 3)
    assert (await cluster.archive()).segments == 3
    assert await cluster.due_at(stream, schedule.LANE) is None


async def test_a_closed_table_and_its_bots_wallet_leave_whole_once_their_isk_is_home(cluster, redis):
    table, [ann] = await cluster.seated("Ann", seats=3)
    await submit(cluster.context, table, ann, AddBot())
    await cluster.archive()
    assert len(redis.keys("*:log:*")) == 3

    befall(cluster.context, "wallet", lost_request)
    await submit(cluster.context, table, ann, Close())
    await cluster.archive()
    assert await in_redis(cluster, TABLES.stream(table))

    await cluster.work(TABLES.stream(table), Lane.TRANSFER)
    await cluster.archive()
    assert [*redis.keys("*:log:*"), *redis.keys("*:receipts:*")] == []
    assert (redis.keys("*:due:*"), await cluster.in_transit()) == ([], 0)


async def test_a_seated_wallet_keeps_its_last_restatement_and_repeats_no_old_grant(cluster, folder):
    (_, [ann]), grants = await cluster.seated("Ann"), 2 * RESTATE_EVERY + 10
    for number in range(grants):
        await operator.grant(cluster.context, ann.id, 1, key=str(number))
    await cluster.archive()
    types = await in_redis(cluster, WALLETS.stream(ann.id))
    assert (types.count("wallet_restated"), len(types) < RESTATE_EVERY) == (1, True)

    assert (await operator.grant(cluster.node(), ann.id, 1, key="4")).state.balance == GRANT - BUY_IN + 5
    with folder.cut_off():
        assert (
            await operator.grant(cluster.node(), ann.id, 1, key="new")
        ).state.balance == GRANT - BUY_IN + grants + 1


@pytest.mark.parametrize("is_closed", [False, True], ids=["open", "closed"])
@pytest.mark.parametrize("command", [TopUp(5, id="once"), Bar("dan", id="once")], ids=["top-up", "bar"])
async def test_a_command_that_is_retried_after_it_was_archived_is_applied_once(cluster, command, is_closed):
    table, people, _ = await with_games(cluster, 0)
    node = cluster.node()
    first = await submit(node, table, people[0], command)
    await cluster.play_games(2, table, people)
    if is_closed:
        await closed(cluster, table, people)
    await cluster.archive()
    heads = await cluster.heads()
    for asked in (node, cluster.node()):  # one has a state from before the archiving
        assert await submit(asked, table, people[0], command) == first
        assert await refusal(submit(asked, table, people[0], Leave(id="once"))) == "id_reused"
    assert await cluster.heads() == heads


async def test_a_late_cash_out_is_not_paid_again_to_an_archived_wallet(cluster):
    table, [ann] = await cluster.seated("Ann", seats=3)
    await submit(cluster.context, table, ann, AddBot())
    late = transfers.from_table((await submit(cluster.context, table, ann, Close())).state)
    for _ in range(RESTATE_EVERY):
        await operator.grant(cluster.context, ann.id, 1, key=None)
    assert (len(late), (await cluster.archive()).streams) == (2, 3)
    heads = await cluster.heads()
    await transfers.complete(cluster.node(), late)
    assert (await cluster.heads(), await cluster.in_transit()) == (heads, 0)


async def test_a_buy_in_that_reaches_a_table_after_it_was_archived_is_refunded_once(cluster):
    table, [ann] = await cluster.seated("Ann")
    bob, node = await cluster.player("Bob"), cluster.node()
    stall = befall(node, "table", Stall())
    sitting = asyncio.create_task(submit(node, table, bob, Sit(BUY_IN)))
    await stall.reached.wait()
    late = transfers.from_wallet(await cluster.wallet(bob))
    await submit(cluster.context, table, ann, Close())
    await cluster.archive()
    stall.released.set()
    assert await refusal(sitting) == "table_closed"

    await cluster.archive()
    assert await in_redis(cluster, TABLES.stream(table)) == []
    heads = await cluster.heads()
    await transfers.complete(cluster.node(), late)
    assert (await cluster.heads(), (await cluster.wallet(bob)).balance) == (heads, GRANT)


async def test_a_second_sending_that_arrives_after_its_commit_was_archived_is_not_applied_again(cluster):
    table, people, stream = await with_games(cluster, 0)

    async def resent_late(append):
        await append()
        await cluster.play_games(1, table, people)
        await cluster.archive()
        return await append()

    node = cluster.node()
    befall(node, "table", resent_late)
    await submit(node, table, people[0], Bar("dan"))
    assert [event.TYPE for event in await cluster.events(stream)].count("player_barred") == 1


async def test_archivers_that_race_each_other_and_the_players_lose_nothing(cluster):
    table, people, stream = await with_games(cluster, 1)
    playing = asyncio.create_task(cluster.play_games(15, table, people))
    while not playing.done():
        await asyncio.gather(*(cluster.archive() for _ in range(3)))
    await playing
    assert [event.number for event in await cluster.events(stream, GameStarted)] == list(range(1, 18))
    assert await catalog.last_seq(cluster.context.database, stream)


async def test_a_damaged_stream_stays_and_is_reported_and_the_rest_are_archived(cluster, redis):
    table, people, stream = await with_games(cluster, 1)
    await closed(cluster, table, people)
    newer = TABLES.stream((await cluster.seated("Cat"))[0])
    await cluster.forge(newer, "isk_teleported", {})
    garbled = WALLETS.stream("garbled")
    redis.xadd(garbled.key, {"hash": "", "records": "[{"}, id="1-0")
    report = await drain(cluster.context.database)
    assert (set(report.failures), await in_redis(cluster, stream)) == ({newer.name, garbled.name}, [])
    assert "isk_teleported" in report.failures[newer.name]
    assert await cluster.due_at(newer, schedule.LANE) > await cluster.now(newer)


async def test_another_store_is_refused_unless_the_loss_is_accepted(cluster, folder, tmp_path):
    table, people, stream = await with_games(cluster, 1)
    await cluster.archive()
    await cluster.play_games(1, table, people)
    database, other = cluster.context.database, Folder(tmp_path / "other")
    with pytest.raises(ArchiveUnavailable, match=f"isn't this service's archive.*{folder.names()[0]}"):
        await drain(database, url=other.url)
    assert (other.names(), await catalog.url(database, stream.shard)) == ([], folder.url)
    assert (await drain(database, url=other.url, accept_loss=True)).segments == len(other.names()) == 1


async def test_an_export_breaks_off_at_a_segment_that_is_lost_once_it_has_begun(cluster, folder, monkeypatch):
    table, *_ = await with_games(cluster, 1)
    await cluster.archive()
    chunks = await exports.export(node := cluster.node(), table, None, None)
    folder.delete(*folder.names(table))
    monkeypatch.setattr(node, "reader", cluster.node().reader)  # as if its cache had dropped the segment
    header = await anext(chunks)
    with pytest.raises(BadSegment):
        await anext(chunks)
    assert not verify(*read_log(BytesIO(header))).ok


@pytest.mark.parametrize("retried", [Bar("dan", id="once"), SitOut(id="once")], ids=["refusable", "not"])
async def test_a_retry_that_waits_for_the_archive_holds_up_no_move(cluster, monkeypatch, retried):
    table, people, _ = await with_games(cluster, 0)
    await submit(cluster.context, table, people[0], retried)
    if isinstance(retried, SitOut):
        await submit(cluster.context, table, people[0], SitIn())
    await cluster.play_games(1, table, people)
    await cluster.archive()
    node, stall, get = cluster.node(), Stall(), ObjectStore.get
    monkeypatch.setattr(ObjectStore, "get", lambda *arguments: stall(lambda: get(*arguments)))
    retry = asyncio.create_task(submit(node, table, people[0], retried))
    await stall.reached.wait()
    async with asyncio.timeout(PATIENCE_S):
        await submit(node, table, people[1], Ready())
    stall.released.set()
    assert (await retry).state.dealt.number == 1


async def test_a_stale_copy_of_the_archive_is_refused(cluster, folder, tmp_path):
    for number in range(10):
        table, [host] = await cluster.seated(f"Player {number}")
        await submit(cluster.context, table, host, Close())
    await cluster.archive()
    copy = Folder(shutil.copytree(folder.path, tmp_path / "copy"))
    table, [host] = await cluster.seated("The last")
    await submit(cluster.context, table, host, Close())
    await cluster.archive()
    with pytest.raises(ArchiveUnavailable, match=f"lacks the segment .*({table}|{host.id})"):
        await drain(cluster.context.database, url=copy.url)
    shutil.copytree(folder.path, copy.path, dirs_exist_ok=True)
    assert (await drain(cluster.context.database, url=copy.url)).archive == copy.url
