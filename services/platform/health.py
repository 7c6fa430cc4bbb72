"""The health of the whole service, for the operator's page and the metrics."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from events.redis.connection import Unavailable
from services.platform.context import Context
from services.platform.journal import health
from services.platform.journal.consumer import Consumer
from services.platform.telemetry import metrics
from services.platform.telemetry.survey import Survey

_JOURNAL_WITHIN_S = 2.0


async def survey(context: Context, consumers: Sequence[Consumer[Any]]) -> Survey:
    """Surveys the service, within seconds even if Redis hangs, and updates the metrics."""
    found = await context.surveyor.survey()
    if found.redis_answers:
        with suppress(Unavailable, TimeoutError):
            async with asyncio.timeout(_JOURNAL_WITHIN_S):
                found = replace(found, journal=await health.of_journal(context, consumers, found.at))
    metrics.show(found)
    metrics.REPLICAS_LEFT_OUT.set(context.database.topology.replicas_left_out())
    return found
