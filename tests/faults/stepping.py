"""A real Redis whose clock can be stepped, through libfaketime."""

from pathlib import Path

from tests.deploy import programs
from tests.processes import RecentRedis

HOUR_S = 3600


class SteppingRedis(RecentRedis):
    def __init__(self, folder, *options, durable=True):
        super().__init__(folder, *options, durable=durable)
        self._file, self._ahead_s = Path(folder, "faketime"), 0
        self.env |= {
            "LD_PRELOAD": programs.folder(("libfaketime",)).parent / "lib/faketime/libfaketimeMT.so.1",
            "FAKETIME_TIMESTAMP_FILE": self._file,
            "FAKETIME_NO_CACHE": 1,
            "DONT_FAKE_MONOTONIC": 1,
        }
        self.step(0)

    def step(self, by_s):
        self._ahead_s += by_s
        draft = self._file.with_suffix(".new")
        draft.write_text(f"{self._ahead_s:+}\n")
        draft.replace(self._file)
