"""One player's feed: what their tables want of them, and their challenges, seek, tournaments and notices."""

import asyncio
from collections.abc import Collection
from contextlib import AbstractContextManager, ExitStack, suppress
from functools import partial
from math import inf
from time import monotonic
from typing import Generic

from msgspec.structs import replace

from engine.messages import UnknownVersion
from engine.table import Table
from engine.tournament import Tournament
from engine.wallet import Wallet
from events.redis.connection import Unavailable
from events.redis.database import Damaged
from events.store.batches import for_each
from events.store.omissions import Omissions
from services.features.inbox import waiting
from services.features.inbox.frames import Feed
from services.features.matchmaking import challenges, seeks
from services.features.matchmaking.challenges import Challenge
from services.features.matchmaking.seek_store import Seek
from services.features.notices import announcements, notices
from services.features.notices.announcements import Announcement
from services.features.tables import views
from services.features.tables.live import table_watch
from services.platform.commit.stream_type import State, StateAt
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context
from services.platform.errors import NotFound
from services.platform.http.json_io import encode
from services.platform.limits.fair_share import Job
from services.platform.sockets.socket import Heartbeat, Socket
from services.platform.watch import Watch

MOST_TABLES = 200
_REST_S = 0.5  # the least time between two frames. A player who moves faster is watching the table anyway
_RENEW_SEEK_S = seeks.GONE_AFTER_MS / 4000
_RETRY_PARTIAL_S = 5.0  # every feed may be partial at once, and retries mustn't slow the shards that are up


class _Following(Generic[State]):
    """A set of watches by id. Each can be stopped separately."""

    def __init__(self) -> None:
        self._by_id: dict[str, tuple[Watch[StateAt[State]], ExitStack]] = {}

    def latest(self) -> list[StateAt[State]]:
        return [watch.latest for watch, _ in self._by_id.values()]

    def add(self, id: str, following: AbstractContextManager[Watch[StateAt[State]]]) -> None:
        stack = ExitStack()
        self._by_id[id] = stack.enter_context(following), stack

    def keep_only(self, ids: Collection[str]) -> list[str]:
        """Stops following all but these ids. Returns those that aren't followed yet."""
        for id in self._by_id.keys() - ids:
            self._by_id.pop(id)[1].close()
        return [id for id in dict.fromkeys(ids) if id not in self._by_id]


