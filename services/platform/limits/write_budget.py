"""Counts the bytes that a request stores against the write budgets of its player and its address."""

import asyncio

from engine.game import Aside, Move
from engine.messages import Command
from engine.table.commands import Close, Leave, RevealEntropy
from engine.tournament.commands import Cancel, Withdraw
from services.platform.commit import usage
from services.platform.limits.quota import Quota
from services.platform.limits.rates import Rate, RateLimit

_KB, _MB = 1000, 1_000_000
_LONGEST_WAIT_S = 10
_NEVER_REFUSED = (Leave, Close, RevealEntropy, Withdraw, Cancel)

# Moves have a budget of their own, so that nobody loses on time because their address has made many tables.
MOVE_BYTES = RateLimit("bytes of moves", player=Rate(30 * _KB, 20 * _MB), address=Rate(50 * _KB, 40 * _MB))
OTHER_BYTES = RateLimit(
    "bytes of players, tables and commands", player=Rate(10 * _KB, 6 * _MB), address=Rate(15 * _KB, 16 * _MB)
)


class Bill:
    """Counts its block's commits against a write budget. It refuses only the first, so transfers finish."""

    def __init__(self, quota: Quota, player: str | None, command: Command | None = None) -> None:
        is_play = isinstance(command, (Move, RevealEntropy)) and not isinstance(command, Aside)
        self._limit = MOVE_BYTES if is_play else OTHER_BYTES
        self._quota, self._player = quota, player or quota.address
        self._may_refuse = not isinstance(command, _NEVER_REFUSED)

    async def wait_if_overdrawn(self) -> None:
        """Makes a move that is over budget wait up to ten seconds, so that a fast bot only slows down."""
        if self._limit is MOVE_BYTES and self._may_refuse and self._quota.is_limited:
            wait_s = self._limit.overdraw(self._player, self._quota.address, 0)
            self._may_refuse = wait_s > _LONGEST_WAIT_S
            if 0 < wait_s <= _LONGEST_WAIT_S:
                await asyncio.sleep(wait_s)

    def __enter__(self) -> None:
        self._token = usage.payer.set(self._pay if self._quota.is_limited else None)

    def __exit__(self, *_: object) -> None:
        usage.payer.reset(self._token)

    def _pay(self, size_bytes: int) -> None:
        if self._may_refuse:
            self._quota.charge(self._limit, self._player, size_bytes)
            self._may_refuse = False
        else:
            self._limit.overdraw(self._player, self._quota.address, size_bytes)
