"""Finds tables and tournaments by the start of their ids, which is all that the logs show of them."""

from functools import partial

from msgspec import Struct

from events.store.batches import all_of
from services.features.moderation import watch_list
from services.features.moderation.watch_list import Outline
from services.platform.commit.tables import TABLES
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.context import Context


class Found(Struct, frozen=True):
    """The tables, and the ids of the tournaments, that have a prefix. There is rarely more than one."""

    tables: list[Outline]
    tournaments: list[str]


async def by_prefix(context: Context, prefix: str) -> Found:
    """`prefix` must be hex digits. This scans the keys and the archive's catalog in every shard."""
    streams = await context.reader.streams(f"*:{prefix}*")
    tables = (stream.id for stream in streams if stream.type == TABLES.name)
    return Found(
        await all_of(tables, partial(watch_list.outline_or_fault, context)),
        [stream.id for stream in streams if stream.type == TOURNAMENTS.name],
    )
