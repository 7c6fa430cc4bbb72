"""Closes a socket when its login ends, and tells it when its player's wallet or account changes."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NoReturn

from engine.messages import UnknownVersion
from engine.wallet import Wallet
from events.redis.connection import Unavailable
from events.store import channels
from services.features.accounts import accounts, sessions, visits
from services.features.accounts.accounts import Account
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context
from services.platform.errors import NotFound
from services.platform.watch import Watch

_HUNG_UP = b"hung up"


class _PlayerWatch(Watch[tuple[Wallet, Account] | None]):
    """Watches a player's wallet and account. The same channel announces when one of their sockets closes."""

    rest_s = 0.0  # a ban or a revocation must take effect at once

    def __init__(self, context: Context, player: str) -> None:
        super().__init__(None, partial(_read, context, player))
        self.on_hang_up: list[Callable[[], None]] = []

    def hear(self, message: bytes | None) -> None:
        if message != _HUNG_UP:
            return self.refresh()
        for callback in self.on_hang_up:
            callback()
        return None


async def guard(
    context: Context,
    player: str,
    token: str,
    on_change: Callable[[Wallet, Account], None] = lambda *_: None,
    on_hang_up: Callable[[], None] = lambda: None,
) -> NoReturn:
    """Runs for as long as the token works, and then raises the reason why it doesn't."""
    stream, changed = WALLETS.stream(player), asyncio.Event()
    try:
        with context.watches.follow(stream.key, partial(_PlayerWatch, context, player), changed.set) as watch:
            watch.refresh()  # there may have been a change since the token was checked
            watch.on_hang_up.append(on_hang_up)
            try:
                while True:
                    try:
                        async with asyncio.timeout(visits.NOTE_EVERY_MS / 1000):
                            await changed.wait()
                    except TimeoutError:  # an open socket counts as a visit
                        with suppress(Unavailable):
                            await sessions.authenticate(context, token)
                        continue
                    changed.clear()
                    latest = watch.latest
                    if not latest or latest[0].banned or not sessions.is_open(token, *latest):
                        # Check with Redis, since the watch's value may be older than this token.
                        await sessions.authenticate(context, token)
                    else:
                        on_change(*latest)
            finally:
                watch.on_hang_up.remove(on_hang_up)
    finally:
        await channels.announce(context.database, stream.shard, stream.key, _HUNG_UP)


async def _read(context: Context, player: str) -> tuple[Wallet, Account] | None:
    with suppress(NotFound, UnknownVersion):
        return (await context.wallets.read(player)).state, await accounts.of(context, player).read()
    return None
