"""One player's feed: their turns and deals at all tables, and their challenges, seek and tournaments."""

import asyncio
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, ExitStack, suppress
from functools import partial
from typing import Generic, TypeVar

from msgspec.structs import replace

from engine.messages import UnknownVersion
from engine.table import Table
from engine.tournament import Tournament
from engine.wallet import Wallet
from events.redis.connection import Unavailable
from events.store.batches import all_of
from events.store.omissions import Omissions
from services.features.accounts.accounts import Account
from services.features.matchmaking import challenges, seeks
from services.features.matchmaking.challenges import Challenge
from services.features.matchmaking.seeks import Seek
from services.features.tables.live.frames import Entered, Feed, Heartbeat, Lock, NextDeal, Turn
from services.features.tables.live.subscription import Subscription
from services.features.tables.live.subscriptions import QUIET_S, Subscriptions
from services.platform.commit.loading import NotFound
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context
from services.platform.http.json_io import encode
from services.platform.limits.fair_share import Job
from services.platform.sockets.socket import Socket
from services.platform.watch import SharedRead, SharedReads

Followed = TypeVar("Followed")

MOST_TABLES = 200

_REST_S = 0.5  # between two frames. Whoever plays faster than this is looking at their table
_RENEW_SEEK_S = seeks.GONE_AFTER_MS / 4000
_RETRY_PARTIAL_S = (
    5.0  # every feed may be partial at once, and their retries mustn't slow the shards that are up
)


def shared_tournaments(context: Context) -> SharedReads[Tournament]:
    async def read(id: str) -> Tournament:
        return (await context.tournaments.read(id)).state

    return SharedReads(context.feed, lambda id: TOURNAMENTS.stream(id).key, read)


class _Following(Generic[Followed]):
    """Subscriptions by id, each of which can be ended alone."""

    def __init__(self) -> None:
        self.by_id: dict[str, Followed] = {}
        self._ends: dict[str, ExitStack] = {}

    def add(self, id: str, subscribing: AbstractContextManager[Followed]) -> None:
        self.by_id[id] = self._ends.setdefault(id, ExitStack()).enter_context(subscribing)

    def keep_only(self, ids: Collection[str]) -> list[str]:
        """Gives those that it lacks."""
        for id in self.by_id.keys() - ids:
            del self.by_id[id]
            self._ends.pop(id).close()
        return [id for id in ids if id not in self.by_id]


class PlayerFeed:
    """What one socket is told. Use it in a `with` block, which ends its subscriptions."""

    def __init__(
        self,
        context: Context,
        subscriptions: Subscriptions,
        tournaments: SharedReads[Tournament],
        wallet: Wallet,
        shown: str | None,
    ) -> None:
        self._context, self._subscriptions, self._shared_tournaments = context, subscriptions, tournaments
        self._wallet, self._shown = wallet, shown
        self._seats: list[str] = []
        self._tables = _Following[Subscription]()
        self._tournaments = _Following[SharedRead[Tournament]]()
        self._challenges: list[Challenge] = []
        self._seek: Seek | None = None
        self._wakeup = asyncio.Event()
        self._refresh_was_partial = False
        self._hang_ups = 0
        self._is_partial = asyncio.Event()

    def __enter__(self) -> "PlayerFeed":
        return self

    def __exit__(self, *_: object) -> None:
        self._tables.keep_only(())
        self._tournaments.keep_only(())

    async def refresh(self, wallet: Wallet, _: Account | None = None) -> None:
        omissions = Omissions(self._context.database)
        self._challenges = await challenges.of_player(self._context, wallet.id, omissions)
        with omissions:
            self._seek = await seeks.renew(self._context, wallet.id)
        self._wallet, self._seats = wallet, wallet.tables[:MOST_TABLES]
        for id in self._tournaments.keep_only(wallet.tournaments):
            with omissions, suppress(NotFound, UnknownVersion):  # read here, so that the next feed has it
                first = (await self._context.tournaments.read(id)).state
                self._tournaments.add(id, self._shared_tournaments.follow(id, self._wakeup, first))
        self._refresh_was_partial = omissions.any
        self._wakeup.set()

    def count_hang_up(self) -> None:
        self._hang_ups += 1
        self._wakeup.set()

    async def retry_while_partial(self, ask_for_refresh: Callable[[], None]) -> None:
        """Asks every few seconds while the feed is partial, since nothing announces a shard's return."""
        while True:
            await self._is_partial.wait()
            await asyncio.sleep(_RETRY_PARTIAL_S)
            ask_for_refresh()

    async def follow(self, socket: Socket) -> None:
        """Sends the feed, and again whenever it changes, until cancelled."""
        loop, shard = asyncio.get_running_loop(), WALLETS.stream(self._wallet.id).shard
        sent, beat_at = None, 0.0
        while True:
            await self._wait(beat_at)
            try:
                feed = await self._read(socket, now := self._context.clock.now(shard))
            except Unavailable:
                self._wakeup.set()
            else:
                if feed != sent:
                    await socket.deliver(encode(replace(feed, now=now)))
                    sent, beat_at = feed, loop.time() + QUIET_S
                elif loop.time() >= beat_at - _REST_S:
                    await socket.deliver(encode(Heartbeat(self._wallet.seq, now)))
                    beat_at = loop.time() + QUIET_S
            await asyncio.sleep(_REST_S)

    async def _wait(self, until: float) -> None:
        if not self._wakeup.is_set():
            loop = asyncio.get_running_loop()
            timer = loop.call_at(
                min(until, loop.time() + _RENEW_SEEK_S) if self._is_seeking else until, self._wakeup.set
            )
            await self._wakeup.wait()
            timer.cancel()
        self._wakeup.clear()

    @property
    def _is_seeking(self) -> bool:
        return self._seek is not None and self._seek.status in ("waiting", "paired")

    async def _read(self, socket: Socket, now: int) -> Feed:
        player, omissions = self._wallet.id, Omissions(self._context.database)
        if self._is_seeking:
            with omissions:
                self._seek = await seeks.renew(self._context, player)
        entered = [_entered(player, one.latest) for one in self._tournaments.by_id.values() if one.latest]
        tables = [*self._seats, *(one.table for one in entered if one.table)]
        if new := self._tables.keep_only([table for table in tables if table != self._shown]):
            with Job(socket.share):
                await all_of(new, partial(self._observe, omissions))
        turns = [_turn(player, one.latest.state) for one in self._tables.by_id.values()]
        deals = [_next_deal(player, one.latest) for one in self._tables.by_id.values()]
        current = [challenge for challenge in self._challenges if challenge.expires_at > now]
        if is_partial := self._refresh_was_partial or omissions.any:
            self._is_partial.set()
        else:
            self._is_partial.clear()
        return Feed(
            0,
            list(filter(None, turns)),
            tables,
            current,
            self._seek,
            entered,
            is_partial,
            tuple(filter(None, deals)),
            self._hang_ups,
        )

    async def _observe(self, omissions: Omissions, table_id: str) -> None:
        with omissions, suppress(NotFound, UnknownVersion):  # one table mustn't hide the player's other turns
            latest = await self._context.tables.read(table_id)
            self._tables.add(table_id, self._subscriptions.observe(latest, self._wakeup.set))


def _entered(player: str, state: Tournament) -> Entered:
    return Entered(state.id, state.terms.name or "", state.status, len(state.rounds), state.table_of(player))


def _next_deal(player: str, latest: StateAt[Table]) -> NextDeal | None:
    """A seat that has committed is left out during play, so that it adds nothing to those frames.

    Between games it is listed, since the device that holds the secret may have gone.
    """
    table, seat = latest.state, latest.state.seat_of(player)
    if seat is None or table.pause:
        return None
    number = table.game.number if table.game else 0
    if table.lock and (awaited := table.lock.awaited.get(seat.seat)):
        return NextDeal(table.id, number, awaited, Lock(table.lock.seq, latest.head.seq, latest.head.hash))
    if seat.seat in table.departures or (seat.commitment and table.status == "playing"):
        return None
    return NextDeal(table.id, number, seat.commitment or None, None)


def _turn(player: str, table: Table) -> Turn | None:
    game, seat = table.game, table.seat_of(player)
    if not (game and seat and (clock := game.clocks.get(seat.seat))):
        return None
    return Turn(
        table.id, table.settings.name or "", table.settings.game, game.turns[seat.seat], clock.deadline
    )
