"""What `serve` makes of data that is too new, cut short, torn, or has no room to grow."""

import os
import re
import resource
import shutil
from contextlib import suppress

import psutil
import pytest
import redis

from services.serve import folders
from services.serve.append_only import AppendOnlyFiles
from tests.client import Client
from tests.processes import Serve, croupier, eventually

pytestmark = pytest.mark.slow

TORN_WRITE = b"*1\r\n$5\r\nMULTI\r\n*3\r\n$3\r\nSET\r\n$1\r\nk"


@pytest.fixture(scope="module")
def stopped(tmp_path_factory):
    """A data folder that holds the key `acknowledged`, after a clean stop."""
    with Serve(tmp_path_factory.mktemp("stopped")) as serve:
        with redis.Redis.from_url(serve.redis_url) as client:
            client.set("acknowledged", "kept")
        assert serve.stop() == 0
        assert "unfinished" not in serve.output
    return serve.data_dir


@pytest.fixture
def data(stopped, tmp_path):
    return shutil.copytree(stopped, tmp_path / "data")


def file_of(data, pattern):
    [found] = data.glob(f"redis/appendonlydir/{pattern}")
    return found


def refusal(data, env=None):
    run = croupier("serve", "--port", 0, "--data-dir", data, env=env)
    [line] = run.stderr.splitlines()
    assert (run.returncode, run.stdout) == (1, "")
    return line


def acknowledged(serve):
    with redis.Redis.from_url(serve.redis_url) as client:
        return client.get("acknowledged")


def test_data_from_a_newer_server_is_not_called_corrupt(data):
    assert AppendOnlyFiles(data / "redis").data_format()  # as the real server wrote it
    file_of(data, "*.base.rdb").write_bytes(b"VALKEY999\xfa\x0avalkey-ver\x0699.1.0\xfa")
    assert refusal(data) == (
        "croupier: the data folder was written by Valkey 99.1, and no server here can read it."
        " The data is left as it is; put Valkey 99.1+ on PATH"
    )


@pytest.mark.parametrize(
    ("pattern", "cut"),
    [
        ("*.incr.aof", lambda whole: whole[:-1]),
        ("*.incr.aof", lambda _: b""),
        ("*.manifest", lambda whole: whole.splitlines(keepends=True)[0]),
    ],
    ids=["amid a command", "between commands", "the manifest"],
)
def test_data_that_was_cut_short_is_refused_and_left_as_it_is(data, pattern, cut):
    file = file_of(data, pattern)
    file.write_bytes(left := cut(file.read_bytes()))
    assert "has been cut short" in refusal(data)
    assert file.read_bytes() == left


def test_the_way_forward_works_and_leaves_a_folder_like_one_from_before_checkpoints(data):
    file = file_of(data, "*.incr.aof")
    file.write_bytes(file.read_bytes().partition(b"kept")[0])
    (data / re.search("delete (.*) and start again", refusal(data))[1]).unlink()
    with Serve(data) as serve:
        assert "last write was unfinished, and has been dropped" in serve.output
        assert acknowledged(serve) is None


@pytest.mark.parametrize("tail", [TORN_WRITE, TORN_WRITE + bytes(4096)], ids=["kill -9", "power cut"])
def test_a_torn_last_write_is_reported_and_stops_nothing(data, tail):
    with file_of(data, "*.incr.aof").open("ab") as file:
        file.write(tail)
    with Serve(data) as serve:
        assert serve.output.count("last write was unfinished, and has been dropped") == 1
        assert acknowledged(serve) == b"kept"


def test_the_checkpoint_follows_a_running_redis_through_a_rewrite(data):
    files = AppendOnlyFiles(data / "redis")
    with Serve(data) as serve, redis.Redis.from_url(serve.redis_url) as client:
        before = files.end()
        client.bgrewriteaof()
        eventually(lambda: not client.info("persistence")["aof_rewrite_in_progress"])
        Client(serve.url).register()
        granted = files.end()
        assert granted.seq > before.seq
        eventually(lambda: files.checkpoint() >= granted)
    file = file_of(data, f"*.{granted.seq}.incr.aof")
    file.write_bytes(file.read_bytes()[: granted.size_bytes - 1])
    assert "has been cut short" in refusal(data)


def test_a_deleted_value_leaves_the_disk_once_the_files_are_a_day_old(data):
    def is_on_disk():
        with suppress(FileNotFoundError):  # Redis is replacing the files
            return any(b"a secret" in file.read_bytes() for file in data.glob("redis/appendonlydir/*"))
        return True

    with Serve(data) as serve, redis.Redis.from_url(serve.redis_url) as client:
        client.set("erased", "a secret")
        client.delete("erased")
        assert is_on_disk()
        os.utime(file_of(data, "*.base.*"), (0, 0))
        eventually(lambda: not is_on_disk())
        assert acknowledged(serve) == b"kept"


def test_a_disk_with_no_room_is_named_while_running_and_at_the_start(data):
    """A limit on the size of files stands in for a full disk, which only root could mount."""
    full = f"croupier: can't keep data in {data / 'redis'}: File too large; make room on its disk"
    with Serve(data) as serve:
        serve.child("redis").rlimit(resource.RLIMIT_CORE, (0, 0))
        psutil.Process(serve.pid).rlimit(resource.RLIMIT_FSIZE, (folders.LEAST_ROOM_BYTES // 2,) * 2)
        serve.child("redis").rlimit(resource.RLIMIT_FSIZE, (1, 1))
        assert serve.wait() == 1
        assert full in serve.output

        serve.command[:0] = ["sh", "-c", 'ulimit -f 128; exec "$@"', "sh"]
        assert serve.start(wait=False).wait() == 1
        assert serve.latest_output.startswith(full)
