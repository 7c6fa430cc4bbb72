"""Versions of Redis and Valkey, and which of them can read whose data."""

import re

from msgspec import Struct

OLDEST_VERSION = 7

# The oldest versions that read each snapshot format. Redis and Valkey share none of the later formats.
_FIRST_READERS = {
    b"REDIS0010": {"Redis": (7, 0), "Valkey": (7, 2)},
    b"REDIS0011": {"Redis": (7, 2), "Valkey": (7, 2)},
    b"REDIS0012": {"Redis": (7, 4)},
}
_HEADER = re.compile(rb"(\w{9})\xfa.(redis|valkey)-ver.(\d+)\.(\d+)", re.DOTALL)


class Version(Struct, frozen=True):
    product: str
    number: tuple[int, int]

    @classmethod
    def from_banner(cls, banner: bytes) -> "Version | None":
        """From what `--version` prints. Valkey 7 gives no name there."""
        found = re.search(rb"\bv=(\d+)\.(\d+)", banner)
        product = "Redis" if b"Redis" in banner else "Valkey"
        return cls(product, (int(found[1]), int(found[2]))) if found else None

    def __str__(self) -> str:
        return f"{self.product} {self.number[0]}.{self.number[1]}"


class DataFormat(Struct, frozen=True):
    """The format of a snapshot, and the server that wrote it."""

    signature: bytes
    writer: Version

    @classmethod
    def from_header(cls, header: bytes) -> "DataFormat | None":
        # Every supported server can read data from before OLDEST_VERSION.
        if not (found := _HEADER.match(header)) or int(found[3]) < OLDEST_VERSION:
            return None
        return cls(found[1], Version(found[2].decode().title(), (int(found[3]), int(found[4]))))

    @property
    def first_readers(self) -> dict[str, tuple[int, int]]:
        """For each of Redis and Valkey that can read this format, the oldest version that surely can."""
        return _FIRST_READERS.get(self.signature, {self.writer.product: self.writer.number})

    def is_read_by(self, server: Version) -> bool:
        first = self.first_readers.get(server.product)
        return first is not None and server.number >= first
