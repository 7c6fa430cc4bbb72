"""How much one player, or one address, may ask of this node. docs/limits.md states the same numbers."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from weakref import WeakValueDictionary

from services.platform.http.problems import TooMany
from services.platform.limits.buckets import Buckets, Rate
from services.platform.limits.fair_share import Share

OPEN_TABLES_PER_PLAYER = 100
SOCKETS_PER_PLAYER = 200
SOCKETS_PER_ADDRESS = 2000

_KB, _MB = 1000, 1_000_000


class Allowance:
    """A rate for each player, and one for each address. An address's spectators count as one player."""

    def __init__(self, what: str, on: bool, *, player: Rate, address: Rate) -> None:
        self.player, self.address = player, address
        self._what = what
        self._on = on
        self._players, self._addresses = Buckets(player), Buckets(address)

    def charge(self, player: str | None, address: str, amount: int = 1) -> None:
        """Spends some of the player's allowance and of their address's.

        The player's goes first, so that one who floods doesn't use up what their neighbours share.
        """
        self.charge_player(player or address, amount)
        self.charge_address(address, amount)

    def charge_address(self, address: str, amount: int = 1) -> None:
        if self._on and (wait_s := self._addresses.take(address, monotonic(), amount)):
            raise TooMany("rate_limited", f"Too many {self._what} from your address. Slow down.", wait_s)

    def charge_player(self, player: str, amount: int = 1) -> None:
        if self._on and (wait_s := self._players.take(player, monotonic(), amount)):
            raise TooMany("rate_limited", f"Too many {self._what}. Slow down.", wait_s)

    def overdraft_s(self, player: str | None, address: str) -> float:
        """How long until what was overdrawn is paid for."""
        now_s = monotonic()
        return max(self._players.take(player or address, now_s, 0), self._addresses.take(address, now_s, 0))

    def overdraw(self, player: str | None, address: str, amount: int) -> None:
        """Spends what can't be refused. The next that can be waits until it is paid for."""
        if self._on:
            self._players.take(player or address, monotonic(), amount, overdraw=True)
            self._addresses.take(address, monotonic(), amount, overdraw=True)


class Limits:
    def __init__(self, on: bool) -> None:
        self.on = on
        self.requests = Allowance("requests", on, player=Rate(600, 1500), address=Rate(3000, 6000))
        self.pages = Allowance("files", on, player=Rate(500, 10_000), address=Rate(500, 10_000))
        self.frames = Allowance("frames", on, player=Rate(1000, 2000), address=Rate(10_000, 20_000))
        self.registrations = Allowance("new players", on, player=Rate(10, 600), address=Rate(10, 600))
        self.sign_ins = Allowance("sign-ins", on, player=Rate(1, 20), address=Rate(5, 200))
        self.messages = Allowance("messages", on, player=Rate(1, 20), address=Rate(20, 400))
        self.challenges = Allowance("challenges", on, player=Rate(1, 50), address=Rate(10, 400))
        self.moderation = Allowance(
            "mutes, reports and deletions", on, player=Rate(2, 200), address=Rate(10, 400)
        )
        self.new_tables = Allowance("new tables", on, player=Rate(5, 200), address=Rate(20, 1000))
        self.audits = Allowance("exports and verifications", on, player=Rate(10, 200), address=Rate(30, 600))
        self.move_bytes = Allowance(
            "bytes of moves", on, player=Rate(30 * _KB, 20 * _MB), address=Rate(50 * _KB, 40 * _MB)
        )
        self.other_bytes = Allowance(
            "bytes of players, tables and commands",
            on,
            player=Rate(10 * _KB, 6 * _MB),
            address=Rate(15 * _KB, 16 * _MB),
        )
        self.open_tables = OPEN_TABLES_PER_PLAYER if on else None
        self._sockets: Counter[str] = Counter()
        self._shares: WeakValueDictionary[str, Share] = WeakValueDictionary()

    def share(self, address: str) -> Share | None:
        """An address's share of this node's time. It lasts for as long as something holds it."""
        if not self.on:
            return None
        return self._shares.get(address) or self._shares.setdefault(address, Share())

    @contextmanager
    def socket(self, key: str | None, most: int) -> Iterator[None]:
        """Counts a socket or a long poll against a player or an address, until the block ends."""
        if key is None or not self.on:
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
