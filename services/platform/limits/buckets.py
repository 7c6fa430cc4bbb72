"""Token buckets, in bounded memory."""

from msgspec import Struct

_KEYS_PER_GENERATION = 20_000


class Rate(Struct, frozen=True):
    per_s: int
    burst: int


class Buckets:
    """A token bucket for each key. All that is kept of one is the moment at which it is full again."""

    def __init__(self, rate: Rate) -> None:
        self._token_s = 1 / rate.per_s
        self._burst_s = rate.burst / rate.per_s
        # Two generations bound the memory. Only a key that sat out a whole one is forgotten.
        self._young: dict[str, float] = {}
        self._old: dict[str, float] = {}

    def __len__(self) -> int:
        return len(self._young) + len(self._old)

    def take(self, key: str, now_s: float, tokens: int = 1, *, overdraw: bool = False) -> float:
        """Gives 0 if the tokens were there, or else the seconds until they will be.

        Then none are taken, unless `overdraw`.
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
