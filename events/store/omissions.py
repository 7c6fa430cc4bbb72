"""Going on without the shards of a Cluster that are down.

One Redis holds every shard, so its failure is never passed over. Nor is damaged data, or the archive's
failure: those don't mean that a shard is down.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import TypeVar

from events.redis.connection import Unavailable
from events.redis.database import Damaged, Database
from events.redis.keys import SHARDS, Shard
from events.store.archive.errors import ArchiveUnavailable
from events.store.batches import all_of

Item = TypeVar("Item")
Answer = TypeVar("Answer")


def is_shard_down(database: Database, error: BaseException | None) -> bool:
    """Whether this error is the failure of one shard, while others may be up."""
    is_outage = isinstance(error, Unavailable) and not isinstance(error, Damaged | ArchiveUnavailable)
    return is_outage and len(database.groups(SHARDS)) > 1


class Omissions:
    """Notes whether some work left anything out because a shard is down.

    A `with omissions:` block ends quietly when it meets a shard that is down. One instance serves any
    number of blocks. With `allowed=False` it leaves nothing out, and every error is raised.
    """

    def __init__(self, database: Database, *, allowed: bool = True) -> None:
        self._database = database
        self._allowed = allowed
        self._cause: str | None = None

    @property
    def any(self) -> bool:
        return self._cause is not None

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        if is_omitted := self._allowed and is_shard_down(self._database, error):
            self._cause = str(error)
        return is_omitted

    def raise_if_any(self) -> None:
        """Raises `Unavailable` if anything was left out."""
        if self._cause is not None:
            raise Unavailable(self._cause)

    async def read_each(
        self, items: Iterable[Item], read: Callable[[Item], Awaitable[Answer | None]]
    ) -> list[Answer]:
        """Reads each item, and leaves out those whose shard is down or whose answer is None."""

        async def read_if_up(item: Item) -> Answer | None:
            with self:
                return await read(item)
            return None

        return [answer for answer in await all_of(items, read_if_up) if answer is not None]

    async def from_each(
        self,
        ask: Callable[[Shard], Awaitable[Answer]],
        shards: Sequence[Shard] = SHARDS,
        within_s: float | None = None,
    ) -> dict[Shard, Answer]:
        """Asks the shards at once, and returns the answers of those that are up. Raises if none is."""
        answers: dict[Shard, Answer] = {}

        async def note_answer(shard: Shard) -> None:
            with self:
                try:
                    async with asyncio.timeout(within_s):
                        answers[shard] = await ask(shard)
                except TimeoutError:
                    raise Unavailable("Redis didn't answer in time") from None

        await asyncio.gather(*map(note_answer, shards))
        if not answers:
            self.raise_if_any()
        return {shard: answers[shard] for shard in shards if shard in answers}


async def from_first(
    database: Database, ask: Callable[[Shard], Awaitable[Answer]], shards: Iterable[Shard] = SHARDS
) -> Answer:
    """Asks the shards in turn, and returns the answer of the first that is up. Raises if none is."""
    *earlier, last = shards
    for shard in earlier:
        with Omissions(database):
            return await ask(shard)
    return await ask(last)
