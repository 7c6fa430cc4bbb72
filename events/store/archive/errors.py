"""The ways in which the archive fails."""

from events.redis.connection import Unavailable
from events.redis.database import Damaged


class ArchiveUnavailable(Unavailable):
    """The object store can't be used just now. The message is for the operator, and not for API clients."""


class BadSegment(Damaged):
    """A segment is missing, or isn't what was written. The message names it, and anyone may be shown it."""


class Uncatalogued(BadSegment):
    """Records have left Redis, and the catalog has no segment for them."""

    def __init__(self, stream: str, seq: int) -> None:
        super().__init__(
            f"record {seq} of {stream} is neither in Redis nor in the archive's catalog;"
            " an operator can run `croupier rebuild`"
        )
