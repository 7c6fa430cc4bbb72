"""Who is connected to each table, across nodes. Nothing is stored: nodes tell each other, on a channel."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from time import monotonic

from msgspec import Struct, json

from events.store import channels
from services.features.tables import attendance
from services.features.tables.live.frames import Presence
from services.features.tables.live.table_watch import TableWatch
from services.platform.context import Context
from services.platform.sockets.socket import Socket
from services.platform.watch import Watch

_SETTLE_S = 0.3  # a delay that merges many arrivals into one update
_REPEAT_S = 10.0
_FORGOTTEN_S = 25.0  # a node that is silent for this long is taken to be dead


class _Attendance(Struct, frozen=True):
    """Who is at a table through one node."""

    node: str
    players: list[str]
    anonymous: int
    asks: bool
    """True if the node has just subscribed, and asks the other nodes to send their attendance."""


class Room(Watch[bytes]):
    """One table's presence. `latest` is the encoded frame."""

    rest_s = 0.0

    def __init__(self, context: Context, table: TableWatch) -> None:
        super().__init__(b"", self._settle)
        self.others: dict[str, tuple[_Attendance, float]] = {}
        """For each other node: its last attendance, and when that arrived."""
        self._context, self._table = context, table
        self._node = context.writer.origin.decode()
        self._viewers: Counter[str | None] = Counter()
        self._seated: list[str] = []
        self._must_tell = self._must_ask = False
        self._repeating: asyncio.TimerHandle | None = None

    def count(self, viewer: str | None, sockets: int) -> None:
        """Adds to the number of this viewer's sockets on this node."""
        self._viewers[viewer] += sockets
        if not self._viewers[viewer]:
            del self._viewers[viewer]
        self._tell_soon()

    async def send_changes(self, socket: Socket, changed: asyncio.Event) -> None:
        """Sends the table's presence, and again as it changes, until cancelled."""
        self._table.followers.add(self._on_table_change)
        sent = b""
        while True:
            await changed.wait()
            changed.clear()
            if sent != (sent := self.latest):
                await socket.deliver(sent)

    def hear(self, message: bytes | None) -> None:
        if message is None:
            self._must_ask = True
            self._tell_soon()
        elif (theirs := json.decode(message, type=_Attendance)).node != self._node:
            self.others[theirs.node] = theirs, monotonic()
            self._must_tell |= theirs.asks
            self.refresh()

    def close(self) -> None:
        super().close()
        self._table.followers.discard(self._on_table_change)
        if self._repeating:
            self._repeating.cancel()

    async def tell(self) -> None:
        """Tells the other nodes who is here."""
        message = json.encode(self._attendance())
        self._must_tell = self._must_ask = False
        await channels.announce(self._context.database, *self._table.stream.beside("presence"), message)

    def _tell_soon(self) -> None:
        self._must_tell = True
        self.refresh()

    def _on_table_change(self) -> None:
        if [seat.player for seat in self._table.latest.state.seats.values()] != self._seated:
            self.refresh()

    async def _settle(self) -> bytes:
        await asyncio.sleep(_SETTLE_S)
        self.others = {
            node: (theirs, heard_s)
            for node, (theirs, heard_s) in self.others.items()
            if (theirs.players or theirs.anonymous) and monotonic() - heard_s < _FORGOTTEN_S
        }
        if self._must_tell:
            if self._repeating:
                self._repeating.cancel()
            self._repeating = None
            await self.tell()
        if self.others and not self._repeating:
            self._repeating = asyncio.get_running_loop().call_later(_REPEAT_S, self._tell_soon)
        everywhere = [self._attendance(), *(theirs for theirs, _ in self.others.values())]
        present = {player for one in everywhere for player in one.players}
        self._seated = [seat.player for seat in self._table.latest.state.seats.values()]
        connected = [player for player in self._seated if player in present]
        watching = len(present) - len(connected) + sum(one.anonymous for one in everywhere)
        return json.encode(Presence(connected, watching))

    def _attendance(self) -> _Attendance:
        return _Attendance(self._node, list(filter(None, self._viewers)), self._viewers[None], self._must_ask)


@asynccontextmanager
async def attend(
    context: Context, table: TableWatch, viewer: str | None, changed: asyncio.Event
) -> AsyncIterator[Room]:
    """Counts a socket as present at the table, until the block ends. Each new frame sets `changed`."""
    channel, make = table.stream.beside("presence").text, partial(Room, context, table)
    try:
        with (
            context.watches.follow(channel, make, changed.set) as room,
            attendance.present(context, table.stream.id, viewer),
        ):
            room.count(viewer, 1)
            try:
                yield room
            finally:
                room.count(viewer, -1)
    finally:
        if room.others and not room.followers:
            await room.tell()
