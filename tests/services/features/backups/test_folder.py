"""A folder of backups: what each adds, who can read it, and what is refused."""

import asyncio
import stat

import pytest
from msgspec.structs import replace

from engine.messages import Lane
from engine.table.commands import Close, CommitEntropy
from engine.table.flow.clocks import LONGEST_FORGIVEN_GAP_MS
from events.redis.durability import Unsafe
from events.redis.keys import Key
from events.store import copying
from events.store.archive import writer
from events.store.archive.objects import ObjectStore
from events.store.archive.segment import Segment, SegmentId
from events.store.documents import Document
from services.features.backups import files, restoring, taking
from services.features.backups.files import BackupError
from services.features.tables.tables import submit
from services.platform.commit.journal import OPERATOR_LOG
from services.platform.commit.tables import TABLES
from services.platform.settings.redis_checks import durable_database
from tests.archives import Folder
from tests.processes import DEFAULT_DURABILITY, Redis, croupier


def back_up(cluster, backups, **options):
    return taking.take(cluster.node().database, backups, **options)


async def restore(copy, backups, number=None, archive_url="", **options):
    settings = replace(copy.context.settings, archive_url=archive_url)
    return await restoring.restore(
        copy.node().database, settings, restoring.chosen(backups, number), **options
    )


async def holds_all_of(copy, heads):
    """The copy may go further, by its record of the restore."""
    reader = copy.node().reader
    streams = [one for one in await reader.streams() if one != OPERATOR_LOG or one.name in heads]
    return {one.name: (await reader.record(one, heads[one.name].seq)).public.head for one in streams} == heads


def note(cluster, name, lasts_ms=0):
    return Document(cluster.context.database, Key.named(f"note:{name}"), str, "", lasts_ms)


@pytest.fixture
async def playing(cluster):
    table, people = await cluster.seated("Ann", "Bob", pause_ms=0)
    await cluster.play_games(3, table, people)
    return table, people


async def test_the_wait_for_new_commitments_starts_only_when_the_service_is_back(cluster, copy, backups):
    table, (ann, _) = await cluster.seated("Ann", "Bob")
    await submit(cluster.context, table, ann, CommitEntropy("a" * 64))
    await back_up(cluster, backups)
    await restore(copy, backups)
    stream, wait = TABLES.stream(table), (await copy.state(table)).commitment_wait
    await asyncio.sleep(LONGEST_FORGIVEN_GAP_MS / 1000 + 0.1)
    back_at = (await copy.node().clock.read(stream.shard)).heartbeat_at
    await copy.work(stream, Lane.CLOCK)
    extended = (await copy.state(table)).commitment_wait
    assert extended.clock.deadline - back_at == wait.clock.deadline - wait.clock.since


async def test_each_backup_adds_only_what_is_new_and_any_can_be_restored(
    cluster, copy, backups, playing, folder
):
    await writer.attach(cluster.context.database, ObjectStore(folder.url))
    for name in ("kept", "erased"):
        await note(cluster, name, lasts_ms=3_600_000).update(lambda _: "old")
    first, at_first = await back_up(cluster, backups), await cluster.heads()
    as_written = first.file.path.read_bytes()

    await cluster.archive()
    assert (await back_up(cluster, backups)).new_records == 0

    await cluster.play_games(1, *playing)
    await note(cluster, "erased").update(lambda _: "")
    third = await back_up(cluster, backups)
    assert 0 < third.new_records == third.records - first.records
    assert first.file.path.read_bytes() == as_written

    await restore(copy, backups)
    assert await holds_all_of(copy, await cluster.heads())
    assert [await note(copy, name).read() for name in ("kept", "erased")] == ["old", ""]
    key = note(copy, "kept").key
    assert 0 < await copy.context.database.call(key.shard, "PTTL", key.text) <= 3_600_000

    await copy.context.database.call(key.shard, "FLUSHDB")
    await restore(copy, backups, number=1)
    assert await holds_all_of(copy, at_first)
    assert await note(copy, "erased").read() == "old"


