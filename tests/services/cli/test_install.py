"""The package as a user gets it: installed far from the checkout, with none of the development tools."""

import shutil
import subprocess
import sys

import httpx
import pytest

from tests.processes import ALONE, Serve, environment

pytestmark = pytest.mark.slow

SOURCES = ["pyproject.toml", "README.md", ".gitignore", "engine", "events", "services", "clients"]


def run(*command, cwd, env=None):
    subprocess.run(command, cwd=cwd, env=environment(env), check=True)


def wheel(source):
    run("uv", "build", "--quiet", "--wheel", cwd=source)
    [built] = source.glob("dist/*.whl")
    return built


def git_url(source):
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    no_settings = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": 1}
    for command in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message", "Snapshot"]):
        run("git", *identity, *command, cwd=source, env=no_settings)
    return f"git+{source.as_uri()}"


@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv, which `make test` provides")
@pytest.mark.parametrize(
    "package",
    [wheel, pytest.param(git_url, marks=pytest.mark.thorough)],
)
def test_an_installed_croupier_serves(package, tmp_path, pytestconfig):
    checkout, source = pytestconfig.rootpath, tmp_path / "source"
    source.mkdir()
    for name in SOURCES:
        copy = shutil.copytree if (checkout / name).is_dir() else shutil.copy
        copy(checkout / name, source / name)

    # The locked versions are already in uv's cache, and can't change under the test.
    pins = tmp_path / "pins.txt"
    run("uv", "export", "-q", "--frozen", "--no-emit-local", "--no-hashes", "-o", pins, cwd=checkout)
    tools = {"UV_TOOL_DIR": tmp_path / "tools", "UV_TOOL_BIN_DIR": tmp_path / "bin"}
    run("uv", "tool", "install", "-q", "--constraints", pins, package(source), cwd=tmp_path, env=tools)
    shutil.rmtree(source)

    with Serve("data", program=[tmp_path / "bin/croupier"], cwd=tmp_path, env=ALONE) as serve:
        assert httpx.get(f"{serve.url}/readyz").is_success
        assert serve.child("worker").cmdline()[0].startswith(str(tmp_path / "tools"))
        assert serve.interrupt() == 0
        assert "Traceback" not in serve.output


@pytest.mark.skipif(not (shutil.which("uv") and shutil.which("git")), reason="needs uv and git")
@pytest.mark.parametrize("by_git", [False, True], ids=["path", "git URL"])
def test_the_client_installs_alone(by_git, tmp_path, pytestconfig):
    source = tmp_path / "source"
    shutil.copytree(pytestconfig.rootpath / "clients", source / "clients")
    pins = tmp_path / "pins.txt"
    run(
        "uv",
        "export",
        "-q",
        "--frozen",
        "--no-emit-local",
        "--no-hashes",
        "-o",
        pins,
        cwd=pytestconfig.rootpath,
    )
    package = f"{git_url(source)}#subdirectory=clients/python" if by_git else source / "clients/python"
    run("uv", "venv", "-q", "--python", sys.executable, "own", cwd=tmp_path)
    run("uv", "pip", "install", "-q", "--python", "own", "--constraints", pins, package, cwd=tmp_path)
    shutil.rmtree(source)
    run("own/bin/python", "-Ic", "from croupier_client import Client; Client().close()", cwd=tmp_path)
    installed = {path.name for path in tmp_path.glob("own/lib/*/site-packages/*")}
    assert (
        installed & {"fastapi", "redis", "rq", "msgspec", "structlog", "uvicorn", "engine", "services"}
        == set()
    )
    assert list(tmp_path.glob("own/lib/*/site-packages/croupier_client/py.typed"))
