"""Where Croupier keeps things on a user's machine, and the file lock on a data folder."""

import errno
import fcntl
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from services.platform.settings import StartupError

# A server that was just killed holds its file lock until the kernel has cleaned up the process.
LOCK_PATIENCE_S = 1.0
LEAST_ROOM_BYTES = 256 * 1024
# The longest Unix socket path is 103 bytes on macOS and 107 on Linux.
MAX_SOCKET_PATH_BYTES = 100


def data_folder(chosen: Path | None) -> Path:
    # The shell leaves a ~ alone in --data-dir=~/cards.
    return (chosen or platformdirs.user_data_path("croupier")).expanduser().absolute()


def cache_folder() -> Path:
    return platformdirs.user_cache_path("croupier")


def make_archive(data_folder: Path) -> str:
    """Makes the data folder's own archive, private to its owner, and returns its URL."""
    folder = data_folder / "archive"
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise unusable(folder, error) from None
    return folder.as_uri()


def fits_a_socket(path: Path) -> bool:
    return len(os.fsencode(path)) <= MAX_SOCKET_PATH_BYTES


@contextmanager
def for_sockets() -> Iterator[Path]:
    """A temporary folder that only this user can open, with a path short enough for Unix sockets."""
    roomy = fits_a_socket(Path(tempfile.gettempdir(), "croupier-12345678", "longest.sock"))
    with tempfile.TemporaryDirectory(prefix="croupier-", dir=None if roomy else "/tmp") as folder:
        yield Path(folder)


@contextmanager
def locked(folder: Path) -> Iterator[int]:
    """Makes a data folder and takes its file lock, held while any process has the yielded descriptor."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = os.open(folder / "lock", os.O_RDWR | os.O_CREAT, 0o600)
    except OSError as error:
        raise unusable(folder, error) from None
    try:
        _take(lock, folder)
        yield lock
    finally:
        os.close(lock)


def is_locked(folder: Path) -> bool:
    try:
        with (folder / "lock").open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _take(lock: int, folder: Path) -> None:
    deadline = time.monotonic() + LOCK_PATIENCE_S
    while time.monotonic() < deadline:
        try:
            return fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.05)
        except OSError as error:
            raise unusable(folder, error) from None
    raise StartupError(
        f"the data folder {folder} is in use by another `croupier serve`, or by another command;"
        " stop it, or choose another with --data-dir"
    )


def require_room(folder: Path) -> None:
    """Checks for disk space by writing a file, since a count of free bytes ignores quotas and inodes."""
    with tempfile.TemporaryFile(dir=folder) as trial:
        trial.write(os.urandom(LEAST_ROOM_BYTES))  # random, since a file system may compress zeros
        trial.flush()
        os.fsync(trial.fileno())


def unusable(folder: Path, error: OSError) -> StartupError:
    reason = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
    is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    advice = "; make room on its disk and start again" if is_full else ""
    return StartupError(f"can't keep data in {folder}: {reason}{advice}")
