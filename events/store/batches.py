"""Processes items a few at a time, so that they share round trips without starving other tasks."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

from events.store.pacing import pace

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

Progress = Callable[[int, int], None]
"""A callback that is given the number of items done so far, and the total."""

_AT_ONCE = 16


async def each(items: Iterable[Item], work: Callable[[Item], Awaitable[Outcome]]) -> AsyncIterator[Outcome]:
    """Runs `work` on a few items at a time, and yields the results in order. A failure is raised."""
    for batch in batched(items, _AT_ONCE):
        await pace()
        for outcome in await asyncio.gather(*map(work, batch), return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome
            yield outcome


async def all_of(items: Iterable[Item], work: Callable[[Item], Awaitable[Outcome]]) -> list[Outcome]:
    return [outcome async for outcome in each(items, work)]


async def for_each(items: Iterable[Item], work: Callable[[Item], Awaitable[object]]) -> None:
    """Like `each`, but discards the results, so that memory doesn't grow with the number of items."""
    async for _ in each(items, work):
        pass


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch
