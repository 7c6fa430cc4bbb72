"""Charges what a request stores to its player and address."""

import asyncio

from engine.game import Aside, Move
from engine.messages import Command
from engine.table.commands import Close, Leave, RevealEntropy
from engine.tournament.commands import Cancel, Withdraw
from services.platform.commit import usage
from services.platform.limits.limits import Limits

_LONGEST_WAIT_S = 10


class Bill:
    """Is charged for each commit within the block.

    Only the first can be refused, so that no transfer is left half done. Moves have a budget of their own,
    so that nobody loses on time because their address has made many tables. They wait for it, for up
    to ten seconds, so a fast bot only slows down. A reveal has too little time to wait.
    """

    def __init__(
        self, limits: Limits, player: str | None, address: str, command: Command | None = None
    ) -> None:
        is_play = isinstance(command, Move | RevealEntropy) and not isinstance(command, Aside)
        self._allowance = limits.move_bytes if is_play else limits.other_bytes
        self._player, self._address = player, address
        self._is_free = not limits.on
        self._may_refuse = not isinstance(command, Leave | Close | RevealEntropy | Withdraw | Cancel)
        self._may_wait = is_play and self._may_refuse and not self._is_free

    async def wait_if_overdrawn(self) -> None:
        if not self._may_wait:
            return
        if (wait_s := self._allowance.overdraft_s(self._player, self._address)) <= _LONGEST_WAIT_S:
            self._may_refuse = False
            if wait_s:
                await asyncio.sleep(wait_s)

    def __enter__(self) -> None:
        self._token = usage.payer.set(None if self._is_free else self._pay)

    def __exit__(self, *_: object) -> None:
        usage.payer.reset(self._token)

    def _pay(self, size_bytes: int) -> None:
        pay = self._allowance.charge if self._may_refuse else self._allowance.overdraw
        pay(self._player, self._address, size_bytes)
        self._may_refuse = False
