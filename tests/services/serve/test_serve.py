"""`croupier serve` with its real children."""

import signal
import socket
import stat
from pathlib import Path
from urllib.parse import unquote

import httpx
import pytest
import redis

from tests.processes import CROUPIER, Process, Redis, Serve, croupier, eventually, is_running

pytestmark = pytest.mark.slow


def is_ready(url):
    return httpx.get(f"{url}/readyz", timeout=60).is_success


def only_line(result):
    assert (result.returncode, result.stdout) == (1, "")
    [line] = result.stderr.splitlines()
    return line


def socket_path(serve):
    return Path(unquote(serve.redis_url.removeprefix("unix://")))


def test_it_runs_a_durable_private_redis_and_ctrl_c_leaves_nothing(tmp_path_factory):
    # Decoys, which the children would import if the current folder were on their path.
    here = tmp_path_factory.mktemp("cwd")
    for package in ("services", "events", "engine"):
        (here / package).mkdir()
        (here / package / "__init__.py").write_text("raise SystemExit('imported from the current folder')")

    with Serve("my 100% data?", cwd=here, env={"LANG": "xx_XX.UTF-8", "LC_ALL": "xx_XX.UTF-8"}) as serve:
        assert is_ready(serve.url)
        with redis.Redis.from_url(serve.redis_url, decode_responses=True) as client:
            config = client.config_get("*")
        promised = {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}
        assert config.items() >= (promised | {"port": "0"}).items()
        assert Path(config["dir"]) == here / "my 100% data?" / "redis"
        assert stat.S_IMODE(Path(config["dir"]).stat().st_mode) == 0o700
        assert stat.S_IMODE(socket_path(serve).stat().st_mode) == 0o600

        children = [serve.child(name) for name in ("redis", "api", "worker")] + serve.descendants()
        assert serve.interrupt() == 0
        assert not any(map(is_running, children))
        assert "Traceback" not in serve.output
        assert "restarting" not in serve.output


def test_each_child_is_restarted_and_no_caller_is_refused(tmp_path):
    with Serve(tmp_path) as serve:
        for name in ("api", "worker", "redis"):
            child = serve.child(name)
            child.kill()
            eventually(lambda child=child: not is_running(child))
            assert httpx.get(f"{serve.url}/healthz", timeout=60).is_success
            assert serve.child(name).pid != child.pid
        serve.wait_until(lambda: is_ready(serve.url))


def test_it_starts_again_with_its_data_after_kill_9_of_everything_or_of_itself(tmp_path):
    with Serve(tmp_path) as serve, httpx.Client() as caller:
        caller.get(f"{serve.url}/healthz")  # an open connection must not hold the port
        redis.Redis.from_url(serve.redis_url).set("acknowledged", "kept")
        serve.restart()
        assert redis.Redis.from_url(serve.redis_url).get("acknowledged") == b"kept"

        children = serve.descendants()
        serve.stop(signal.SIGKILL)
        eventually(lambda: not any(map(is_running, children)), "the children to die")


def test_a_folder_too_deep_for_a_socket_gets_a_private_one_elsewhere(tmp_path):
    deep = tmp_path / ("deep" * 30)
    deep.mkdir()
    with Serve(deep, env={"TMPDIR": deep}) as serve:
        elsewhere = socket_path(serve).parent
        assert stat.S_IMODE(elsewhere.stat().st_mode) == 0o700
        assert serve.stop() == 0
        assert not elsewhere.exists()


def test_a_given_redis_is_used_and_its_password_is_never_shown(tmp_path):
    with Redis(tmp_path / "redis") as server:
        server.client().config_set("requirepass", "hunter2")
        with Serve(
            tmp_path / "unused", env={"CROUPIER_REDIS_URL": server.url.replace("//", "//:hunter2@")}
        ) as serve:
            assert serve.redis_url == server.url
            assert not [child for child in serve.descendants() if "hunter2" in " ".join(child.cmdline())]
            assert serve.stop() == 0
            assert "hunter2" not in serve.output
        assert server.running
        assert not (tmp_path / "unused").exists()


def test_the_default_data_folder_is_the_users_and_only_one_server_may_use_it(tmp_path):
    env = {"XDG_DATA_HOME": tmp_path, "CROUPIER_PORT": 0}
    with Process([*CROUPIER, "serve"], env) as first:
        url = first.wait_for_output(r"ready at (\S+)")[1]
        line = only_line(croupier("serve", env=env))
        assert line.startswith(f"croupier: the data folder {tmp_path / 'croupier'} is in use")
        assert is_ready(url)


def test_a_taken_port_gives_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        line = only_line(croupier("serve", "--port", port, "--data-dir", tmp_path))
    assert line == f"croupier: port {port} on 127.0.0.1 is in use; choose another with --port"


def test_a_malformed_host_gives_one_line(tmp_path):
    line = only_line(croupier("serve", "--host", "a..b", "--port", 0, "--data-dir", tmp_path))
    assert line == "croupier: can't listen on 'a..b': no such host"


@pytest.mark.parametrize("folder", ["file", "file/below"])
def test_a_data_folder_that_cannot_be_made_gives_one_line(tmp_path, folder):
    (tmp_path / "file").touch()
    line = only_line(croupier("serve", "--port", 0, env={"CROUPIER_DATA_DIR": tmp_path / folder}))
    assert line.startswith(f"croupier: can't keep data in {tmp_path / folder}: ")


def test_corrupt_data_gives_one_line_and_is_left_untouched(tmp_path):
    with Redis(tmp_path / "redis") as server:
        server.client().set("key", "value")
    [log] = tmp_path.glob("redis/appendonlydir/*.incr.aof")
    corrupt = b"garbage\r\n" + log.read_bytes()
    log.write_bytes(corrupt)

    line = only_line(croupier("serve", "--port", 0, "--data-dir", tmp_path))
    assert line.startswith("croupier: Redis can't start (exit status 1): ")
    assert "-check-aof" in line
    assert log.read_bytes() == corrupt
