"""The ways in which the archive fails. Each message is fit to show to whoever asked."""

from events.redis.connection import Unavailable
from events.redis.database import Damaged


class ArchiveUnavailable(Unavailable):
    """The object store can't be used just now."""


class BadSegment(Damaged):
    """A segment is missing, or isn't what was written. The message names it."""


class Uncatalogued(BadSegment):
    """Records have left Redis, and the catalog has no segment for them."""

    def __init__(self, stream: str, seq: int) -> None:
        super().__init__(
            f"record {seq} of {stream} is neither in Redis nor in the archive's catalog;"
            " an operator can run `croupier rebuild`"
        )
