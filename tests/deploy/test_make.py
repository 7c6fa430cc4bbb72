"""Which Python `make run` uses, in a copy of the checkout whose path has a space."""

import shutil
import subprocess
import sys

import pytest

from tests.processes import environment

pytestmark = [
    pytest.mark.thorough,
    pytest.mark.skipif(not (shutil.which("uv") and shutil.which("make")), reason="needs uv and make"),
]

FILES = ["Makefile", "pyproject.toml", "uv.lock", "README.md", ".gitignore"]
FOLDERS = ["engine", "events", "services", "clients", "deploy"]
INSTALLING, FALLING_BACK = "Installing Python", "Going on with this machine's Python"
BASE = "import sys; print(sys.base_prefix)"
GAMES = "from importlib.metadata import entry_points; print(*entry_points(group='croupier.games').names)"
AUTHORITIES = """
import os, ssl
paths = ssl.get_default_verify_paths()
for path in filter(os.path.exists, [paths.openssl_cafile, paths.openssl_capath]):
    print(os.path.realpath(path))
"""


@pytest.fixture
def clone(tmp_path, pytestconfig):
    clone = tmp_path / "my clone"
    for name in FOLDERS:
        shutil.copytree(pytestconfig.rootpath / name, clone / name)
    for name in FILES:
        shutil.copy(pytestconfig.rootpath / name, clone)
    return clone


@pytest.fixture
def spades(tmp_path, pytestconfig):
    return shutil.copytree(pytestconfig.rootpath / "examples/spades", tmp_path / "my game")


def run(clone, *command, **settings):
    inherited = {name: value for name, value in environment().items() if not name.startswith("MAKE")}
    inherited.pop("UV_PYTHON", None)
    done = subprocess.run(
        command, cwd=clone, env=inherited | settings, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def make_run(clone, **settings):
    return run(clone, "make", "run", "ARGS=--help", **settings)


def ask(clone, code):
    return run(clone, ".venv/bin/python", "-c", code)


def test_an_upgraded_clone_gets_its_own_python_and_keeps_its_games_and_authorities(clone, spades):
    run(clone, "uv", "sync", "--locked", "--no-dev")
    run(clone, "uv", "pip", "install", "--python", ".venv", "--editable", spades)
    authorities = ask(clone, AUTHORITIES)

    assert FALLING_BACK not in make_run(clone)
    assert ask(clone, BASE) == str(clone / ".tools/python")
    assert "spades" in ask(clone, GAMES)
    assert set(authorities.splitlines()) <= set(ask(clone, AUTHORITIES).splitlines())

    moved = clone.rename(clone.with_name("moved"))
    assert INSTALLING in make_run(moved)
    assert ask(moved, BASE) == str(moved / ".tools/python")
    assert "spades" in ask(moved, GAMES)

    shutil.rmtree(moved / ".venv")
    assert INSTALLING not in make_run(moved)
    assert ask(moved, BASE) == str(moved / ".tools/python")


def test_without_conda_forge_the_machines_python_is_used_and_the_download_is_not_tried_again(clone, spades):
    run(clone, "uv", "sync", "--locked", "--no-dev")
    run(clone, "uv", "pip", "install", "--python", ".venv", spades)
    before = ask(clone, BASE)
    assert FALLING_BACK in make_run(clone, CROUPIER_CONDA_CHANNEL=(clone / "no channel").as_uri())
    assert INSTALLING not in make_run(clone)
    assert ask(clone, BASE) == before
    assert "spades" in ask(clone, GAMES)


def test_uv_python_chooses_another_python(clone):
    assert INSTALLING not in make_run(clone, UV_PYTHON=sys.executable)
    assert ask(clone, BASE) == sys.base_prefix


def test_a_game_that_could_not_be_installed_again_is_left_in_place(clone, spades):
    run(clone, "uv", "sync", "--locked", "--no-dev")
    run(clone, "uv", "pip", "install", "--python", ".venv", spades)
    shutil.rmtree(spades)
    for _ in range(2):
        with pytest.raises(AssertionError, match=r"can't be installed again from .*my%20game"):
            make_run(clone)
    assert "spades" in ask(clone, GAMES)
