"""How much one player, or one address, may ask of this node. docs/limits.md states the same numbers."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from msgspec import Struct

from services.api.http.problems import TooMany

OPEN_TABLES_PER_PLAYER = 100
SOCKETS_PER_PLAYER = 200
SOCKETS_PER_ADDRESS = 2000

_KEYS_PER_GENERATION = 20_000


class Rate(Struct, frozen=True):
    per_s: int
    burst: int


class Buckets:
    """A token bucket for each key. All that is kept of one is the moment at which it is full again."""

    def __init__(self, what: str, rate: Rate) -> None:
        self._what = what
        self._token_s = 1 / rate.per_s
        self._burst_s = rate.burst / rate.per_s
        # Two generations bound the memory. Only a key that sat out a whole one is forgotten.
        self._young: dict[str, float] = {}
        self._old: dict[str, float] = {}

    def __len__(self) -> int:
        return len(self._young) + len(self._old)

    def take(self, key: str, now_s: float) -> None:
        full_at_s = self._young.get(key)
        if full_at_s is None:
            full_at_s = self._old.get(key, now_s)
            if len(self._young) == _KEYS_PER_GENERATION:
                self._old, self._young = self._young, {}
            self._young[key] = full_at_s
        full_at_s = (full_at_s if full_at_s > now_s else now_s) + self._token_s
        if (wait_s := full_at_s - now_s - self._burst_s) > 1e-6:
            raise TooMany("rate_limited", f"Too many {self._what}. Slow down.", wait_s)
        self._young[key] = full_at_s


class Allowance:
    """A rate for each player, and one for each address. An address's spectators count as one player."""

    def __init__(self, what: str, on: bool, *, player: Rate, address: Rate) -> None:
        self._on = on
        self._players = Buckets(what, player)
        self._addresses = Buckets(f"{what} from your address", address)

    def charge(self, player: str | None, address: str) -> None:
        """Spends one request of the player's allowance and of their address's.

        The player's goes first, so that one who floods doesn't use up what their neighbours share.
        """
        if self._on:
            now_s = monotonic()
            self._players.take(player or address, now_s)
            self._addresses.take(address, now_s)

    def charge_address(self, address: str) -> None:
        if self._on:
            self._addresses.take(address, monotonic())

    def charge_player(self, player: str) -> None:
        if self._on:
            self._players.take(player, monotonic())


class Limits:
    def __init__(self, on: bool) -> None:
        self.requests = Allowance("requests", on, player=Rate(600, 1500), address=Rate(3000, 6000))
        self.pages = Allowance("files", on, player=Rate(500, 10_000), address=Rate(500, 10_000))
        self.frames = Allowance("frames", on, player=Rate(1000, 2000), address=Rate(10_000, 20_000))
        self.registrations = Allowance("new players", on, player=Rate(10, 600), address=Rate(10, 600))
        self.new_tables = Allowance("new tables", on, player=Rate(5, 200), address=Rate(20, 1000))
        self.audits = Allowance("exports and verifications", on, player=Rate(10, 200), address=Rate(30, 600))
        self.open_tables = OPEN_TABLES_PER_PLAYER if on else None
        self._on = on
        self._sockets: Counter[str] = Counter()

    @contextmanager
    def socket(self, key: str | None, most: int) -> Iterator[None]:
        """Counts a socket or a long poll against a player or an address, until the block ends."""
        if key is None or not self._on:
            yield
            return
        if self._sockets[key] >= most:
            raise TooMany("too_many_sockets", f"{most} sockets and long polls are open already. Close one.")
        self._sockets[key] += 1
        try:
            yield
        finally:
            self._sockets[key] -= 1
            if not self._sockets[key]:
                del self._sockets[key]
