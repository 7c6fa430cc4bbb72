"""Checks, as a process starts, for a Redis that it can't use or that is set up to lose data."""

import asyncio
import re

import structlog

from events.redis import handshake
from events.redis.connection import Unavailable
from events.redis.database import Database
from services.runtime.redis_url import redacted
from services.runtime.settings import StartupError

_RETRY_S = 1.0
_SETTINGS = {"maxmemory_policy": "maxmemory-policy", "aof_enabled": "appendonly"}
_UNCHECKED = (
    "Redis's INFO is denied or incomplete. Allow it (ACL SETUSER <user> +info),"
    " or see for yourself that maxmemory-policy is noeviction and appendonly is yes."
)
_UNMEASURED = (
    " Its memory can't be measured either: the memory metrics read 0, and as Redis fills,"
    " new players aren't turned away and the archive doesn't hurry."
)
_OLDEST_FOR_A_CLUSTER = (7, 2, 4)  # the first that clears `owner_not_claiming_slot` on a failover
_OUTDATED = (
    "After a shard has moved, a failover can make this Redis delete that shard's keys."
    " Run a Cluster on Redis 7.2.4 or later, or on Valkey."
)

log = structlog.get_logger()


def refuse_if_misconfigured(url: str, name: str = "Redis") -> None:
    """Raises for a fault that waiting won't mend, such as a wrong password. Redis may be down, though."""
    if fault := asyncio.run(handshake.diagnose(Database.at(url).connect())):
        raise StartupError(f"can't use {name} at {redacted(url)}: {fault}")


async def warn_of_risks(database: Database) -> None:
    """Logs each setting that risks data. Waits for Redis, if need be."""
    known_fault = None
    while True:
        try:
            primaries = await database.primaries()
            reports = [await database.info(shard, "server", "memory", "persistence") for shard in primaries]
            break
        except Unavailable:
            if (fault := await handshake.diagnose(database.connect())) and fault != known_fault:
                known_fault = fault
                log.error("redis_misconfigured", error=fault)
            await asyncio.sleep(_RETRY_S)
    for shard, facts in zip(primaries, reports, strict=True):
        if unknown := [setting for field, setting in _SETTINGS.items() if field not in facts]:
            advice = _UNCHECKED + ("" if "used_memory" in facts else _UNMEASURED)
            log.warning("redis_unchecked", advice=advice, settings=unknown, primary_of=shard.prefix)
        if (policy := facts.get("maxmemory_policy", "noeviction")) != "noeviction":
            advice = "Redis may evict tables and wallets. Set maxmemory-policy to noeviction."
            log.warning("redis_may_evict", advice=advice, policy=policy, primary_of=shard.prefix)
        if facts.get("aof_enabled") == "0":
            advice = "Redis keeps no moves on disk between snapshots. Set appendonly to yes."
            log.warning("redis_not_durable", advice=advice, primary_of=shard.prefix)
        version = facts.get("redis_version", "")
        if database.topology.is_cluster and version and _numbers(version) < _OLDEST_FOR_A_CLUSTER:
            log.warning("redis_cluster_outdated", advice=_OUTDATED, version=version, primary_of=shard.prefix)


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))
