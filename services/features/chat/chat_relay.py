"""Keeps a socket up to date with its table's chat."""

import asyncio
from functools import partial

from engine.wallet import Wallet
from events.store.batches import batched
from services.features.accounts.accounts import Account
from services.features.chat import chat, chat_log
from services.features.chat.chat import Message
from services.features.tables.live.frames import Chat
from services.features.tables.live.subscription import Subscription
from services.platform.commit.tables import TABLES
from services.platform.context import Context
from services.platform.http.json_io import encode
from services.platform.sockets.socket import Socket
from services.platform.watch import SharedReads

_MESSAGES_PER_FRAME = 12  # so that even the longest can be pushed


def shared_chats(context: Context) -> SharedReads[list[Message]]:
    return SharedReads(
        context.feed, lambda id: chat_log.channel(TABLES.stream(id)), partial(chat.recent, context)
    )


class ChatRelay:
    """One socket's view of the chat."""

    def __init__(
        self,
        chats: SharedReads[list[Message]],
        subscription: Subscription,
        viewer: str | None,
        account: Account,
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
        sent: set[str] | None = None
        with self._chats.follow(self._subscription.stream.id, self._wakeup) as recent:
            try:
                while True:
                    self._wakeup.clear()
                    await socket.take_turn()
                    if recent.latest is not None:
                        sent = await _send_changes(socket, sent, self._shown(recent.latest))
                    await self._wakeup.wait()
            finally:
                self._subscription.observers.discard(self._on_commit)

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
