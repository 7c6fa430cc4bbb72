"""Redis's append-only files: which server can read them, and whether they still hold all that they did.

Redis drops a torn last write as it starts, and can't tell one from a file that was cut short. So `serve`
keeps a checkpoint of how far the files have been synced. Files that end before it were damaged, not torn.
"""

import re
import time
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from services.platform.settings import StartupError
from services.serve.redis_version import DataFormat

_MANIFEST_LINE = re.compile(r"^file (\S+) seq (\d+) type ([bi])\b", re.MULTILINE)
_BASE, _INCREMENT = "b", "i"


class FilePosition(Struct, frozen=True, order=True):
    """A place in Redis's numbered increment files. It is the stored form of a checkpoint."""

    seq: int
    size_bytes: int


class AppendOnlyFiles:
    def __init__(self, redis_folder: Path) -> None:
        self._folder = redis_folder / "appendonlydir"
        # The checkpoint is kept beside Redis's files, so that it is copied or replaced with them.
        self._checkpoint_file = self._folder / "checkpoint.json"

    def data_format(self) -> DataFormat | None:
        """The format in the base file's header. That file is the part that an older server can't read."""
        with suppress(OSError):
            if base := self._newest(_BASE):
                with base[1].open("rb") as file:
                    return DataFormat.from_header(file.read(64))
        return None

    def age_s(self) -> float:
        """How long ago Redis last rewrote the files. Until it does, they keep every deleted value."""
        base = self._newest(_BASE)
        return time.time() - base[1].stat().st_mtime if base else 0

    def end(self) -> FilePosition:
        with suppress(FileNotFoundError):
            if increment := self._newest(_INCREMENT):
                return FilePosition(increment[0], increment[1].stat().st_size)
        return FilePosition(0, 0)

    def checkpoint(self) -> FilePosition | None:
        """The saved checkpoint, or None if there is none yet or a power cut spoiled it."""
        with suppress(FileNotFoundError, msgspec.DecodeError):
            return msgspec.json.decode(self._checkpoint_file.read_bytes(), type=FilePosition)
        return None

    def save_checkpoint(self, synced: FilePosition) -> None:
        draft = self._checkpoint_file.with_suffix(".new")
        draft.write_bytes(msgspec.json.encode(synced))
        draft.replace(self._checkpoint_file)

    def require_whole(self) -> None:
        if (checkpoint := self.checkpoint()) and self.end() < checkpoint:
            raise StartupError(
                f"the data in {self._folder} has been cut short, so acknowledged moves or ISK may be missing."
                " It is left as it is. Restore the data folder from a backup; or, to go on with what is left,"
                f" delete {self._checkpoint_file} and start again"
            )

    def drop_unwritten_end(self) -> bool:
        """Drops zeros that a power cut left at the end, which Redis would refuse. True if there were any."""
        if not (checkpoint := self.checkpoint()) or not (increment := self._newest(_INCREMENT)):
            return False
        with increment[1].open("r+b") as file:
            start = file.seek(checkpoint.size_bytes if increment[0] == checkpoint.seq else 0)
            if not (tail := file.read()).endswith(b"\0"):  # a whole command ends with a line break
                return False
            file.truncate(start + len(tail.rstrip(b"\0")))
        return True

    def _newest(self, kind: str) -> tuple[int, Path] | None:
        manifest = (self._folder / "appendonly.aof.manifest").read_text(errors="replace")
        listed = _MANIFEST_LINE.findall(manifest)
        return max(((int(seq), self._folder / name) for name, seq, of in listed if of == kind), default=None)
