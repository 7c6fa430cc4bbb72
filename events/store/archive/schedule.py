"""When finished play moves to the archive.

In the archive's lane of due work, a stream's score is the time since which it has had something to archive.
How long it then waits depends on how full Redis is. A stream that may still be in use has a future score.
"""

from msgspec import Struct

LANE = "archive"
LEASE_MS = 15_000
_HURRY_FROM, _AT_ONCE_FROM = 0.4, 0.6  # fractions of Redis's memory in use
_LEAST_SLACK_S = 2.0


class Retention(Struct, frozen=True):
    """How long finished play stays in Redis.

    A stream is archived once it has play older than `most_ms`. All that is older than `least_ms` goes too.
    """

    least_ms: int
    most_ms: int

    @classmethod
    def of(cls, after_s: float, fullness: float) -> "Retention":
        """The retention at this level of memory use. Both ages shrink to zero as Redis fills."""
        share = min(max((_AT_ONCE_FROM - fullness) / (_AT_ONCE_FROM - _HURRY_FROM), 0), 1)
        slack_s = max(after_s / 4, _LEAST_SLACK_S)
        return cls(round(after_s * share * 1000), round((after_s + slack_s) * share * 1000))
