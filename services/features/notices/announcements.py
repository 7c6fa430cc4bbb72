"""The operator's announcements. They are stored once, and join each player's notices as those are read.

Nothing is stored for a player until they mark an announcement as read.
"""

from collections.abc import Iterable
from operator import attrgetter

from msgspec import Struct

from engine.wallet import Wallet
from events.redis.keys import SHARDS
from events.store.documents import Document
from events.store.omissions import Omissions
from services.features.notices import notices
from services.features.notices.notices import KEPT_MS, Kept, News
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context
from services.platform.errors import NotFound

MOST_KEPT = 20
LONGEST_TEXT = 1000

KEY = SHARDS[0].key("announcements")
"""The document's key. A change is published on the channel of the same name."""


class Announcement(Struct, frozen=True):
    """`id` is its id in every inbox."""

    id: int
    at: int
    text: str


class _Stored(Struct, frozen=True):
    announcement: Announcement
    cause: str


def _document(context: Context) -> Document[tuple[_Stored, ...]]:
    return Document(context.database, KEY, tuple[_Stored, ...], (), KEPT_MS, KEY.text)


def _read_through(context: Context, player: str) -> Document[int]:
    """The id of the latest announcement that a player has read. Their feed hears of a change."""
    wallet = WALLETS.stream(player)
    return Document(context.database, wallet.beside("announcement-read"), int, 0, KEPT_MS, wallet.key)


async def read(context: Context) -> list[Announcement]:
    """The announcements of the last 30 days, oldest first."""
    stored = await _document(context).read()
    return [one.announcement for one in _current(stored, await _now(context))] if stored else []


async def post(context: Context, text: str, cause: str) -> Announcement:
    """Adds an announcement, unless there is one with this `cause`. Returns the one that has it."""
    now = (await context.clock.read(KEY.shard)).now

    def change(found: tuple[_Stored, ...]) -> tuple[_Stored, ...]:
        if any(one.cause == cause for one in found):
            return found
        id = max(now, found[-1].announcement.id + 1 if found else 0) | 1  # a player's own notices are even
        return (*_current(found, now), _Stored(Announcement(id, now, text), cause))[-MOST_KEPT:]

    return next(one.announcement for one in await _document(context).update(change) if one.cause == cause)


async def withdraw(context: Context, id: str) -> None:
    def change(found: tuple[_Stored, ...]) -> tuple[_Stored, ...]:
        rest = tuple(one for one in found if str(one.announcement.id) != id)
        if rest == found:
            raise NotFound("There is no such announcement.")
        return rest

    await _document(context).update(change)


def addressed_to(player: Wallet, found: Iterable[Announcement], now: int) -> list[Announcement]:
    """Those that are still kept, and were made after the player registered."""
    return [one for one in found if one.at >= player.created_at and one.at > now - KEPT_MS]


async def read_through(context: Context, player: str) -> int:
    return await _read_through(context, player).read()


async def inbox(context: Context, player: Wallet, omissions: Omissions) -> list[Kept]:
    """A player's own notices together with the announcements, oldest first."""
    kept = await notices.read(context, player.id)
    with omissions:
        if found := addressed_to(player, await read(context), await _now(context)):
            through = await read_through(context, player.id)
            kept += [
                Kept(one.id, one.id <= through, News(one.at, "", "announcement", one.text)) for one in found
            ]
    return sorted(kept, key=attrgetter("id"))


async def mark_read(context: Context, player: str, through: int) -> None:
    with Omissions(context.database):  # while their shard is down, no announcement is shown to be read
        if seen := [one.id for one in await read(context) if one.id <= through]:
            await _read_through(context, player).update(lambda before: max(before, *seen))


async def forget_reader(context: Context, player: str) -> None:
    await _read_through(context, player).update(lambda _: 0)


def _current(found: Iterable[_Stored], now: int) -> list[_Stored]:
    return [one for one in found if one.announcement.at > now - KEPT_MS]


async def _now(context: Context) -> int:
    return (await context.clock.recent(KEY.shard)).now
