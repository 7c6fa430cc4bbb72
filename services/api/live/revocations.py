"""Ends the sockets of a revoked token or a banned player, on whichever node that was done."""

import asyncio
from functools import partial

from engine.wallet import Wallet
from events.redis.connection import Unavailable
from services.actions.players import Unauthorized, admitted
from services.commit.wallets import WALLETS
from services.context import Context

_RETRY_S = 0.5


class Revocations:
    """Watches the wallets of the players who have sockets on this node."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._wakeups: dict[str, set[asyncio.Event]] = {}

    async def guard(self, player: Wallet) -> None:
        """Waits while the player's token is good, then raises. It reads only when the wallet changes."""
        channel, wakeup = WALLETS.stream(player.id).key, asyncio.Event()
        if player.id in self._wakeups:
            wakeup.set()  # the wallet may have changed since this token was checked
        else:
            self._wakeups[player.id] = set()
            self._context.feed.listen(channel, partial(self._wake, player.id))
        self._wakeups[player.id].add(wakeup)
        try:
            while admitted(await self._changed(player.id, wakeup)).token_hash == player.token_hash:
                pass
        finally:
            self._wakeups[player.id].remove(wakeup)
            if not self._wakeups[player.id]:
                del self._wakeups[player.id]
                self._context.feed.ignore(channel)
        raise Unauthorized("That token has been revoked.")

    def _wake(self, player: str, _: bytes | None) -> None:
        for wakeup in self._wakeups[player]:
            wakeup.set()

    async def _changed(self, player: str, wakeup: asyncio.Event) -> Wallet:
        await wakeup.wait()
        while True:
            wakeup.clear()
            try:
                return (await self._context.wallets.read(player)).state
            except Unavailable:
                await asyncio.sleep(_RETRY_S)
