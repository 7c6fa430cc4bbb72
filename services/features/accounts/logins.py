"""Tells sockets when their player's wallet or account changes, or another of their sockets closes."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NoReturn

from engine.wallet import Wallet
from events.redis.connection import Unavailable
from events.store import channels
from services.features.accounts import accounts, sessions
from services.features.accounts.accounts import Account
from services.features.accounts.sessions import Unauthorized
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context
from services.platform.limits.fair_share import Job, Share

OnChange = Callable[[Wallet, Account], Awaitable[None]]

_RETRY_S = 0.5
_HUNG_UP = b"hung up"


class Logins:
    """Watches the players who have sockets on this node."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._wakeups: dict[str, dict[asyncio.Event, Callable[[], None]]] = {}
        """By player: what wakes each socket's guard, and what to call when another socket hangs up."""

    async def guard(
        self,
        player: str,
        token: str,
        share: Share | None,
        on_change: OnChange | None,
        on_hang_up: Callable[[], None] = lambda: None,
    ) -> NoReturn:
        """Waits while the token is good, then raises. It reads only when something is announced."""
        wallet, wakeup = WALLETS.stream(player), asyncio.Event()
        if player in self._wakeups:
            wakeup.set()  # there may have been a change since this token was checked
        else:
            self._wakeups[player] = {}
            self._context.feed.listen(wallet.key, partial(self._wake, player))
        self._wakeups[player][wakeup] = on_hang_up
        try:
            while True:
                await wakeup.wait()
                wakeup.clear()
                try:
                    if share:
                        await share.begin()
                    with Job(share):
                        await self._check(player, token, on_change)
                except Unavailable:
                    await asyncio.sleep(_RETRY_S)
                    wakeup.set()
        finally:
            del self._wakeups[player][wakeup]
            if not self._wakeups[player]:
                del self._wakeups[player]
                self._context.feed.ignore(wallet.key)
            await channels.announce(self._context.database, wallet.shard, wallet.key, _HUNG_UP)

    def look_again(self, player: str) -> None:
        """Has this node's sockets for a player check their login, as if a change had been announced."""
        if player in self._wakeups:
            self._wake(player, None)

    def _wake(self, player: str, message: bytes | None) -> None:
        for wakeup, on_hang_up in self._wakeups[player].items():
            if message == _HUNG_UP:
                on_hang_up()
            else:
                wakeup.set()

    async def _check(self, player: str, token: str, on_change: OnChange | None) -> None:
        wallet = sessions.admitted((await self._context.wallets.read(player)).state)
        account = await accounts.of(self._context, player).read()
        if not sessions.is_open(token, wallet, account):
            raise Unauthorized("That token has been revoked.")
        if on_change:
            await on_change(wallet, account)
