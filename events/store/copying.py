"""Copies what is in Redis out for a backup, and back in for a restore."""

from collections.abc import AsyncIterator, Collection, Sequence
from itertools import chain
from typing import NamedTuple

from events.log.record import Commit
from events.redis import scripts
from events.redis.connection import Argument
from events.redis.database import Database
from events.redis.keys import SHARDS, Shard, Stream, parse
from events.store.archive import returning

_STREAMS = ("log", "archive", "segments")
_DERIVED = ("receipts", "due", "leases", "owed", "index")
_OF_THIS_REDIS = ("time", "pulse", "gaps", "fence", "replicas", "restoring", returning.FAMILY)


class Contents(NamedTuple):
    """What a key holds. `words` are a string's one value, or a hash's or sorted set's pairs, in order."""

    type: str
    expires_at: int
    """When the key expires, in ms since the epoch, or -1 for never."""
    words: list[bytes]


async def document_keys(database: Database, left_out: Collection[str]) -> AsyncIterator[str]:
    """Every key, some perhaps twice, but for the store's own and those of the families in `left_out`."""
    not_documents = {*_STREAMS, *_DERIVED, *_OF_THIS_REDIS, *left_out}
    async for text in database.scan("croupier:{*}:*"):
        if (parts := parse(text)) and parts.family not in not_documents:
            yield text


async def dump(database: Database, key: str) -> Contents | None:
    type, expires_at, words = await database.run(_shard_of(key), scripts.DUMP_KEY, [key], ())
    if type == b"hash":  # sort the fields, so that equal hashes compare equal
        words = list(chain.from_iterable(sorted(zip(words[::2], words[1::2], strict=True))))
    return Contents(type.decode(), expires_at, words) if words else None


async def load(database: Database, key: str, contents: Contents) -> None:
    arguments: list[Argument] = [contents.type, contents.expires_at, *contents.words]
    await database.run(_shard_of(key), scripts.LOAD_KEY, [key], arguments)


async def load_commits(database: Database, stream: Stream, commits: Sequence[Commit]) -> None:
    """Adds commits as they are. Nothing is derived from them until a rebuild."""
    await database.run(stream.shard, scripts.LOAD_COMMITS, [stream.key], returning.commit_arguments(commits))


async def is_empty(database: Database) -> bool:
    return await anext(database.scan("*"), None) is None


async def restore_under_way(database: Database) -> bytes | None:
    """The id of the restore that began here and hasn't finished, if there is one."""
    id: bytes | None = await database.call(SHARDS[0], "GET", SHARDS[0].restoring)
    return id


async def begin_restore(database: Database, id: bytes) -> None:
    """Marks every shard as being restored, then deletes every other key of Croupier's in this Redis."""
    for shard in SHARDS:
        await database.run(shard, scripts.EVEN_IF_FULL, [shard.restoring], ("SET", id))
    async for key in database.scan("croupier:{*}:*"):
        if (parts := parse(key)) and key != parts.shard.restoring:
            await database.call(parts.shard, "UNLINK", key)


async def finish_restore(database: Database) -> None:
    for shard in reversed(SHARDS):
        await database.call(shard, "DEL", shard.restoring)


def _shard_of(key: str) -> Shard:
    if (parts := parse(key)) is None:
        raise ValueError(f"{key} is in none of Croupier's shards")
    return parts.shard
