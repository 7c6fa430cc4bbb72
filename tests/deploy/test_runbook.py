"""The runbook's own commands, taken from its page."""

import re
import shlex
import subprocess

import pytest

from tests.deploy import programs
from tests.deploy.deployment import ROOT, compose
from tests.processes import PATIENCE_S

PAGE = (ROOT / "docs/operating.md").read_text()
DOTENV = "CROUPIER_OPERATOR_TOKEN=sesame\nCROUPIER_STARTING_BALANCE=7\nAPI_NODES=5\n"


def line(pattern):
    return re.search(pattern, PAGE, re.MULTILINE)[1]


def shell(script, folder, **env):
    env["PATH"] = f"{programs.folder()}:/usr/bin:/bin"
    return subprocess.check_output(["sh", "-ec", script], cwd=folder, env=env, text=True, timeout=PATIENCE_S)


@pytest.mark.parametrize(
    ("flags", "more", "redis"),
    [
        ("", "", "redis"),
        (line(r"docker compose (-f \S+) up"), "", "redis-1"),
        ("", line(r"`(COMPOSE_FILE=\S+)`"), "redis-1"),
    ],
    ids=["single", "cluster by flag", "cluster by variable"],
)
def test_compose_reads_the_top_level_env_file_and_passes_on_any_setting(flags, more, redis):
    services = compose(*shlex.split(flags), dotenv=DOTENV + more)["services"]
    assert (redis in services, services["api"]["scale"]) == (True, 5)
    for node in ("api", "worker"):
        settings = services[node]["environment"]
        assert (settings["CROUPIER_OPERATOR_TOKEN"], settings["CROUPIER_STARTING_BALANCE"]) == ("sesame", "7")


@pytest.mark.parametrize("flags", ["", line(r"docker compose (-f \S+) up")], ids=["single", "cluster"])
def test_nginx_is_told_the_name_of_a_renamed_project(flags):
    project = compose(*shlex.split(flags), dotenv="COMPOSE_PROJECT_NAME=croupier-2\n")
    assert project["services"]["nginx"]["command"][-1] == project["name"]


def test_the_operators_commands_take_the_token_from_that_file(tmp_path):
    (tmp_path / ".env").write_text(DOTENV)
    commands = line(r"(?s)^## Operator's actions.*?```sh\n(.*?)```")
    assert "Authorization: Bearer sesame " in shell(f'curl() {{ echo "$@"; }}\n{commands}', tmp_path)
