"""Finding Redis. The installer is the real one, pointed at a conda channel in a folder."""

import hashlib
import io
import json
import signal
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from services.platform.settings import StartupError
from services.serve import redis_binary
from services.serve.redis_version import DataFormat
from tests.processes import Process, croupier, eventually

pytestmark = pytest.mark.slow

FIND = [sys.executable, "-c", "from services.serve import redis_binary; print(redis_binary.find())"]


def server_script(version, product="Redis"):
    return f"#!/bin/sh\necho '{product} server v={version} sha=00000000:0'\n"


def put_server(path: Path, version, product="Redis"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(server_script(version, product))
    path.chmod(0o755)
    return path


def publish(channel: Path, script):
    index = {"name": "redis-server", "version": "8.0.0", "build": "0", "build_number": 0, "subdir": "noarch"}
    paths = {"paths_version": 1, "paths": [{"_path": "bin/redis-server", "path_type": "hardlink"}]}
    files = {"bin/redis-server": script, "info/index.json": json.dumps(index)}
    files["info/paths.json"] = json.dumps(paths)
    package = channel / "noarch" / "redis-server-8.0.0-0.tar.bz2"
    package.parent.mkdir(parents=True)
    with tarfile.open(package, "w:bz2") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(text), 0o755
            archive.addfile(entry, io.BytesIO(text.encode()))
    record = index | {"depends": [], "sha256": hashlib.sha256(package.read_bytes()).hexdigest()}
    package.with_name("repodata.json").write_text(json.dumps({"packages": {package.name: record}}))
    return package


@pytest.fixture
def machine(tmp_path):
    """The environment of a machine with nothing on PATH and nothing in its cache."""
    return {
        "PATH": f"{tmp_path / 'first'}:{tmp_path / 'second'}",
        "XDG_CACHE_HOME": tmp_path / "my cache",
        "CROUPIER_CONDA_CHANNEL": (tmp_path / "channel").as_uri(),
    }


@pytest.fixture
def cached(tmp_path):
    return tmp_path / "my cache/croupier/redis/env/bin/redis-server"


def found(env):
    with Process(FIND, env) as process:
        assert process.wait() == 0
        return Path(process.output.strip())


@pytest.mark.parametrize("name", ["redis-server", "valkey-server"])
def test_a_server_on_path_is_used_and_an_old_one_is_passed_over(machine, tmp_path, name):
    put_server(tmp_path / "first/redis-server", "6.2.14")
    recent = put_server(tmp_path / "second" / name, "10.0.1")
    assert found(machine) == recent


def test_redis_is_installed_once_and_then_needs_no_network(machine, tmp_path, cached):
    package = publish(tmp_path / "channel", server_script("8.0.0"))
    assert found(machine) == cached
    package.unlink()
    assert found(machine) == cached


def test_two_installs_at_once_make_one(machine, tmp_path, cached):
    # Only the process that installed it runs the server before there is a receipt.
    tally = f'test -e "${{0%/env/*}}/installed" || echo install >> "{tmp_path}/tally"\n'
    publish(tmp_path / "channel", server_script("8.0.0") + tally)
    with Process(FIND, machine) as one, Process(FIND, machine) as other:
        assert (one.wait(), other.wait()) == (0, 0)
        assert one.output == other.output == f"{cached}\n"
    assert (tmp_path / "tally").read_text() == "install\n"


def test_an_interrupted_install_is_done_again(machine, tmp_path, cached):
    publish(tmp_path / "channel", server_script("8.0.0"))
    with Process(FIND, machine) as first:
        eventually(cached.parents[2].exists, "the install to begin")
        first.stop(signal.SIGKILL)
        assert found(machine) == cached


def test_a_server_left_by_half_an_install_is_not_trusted(machine, tmp_path, cached):
    publish(tmp_path / "channel", server_script("8.0.0"))
    put_server(cached, "7.7.7")
    assert "v=8.0.0" in subprocess.check_output([found(machine)], text=True)


@pytest.mark.parametrize("fault", ["no channel", "a build that does not run", "no cache"])
def test_no_way_to_get_redis_gives_one_line(machine, tmp_path, fault):
    if fault == "a build that does not run":
        publish(tmp_path / "channel", "#!/bin/sh\nexit 127\n")
    if fault == "no cache":
        machine["XDG_CACHE_HOME"].touch()
    result = croupier("serve", "--port", 0, "--data-dir", tmp_path / "data", env=machine)
    [line] = result.stderr.splitlines()
    assert result.returncode == 1
    assert line.startswith("croupier: no Redis 7+ is on PATH")
    assert line.endswith("or give --redis-url")


REDIS_7_0 = b"REDIS0010\xfa\x09redis-ver\x067.0.15\xfa"
REDIS_8_2 = b"REDIS0012\xfa\x09redis-ver\x058.2.1\xfa"
REDIS_8_8 = b"REDIS0014\xfa\x09redis-ver\x058.8.0\xfa"
VALKEY_8 = b"REDIS0011\xfa\x0avalkey-ver\x058.1.0\xfa"
VALKEY_9 = b"VALKEY080\xfa\x0avalkey-ver\x059.1.0\xfa"


@pytest.fixture
def shelf(machine, tmp_path, monkeypatch):
    """Puts servers on this process's PATH, in order. Each is in a folder named after it."""

    def put(*servers):
        for server in servers:
            product, version = server.split()
            put_server(tmp_path / server / "redis-server", version, product)
        for name, value in (machine | {"PATH": ":".join(str(tmp_path / one) for one in servers)}).items():
            monkeypatch.setenv(name, str(value))

    return put


@pytest.mark.parametrize(
    ("header", "chosen"),
    [
        (REDIS_7_0, "Redis 7.0.15"),
        (VALKEY_8, "Valkey 8.0.1"),
        (REDIS_8_2, "Redis 7.4.0"),
        (REDIS_8_8, "Redis 8.10.0"),
        (VALKEY_9, "Valkey 9.1.0"),
    ],
)
def test_the_first_server_that_can_read_the_data_is_chosen(shelf, header, chosen):
    shelf("Redis 7.0.15", "Valkey 8.0.1", "Valkey 9.1.0", "Redis 7.4.0", "Redis 8.10.0")
    assert redis_binary.find(DataFormat.from_header(header)).parent.name == chosen


def test_conda_forges_redis_is_used_if_the_one_on_path_is_too_old_for_the_data(shelf, tmp_path, cached):
    shelf("Redis 7.0.15")
    publish(tmp_path / "channel", server_script("8.0.0"))
    assert redis_binary.find(DataFormat.from_header(REDIS_8_2)) == cached
    for header, needed in ((REDIS_8_8, "Redis 8.8"), (VALKEY_9, "Valkey 9.1")):
        with pytest.raises(StartupError, match=rf"written by {needed}, .* put {needed}\+ on PATH"):
            redis_binary.find(DataFormat.from_header(header))
