"""Routes about this node: whether it is alive, whether it can serve, and its OpenAPI document."""

import asyncio
from typing import Any

from fastapi import APIRouter, Request, Response
from msgspec import Struct

from events.redis.connection import Unavailable
from events.store import channels
from events.store.omissions import Omissions
from services.platform.errors import Rejected
from services.platform.http.json_io import reply
from services.platform.http.openapi import described
from services.platform.http.requests import context_of

_READY_WITHIN_S = 2.0

router = APIRouter(tags=["operation"])


class Health(Struct, frozen=True):
    status: str


@router.get("/healthz", **described(Health))
async def alive() -> Response:
    """Answers as long as this node is running."""
    return reply(Health("ok"))


@router.get("/readyz", **described(Health))
async def ready(request: Request) -> Response:
    """Whether this node can serve.

    `ready` if every shard has just taken a write, with its replicas, and `degraded` if only some of a
    Cluster's have. 503 if none has, if Redis denies the service its channels, or if the node is stopping.
    """
    context = context_of(request)
    if context.watches.is_closing:
        raise Rejected(503, "draining", "This node is stopping. Use another.")
    database = context.database
    omissions = Omissions(database)
    up = await omissions.from_each(context.clock.read, within_s=_READY_WITHIN_S)
    try:
        async with asyncio.timeout(_READY_WITHIN_S):
            has_channels = await channels.are_allowed(database, list(up))
    except TimeoutError:
        raise Unavailable("Redis didn't answer in time") from None
    if not has_channels:
        raise Rejected(503, "unavailable", channels.ADVICE)
    return reply(Health("degraded" if omissions.any else "ready"))


@router.get("/openapi.json", **described(dict[str, Any]))
async def openapi_document(request: Request) -> Response:
    """This OpenAPI document."""
    return reply(request.app.openapi())
