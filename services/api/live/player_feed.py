"""One player's feed: their turns at all tables, and their challenges."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack, suppress

from engine.messages import UnknownVersion
from engine.table import Table
from engine.wallet import Wallet
from services.actions import challenges
from services.actions.accounts import Account
from services.actions.challenges import Challenge
from services.api.http.json_io import encode
from services.api.live.frames import Feed, Heartbeat, Turn
from services.api.live.socket import Socket
from services.api.live.subscription import Subscription
from services.api.live.subscriptions import QUIET_S, Subscriptions
from services.commit.loading import NotFound
from services.commit.wallets import WALLETS
from services.context import Context
from services.runtime.batches import all_of

MOST_TABLES = 200

_REST_S = 0.5  # between two frames. Whoever plays faster than this is looking at their table


class PlayerFeed:
    """What one socket is told. Use it in a `with` block, which ends its subscriptions."""

    def __init__(
        self, context: Context, subscriptions: Subscriptions, wallet: Wallet, shown: str | None
    ) -> None:
        self._context = context
        self._subscriptions = subscriptions
        self._wallet = wallet
        self._shown = shown
        self._tables: dict[str, tuple[Subscription, Callable[[], None]]] = {}
        self._challenges: list[Challenge] = []
        self._wakeup = asyncio.Event()

    def __enter__(self) -> "PlayerFeed":
        return self

    def __exit__(self, *_: object) -> None:
        for _subscription, stop in self._tables.values():
            stop()

    async def refresh(self, wallet: Wallet, _: Account | None = None) -> None:
        wanted = set([table for table in wallet.tables if table != self._shown][:MOST_TABLES])
        for table_id in self._tables.keys() - wanted:
            self._tables.pop(table_id)[1]()
        await all_of(wanted - self._tables.keys(), self._observe)
        self._wallet, self._challenges = wallet, await challenges.of_player(self._context, wallet.id)
        self._wakeup.set()

    async def follow(self, socket: Socket) -> None:
        """Sends the feed, and again whenever it changes, until cancelled."""
        loop, sent = asyncio.get_running_loop(), None
        shard = WALLETS.stream(self._wallet.id).shard
        beat_at = 0.0
        while True:
            with suppress(TimeoutError):
                if not self._wakeup.is_set():
                    async with asyncio.timeout_at(beat_at):
                        await self._wakeup.wait()
            self._wakeup.clear()
            now = self._context.clock.now(shard)
            if (parts := self._parts(now)) != sent:
                await socket.deliver(encode(Feed(now, *parts)))
                sent, beat_at = parts, loop.time() + QUIET_S
            elif loop.time() >= beat_at - _REST_S:
                await socket.deliver(encode(Heartbeat(self._wallet.seq, now)))
                beat_at = loop.time() + QUIET_S
            await asyncio.sleep(_REST_S)

    async def _observe(self, table_id: str) -> None:
        with suppress(NotFound, UnknownVersion):  # one table's fault mustn't hide the player's other turns
            latest, observing = await self._context.tables.read(table_id), ExitStack()
            subscription = observing.enter_context(self._subscriptions.observe(latest, self._wakeup.set))
            self._tables[table_id] = subscription, observing.close

    def _parts(self, now: int) -> tuple[list[Turn], list[str], list[Challenge]]:
        turns = (
            _turn(self._wallet.id, subscription.latest.state) for subscription, _ in self._tables.values()
        )
        current = [challenge for challenge in self._challenges if challenge.expires_at > now]
        return list(filter(None, turns)), self._wallet.tables[:MOST_TABLES], current


def _turn(player: str, table: Table) -> Turn | None:
    game, seat = table.game, table.seat_of(player)
    if not (game and seat and (clock := game.clocks.get(seat.seat))):
        return None
    return Turn(
        table.id, table.settings.name or "", table.settings.game, game.turns[seat.seat], clock.deadline
    )
