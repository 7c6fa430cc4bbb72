"""The directory: each person's names, by id. It is the only place where a name is kept, so it can be erased.

Each shard has a hash `directory` for the wallets that are in it, and an index `names` that sorts them. A
member of the index is a name's key, a NUL and the id. The index is derived, and `rebuild` restores it.
"""

import re
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence

from msgspec import Struct, json

from engine import unicode
from engine.names import name_key
from engine.table import labels
from engine.table.labels import Label, Labels
from events.redis import scripts
from events.redis.connection import Unavailable
from events.redis.database import Database
from events.redis.keys import Shard
from events.store.batches import batched
from services.platform.commit.wallets import WALLETS

INDEX = "names"
SEPARATOR = "\0"  # sorts before every other character, and can't occur in a name
ADOPTED = "adopted"
"""A field of each shard's hash, which marks that it has the names that earlier releases kept in wallets."""

_ATTEMPTS = 50
_SHORT_NAME = re.compile("[a-z]{1,3}")
_MOST_PER_READ = 1000
# It works on a full Redis too, since neither an erasure nor a node's start may wait for memory.
_SWAP = scripts.load("identity", "publish", package=__package__, even_if_full=True)


class Identity(Struct, frozen=True, array_like=True, omit_defaults=True):
    """How a person appears to others. An erased player's has no name."""

    name: str
    former_names: tuple[str, ...] = ()
    """Their first name and their latest few, oldest first. Nobody else may take these."""
    is_bot: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.former_names, self.name) if self.name else ()

    def is_named_in(self, text: str) -> bool:
        """Whether the text holds any of the names. One as short as Al counts only as a whole word."""
        folded = sort_key(text)
        return any(
            name in (re.findall("[a-z]+", folded) if _SHORT_NAME.fullmatch(name) else folded)
            for name in map(sort_key, self.names)
        )

    def label(self, player: str) -> Label:
        return Label(self.name, self.is_bot) if self.name else labels.erased(player)


ERASED = Identity("")

_decode = json.Decoder(Identity).decode


def key(shard: Shard) -> str:
    """The hash's key. A change of a name is announced on the channel of the same name, by the player's id."""
    return shard.key("directory").text


async def read(database: Database, player: str) -> Identity | None:
    """None for a house bot, a guest who has expired, and an id that is nobody's."""
    [found] = await read_in(database, WALLETS.stream(player).shard, [player])
    return found


async def read_in(database: Database, shard: Shard, players: Sequence[str]) -> list[Identity | None]:
    return [
        _decode(stored) if stored else None
        for stored in await database.call(shard, "HMGET", key(shard), *players)
    ]


async def labels_of(database: Database, players: Iterable[str]) -> Labels:
    """Any number of players' labels, for a command that runs once. Every shard must be up."""
    found: dict[str, Label] = {}
    for shard, own in by_shard(players).items():
        for some in batched(own, _MOST_PER_READ):
            identities = zip(some, await read_in(database, shard, some), strict=True)
            found |= {id: identity.label(id) for id, identity in identities if identity}
    return Labels(found)


def by_shard(players: Iterable[str]) -> dict[Shard, list[str]]:
    grouped: dict[Shard, list[str]] = {}
    for player in players:
        grouped.setdefault(WALLETS.stream(player).shard, []).append(player)
    return grouped


async def everyone_in(database: Database, shard: Shard) -> AsyncIterator[dict[str, Identity]]:
    """The shard's identities by id, a page at a time."""
    async for page in database.scan_key(shard, "HSCAN", key(shard)):
        yield {id.decode(): _decode(stored) for id, stored in page.items() if id != ADOPTED.encode()}


def erased_in(fields: Mapping[bytes, bytes]) -> list[str]:
    """The erased players in a copy of a shard's hash."""
    return [
        id.decode() for id, stored in fields.items() if id != ADOPTED.encode() and _decode(stored) == ERASED
    ]


async def update(
    database: Database,
    player: str,
    change: Callable[[Identity | None], Identity | None],
    stale: Sequence[bytes] = (),
) -> Identity | None:
    """Atomically changes an identity and its entry in the index. Any `stale` entries go in the same step."""
    shard = WALLETS.stream(player).shard
    for _ in range(_ATTEMPTS):
        stored = await database.call(shard, "HGET", key(shard), player) or b""
        before = _decode(stored) if stored else None
        after = change(before)
        old = [member(player, before.name, version) for version in unicode.VERSIONS] if before else []
        entry = member(player, after.name) if after and after.name else ""
        args = player, stored, json.encode(after) if after else b"", entry, *old, *stale
        if await database.run(shard, _SWAP, [key(shard), shard.index(INDEX)], args):
            return after
    raise Unavailable("too many changes came at once")


def sort_key(name: str, version: int = unicode.VERSIONS[-1]) -> str:
    with unicode.using(version):
        return name_key(name)


def member(player: str, name: str, version: int = unicode.VERSIONS[-1]) -> str:
    return sort_key(name, version) + SEPARATOR + player
