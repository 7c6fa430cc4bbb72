"""Rate limits, as token buckets in bounded memory."""

from time import monotonic

from msgspec import Struct

from services.platform.errors import TooMany

_KEYS_PER_GENERATION = 20_000


class Rate(Struct, frozen=True):
    per_s: float
    burst: int


class Buckets:
    """A token bucket for each key. A bucket is stored as the moment at which it will be full again."""

    def __init__(self, rate: Rate) -> None:
        self._token_s = 1 / rate.per_s
        self._burst_s = rate.burst / rate.per_s
        # Two generations bound the memory. A key is forgotten only if it is unused for a whole generation.
        self._young: dict[str, float] = {}
        self._old: dict[str, float] = {}

    def __len__(self) -> int:
        return len(self._young) + len(self._old)

    def take(self, key: str, now_s: float, tokens: int = 1, *, overdraw: bool = False) -> float:
        """Takes the tokens and returns 0, or else returns the seconds until they will be there.

        With `overdraw`, they are taken in either case.
        """
        full_at_s = self._young.get(key)
        if full_at_s is None:
            full_at_s = self._old.get(key, now_s)
            if len(self._young) == _KEYS_PER_GENERATION:
                self._old, self._young = self._young, {}
            self._young[key] = full_at_s
        full_at_s = (full_at_s if full_at_s > now_s else now_s) + tokens * self._token_s
        wait_s = full_at_s - now_s - self._burst_s
        if overdraw or wait_s <= 1e-6:
            self._young[key] = full_at_s
        return wait_s if wait_s > 1e-6 else 0


class RateLimit:
    """A rate for each player and one for each address, in this process. Spend it through a `Quota`."""

    def __init__(self, what: str, *, player: Rate, address: Rate) -> None:
        """`what` completes the refusal "Too many ...". A new limit also needs a row in docs/limits.md."""
        self.player, self.address = player, address
        self._what = what
        self._players, self._addresses = Buckets(player), Buckets(address)

    def charge_player(self, player: str, amount: int = 1) -> None:
        if wait_s := self._players.take(player, monotonic(), amount):
            raise TooMany("rate_limited", f"Too many {self._what}. Slow down.", wait_s)

    def charge_address(self, address: str, amount: int = 1) -> None:
        if wait_s := self._addresses.take(address, monotonic(), amount):
            raise TooMany("rate_limited", f"Too many {self._what} from your address. Slow down.", wait_s)

    def overdraw(self, player: str, address: str, amount: int) -> float:
        """Takes tokens even if that overdraws the buckets. Returns the seconds until both have recovered."""
        now_s = monotonic()
        return max(
            self._players.take(player, now_s, amount, overdraw=True),
            self._addresses.take(address, now_s, amount, overdraw=True),
        )
