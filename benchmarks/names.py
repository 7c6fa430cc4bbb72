"""The share of a node's time that goes on looking up names, under the browser's load. Run `make bench` first.

It runs a node under cProfile. That makes small functions look dearer, so the share errs on the high side.
"""

import os
import pstats
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import typer

from benchmarks.compare import run_load
from benchmarks.service import free_port, serving, wait_for

_NAME_FILES = ("labels.py", "table/naming.py", "accounts/directory.py")
_MOVE_PATH = {
    ("connections.py", "buffer_updated"),
    ("routes.py", "_take_commands"),
    ("connection.py", "_run"),
    ("table_watch.py", "_announce"),
}
"""The functions that read frames, carry out their commands, talk to Redis and send updates."""

Function = tuple[str, int, str]


def main(seconds: int = 15) -> None:
    functions = _profile(seconds)
    names_s = sum(
        total_s
        for function, (*_, callers) in functions.items()
        if _is_for_names(function)
        for caller, (*_, total_s) in callers.items()
        if not _is_for_names(caller)
    )
    moves_s = sum(
        total_s
        for (file, _, name), (*_, total_s, _) in functions.items()
        if (Path(file).name, name) in _MOVE_PATH
    )
    print(f"names take {names_s / moves_s:.1%} of a node's time for a move")


def _is_for_names(function: Function) -> bool:
    return function[0].endswith(_NAME_FILES)


def _profile(seconds: int) -> dict[Function, Any]:
    """Each function's calls, times and callers, on a second node that takes all the load."""
    port = str(free_port())
    with serving() as service, tempfile.NamedTemporaryFile() as saved:
        command = sys.executable, "-m", "cProfile", "-o", saved.name, "-m", "services.cli", "api"
        settings = {"REDIS_URL": service.redis_url, "STARTING_BALANCE": str(10**9), "LOG_LEVEL": "error"}
        env = os.environ | {f"CROUPIER_{name}": value for name, value in settings.items()}
        with subprocess.Popen([*command, "--port", port], env=env) as node:
            try:
                wait_for(f"http://127.0.0.1:{port}/readyz", "ready")
                run_load(
                    "croupier",
                    "--client",
                    "browser",
                    "--pids",
                    "{}",
                    "--port",
                    port,
                    "--seconds",
                    str(seconds),
                )
            finally:
                node.terminate()
        functions: dict[Function, Any] = pstats.Stats(saved.name).stats  # type: ignore[attr-defined]
    return functions


if __name__ == "__main__":
    typer.run(main)
