"""One-time changes to data that an earlier release stored. `croupier migrate` and each API node run them."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import NamedTuple

import structlog

from events.redis.connection import Unavailable
from services.platform.context import Context

_RETRY_S = 0.2
_REQUESTS_WAIT_S = 1.0

log = structlog.get_logger()


class Migration(NamedTuple):
    """`run` must be safe to interrupt, and to run in several processes at once."""

    name: str
    is_needed: Callable[[Context], Awaitable[bool]]
    run: Callable[[Context], Awaitable[object]]
    holds_requests: bool = True
    """If False, API nodes leave it alone, and its feature's own work runs it while the service plays."""


async def migrate(context: Context, migrations: Iterable[Migration]) -> list[str]:
    """Runs the migrations that are needed, and returns their names."""
    done = []
    for migration in migrations:
        if await migration.is_needed(context):
            await migration.run(context)
            done.append(migration.name)
    return done


async def migrate_when_possible(context: Context, migrations: Sequence[Migration]) -> None:
    """Like `migrate`, but waits for as long as Redis is unavailable. Then the node may serve players."""
    while True:
        try:
            for name in await migrate(context, (one for one in migrations if one.holds_requests)):
                log.info("migrated", migration=name)
            return context.is_migrated.set()
        except Unavailable:
            await asyncio.sleep(_RETRY_S)


async def require_migrated(context: Context) -> None:
    """Holds a request briefly while its node starts. Raises `Unavailable` if the migrations take longer."""
    if not context.is_migrated.is_set():
        try:
            await asyncio.wait_for(context.is_migrated.wait(), _REQUESTS_WAIT_S)
        except TimeoutError:
            raise Unavailable("this node has yet to reach Redis, or to finish migrating its data") from None
