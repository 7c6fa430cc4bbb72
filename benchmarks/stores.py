"""Empty stores for boardgame.io. Each yields the flags for peers/boardgameio/bench.mjs."""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from benchmarks.service import free_port

_START_WITHIN_S = 30


@contextmanager
def flat_file() -> Iterator[tuple[str, ...]]:
    with tempfile.TemporaryDirectory() as folder:
        yield "--store", folder


@contextmanager
def postgres() -> Iterator[tuple[str, ...]]:
    """A Postgres on loopback, with its default settings, which sync each commit."""
    programs, port = _postgres_programs(), str(free_port())
    user = "nobody" if os.getuid() == 0 else None  # Postgres refuses to run as root
    with tempfile.TemporaryDirectory() as data:
        if user:
            shutil.chown(data, user)
        initdb = programs / "initdb", "--username=bench", "--auth=trust", "--no-locale", data
        subprocess.run(initdb, user=user, cwd=data, check=True, stdout=subprocess.DEVNULL)
        command = programs / "postgres", "-D", data, "-k", data, "-h", "127.0.0.1", "-p", port
        with subprocess.Popen(command, user=user, cwd=data, stderr=subprocess.DEVNULL) as server:
            try:
                _wait_for_postgres(programs, port)
                yield "--store", f"postgres://bench@127.0.0.1:{port}/postgres", "--postgres", str(server.pid)
            finally:
                server.terminate()


def _wait_for_postgres(programs: Path, port: str) -> None:
    give_up_s = time.monotonic() + _START_WITHIN_S
    while subprocess.call([programs / "pg_isready", "--quiet", "-h", "127.0.0.1", "-p", port]):
        if time.monotonic() > give_up_s:
            raise TimeoutError("Postgres didn't start")
        time.sleep(0.2)


@cache
def _postgres_programs() -> Path:
    """conda-forge's. They go in a temporary folder, since `nobody` can't reach root's cache."""
    script = "from tests.deploy import programs; print(programs.folder(('postgresql 17.*',)))"
    home = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, home)
    home.chmod(0o755)
    env = os.environ | {"XDG_CACHE_HOME": str(home)}
    root = Path(__file__).parents[1]
    return Path(subprocess.check_output([sys.executable, "-c", script], cwd=root, env=env, text=True).strip())
