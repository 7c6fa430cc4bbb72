"""The archive as players and operators meet it, with real processes."""

import json
import shutil
import stat
from contextlib import ExitStack, contextmanager
from secrets import token_hex

import pytest
import redis

from services.platform.commit.tables import TABLES
from tests.client import WITH_OPERATOR, Client, Refused, RetryingClient, measured, refused, seated
from tests.end_to_end.play import GAME, SHORT, play_one_game
from tests.faults import cluster as clusters
from tests.processes import Api, Redis, Serve, Worker, croupier, eventually


def play(count, table, players):
    """At a table with no pause. The game after these is left running."""
    last = players[0].view(table)["game_number"] + count
    while (view := players[0].wait_for(table, lambda view: view["to_act"]))["game_number"] < last:
        players[view["to_act"][0]].send(table, "ready", id=token_hex(16))


def archive_now(redis_url, *flags, env=None):
    done = croupier("archive", "--redis-url", redis_url, "--json", *flags, env=env)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def timeless(value):
    if isinstance(value, dict):
        return {name: timeless(part) for name, part in value.items() if name != "now"}
    return list(map(timeless, value)) if isinstance(value, list) else value


def all_that_can_be_read(caller, tables):
    found = [caller.items(f"/v1/players/{caller.id}/games"), caller.items("/v1/tables", status="closed")]
    for table in tables:
        path, records = f"/v1/tables/{table}", caller.records(table)
        with caller.live(table, after=3, hash=records[2]["hash"]) as socket:
            socket.reach(len(records))
        found += [
            records,
            socket.records,
            [caller.view(table, at=seq) for seq in range(1, len(records), len(records) // 7)],
            caller.get(f"{path}/story", all=True),
            caller.items(f"{path}/games"),
            caller.get(f"{path}/verification", game=1),
            [caller.call("GET", f"{path}/export", params=query).text for query in ({}, {"game": 1})],
        ]
    return timeless(found)


@contextmanager
def stores(kind, folder, redis_url):
    """The URLs of the log and of the queue."""
    with ExitStack() as stack:
        yield (
            (stack.enter_context(clusters.running(folder)).url if kind == "Cluster" else redis_url),
            redis_url,
        )


@pytest.mark.parametrize(
    ("kind", "place"),
    [("one Redis", "folder"), pytest.param("Cluster", "bucket", marks=pytest.mark.thorough)],
)
def test_workers_archive_by_themselves_and_every_read_is_as_before(kind, place, request, tmp_path, redis_url):
    archive = request.getfixturevalue(place)
    with stores(kind, tmp_path, redis_url) as (url, queue_url), Api(url, archive.credentials) as api:
        env = {"CROUPIER_QUEUE_URL": queue_url}
        players = [RetryingClient(api.url).register(name) for name in ("Ann", "Bob")]
        with Worker(url, env):  # with no archive, as under an earlier release
            tables = [play_one_game(game, players) for game in SHORT]
            tables.append(seated(GAME, *players, pause_ms=0, listed=False))
            play(3, tables[-1], players)
        before = all_that_can_be_read(players[0], tables)
        books = croupier("ledger", "--redis-url", url, "--json", "--detail").stdout

        with Worker(url, env | archive.env | {"CROUPIER_ARCHIVE_AFTER_S": "0"}) as worker:
            worker.wait_until(lambda: all(map(archive.names, tables)), "a segment of each table")
            archive_now(url, env=archive.credentials)
            assert '"level": "error"' not in worker.output
        assert all_that_can_be_read(players[0], tables) == before
        assert (
            croupier("ledger", "--redis-url", url, "--json", "--detail", env=archive.credentials).stdout
            == books
        )
        rebuilt = croupier("rebuild", "--redis-url", url, env=archive.credentials)
        assert "Failed: 0. Entries written: 0. Removed: 0." in rebuilt.stdout, rebuilt.stderr
        api.restart()  # last, since a slow one is an outage, which moves due times that `rebuild` puts back
        assert all_that_can_be_read(players[0], tables) == before


def test_a_bad_segment_or_a_store_that_is_down_is_an_error_and_play_goes_on(archive, redis_url):
    with Api(redis_url, archive.credentials) as api, Worker(redis_url):
        ann, bob = players = [Client(api.url).register() for _ in range(2)]
        table = seated(GAME, ann, bob, pause_ms=0)
        play(2, table, players)
        before = ann.export(table, game=1)
        archive_now(redis_url, env=archive.env)
        [name] = archive.names(table)
        sound, path = archive.read(name), f"/v1/tables/{table}"
        reads = [
            f"{path}{rest}" for rest in ("?at=9", "/events", "/story", "/export", "/verification?game=1")
        ]
        lists = [f"{path}/games", f"/v1/players/{ann.id}/games"]

        def errors(*more):
            replies = [ann.request("GET", read) for read in (*reads, *more)]
            with pytest.raises(Refused) as caught, ann.live(table, after=3):
                pass
            problems = [vars(caught.value), *(reply.json() for reply in replies)]
            return {(one["status"], one["code"], name in one["detail"]) for one in problems}

        middle = len(sound) // 2
        for spoilt in (None, b"", sound[:middle], sound[:middle] + b"\0" * 8 + sound[middle + 8 :]):
            archive.delete(name) if spoilt is None else archive.write(name, spoilt)
            assert errors() == {(503, "archive_damaged", True)}
        assert [len(ann.get(one)["lost"]) for one in lists] == [2, 2]
        archive.write(name, sound)
        with archive.cut_off():
            assert errors(*lists) == {(503, "archive_unavailable", False)}
            play(2, table, players)
        assert ann.export(table, game=1) == before


@pytest.fixture
def small(tmp_path):
    """A Redis of its own, a client of it, and two players at a table there with forty games behind them."""
    with (
        Redis(tmp_path / "redis", durable=False) as server,
        server.client() as client,
        Api(server.url, WITH_OPERATOR) as api,
    ):
        players = [Client(api.url).register() for _ in range(2)]
        table = seated(GAME, *players, pause_ms=0)
        with Worker(server.url):
            play(40, table, players)
        yield server, client, players, table


def test_a_filling_redis_turns_newcomers_away_first_and_a_full_one_is_drained_with_no_worker(small, folder):
    server, client, players, table = small
    ann, used = players[0], client.info("memory")["used_memory"]

    def move():
        return players[ann.view(table)["to_act"][0]].send(table, "ready")

    client.config_set("maxmemory", limit := int(used / 0.95))
    eventually(lambda: measured(ann.url)["croupier_redis_memory_limit_bytes"] == limit, "a new reading")
    assert 0.9 < measured(ann.url)["croupier_redis_memory_used_bytes"] / limit < 1
    for newcomer in (ann.register, lambda: ann.create(GAME)):
        with refused(503, "unavailable") as caught:
            newcomer()
        assert "too full" in caught.value.detail
    move()

    size = client.memory_usage(TABLES.stream(table).key, samples=0)
    client.config_set("maxmemory", 1)
    with refused(503, "unavailable"):
        move()
    assert archive_now(server.url, "--older-than", 3600, env=folder.env)["records"] == 0
    assert archive_now(server.url)["streams"] == 1
    assert client.memory_usage(TABLES.stream(table).key, samples=0) < size / 10


def test_a_worker_that_starts_on_a_full_redis_archives_at_once(small, folder):
    server, client, _, table = small
    client.config_set("maxmemory", 1)
    with Worker(server.url, folder.env) as worker:
        worker.wait_until(lambda: client.xlen(TABLES.stream(table).key) < 5, "the table to be trimmed")


@pytest.mark.thorough
def test_serve_archives_into_its_data_folder_which_can_be_copied_and_moved(tmp_path):
    original, copy, moved = (tmp_path / name for name in ("data", "a copy, 100% café?", "moved"))

    def segments(data):
        return sorted(path.name for path in (data / "archive").rglob("*.zst"))

    with Serve(original, env={"CROUPIER_ARCHIVE_AFTER_S": "0"}) as serve:
        players = [Client(serve.url).register() for _ in range(2)]
        table = seated(GAME, *players, pause_ms=0)
        play(1, table, players)
        first = serve.wait_until(lambda: segments(original), "a segment")
        archive_now(serve.redis_url)
        before = players[0].export(table)
        assert (serve.stop(), stat.S_IMODE((original / "archive").stat().st_mode)) == (0, 0o700)

    shutil.copytree(original, copy)
    with Serve(copy) as serve:
        with redis.Redis.from_url(serve.redis_url) as client:
            assert (
                client.hget(TABLES.stream(table).shard.archive, "url").decode() == (copy / "archive").as_uri()
            )
        play(1, table, [player.via(serve.url) for player in players])
        archive_now(serve.redis_url)
        assert (segments(original), len(segments(copy))) == (first, 2)

    with Serve(original.rename(moved)) as serve:
        assert croupier("ledger", "--redis-url", serve.redis_url).returncode == 0
        assert players[0].via(serve.url).export(table) == before


@pytest.mark.parametrize(
    ("url", "flags", "words"),
    [
        ("", (), "no archive yet; set CROUPIER_ARCHIVE_URL"),
        ("/a/path", (), "must be file:///PATH or s3://BUCKET/PREFIX"),
        ("s3://key:secret@bucket/x", (), "in the AWS_* variables"),
        ("file:///dev/null/archive", (), "can't use the archive at file:///dev/null/archive"),
        ("", ("--older-than", "nan"), "give seconds"),
        ("", ("--older-than", "-1"), "give seconds"),
    ],
)
def test_the_command_says_why_it_cannot_start(redis_url, url, flags, words):
    done = croupier("archive", "--redis-url", redis_url, *flags, env={"CROUPIER_ARCHIVE_URL": url})
    assert (done.returncode, done.stdout, words in done.stderr, "secret" in done.stderr) == (
        2,
        "",
        True,
        False,
    )
