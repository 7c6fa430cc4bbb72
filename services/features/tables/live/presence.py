"""Who is at each table, across nodes. Nothing is stored: nodes tell each other, on a channel."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import Context as TaskContext
from time import monotonic

from msgspec import Struct, json

from events.store import channels
from services.features.tables.live.frames import Presence
from services.features.tables.live.subscription import Subscription
from services.platform.context import Context
from services.platform.http.json_io import encode
from services.platform.sockets.socket import Socket

_SETTLE_S = 0.3  # so that a crowd's arrival is one change
_REPEAT_S = 10.0
_FORGOTTEN_S = 25.0  # a node that dies can't say so


class _Attendance(Struct, frozen=True):
    """Who is at a table through one node."""

    node: str
    players: list[str]
    anonymous: int
    asks: bool
    """Whether it has only just begun to listen, so that the others should answer."""


class Room:
    """One table's presence, on this node."""

    def __init__(self, context: Context, subscription: Subscription) -> None:
        self.own: Counter[str | None] = Counter()
        self.key = subscription.stream.beside("presence")
        self._context = context
        self._subscription = subscription
        self._node = context.writer.origin.decode()
        self._others: dict[str, tuple[_Attendance, float]] = {}
        self._followers: set[asyncio.Event] = set()
        self._seated: list[str] = []
        self._frame = b""
        self._must_tell = self._must_ask = False
        self._settling: asyncio.TimerHandle | None = None
        self._repeating: asyncio.TimerHandle | None = None

    async def follow(self, socket: Socket) -> None:
        """Sends the table's presence, and again as it changes, until cancelled."""
        wakeup, sent = asyncio.Event(), b""
        self._followers.add(wakeup)
        self._subscription.observers.add(self._on_commit)
        self._settle_soon()
        try:
            while True:
                await wakeup.wait()
                wakeup.clear()
                if sent != (sent := self._frame):
                    await socket.deliver(sent)
        finally:
            self._followers.remove(wakeup)
            if not self._followers:
                self._subscription.observers.remove(self._on_commit)

    def tell_soon(self) -> None:
        self._must_tell = True
        self._settle_soon()

    def hear(self, message: bytes | None) -> None:
        if message is None:
            self._must_ask = True
            self.tell_soon()
        elif (theirs := json.decode(message, type=_Attendance)).node != self._node:
            self._others[theirs.node] = theirs, monotonic()
            self._must_tell |= theirs.asks
            self._settle_soon()

    def close(self) -> None:
        for timer in filter(None, (self._settling, self._repeating)):
            timer.cancel()
        if self._others:
            self._tell()

    def _on_commit(self) -> None:
        if [seat.player for seat in self._subscription.latest.state.seats.values()] != self._seated:
            self._settle_soon()

    def _settle_soon(self) -> None:
        loop = asyncio.get_running_loop()
        self._settling = self._settling or loop.call_later(_SETTLE_S, self._settle, context=TaskContext())

    def _settle(self) -> None:
        self._settling = None
        self._others = {
            node: (theirs, heard_s)
            for node, (theirs, heard_s) in self._others.items()
            if (theirs.players or theirs.anonymous) and monotonic() - heard_s < _FORGOTTEN_S
        }
        if self._must_tell:
            self._tell()
        if self._others and not self._repeating:
            self._repeating = asyncio.get_running_loop().call_later(_REPEAT_S, self._repeat)
        if self._followers:
            self._frame = encode(self._presence())
            for wakeup in self._followers:
                wakeup.set()

    def _repeat(self) -> None:
        self._repeating = None
        self.tell_soon()

    def _attendance(self) -> _Attendance:
        return _Attendance(self._node, list(filter(None, self.own)), self.own[None], self._must_ask)

    def _tell(self) -> None:
        message = json.encode(self._attendance())
        self._must_tell = self._must_ask = False
        telling = channels.announce(self._context.database, *self.key, message)
        _telling.add(task := asyncio.create_task(telling, context=TaskContext()))
        task.add_done_callback(_telling.discard)

    def _presence(self) -> Presence:
        everywhere = [self._attendance(), *(theirs for theirs, _ in self._others.values())]
        present = {player for one in everywhere for player in one.players}
        self._seated = [seat.player for seat in self._subscription.latest.state.seats.values()]
        connected = [player for player in self._seated if player in present]
        return Presence(connected, len(present) - len(connected) + sum(one.anonymous for one in everywhere))


_telling: set[asyncio.Task[None]] = set()


class Rooms:
    """This node's rooms, one for each table at which it has a socket."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._by_table: dict[Subscription, Room] = {}

    @contextmanager
    def attend(self, subscription: Subscription, viewer: str | None) -> Iterator[Room]:
        if (room := self._by_table.get(subscription)) is None:
            room = self._by_table[subscription] = Room(self._context, subscription)
            self._context.feed.listen(room.key.text, room.hear)
        room.own[viewer] += 1
        room.tell_soon()
        try:
            yield room
        finally:
            room.own[viewer] -= 1
            if not room.own[viewer]:
                del room.own[viewer]
            if room.own:
                room.tell_soon()
            else:
                del self._by_table[subscription]
                self._context.feed.ignore(room.key.text)
                room.close()
