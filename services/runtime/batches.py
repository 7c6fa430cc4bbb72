"""Works through many items a few at a time, so that they share round trips without crowding out the rest."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_AT_ONCE = 16


async def each(items: Iterable[Item], work: Callable[[Item], Awaitable[Outcome]]) -> AsyncIterator[Outcome]:
    """Each item's outcome, in order. The first failure is raised once its batch has ended."""
    for batch in batched(items, _AT_ONCE):
        for outcome in await asyncio.gather(*map(work, batch), return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome
            yield outcome


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch
