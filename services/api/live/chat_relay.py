"""Keeps sockets up to date with their table's chat. A node reads it once for all of them."""

import asyncio
from contextvars import Context as TaskContext

from engine.wallet import Wallet
from events.redis.connection import Unavailable
from events.store import chat_log
from services.actions import chat
from services.actions.accounts import Account
from services.actions.chat import Message
from services.api.http.json_io import encode
from services.api.live.frames import Chat
from services.api.live.socket import Socket
from services.api.live.subscription import Subscription
from services.context import Context
from services.runtime.batches import batched

_REST_S = 0.25  # after each read, so that a flood of messages is few reads
_MESSAGES_PER_FRAME = 12  # so that even the longest can be pushed


class _Recent:
    """One table's messages, and the relays that wait for more."""

    def __init__(self, context: Context, table_id: str) -> None:
        self.messages: list[Message] | None = None
        self.wakeups: set[asyncio.Event] = set()
        self._is_stale = asyncio.Event()
        self._is_stale.set()
        self.reading = asyncio.create_task(self._keep_reading(context, table_id), context=TaskContext())

    def hear(self, _: bytes | None) -> None:
        self._is_stale.set()

    async def _keep_reading(self, context: Context, table_id: str) -> None:
        while True:
            await self._is_stale.wait()
            self._is_stale.clear()
            try:
                self.messages = await chat.recent(context, table_id)
            except Unavailable:
                self._is_stale.set()
            else:
                for wakeup in self.wakeups:
                    wakeup.set()
            await asyncio.sleep(_REST_S)


class Chats:
    """The chats that someone on this node follows."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._by_table: dict[Subscription, _Recent] = {}

    def join(self, subscription: Subscription, wakeup: asyncio.Event) -> _Recent:
        if (recent := self._by_table.get(subscription)) is None:
            recent = self._by_table[subscription] = _Recent(self._context, subscription.stream.id)
            self._context.feed.listen(chat_log.channel(subscription.stream), recent.hear)
        recent.wakeups.add(wakeup)
        return recent

    def leave(self, subscription: Subscription, wakeup: asyncio.Event) -> None:
        recent = self._by_table[subscription]
        recent.wakeups.remove(wakeup)
        if not recent.wakeups:
            del self._by_table[subscription]
            self._context.feed.ignore(chat_log.channel(subscription.stream))
            recent.reading.cancel()


class ChatRelay:
    """One socket's view of the chat."""

    def __init__(
        self, chats: Chats, subscription: Subscription, viewer: str | None, account: Account
    ) -> None:
        self._chats = chats
        self._subscription = subscription
        self._viewer = viewer
        self._muted = account.muted
        self._withheld = 0
        self._wakeup = asyncio.Event()

    async def on_account(self, _: Wallet, account: Account) -> None:
        if account.muted != self._muted:
            self._muted = account.muted
            self._wakeup.set()

    async def follow(self, socket: Socket) -> None:
        """Sends the recent messages, and then each change, until cancelled."""
        recent = self._chats.join(self._subscription, self._wakeup)
        sent: set[str] | None = None
        try:
            while True:
                self._wakeup.clear()
                if recent.messages is not None:
                    await socket.take_turn()
                    sent = await _send_changes(socket, sent, self._shown(recent.messages))
                await self._wakeup.wait()
        finally:
            self._subscription.observers.discard(self._on_commit)
            self._chats.leave(self._subscription, self._wakeup)

    def _shown(self, messages: list[Message]) -> list[Message]:
        self._withheld = chat.withheld_from(self._subscription.latest.state, self._viewer)
        if self._withheld and any(one.spectator and one.game == self._withheld for one in messages):
            self._subscription.observers.add(self._on_commit)
        else:
            self._subscription.observers.discard(self._on_commit)
        return chat.shown(messages, self._withheld, self._muted)

    def _on_commit(self) -> None:
        if chat.withheld_from(self._subscription.latest.state, self._viewer) != self._withheld:
            self._wakeup.set()


async def _send_changes(socket: Socket, sent: set[str] | None, shown: list[Message]) -> set[str]:
    """Gives the ids that the socket has now."""
    ids = {message.id for message in shown}
    deleted, reset = sorted((sent or ids) - ids), sent is None
    pages = list(
        batched((message for message in shown if message.id not in (sent or ())), _MESSAGES_PER_FRAME)
    )
    for page in pages or ([[]] if reset or deleted else []):
        await socket.deliver(encode(Chat(page, deleted, reset)))
        deleted, reset = [], False
    return ids
