"""Warns, as a process starts, of a Redis that is set up to lose data."""

import asyncio

import structlog

from events.redis.connection import Unavailable
from events.redis.database import Database

_RETRY_S = 1.0

log = structlog.get_logger()


async def warn_of_risks(database: Database) -> None:
    """Logs each setting that risks data. Waits for Redis, if need be."""
    while True:
        try:
            primaries = await database.primaries()
            reports = [await database.info(shard, "memory", "persistence") for shard in primaries]
            break
        except Unavailable:
            await asyncio.sleep(_RETRY_S)
    for shard, facts in zip(primaries, reports, strict=True):
        if (policy := facts.get("maxmemory_policy", "noeviction")) != "noeviction":
            advice = "Redis may evict tables and wallets. Set maxmemory-policy to noeviction."
            log.warning("redis_may_evict", advice=advice, policy=policy, primary_of=shard.prefix)
        if facts.get("aof_enabled") == "0":
            advice = "Redis keeps no moves on disk between snapshots. Set appendonly to yes."
            log.warning("redis_not_durable", advice=advice, primary_of=shard.prefix)
