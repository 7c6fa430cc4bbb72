import socket
import subprocess
import sys
import tomllib

import pytest

from tests.processes import Api, Process, Worker, croupier

pytestmark = pytest.mark.slow


def test_the_version_is_the_projects(pytestconfig):
    project = tomllib.loads((pytestconfig.rootpath / "pyproject.toml").read_text())["project"]
    assert croupier("--version").stdout == f"croupier {project['version']}\n"


def test_the_command_line_and_the_supervisor_load_no_server_code():
    script = "import sys, services.cli, services.serve.stack; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {"engine", "events", "fastapi", "httpx", "rattler", "redis", "rq", "uvicorn"}


@pytest.mark.parametrize("command", ["api", "worker"])
def test_a_node_needs_a_redis_url(command):
    result = croupier(command)
    assert result.returncode == 1
    assert result.stderr == "croupier: no Redis URL; give --redis-url or set CROUPIER_REDIS_URL\n"


@pytest.mark.parametrize("command", ["serve", "api", "worker"])
def test_a_malformed_redis_url_gives_one_line_without_the_password(command):
    result = croupier(command, "--redis-url", "redis://me:hunter2/x@127.0.0.1")
    [line] = result.stderr.splitlines()
    assert result.returncode == 1
    assert line.startswith("croupier: the Redis URL is malformed")
    assert "hunter2" not in line


def test_a_bad_setting_gives_one_line(tmp_path):
    result = croupier("serve", "--port", 0, "--data-dir", tmp_path, env={"CROUPIER_STARTING_BALANCE": "lots"})
    [line] = result.stderr.splitlines()
    assert result.returncode == 1
    assert line.startswith("croupier: CROUPIER_STARTING_BALANCE can't be 'lots'")


def test_variables_stand_in_for_flags_and_a_flag_wins(redis_url):
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        by_variable, by_flag = one.getsockname()[1], other.getsockname()[1]
        env = {"CROUPIER_REDIS_URL": redis_url, "CROUPIER_PORT": by_variable}
        assert f"port {by_variable} on" in croupier("api", env=env).stderr
        assert f"port {by_flag} on" in croupier("api", "--port", by_flag, env=env).stderr


def test_a_crash_does_not_show_local_variables():
    script = "from services import cli; cli.nodes.load = lambda **flags: 1 / 0; cli.main()"
    env = {"CROUPIER_REDIS_URL": "redis://:hunter2@127.0.0.1"}
    with Process([sys.executable, "-c", script, "worker"], env) as process:
        assert process.wait() == 1
        assert "ZeroDivisionError" in process.output
        assert "hunter2" not in process.output


def test_an_api_node_serves_until_it_is_stopped(redis_url):
    with Api(redis_url) as api:
        assert api.stop() == 0
        assert "Traceback" not in api.output


def test_a_worker_works_until_it_is_stopped(redis_url, shared_redis):
    with shared_redis.client() as client:
        newest = client.client_id()
        with Worker(redis_url) as worker:
            worker.wait_until(lambda: any(int(other["id"]) > newest for other in client.client_list()))
            assert worker.stop() == 0
            assert "Traceback" not in worker.output
