"""Finding a Redis server to run: one on PATH, or else conda-forge's, installed once."""

import fcntl
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from services.runtime.settings import StartupError
from services.serve.child_process import ChildProcess, python
from services.serve.folders import cache_folder

NAMES = ("redis-server", "valkey-server")
OLDEST_VERSION = 7
INSTALL_TIMEOUT_S = 600


def find() -> Path:
    return _on_path() or _from_cache()


def _on_path() -> Path | None:
    candidates = (Path(folder, name).absolute() for name in NAMES for folder in os.get_exec_path())
    return next(filter(_is_usable, candidates), None)


def _is_usable(binary: Path) -> bool:
    try:
        banner = subprocess.check_output([binary, "--version"], stderr=subprocess.DEVNULL, timeout=10)
    except (OSError, subprocess.SubprocessError):
        return False
    version = re.search(rb"\bv=(\d+)\.", banner)
    return version is not None and int(version[1]) >= OLDEST_VERSION


def _from_cache() -> Path:
    home = cache_folder() / "redis"
    binary = home / "env" / "bin" / "redis-server"
    # Written last, so that an interrupted install is never taken for a whole one.
    receipt = home / "installed"

    def installed() -> bool:
        return receipt.exists() and _is_usable(binary)

    if installed():
        return binary
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        with home.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not installed():  # whoever held the lock may have done it
                receipt.unlink(missing_ok=True)
                _install(home, lock.fileno())
                if not _is_usable(binary):
                    raise _no_redis("it doesn't run on this machine")
                receipt.touch()
    except OSError as error:
        raise _no_redis(str(error)) from None
    return binary


def _install(home: Path, lock: int) -> None:
    if sys.stderr.isatty():
        print(f"Installing Redis from conda-forge into {home} (only this once)", file=sys.stderr)
    shutil.rmtree(home, ignore_errors=True)
    downloads = home / "downloads"
    # In a process of its own, since the installer's threads and memory would stay with us for good.
    command = python("services.serve.conda_forge", str(home / "env"), str(downloads))
    with tempfile.TemporaryFile() as output:
        installer = ChildProcess(command, pass_fds=[lock], output=output)
        try:
            installer.process.wait(INSTALL_TIMEOUT_S)
        except subprocess.TimeoutExpired:
            raise _no_redis("it took too long") from None
        finally:
            status = installer.end()
            shutil.rmtree(downloads, ignore_errors=True)
        if status != 0:
            output.seek(0)
            complaint = output.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise _no_redis(complaint or f"status {status}")


def _no_redis(reason: str) -> StartupError:
    return StartupError(
        f"no Redis {OLDEST_VERSION}+ is on PATH, and installing one from conda-forge failed ({reason});"
        " install redis-server or valkey-server, or give --redis-url"
    )
