"""Brings a wholly archived stream back into Redis, and keeps it there while it is in use.

What comes back is a copy, and the catalog doesn't change. So a reader that found nothing in Redis a moment
ago still finds all the records in the archive.
"""

from collections.abc import Sequence

from events.log.record import Commit, encode_commit
from events.redis import scripts
from events.redis.connection import Argument
from events.redis.database import Database
from events.redis.keys import Stream
from events.store.archive import schedule

FAMILY = "in-use"


async def copy_back(
    database: Database, stream: Stream, commits: Sequence[Commit], buckets: Sequence[bytes]
) -> None:
    """Stores a stream's last commits and its packed idempotency keys, unless the stream is in Redis."""
    args = stream.name, commits[-1][-1].public.hash, len(buckets) // 2, *buckets, *commit_arguments(commits)
    keys = *stream.script_keys, stream.shard.due(schedule.LANE)
    await database.run(stream.shard, scripts.BRING_BACK, keys, args)


def commit_arguments(commits: Sequence[Commit]) -> list[Argument]:
    """What a script needs to store each commit: its last record's number and hash, and its records."""
    arguments: list[Argument] = []
    for commit in commits:
        arguments += commit[-1].public.seq, commit[-1].public.hash, encode_commit(commit)
    return arguments


async def keep(database: Database, stream: Stream, for_ms: int) -> None:
    """Notes a use that makes no commit, so that workers leave the stream in Redis for this long."""
    await database.call(stream.shard, "SET", stream.beside(FAMILY).text, "", "PX", for_ms)


async def kept_for_ms(database: Database, stream: Stream) -> int:
    return max(0, int(await database.call(stream.shard, "PTTL", stream.beside(FAMILY).text)))
