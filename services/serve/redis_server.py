"""The private Redis that `serve` runs in its data folder."""

import os
import re
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO
from urllib.parse import quote

from services.serve import folders, redis_binary
from services.serve.append_only import AppendOnlyFiles
from services.serve.supervisor import Program, note

FOLDER_NAME, SOCKET_NAME = "redis", "redis.sock"
OWN_SOCKET_NAME = "own.sock"
"""The socket of a Redis started by a command other than `serve`. It may stop at any time, so isn't shared."""
LOG_LINE_PREFIX = re.compile(r"^\d+:\w \d+ \w+ \d+ [\d:.]+ \S ")
LOGGED_IF_TORN = "loaded anyway because aof-load-truncated"
TORN = (
    "Redis's last write was unfinished, and has been dropped. After a crash or a power cut that is harmless,"
    " as it was never acknowledged. If there was none, the file was cut short: restore a backup"
)
REWRITE_EVERY_S = 24 * 60 * 60
_RETRY_REWRITE_S = 10 * 60


@contextmanager
def prepare(data_folder: Path, socket_name: str = SOCKET_NAME) -> Iterator[tuple[Program, str]]:
    """Takes a data folder's file lock, and yields the Redis program to run there and its URL."""
    with ExitStack() as stack:
        lock = stack.enter_context(folders.locked(data_folder))
        # The data has every live card and seed in it, and the folder that the user chose may be public.
        private = data_folder / FOLDER_NAME
        try:
            private.mkdir(mode=0o700, exist_ok=True)
            log = stack.enter_context((data_folder / "redis.log").open("a+b", buffering=0))
            socket_path = stack.enter_context(_socket_path(private / socket_name))
        except OSError as error:
            raise folders.unusable(data_folder, error) from None

        files = AppendOnlyFiles(private)
        monitor = _Monitor(private, files, log, socket_path)
        program = Program(
            name="Redis",
            command=[str(redis_binary.find(files.data_format())), *_options(private, socket_path)],
            env={"LC_ALL": "C"},  # Redis won't start under a locale that isn't installed
            pass_fds=[lock],  # so that no second Redis can open the data while this one lives
            output=log,
            is_ready=lambda: _answers(socket_path),
            explain_exit=monitor.explain_exit,
            before_start=monitor.before_start,
            watch=monitor.watch,
        )
        yield program, _url(socket_path)


def has_run_in(data_folder: Path) -> bool:
    try:
        return (data_folder / FOLDER_NAME).is_dir()
    except OSError as error:
        raise folders.unusable(data_folder, error) from None


def running_in(data_folder: Path) -> str | None:
    """The URL of the Redis that `serve` is running in this folder, if it is."""
    socket_path = data_folder / FOLDER_NAME / SOCKET_NAME
    with suppress(OSError):  # it is a link only if the folder's path is too long for a socket
        socket_path = socket_path.readlink()
    # The file lock is checked too, since the link in a copied folder leads to the original's Redis.
    return _url(socket_path) if folders.is_locked(data_folder) and _answers(socket_path) else None


def _url(socket_path: Path) -> str:
    return f"unix://{quote(os.fsencode(socket_path))}"


class _Monitor:
    """Checks Redis's files before each start, saves their checkpoint while it runs, and reads its log."""

    def __init__(self, folder: Path, files: AppendOnlyFiles, log: IO[bytes], socket_path: Path) -> None:
        self._folder = folder
        self._files = files
        self._log = log
        self._socket_path = socket_path
        self._run_began_at = 0
        self._may_rewrite_at_s = 0.0
        self._has_loaded = self._was_torn = False

    def before_start(self) -> None:
        try:
            # Redis exits when its disk is full, and then can't write why in its log.
            folders.require_room(self._folder)
            self._files.require_whole()
            self._was_torn = self._files.drop_unwritten_end()
        except OSError as error:
            raise folders.unusable(self._folder, error) from None
        self._run_began_at, self._has_loaded = self._log.seek(0, os.SEEK_END), False

    def watch(self) -> None:
        if not self._has_loaded:
            if not _answers(self._socket_path):
                return
            self._has_loaded = True
            if self._was_torn or LOGGED_IF_TORN in self._logged():
                note(TORN)
        with suppress(OSError):  # if saving fails, the older checkpoint is still valid
            end = self._files.end()
            # Read the end first, then ping: Redis answers only after syncing what it had begun to write.
            if end != self._files.checkpoint() and _answers(self._socket_path):
                self._files.save_checkpoint(end)
        with suppress(OSError):
            self._rewrite_if_old()

    def _rewrite_if_old(self) -> None:
        """Has Redis rewrite its files daily, so that what was erased from memory leaves the disk too."""
        if self._files.age_s() > REWRITE_EVERY_S and time.monotonic() >= self._may_rewrite_at_s:
            self._may_rewrite_at_s = time.monotonic() + _RETRY_REWRITE_S
            _ask(self._socket_path, b"BGREWRITEAOF")

    def explain_exit(self) -> str:
        line = self._logged().strip().rpartition("\n")[2]
        return f"{LOG_LINE_PREFIX.sub('', line)} (from {self._log.name})"

    def _logged(self) -> str:
        self._log.seek(self._run_began_at)
        return self._log.read().decode(errors="replace")


def _options(folder: Path, socket_path: Path) -> list[str]:
    options = {
        "dir": str(folder),
        "port": "0",
        "unixsocket": str(socket_path),
        "unixsocketperm": "600",
        "appendonly": "yes",
        "appendfsync": "always",
        "aof-load-truncated": "yes",
        "save": "",
        "maxmemory-policy": "noeviction",
        "loglevel": "warning",
    }
    return [word for name, value in options.items() for word in (f"--{name}", value)]


@contextmanager
def _socket_path(usual: Path) -> Iterator[Path]:
    usual.unlink(missing_ok=True)
    if folders.fits_a_socket(usual):
        yield usual
        return
    with folders.for_sockets() as elsewhere:
        usual.symlink_to(Path(elsewhere, SOCKET_NAME))  # so that other commands can find it
        try:
            yield Path(elsewhere, SOCKET_NAME)
        finally:
            usual.unlink(missing_ok=True)


def _answers(socket_path: Path) -> bool:
    """Whether Redis has loaded its data: until then it answers with an error."""
    return _ask(socket_path, b"PING").startswith(b"+PONG")


def _ask(socket_path: Path, command: bytes) -> bytes:
    """The start of Redis's reply, or nothing if it can't be reached."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(1)
        try:
            connection.connect(str(socket_path))
            connection.sendall(command + b"\r\n")
            return connection.recv(64)
        except OSError:
            return b""
