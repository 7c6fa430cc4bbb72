"""Finding a Redis server to run: one on PATH, or else conda-forge's, installed once."""

import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from services.platform.processes.child_process import ChildProcess, python
from services.platform.settings import StartupError
from services.serve.folders import cache_folder
from services.serve.redis_version import OLDEST_VERSION, DataFormat, Version

NAMES = ("redis-server", "valkey-server")
INSTALL_TIMEOUT_S = 600


class _InstallFailed(StartupError):
    def __init__(self, reason: str) -> None:
        super().__init__(
            f"no Redis {OLDEST_VERSION}+ is on PATH, and installing one from conda-forge failed ({reason});"
            " install redis-server or valkey-server, or give --redis-url"
        )
        self.reason = reason


def find(data: DataFormat | None = None) -> Path:
    """The first server that can read data in this format. With no data yet, the first that is new enough."""
    on_path = (Path(folder, name).absolute() for name in NAMES for folder in os.get_exec_path())
    for binary in on_path:
        if _is_usable(binary, data):
            return binary
    if data is None:
        return _from_cache()
    reason = ""
    try:
        if "Redis" in data.first_readers and _is_usable(binary := _from_cache(), data):
            return binary
    except _InstallFailed as failure:
        reason = f", and installing one from conda-forge failed ({failure.reason})"
    readers = " or ".join(f"{Version(*first)}+" for first in data.first_readers.items())
    raise StartupError(
        f"the data folder was written by {data.writer}, and no server here can read it{reason}."
        f" The data is left as it is; put {readers} on PATH"
    )


def _is_usable(binary: Path, data: DataFormat | None = None) -> bool:
    with suppress(OSError, subprocess.SubprocessError):
        banner = subprocess.check_output([binary, "--version"], stderr=subprocess.DEVNULL, timeout=10)
        if version := Version.from_banner(banner):
            return data.is_read_by(version) if data else version.number[0] >= OLDEST_VERSION
    return False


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
            if not installed():  # another process may have installed it while we waited for the lock
                receipt.unlink(missing_ok=True)
                _install(home, lock.fileno())
                if not _is_usable(binary):
                    raise _InstallFailed("it doesn't run on this machine")
                receipt.touch()
    except OSError as error:
        raise _InstallFailed(str(error)) from None
    return binary


def _install(home: Path, lock: int) -> None:
    if sys.stderr.isatty():
        print(f"Installing Redis from conda-forge into {home} (only this once)", file=sys.stderr)
    shutil.rmtree(home, ignore_errors=True)
    downloads = home / "downloads"
    # The installer runs in its own process, or its threads and memory would stay in this one.
    spec = f"redis-server >={OLDEST_VERSION}"
    command = python("services.serve.conda_forge", spec, str(home / "env"), str(downloads))
    with tempfile.TemporaryFile() as output:
        installer = ChildProcess(command, pass_fds=[lock], output=output)
        try:
            installer.process.wait(INSTALL_TIMEOUT_S)
        except subprocess.TimeoutExpired:
            raise _InstallFailed("it took too long") from None
        finally:
            status = installer.end()
            shutil.rmtree(downloads, ignore_errors=True)
        if status != 0:
            output.seek(0)
            complaint = output.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise _InstallFailed(complaint or f"status {status}")
