"""Ends the sockets of a token that has been revoked, on whichever node that was done."""

import asyncio
from functools import partial

from engine.wallet import Wallet
from events.link import Unavailable
from services.house import House
from services.journal.wallets import WALLETS
from services.players import Unauthorized

_RETRY_S = 0.5


class Logins:
    def __init__(self, house: House) -> None:
        self._house = house
        self._bells: dict[str, set[asyncio.Event]] = {}

    async def guard(self, player: Wallet) -> None:
        """Waits while the player's token is good, then raises. It reads only when the wallet changes."""
        channel, bell = WALLETS.stream(player.id).key, asyncio.Event()
        if player.id in self._bells:
            bell.set()  # news may have come since this token was checked
        else:
            self._bells[player.id] = set()
            self._house.feed.listen(channel, partial(self._ring, player.id))
        self._bells[player.id].add(bell)
        try:
            while await self._next_token_hash(player.id, bell) == player.token_hash:
                pass
        finally:
            self._bells[player.id].remove(bell)
            if not self._bells[player.id]:
                del self._bells[player.id]
                self._house.feed.ignore(channel)
        raise Unauthorized("That token has been revoked.")

    def _ring(self, player: str, _: bytes | None) -> None:
        for bell in self._bells[player]:
            bell.set()

    async def _next_token_hash(self, player: str, bell: asyncio.Event) -> str | None:
        await bell.wait()
        while True:
            bell.clear()
            try:
                return (await self._house.wallets.read(player)).state.token_hash
            except Unavailable:
                await asyncio.sleep(_RETRY_S)
