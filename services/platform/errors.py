"""Why a request fails, apart from the engine's refusals. Each message is for whoever made the request."""

from events.redis.connection import Unavailable


class NotFound(Exception):
    """A table, player, game or record doesn't exist."""


class Unauthorized(Exception):
    """The caller hasn't shown who they are."""


class Rejected(Exception):
    """A request that was turned away before any rule saw it."""

    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(detail)
        self.status = status
        self.code = code


class TooMany(Rejected):
    """A request that is past a limit. The caller should wait for `wait_s` before trying again."""

    def __init__(self, code: str, detail: str, wait_s: float = 10) -> None:
        super().__init__(429, code, detail)
        self.wait_s = wait_s


class TryLater(Unavailable):
    """The service can't do this just now, for a reason that the caller may be told."""


class NoRoom(TryLater):
    """The service is too full to take anything new."""
