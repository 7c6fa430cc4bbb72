"""Keeps a socket up to date with its table's chat."""

import asyncio
from collections.abc import Sequence
from functools import partial

from msgspec import Struct

from engine.table import Table
from engine.wallet import Wallet
from events.store.batches import batched
from services.features.accounts.accounts import Account
from services.features.accounts.labels import LabelCache
from services.features.chat import chat, chat_log
from services.features.chat.chat import Message
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tables import TABLES
from services.platform.context import Context
from services.platform.http.json_io import encode
from services.platform.sockets.socket import Socket
from services.platform.watch import Watch

_MESSAGES_PER_FRAME = 12  # so that a frame of the longest messages is small enough to push


class Chat(Struct, frozen=True, tag="chat"):
    """Messages to show, and the ids of those to take away. With `reset`, forget all earlier ones first."""

    items: Sequence[Message]
    deleted: Sequence[str]
    reset: bool


class ChatRelay:
    """Sends one socket the messages that its viewer may see."""

    def __init__(
        self, context: Context, table: Watch[StateAt[Table]], viewer: str | None, account: Account
    ) -> None:
        self._context, self._table, self._viewer = context, table, viewer
        self._muted = account.muted
        self._withheld_game = 0
        self._writers: set[str] = set()
        self._wakeup = asyncio.Event()

    def on_account(self, _: Wallet, account: Account) -> None:
        if account.muted != self._muted:
            self._muted = account.muted
            self._wakeup.set()

    async def follow(self, socket: Socket) -> None:
        """Sends the recent messages, and then each change, until cancelled."""
        id, sent = self._table.latest.state.id, None
        make = partial(Watch[list[Message] | None], None, partial(chat.recent, self._context, id))

        def on_rename(player: str | None) -> None:
            if player in self._writers:
                recent.refresh()

        with (
            self._context.watches.follow(
                chat_log.channel(TABLES.stream(id)), make, self._wakeup.set
            ) as recent,
            self._context.shared(LabelCache).following(on_rename),
        ):
            if recent.latest is None:
                recent.refresh()
            try:
                while True:
                    self._wakeup.clear()
                    await socket.quota.wait_to_start()
                    if recent.latest is not None:
                        self._writers = {one.player for one in recent.latest}
                        sent = await _send_changes(socket, sent, self._shown(recent.latest))
                    await self._wakeup.wait()
            finally:
                self._table.followers.discard(self._on_table_change)

    def _shown(self, messages: list[Message]) -> list[Message]:
        """The messages that the viewer may see. While any is withheld, it watches for the game's end."""
        self._withheld_game = game = chat.withheld_from(self._table.latest.state, self._viewer)
        if game and any(one.spectator and one.game == game for one in messages):
            self._table.followers.add(self._on_table_change)
        else:
            self._table.followers.discard(self._on_table_change)
        return chat.shown(messages, game, self._muted)

    def _on_table_change(self) -> None:
        if chat.withheld_from(self._table.latest.state, self._viewer) != self._withheld_game:
            self._wakeup.set()


async def _send_changes(socket: Socket, sent: dict[str, str] | None, shown: list[Message]) -> dict[str, str]:
    """Sends what differs from `sent`, the writer's name by each message's id. Returns what is sent now."""
    names = {message.id: message.name for message in shown}
    if sent and any(names.get(id, name) != name for id, name in sent.items()):
        sent = None  # a writer has a new name, so start again
    deleted, reset = sorted((sent or names).keys() - names.keys()), sent is None
    pages = list(
        batched((message for message in shown if message.id not in (sent or ())), _MESSAGES_PER_FRAME)
    )
    for page in pages or ([[]] if reset or deleted else []):
        await socket.drained()  # first, so that a socket that isn't read holds no encoded page
        await socket.deliver(encode(Chat(page, deleted, reset)))
        deleted, reset = [], False
    return names
