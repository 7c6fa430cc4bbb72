"""Moves outcomes from the shards' outboxes into the journal, each exactly once.

An outcome is appended only if the journal's first N entries lack it, and only while the journal still has
exactly N. It leaves its outbox afterwards. So any number of workers may do this, and die at any step.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import structlog

from engine.journal import state
from engine.journal.entries import Entry
from engine.journal.state import Journal
from engine.messages import Decision, Refusal
from events.redis.database import Database
from events.redis.keys import Shard
from events.store.omissions import Omissions
from events.store.shard_clock import ClockReading
from services.platform.commit import outbox
from services.platform.commit.journal import JOURNAL
from services.platform.context import Context
from services.platform.journal import consuming, positions, reading

_MOST_PER_SHARD = 256

log = structlog.get_logger()


async def empty_outboxes(context: Context) -> bool:
    """Enters what is in the outboxes now. Returns True if some was left, as in a shard that is down."""
    has_more, omissions = True, Omissions(context.database)
    while has_more:
        waiting, has_more = await _oldest(context.database, omissions)
        taken = {member: entry for member in sorted(waiting) if (entry := _decoded(member))}
        if not taken:
            break
        if not await enter(context, list(taken.values())):
            return True
        removal = partial(_remove, context.database, {member: waiting[member] for member in taken})
        await asyncio.gather(omissions.from_each(removal), consuming.catch_up(context, positions.CONSUMER))
    return omissions.any


async def enter(context: Context, outcomes: Sequence[Entry]) -> bool:
    """Appends those of the outcomes that the journal lacks. Returns False if another process came first."""
    journal = (await reading.latest(context)).state
    await consuming.catch_up(context, positions.CONSUMER)
    by_hash = {outcome.hash: outcome for outcome in outcomes}
    with suppress(Refusal, positions.NotIndexed):
        entered = await positions.find(context, by_hash)
        new = [outcome for hash, outcome in by_hash.items() if hash not in entered]
        while new:
            some, new = new[: journal.room], new[journal.room :]
            committed = await context.journal.commit(JOURNAL.id, partial(_add, journal.size, some))
            journal = committed.after.state
        return True
    return False


def _add(
    size: int, entries: Sequence[Entry], journal: Journal, time: ClockReading
) -> Decision[Journal] | Refusal:
    return state.add(journal, size, entries, time.now)


async def _oldest(database: Database, omissions: Omissions) -> tuple[dict[bytes, Shard], bool]:
    """The oldest members of all outboxes together, each with its shard, and whether more are waiting."""
    pages = await omissions.from_each(
        lambda shard: database.call(shard, "ZRANGE", shard.index(outbox.INDEX), 0, _MOST_PER_SHARD - 1)
    )
    # A full page may be followed by members that are older than those in other shards' pages.
    last = min((page[-1] for page in pages.values() if len(page) == _MOST_PER_SHARD), default=None)
    members = {one: shard for shard, page in pages.items() for one in page if last is None or one <= last}
    return members, last is not None


def _decoded(member: bytes) -> Entry | None:
    try:
        return outbox.entry_in(member)
    except ValueError as error:  # it stays for a newer worker, or until `rebuild` replaces it
        log.warning("outcome_unreadable", error=str(error))
        return None


async def _remove(database: Database, members: dict[bytes, Shard], shard: Shard) -> None:
    if own := [member for member, home in members.items() if home is shard]:
        await database.call(shard, "ZREM", shard.index(outbox.INDEX), *own)
