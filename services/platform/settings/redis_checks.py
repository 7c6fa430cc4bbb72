"""Connects a process to its Redis, and checks as it starts that this is one that it may use."""

import asyncio

import structlog

from events.redis import handshake
from events.redis.connection import Unavailable
from events.redis.database import Database
from events.redis.durability import Durability, Unsafe
from events.redis.keys import SHARDS
from services.platform.settings import Settings, StartupError
from services.platform.settings.redis_url import redacted

_RETRY_S = 1.0

log = structlog.get_logger()


def durable_database(settings: Settings, *, logs: bool = True) -> Database:
    """The service's Redis, on which nothing is acknowledged before it is durable."""
    durability = Durability(settings.replicas, allows_loss=settings.allow_data_loss == "on")
    return Database.at(settings.redis_url, durability, logs=logs)


def refuse_if_misconfigured(url: str, name: str = "Redis") -> None:
    """Raises for a fault that waiting won't mend, such as a wrong password, but not if Redis is down."""
    if fault := asyncio.run(handshake.diagnose(Database.at(url).connect())):
        raise StartupError(f"can't use {name} at {redacted(url)}: {fault}")


def refuse_if_unfit(settings: Settings) -> None:
    """Raises for a Redis that is misconfigured, could lose data, or holds an unfinished restore."""
    refuse_if_misconfigured(settings.redis_url)
    if fault := asyncio.run(_unfitness(durable_database(settings, logs=False))):
        raise StartupError(f"can't use Redis at {redacted(settings.redis_url)}: {fault}")


async def wait_for_redis(database: Database) -> None:
    """Returns once Redis has answered. If it was down at the start and comes up misconfigured, logs how."""
    known_fault = None
    while True:
        try:
            await database.primaries()
            return
        except Unavailable:
            if (fault := await handshake.diagnose(database.connect())) and fault != known_fault:
                known_fault = fault
                log.error("redis_misconfigured", error=fault)
            await asyncio.sleep(_RETRY_S)


async def _unfitness(database: Database) -> str | None:
    asked = (database.call(shard, "PING") for shard in SHARDS)
    answers = await asyncio.gather(*asked, return_exceptions=True)
    await database.close()
    return next((str(answer) for answer in answers if isinstance(answer, Unsafe)), None)