async def test_what_had_been_archived_goes_to_the_new_archive_and_not_to_redis(
    cluster, copy, backups, playing, folder, tmp_path
):
    table, people = playing
    await writer.attach(cluster.context.database, ObjectStore(folder.url))
    await submit(cluster.context, table, people[0], Close())
    await cluster.play_games(1, table, people)
    await back_up(cluster, backups)
    await cluster.archive()
    await back_up(cluster, backups)

    archive, stream = Folder(tmp_path / "new archive"), TABLES.stream(table)
    await restore(copy, backups, archive_url=archive.url)
    assert await holds_all_of(copy, await cluster.heads())
    assert await copy.context.reader.in_redis(stream, 1) == []
    # `rebuild` finds a table that the catalog has lost by this mark.
    last = archive.names(table)[-1]
    assert Segment(SegmentId.named(last), archive.read(last)).final


async def test_lost_segments_are_put_back_as_they_were_though_the_backup_came_before_them(
    cluster, backups, playing, folder, redis_url
):
    await writer.attach(cluster.context.database, ObjectStore(folder.url))
    await back_up(cluster, backups)
    for _ in range(2):
        await cluster.archive()
        await cluster.play_games(2, *playing)
        await back_up(cluster, backups)
    await cluster.play_games(1, *playing)
    await cluster.archive()
    first, second, newer = folder.names()
    before = [folder.read(name) for name in (first, second)]
    folder.write(first, b"junk")
    for name in (second, newer):
        folder.delete(name)

    done = croupier("restore", backups, "--lost-segments", "--redis-url", redis_url)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (
        1,
        "Segments checked: 3. Put back: 2. Still lost: 1.",
    )
    assert newer in done.stderr
    assert [folder.read(name) for name in folder.names()] == before


async def test_a_restored_service_goes_on_in_the_same_folder(cluster, copy, backups, playing):
    await back_up(cluster, backups)
    await cluster.play_games(2, *playing)
    await cluster.player("Latecomer")
    await back_up(cluster, backups)
    await restore(copy, backups, number=1)
    with pytest.raises(BackupError, match=r"2 of the streams .* are gone or have lost records"):
        await back_up(copy, backups)
    assert (await back_up(copy, backups, accept_loss=True)).streams == 4
    heads = await copy.heads()

    await cluster.call(TABLES.stream(playing[0]), "FLUSHDB")
    await restore(cluster, backups)
    assert await holds_all_of(cluster, heads)


async def test_only_its_owner_can_read_it(cluster, backups, playing):
    backups.mkdir(mode=0o755)
    taken = await back_up(cluster, backups)
    assert list(backups.iterdir()) == [taken.file.path]
    assert [stat.S_IMODE(path.stat().st_mode) for path in (backups, taken.file.path)] == [0o700, 0o600]


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (flip_a_bit, "is damaged or cut short"),
        (lambda path: path.write_bytes(path.read_bytes()[:-4096]), "is damaged or cut short"),
        (lambda path: path.unlink(), "which is missing"),
    ],
    ids=["altered", "cut short", "missing"],
)
async def test_nothing_is_restored_from_a_spoilt_backup_or_added_to_it(
    cluster, copy, backups, playing, spoil, words
):
    first, second, _ = [await back_up(cluster, backups) for _ in range(3)]
    spoil(second.file.path)
    for attempt in (restore(copy, backups), back_up(cluster, backups)):
        with pytest.raises(BackupError, match=f"{second.file.path.name}.*{words}"):
            await attempt
    assert await copying.is_empty(copy.context.database)
    assert (await restore(copy, backups, number=1)).file == first.file


async def test_a_record_that_was_changed_in_redis_stops_a_backup_unless_the_loss_is_accepted(
    cluster, backups, playing, redis_url
):
    stream = TABLES.stream(playing[0])
    entries = await cluster.call(stream, "XRANGE", stream.key, "-", "+")
    await cluster.call(stream, "DEL", stream.key)
    for id, fields in entries:
        await cluster.call(stream, "XADD", stream.key, id, *fields[:3], fields[3].replace(b":400", b":900"))

    done = croupier("backup", backups, "--redis-url", redis_url)
    assert (done.returncode, list(backups.iterdir())) == (1, [])
    assert f"can't back up {stream.name}: records 1 to" in done.stderr
    assert croupier("backup", backups, "--redis-url", redis_url, "--accept-loss").returncode == 0
    assert "older or missing: 1." in croupier("restore", backups, "--redis-url", f"{redis_url}/1").stdout


