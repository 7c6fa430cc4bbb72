"""Redis, API nodes and workers as separate processes on loopback, behind nginx with deploy/nginx.conf."""

import grp
import os
import pwd
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.service import wait_for
from services.serve import redis_binary

_ROOT = Path(__file__).parents[2]
_CROUPIER = sys.executable, "-m", "services.cli"
_TABLE_PATHS = "^/v1/tables/"
_SETTLE_S = 4  # for the workers' children to start, and the shards to be shared out


class Layout(NamedTuple):
    nodes: int
    workers: int = 1
    has_affinity: bool = True


class Proxied(NamedTuple):
    port: int
    pids: dict[str, int]
    """Every process, by a name that starts with its role."""


@contextmanager
def proxied(layout: Layout) -> Iterator[Proxied]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        redis_port, port, metrics_port, *node_ports = _free_ports(3 + layout.nodes)
        env = {name: value for name, value in os.environ.items() if not name.startswith("CROUPIER_")} | {
            "CROUPIER_REDIS_URL": f"redis://127.0.0.1:{redis_port}",
            "CROUPIER_ARCHIVE_URL": (folder / "archive").as_uri(),
            "CROUPIER_TRUSTED_PROXIES": "127.0.0.1",
            "CROUPIER_STARTING_BALANCE": str(10**9),
            "CROUPIER_LOG_LEVEL": "error",
            "LC_ALL": "C",
        }
        started: list[tuple[str, subprocess.Popen[bytes]]] = []

        def start(role: str, *command: object) -> None:
            words = list(map(str, command))
            process = subprocess.Popen(words, env=env, stdout=subprocess.DEVNULL, start_new_session=True)
            stack.enter_context(process)
            stack.callback(process.terminate)
            started.append((role, process))

        durable = "--appendonly", "yes", "--appendfsync", "always", "--save", "", "--dir", folder
        start("Redis", redis_binary.find(), "--bind", "127.0.0.1", "--port", redis_port, *durable)
        for node_port in node_ports:
            start("API", *_CROUPIER, "api", "--port", node_port)
        for number in range(layout.workers):
            start("workers", *_CROUPIER, "worker", *(() if number else ("--metrics-port", metrics_port)))
        start("nginx", *_nginx(folder, port, node_ports, layout.has_affinity))
        for one in (*node_ports, port):
            wait_for(f"http://127.0.0.1:{one}/readyz", "ready")
        wait_for(f"http://127.0.0.1:{metrics_port}/metrics", f'processes{{role="bots"}} {layout.workers}')
        time.sleep(_SETTLE_S)
        assert all(process.poll() is None for _, process in started), "a process failed to start"
        yield Proxied(port, {f"{role} {pid}": pid for role, one in started for pid in _family(one.pid)})


def _free_ports(count: int) -> list[int]:
    """Holds them all at once, so that no two are the same."""
    with ExitStack() as stack:
        trials = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [trial.getsockname()[1] for trial in trials]


def _nginx(folder: Path, port: int, node_ports: list[int], has_affinity: bool) -> list[object]:
    """Writes nginx's files, and returns its command."""
    text = (_ROOT / "deploy/nginx.conf").read_text()
    assert _TABLE_PATHS in text
    text = text.replace("/tmp/", f"{folder}/").replace("0.0.0.0:8080", f"127.0.0.1:{port}")
    (folder / "nginx.conf").write_text(
        text if has_affinity else text.replace(_TABLE_PATHS, "^/no-such-path/")
    )
    for name in ("resolver.conf", "behind_caddy.conf"):
        (folder / name).touch()
    for name in ("any_node.conf", "home_node.conf"):
        (folder / name).write_text("".join(f"server 127.0.0.1:{one} max_fails=0;" for one in node_ports))
    # Started by root, nginx drops to a group that not every system has.
    user = f"user nobody {grp.getgrgid(pwd.getpwnam('nobody').pw_gid).gr_name};" if os.getuid() == 0 else ""
    return [_nginx_program(), "-e", "stderr", "-c", folder / "nginx.conf", "-g", f"daemon off; {user}"]


@cache
def _nginx_program() -> str:
    """The one that the deployment's tests install."""
    script = "from tests.deploy import programs; print(programs.folder() / 'nginx')"
    return subprocess.check_output([sys.executable, "-c", script], cwd=_ROOT, text=True).strip()


def _family(pid: int) -> list[int]:
    return [pid, *(child.pid for child in psutil.Process(pid).children(recursive=True))]
