"""A real Redis whose clock is wrong or can be stepped, through libfaketime."""

from pathlib import Path

from tests.deploy import programs
from tests.processes import RecentRedis

HOUR_S = 3600


def _with_libfaketime():
    library = programs.folder(("libfaketime",)).parent / "lib/faketime/libfaketimeMT.so.1"
    return {"LD_PRELOAD": library, "DONT_FAKE_MONOTONIC": 1}


def clock_ahead(by_s):
    """The environment of a process whose clock is always this far ahead."""
    return _with_libfaketime() | {"FAKETIME": f"{by_s:+}"} if by_s else {}


class SteppingRedis(RecentRedis):
    """It reads a file whenever it asks the time, which is slow. For a fixed offset, use `clock_ahead`."""

    def __init__(self, folder, *options, durable=True):
        super().__init__(folder, *options, durable=durable)
        self._file, self._ahead_s = Path(folder, "faketime"), 0
        self.env |= _with_libfaketime() | {"FAKETIME_TIMESTAMP_FILE": self._file, "FAKETIME_NO_CACHE": 1}
        self.step(0)

    def step(self, by_s):
        self._ahead_s += by_s
        draft = self._file.with_suffix(".new")
        draft.write_text(f"{self._ahead_s:+}\n")
        draft.replace(self._file)