async def test_an_emptied_redis_does_not_become_the_latest_backup(cluster, copy, backups, playing):
    await back_up(cluster, backups)
    await copy.player("Newcomer")
    with pytest.raises(BackupError, match="3 of the streams"):
        await back_up(copy, backups)
    assert len(list(backups.iterdir())) == 1


async def test_a_stream_that_this_version_cannot_fold_is_named_by_both_commands(
    cluster, copy, backups, playing
):
    await cluster.forge(stream := TABLES.stream(playing[0]), "from_the_future", {})
    assert list((await back_up(cluster, backups)).failures) == [stream.name]
    await back_up(cluster, backups, accept_loss=True)

    restored = await restore(copy, backups)
    assert (list(restored.failures), restored.is_finished) == ([stream.name], False)
    assert (await restore(copy, backups, accept_loss=True)).is_finished
    assert await holds_all_of(copy, await cluster.heads())


async def test_a_redis_that_evicts_is_not_restored_into(cluster, backups, playing, tmp_path):
    await back_up(cluster, backups)
    with Redis(tmp_path / "redis", "--maxmemory-policy", "allkeys-lru") as redis:
        done = croupier("restore", backups, "--redis-url", redis.url, env=DEFAULT_DURABILITY)
    assert (done.returncode, "may evict what is restored" in done.stderr) == (2, True)


async def test_a_stream_that_redis_loses_during_a_restore_is_missed(
    cluster, copy, backups, playing, monkeypatch
):
    await back_up(cluster, backups)
    monkeypatch.setattr(copying, "load_commits", lambda *_: asyncio.sleep(0))
    with pytest.raises(BackupError, match="Redis has lost part of"):
        await restore(copy, backups)


async def test_two_backups_cannot_be_written_at_once(cluster, backups):
    with files.exclusive(backups), pytest.raises(BackupError, match="another backup"):
        await back_up(cluster, backups)


async def test_a_redis_with_data_is_left_as_it_is(cluster, backups, playing):
    await back_up(cluster, backups)
    heads = await cluster.heads()
    with pytest.raises(BackupError, match="only into an empty Redis"):
        await restore(cluster, backups)
    assert await cluster.heads() == heads


async def test_no_node_starts_on_half_a_restore_and_it_can_be_run_again(
    cluster, copy, backups, playing, monkeypatch, redis_url
):
    await back_up(cluster, backups)
    with monkeypatch.context() as patch:
        patch.setattr(copying, "finish_restore", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            await restore(copy, backups)
    for *command, status in (("api", "--port", 0, 1), ("ledger", "--mend", 2), ("backup", backups, 2)):
        done = croupier(*command, "--redis-url", f"{redis_url}/1")
        assert (done.returncode, "a restore into this Redis hasn't finished" in done.stderr) == (status, True)
    started_early = durable_database(replace(copy.context.settings, allow_data_loss="on"), logs=False)
    with pytest.raises(Unsafe, match="hasn't finished"):
        await started_early.call(TABLES.stream(playing[0]).shard, "PING")
    await started_early.close()

    assert (await restore(copy, backups)).voided_games == 1
    assert await holds_all_of(copy, await cluster.heads())


@pytest.mark.parametrize(
    ("name", "words"), [("none", "No such file"), ("file", "it is not a folder"), ("", "no finished backup")]
)
def test_a_wrong_folder_is_named_and_no_data_folder_is_made(tmp_path, name, words):
    (tmp_path / "file").touch()
    done = croupier("restore", tmp_path / name, "--data-dir", tmp_path / "data")
    [line] = done.stderr.splitlines()
    assert (done.returncode, words in line, (tmp_path / "data").exists()) == (2, True, False)
