"""The stored form of backups: a folder with one file for each, which never changes once it has its name.

A file is an SQLite database of what changed since the backup before it. Its name has its number, its time
and the start of its SHA-256, as in `000002-20270105T030000Z-5f2c0d1e9a7b3c44.sqlite`.
"""

import fcntl
import hashlib
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, json

from events.store.archive.objects import sync

_FORMAT, _VERSION = "croupier-backup", 1
_NAME = re.compile(r"(\d{6,})-(\d{8}T\d{6}Z)-([0-9a-f]{16})\.sqlite")
_TIME = "%Y%m%dT%H%M%SZ"
_UNFINISHED = ".croupier-backup.partial"

SCHEMA = """
    -- Each stream's last record, and the last that had moved to the archive. A `seq` of 0 says it is gone.
    CREATE TABLE streams (name TEXT PRIMARY KEY, seq INT, hash TEXT, archived INT) WITHOUT ROWID;
    -- Each document, as MessagePack of its type, its expiry and its words. NULL says that it is gone.
    CREATE TABLE documents (key TEXT PRIMARY KEY, contents BLOB);
"""
_FILE_ONLY_SCHEMA = """
    -- Records, in the archive's format. A stream's segments are found from its last, by `previous`.
    CREATE TABLE segments (stream TEXT, seq INT, hash TEXT, digest TEXT, previous TEXT, data BLOB);
    CREATE TABLE about (json TEXT);
"""


class BackupError(Exception):
    """Why a backup or a restore can't be done, in a sentence for the operator."""


class About(Struct, frozen=True, kw_only=True):
    format: str = _FORMAT
    version: int = _VERSION
    began_at: int
    """The backup holds all that was acknowledged before this time, in ms."""
    follows: str
    """The name of the backup that this one adds to. Empty for the first."""
    left_out: list[str]
    """The streams that couldn't be read. The backup has an earlier backup's copy of each, or none."""


class File(NamedTuple):
    """A finished backup."""

    number: int
    taken: datetime
    path: Path

    @property
    def uri(self) -> str:
        return f"{self.path.absolute().as_uri()}?immutable=1"

    def is_whole(self) -> bool:
        return self.path.stem.endswith(_digest(self.path))

    def about(self) -> About:
        with closing(sqlite3.connect(self.uri, uri=True)) as database:
            [text] = database.execute("SELECT json FROM about").fetchone()
        if json.decode(text)["version"] != _VERSION:
            raise BackupError(f"{self.path} needs a newer version of Croupier")
        return json.decode(text, type=About)


def listed(folder: Path) -> list[File]:
    """The folder's backups, oldest first."""
    named = ((_NAME.fullmatch(path.name), path) for path in folder.iterdir())
    return sorted(
        File(int(name[1]), datetime.strptime(name[2], _TIME).replace(tzinfo=UTC), path)
        for name, path in named
        if name
    )


def require_whole(files: list[File], advice: str) -> None:
    """Raises unless each file is as it was written, and adds to the one before it."""
    for before, file in zip(["", *(file.path.name for file in files)], files, strict=False):
        if not file.is_whole():
            raise BackupError(
                f"{file.path} is damaged or cut short, and later backups depend on it. {advice}"
            )
        if (follows := file.about().follows) != before:
            lacking = f"{follows}, which is missing" if follows else "nothing, yet isn't the first"
            raise BackupError(f"{file.path} adds to {lacking}. {advice}")


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Makes the folder, private to its owner, and stops any other backup from writing to it meanwhile."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        raise BackupError(f"another backup is being written to {folder}") from None
    try:
        if not any(folder.iterdir()) and folder.stat().st_uid == os.getuid():
            folder.chmod(0o700)
        yield
    finally:
        (folder / _UNFINISHED).unlink(missing_ok=True)
        os.close(descriptor)


def begin(folder: Path, scratch: sqlite3.Connection) -> None:
    """Creates the next backup's file, and attaches it to the scratch database as `new`."""
    path = folder / _UNFINISHED
    path.unlink(missing_ok=True)
    path.touch(mode=0o600)
    scratch.execute("ATTACH ? AS new", [path.absolute().as_uri()])
    # No journal is needed, since an unfinished file is ignored until it is renamed.
    scratch.executescript("PRAGMA new.journal_mode = OFF; PRAGMA new.synchronous = OFF;")
    scratch.executescript((SCHEMA + _FILE_ONLY_SCHEMA).replace("CREATE TABLE ", "CREATE TABLE new."))


def finish(folder: Path, scratch: sqlite3.Connection, number: int, about: About) -> File:
    """Checks the new file and syncs it, and only then gives it its name."""
    scratch.execute("INSERT INTO new.about VALUES (?)", [json.encode(about).decode()])
    scratch.commit()
    scratch.execute("DETACH new")
    file = File(number, datetime.fromtimestamp(about.began_at // 1000, UTC), folder / _UNFINISHED)
    sync(file.path)
    with closing(sqlite3.connect(file.uri, uri=True)) as written:
        if (finding := written.execute("PRAGMA integrity_check").fetchone()[0]) != "ok":
            raise BackupError(f"what was written to {folder} reads back damaged: {finding}")
    path = file.path.rename(folder / f"{number:06}-{file.taken:{_TIME}}-{_digest(file.path)}.sqlite")
    sync(folder)
    sync(folder.parent)
    return file._replace(path=path)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
