"""Saying, reading and deleting messages at a table, and silencing a player there."""

import re
from collections.abc import Sequence

from msgspec import Struct, json
from msgspec.structs import asdict, replace

from engine.messages import OPERATOR, Forbidden, Malformed
from engine.table import Table
from engine.wallet import Wallet
from events.store.documents import Document
from services.features.accounts import ids, labels, silence
from services.features.chat import chat_log
from services.platform.commit import usage
from services.platform.commit.tables import TABLES
from services.platform.context import Context
from services.platform.errors import NotFound

LONGEST_TEXT = 500
MOST_SILENCED = 200

_GARBLING = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
"""Matches control characters, and overrides of the direction of text."""


class _Said(Struct, frozen=True):
    id: str
    player: str
    text: str
    spectator: bool
    game: int
    """The game that was under way, or 0."""


class Message(_Said, frozen=True):
    """Something said at a table. `game` is the one that was under way, or 0. Never treat `text` as markup."""

    name: str
    at: int


def tidy_text(typed: str, noun: str) -> str:
    """Typed text as one line. It refuses an empty text, and control characters."""
    text = " ".join(typed.split())
    if not text:
        raise Malformed("invalid_request", f"A {noun} can't be empty.")
    if found := _GARBLING.search(text):
        raise Malformed("invalid_request", f"A {noun} can't contain the control U+{ord(found[0]):04X}.")
    return text


async def say(context: Context, table: Table, player: Wallet, typed: str, key: str | None) -> Message:
    text = tidy_text(typed, "message")
    await _require_voice(context, table, player.id)
    dealer = table.book.dealer and table.book.dealer.player
    is_spectator = player.id not in (OPERATOR, dealer) and not _is_playing(table, player.id)
    id = ids.private_id(player, key and f"chat:{table.id}:{key}:{text}")
    said = _Said(id, player.id, text, is_spectator, _game_under_way(table))
    usage.charge(len(stored := json.encode(said)))
    added = await chat_log.add(context.database, TABLES.stream(table.id), id, stored, is_spectator)
    return (await _messages(context, [added]))[0]


async def recent(context: Context, table_id: str) -> list[Message]:
    return list((await _stored(context, table_id)).values())


def shown(messages: list[Message], withheld_game: int, muted: tuple[str, ...]) -> list[Message]:
    """The messages that a viewer may see: none from the `muted`, nor from spectators of `withheld_game`."""
    unwanted = frozenset(muted)
    return [
        message
        for message in messages
        if message.player not in unwanted and not (message.spectator and message.game == withheld_game > 0)
    ]


def withheld_from(table: Table, viewer: str | None) -> int:
    """The number of the game that this viewer is playing, or 0. Its spectators' messages are held back."""
    return _game_under_way(table) if _is_playing(table, viewer) else 0


async def delete(context: Context, table_id: str, stored: bytes) -> None:
    """Deletes a message, given as `find` returned it."""
    await chat_log.remove(context.database, TABLES.stream(table_id), stored)


async def written_by(context: Context, player: str) -> list[tuple[str, Message]]:
    """A player's messages, oldest first, each with its table's id."""
    found = {
        (at, table.id, stored) async for table, stored, at in chat_log.written_by(context.database, player)
    }
    ordered = sorted(found)
    messages = await _messages(context, [(stored, at) for at, _, stored in ordered])
    return [(table, message) for (_, table, _), message in zip(ordered, messages, strict=True)]


async def forget(context: Context, player: str) -> None:
    """Deletes all that a player has said, at every table."""
    async for table, stored, _ in chat_log.written_by(context.database, player):
        await chat_log.remove(context.database, table, stored)


def silenced(context: Context, table_id: str) -> Document[tuple[str, ...]]:
    key = TABLES.stream(table_id).beside("silenced")
    return Document(context.database, key, tuple[str, ...], (), chat_log.LASTS_MS)


async def set_silenced(context: Context, table_id: str, player: str, is_silenced: bool) -> tuple[str, ...]:
    def change(players: tuple[str, ...]) -> tuple[str, ...]:
        rest = tuple(one for one in players if one != player)
        return (*rest, player)[-MOST_SILENCED:] if is_silenced else rest

    return await silenced(context, table_id).update(change)


def _is_playing(table: Table, player: str | None) -> bool:
    seat = table.seat_of(player)
    return seat is not None and (table.was_dealt_in(seat) or not _game_under_way(table))


def _game_under_way(table: Table) -> int:
    return table.game.number if table.game and table.game.number > table.games_finished else 0


async def _require_voice(context: Context, table: Table, player: str) -> None:
    if player == OPERATOR:
        return
    await silence.require_voice(context, player, "chat")
    if player in table.barred or player in await silenced(context, table.id).read():
        raise Forbidden("silenced", "You have been silenced at this table.")


async def _stored(context: Context, table_id: str) -> dict[bytes, Message]:
    stream = TABLES.stream(table_id)
    found = await chat_log.read(context.database, stream, (await context.clock.recent(stream.shard)).now)
    return dict(zip((stored for stored, _ in found), await _messages(context, found), strict=True))


async def _messages(context: Context, found: Sequence[tuple[bytes, int]]) -> list[Message]:
    said = [(json.decode(stored, type=_Said), at) for stored, at in found]
    return await named(context, [Message(**asdict(one), name="", at=at) for one, at in said])


async def named(context: Context, messages: Sequence[Message]) -> list[Message]:
    """The messages under their writers' present names."""
    people = await labels.with_operator(context, (one.player for one in messages))
    return [replace(one, name=people.name(one.player)) for one in messages]


async def find(context: Context, table_id: str, id: str) -> tuple[bytes, Message]:
    for stored, message in (await _stored(context, table_id)).items():
        if message.id == id:
            return stored, message
    raise NotFound("There is no such message.")
