"""Where seeks are stored. Each is a document in one shared hash, so that a group is paired in one step."""

from collections.abc import Callable, Sequence
from functools import partial
from time import monotonic
from typing import Literal

from msgspec import Struct, json

from events.redis.keys import SHARDS
from events.store import documents
from events.store.batches import for_each
from events.store.documents import Document
from events.store.pacing import Mutex
from services.features.accounts import accounts
from services.features.matchmaking.seating import Entry
from services.platform.context import Context

_TALLY_FRESH_S = 0.5

SHARD = SHARDS[1]
_SEEKS = SHARD.key("seeks")
CHANNEL = _SEEKS.text
_SEEN = SHARD.key("seekers").text
"""A sorted set of players, by when each last showed that they were still waiting."""


class Seek(Struct, frozen=True):
    """A wait for a game. A client may offer bots from time `bots_at`. It has a `table` once `seated`."""

    id: str
    game: str
    stake: int
    turn_ms: int
    buy_in: int
    rating: int
    since: int
    bots_at: int
    status: Literal["waiting", "paired", "seated", "failed"]
    table: str | None
    why_failed: str | None
    partner: str | None = None


class Group(Struct, frozen=True):
    """The seekers who are to sit at one new table. Its other seats go to bots."""

    table: str
    entries: tuple[Entry, ...]


class Waiting(Struct, frozen=True):
    """A seek, as it is stored."""

    seek: Seek
    entry: Entry
    automated: bool
    changed_at: int
    party: Group | None = None
    muted: tuple[str, ...] = ()
    """Whom the seeker has muted. It is a copy, so that pairing needn't read every seeker's account."""


def of(context: Context, player: str) -> Document[Waiting | None]:
    return Document(context.database, _SEEKS, Waiting, None, channel=CHANNEL, field=player)


async def update(
    context: Context, players: Sequence[str], change: Callable[[list[Waiting | None]], list[Waiting | None]]
) -> list[Waiting | None]:
    """Atomically changes these players' seeks, and tells their feeds."""
    changed = await documents.update_together([of(context, player) for player in players], change)
    await for_each(players, partial(accounts.announce, context))
    return changed


async def read_all(context: Context) -> list[Waiting]:
    pages = context.database.scan_key(SHARD, "HSCAN", _SEEKS.text)
    found = {player: seek async for page in pages for player, seek in page.items()}
    return [json.decode(seek, type=Waiting) for seek in found.values()]


async def is_full(context: Context, most: int) -> bool:
    """Whether this many players are waiting. Answered seeks stay stored for a while, and don't count."""
    if await context.database.call(SHARD, "HLEN", _SEEKS.text) < most:
        return False
    tally = context.shared(_WaitingCount)
    async with tally.mutex:
        if monotonic() >= tally.stale_at_s:
            tally.waiting = sum(one.seek.status == "waiting" for one in await read_all(context))
            tally.stale_at_s = monotonic() + _TALLY_FRESH_S
    return tally.waiting >= most


class _WaitingCount:
    """A node's latest count of those who wait. Counting reads every seek, so requests share it."""

    def __init__(self, _: Context) -> None:
        self.waiting, self.stale_at_s, self.mutex = 0, 0.0, Mutex()


async def note_seen(context: Context, player: str, now: int) -> None:
    await context.database.call(SHARD, "ZADD", _SEEN, now, player)


async def seen_since(context: Context, since: int) -> set[str]:
    """Returns the players who were seen since then, and forgets the others."""
    await context.database.call(SHARD, "ZREMRANGEBYSCORE", _SEEN, "-inf", f"({since}")
    return {player.decode() for player in await context.database.call(SHARD, "ZRANGE", _SEEN, 0, -1)}
