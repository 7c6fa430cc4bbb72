"""What one caller may use of this node. Each request and each socket has a `Quota`."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from services.platform.errors import TooMany
from services.platform.limits.fair_share import Share
from services.platform.limits.rates import Rate, RateLimit

SOCKETS_PER_PLAYER = 200
SOCKETS_PER_ADDRESS = 2000
REQUESTS = RateLimit("requests", player=Rate(600, 1500), address=Rate(3000, 6000))
FRAMES = RateLimit("frames", player=Rate(1000, 2000), address=Rate(10_000, 20_000))

_sockets: Counter[str] = Counter()


class Quota:
    """Applies the limits to a caller at one address. With no `share`, limits are off."""

    __slots__ = ("address", "is_limited", "share")

    def __init__(self, address: str, share: Share | None) -> None:
        self.address, self.share = address, share
        self.is_limited = share is not None

    async def wait_to_start(self) -> None:
        """Waits for a round of the event loop in which this address may begin another request or frame."""
        if self.share:
            await self.share.starts.take_one()

    def charge(self, limit: RateLimit, player: str | None, amount: int = 1) -> None:
        """Takes from the player's rate limit and the address's. An address's spectators count as one player.

        The player's is spent first, so that one who floods doesn't use up what their neighbours share.
        """
        if self.is_limited:
            limit.charge_player(player or self.address, amount)
            limit.charge_address(self.address, amount)

    def charge_address(self, limit: RateLimit) -> None:
        if self.is_limited:
            limit.charge_address(self.address)

    @contextmanager
    def counting_socket(self, owner: str | None, most: int) -> Iterator[None]:
        """Counts a socket or a long poll against a player or an address, until the block ends."""
        if owner is None or not self.is_limited:
            yield
            return
        if _sockets[owner] >= most:
            raise TooMany("too_many_sockets", f"{most} sockets and long polls are open already. Close one.")
        _sockets[owner] += 1
        try:
            yield
        finally:
            _sockets[owner] -= 1
            if not _sockets[owner]:
                del _sockets[owner]