class PlayerFeed:
    """The feed of one socket. It omits the turns and deals of `shown`, the table that the client displays."""

    def __init__(self, context: Context, wallet: Wallet, shown: str | None) -> None:
        self._context, self._wallet, self._shown = context, wallet, shown
        self._tables, self._tournaments = _Following[Table](), _Following[Tournament]()
        self._challenges: list[Challenge] = []
        self._seek: Seek | None = None
        self._unread = self._hang_ups = 0
        self._announcements: Watch[list[Announcement]] | None = None
        self._announcement_read: int | None = None
        """The id of the latest announcement that the player has read. It is fetched only if there are any."""
        self._watches = ExitStack()
        self._dealer_at: list[str] = []
        """The tables that have lately asked the player for a ruling."""
        self._reread_at_s = 0.0
        """When the notices, the challenges and the seek must next be read."""
        self._is_partial = False
        self._wakeup = asyncio.Event()

    def on_player_change(self, wallet: Wallet, _: object) -> None:
        self._wallet, self._reread_at_s = wallet, 0.0
        self._wakeup.set()

    def on_hang_up(self) -> None:
        self._hang_ups += 1
        self._wakeup.set()

    async def run(self, socket: Socket) -> None:
        """Sends the feed, and again whenever it changes, until cancelled."""
        shard, sent, beat_at_s = WALLETS.stream(self._wallet.id).shard, None, 0.0
        try:
            while True:
                self._wakeup.clear()
                try:
                    with Job(socket.quota.share):
                        feed = await self._read(self._context.clock.now(shard))
                except Unavailable:
                    self._reread_at_s = 0.0
                else:
                    if feed != sent or monotonic() >= beat_at_s - _REST_S:
                        now = self._context.clock.now(shard)
                        frame = Heartbeat(self._wallet.seq, now) if feed == sent else replace(feed, now=now)
                        await socket.deliver(encode(frame))
                        sent, beat_at_s = feed, monotonic() + table_watch.QUIET_S
                await asyncio.sleep(_REST_S)
                await self._wait(min(beat_at_s, self._reread_at_s) - monotonic())
        finally:
            self._watches.close()
            self._tables.keep_only(())
            self._tournaments.keep_only(())

    async def _wait(self, most_s: float) -> None:
        if not self._wakeup.is_set():
            with suppress(TimeoutError):
                async with asyncio.timeout(most_s):
                    await self._wakeup.wait()

    async def _read(self, now: int) -> Feed:
        wallet, omissions = self._wallet, Omissions(self._context.database)
        if monotonic() >= self._reread_at_s:
            self._reread_at_s, self._is_partial = inf, False
            await self._read_documents(omissions)
        await for_each(
            self._tournaments.keep_only(wallet.tournaments), partial(self._follow_tournament, omissions)
        )
        entered = [waiting.entered(wallet.id, one.state) for one in self._tournaments.latest()]
        tables = [*wallet.tables[:MOST_TABLES], *(one.table for one in entered if one.table)]
        await for_each(
            self._tables.keep_only([id for id in (*tables, *self._dealer_at) if id != self._shown]),
            partial(self._follow_table, omissions),
        )
        if omissions.any:  # nothing announces a shard's return, so the feed must ask again
            self._reread_at_s, self._is_partial = min(self._reread_at_s, monotonic() + _RETRY_PARTIAL_S), True
        named = [(one.state, await views.name_of(self._context, one.state)) for one in self._tables.latest()]
        return Feed(
            now=0,
            turns=[found for table in named if (found := waiting.turn(wallet.id, *table))],
            tables=tables,
            challenges=[challenge for challenge in self._challenges if challenge.expires_at > now],
            seek=self._seek,
            tournaments=entered,
            rematches=[ready for table in named if (ready := waiting.rematch(wallet.id, *table))],
            questions=[asked for table in named if (asked := waiting.question(wallet.id, *table))],
            balance=wallet.balance,
            unread=self._unread + await self._unread_announcements(now),
            partial=self._is_partial,
            deals=tuple(deal for one in self._tables.latest() if (deal := waiting.next_deal(wallet.id, one))),
            hang_ups=self._hang_ups,
        )

    async def _read_documents(self, omissions: Omissions) -> None:
        kept = await notices.read(self._context, self._wallet.id)
        self._unread = sum(not one.is_read for one in kept)
        self._announcement_read = None
        if self._announcements is None:
            await self._follow_announcements(omissions)
        self._dealer_at = [one.news.table for one in kept if one.news.kind == "question"]
        self._challenges = await challenges.of_player(self._context, self._wallet.id, omissions)
        with omissions:
            self._seek = await seeks.renew(self._context, self._wallet.id)
        if self._seek and self._seek.status in ("waiting", "paired"):  # renew the seek, or it expires
            self._reread_at_s = min(self._reread_at_s, monotonic() + _RENEW_SEEK_S)

    async def _follow_announcements(self, omissions: Omissions) -> None:
        with omissions:
            read = partial(announcements.read, self._context)
            make = partial(Watch[list[Announcement]], await read(), read)
            self._announcements = self._watches.enter_context(
                self._context.watches.follow(announcements.KEY.text, make, self._wakeup.set)
            )

    async def _unread_announcements(self, now: int) -> int:
        latest = self._announcements.latest if self._announcements else ()
        if not (found := announcements.addressed_to(self._wallet, latest, now)):
            return 0
        if (through := self._announcement_read) is None:
            through = self._announcement_read = await announcements.read_through(
                self._context, self._wallet.id
            )
        return sum(one.id > through for one in found)

    async def _follow_tournament(self, omissions: Omissions, id: str) -> None:
        with omissions, suppress(NotFound, UnknownVersion, Damaged):
            read = partial(self._context.tournaments.read, id)
            make = partial(Watch[StateAt[Tournament]], await read(), read)
            self._tournaments.add(
                id, self._context.watches.follow(TOURNAMENTS.stream(id).key, make, self._wakeup.set)
            )

    async def _follow_table(self, omissions: Omissions, id: str) -> None:
        # One table mustn't hide the player's other turns.
        with omissions, suppress(NotFound, UnknownVersion, Damaged):
            latest = await self._context.tables.read(id)
            self._tables.add(id, table_watch.follow(self._context, latest, self._wakeup.set))
