"""The private Redis that `serve` runs in its data folder."""

import os
import re
import socket
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote

from services.serve import folders, redis_binary
from services.serve.supervisor import Program

# The longest Unix socket path is 103 bytes on macOS and 107 on Linux.
MAX_SOCKET_PATH_BYTES = 100
SOCKET_NAME = "redis.sock"
LOG_LINE_PREFIX = re.compile(r"^\d+:\w \d+ \w+ \d+ [\d:.]+ \S ")


@contextmanager
def prepare(data_folder: Path) -> Iterator[tuple[Program, str]]:
    """Hold a data folder, and give the Redis to run there and its URL."""
    with ExitStack() as stack:
        lock = stack.enter_context(folders.locked(data_folder))
        # The data has every live card and seed in it, and the folder that the user chose may be public.
        private = data_folder / "redis"
        try:
            private.mkdir(mode=0o700, exist_ok=True)
            log = stack.enter_context((data_folder / "redis.log").open("a+b", buffering=0))
            socket_path = stack.enter_context(_socket_path(private))
        except OSError as error:
            raise folders.unusable(data_folder, error) from None

        def last_words() -> str:
            log.seek(max(0, log.seek(0, os.SEEK_END) - 4096))
            line = log.read().decode(errors="replace").strip().rpartition("\n")[2]
            return f"{LOG_LINE_PREFIX.sub('', line)} (from {log.name})"

        program = Program(
            name="Redis",
            command=[str(redis_binary.find()), *_options(private, socket_path)],
            env={"LC_ALL": "C"},  # Redis won't start under a locale that isn't installed
            pass_fds=[lock],  # so that no second Redis can open the data while this one lives
            output=log,
            is_ready=lambda: _answers(socket_path),
            last_words=last_words,
        )
        yield program, f"unix://{quote(os.fsencode(socket_path))}"


def _options(folder: Path, socket_path: Path) -> list[str]:
    options = {
        "dir": str(folder),
        "port": "0",
        "unixsocket": str(socket_path),
        "unixsocketperm": "600",
        "appendonly": "yes",
        "appendfsync": "always",
        "save": "",
        "maxmemory-policy": "noeviction",
        "loglevel": "warning",
    }
    return [word for name, value in options.items() for word in (f"--{name}", value)]


@contextmanager
def _socket_path(folder: Path) -> Iterator[Path]:
    if _fits(folder / SOCKET_NAME):
        yield folder / SOCKET_NAME
        return
    roomy = _fits(Path(tempfile.gettempdir(), "croupier-12345678", SOCKET_NAME))
    with tempfile.TemporaryDirectory(prefix="croupier-", dir=None if roomy else "/tmp") as elsewhere:
        yield Path(elsewhere, SOCKET_NAME)


def _fits(path: Path) -> bool:
    return len(os.fsencode(path)) <= MAX_SOCKET_PATH_BYTES


def _answers(socket_path: Path) -> bool:
    """Whether Redis has loaded its data: until then it answers with an error."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(1)
        try:
            connection.connect(str(socket_path))
            connection.sendall(b"PING\r\n")
            return connection.recv(64).startswith(b"+PONG")
        except OSError:
            return False
