"""Whether this node is alive, and whether it can serve."""

import asyncio

from fastapi import APIRouter, Request, Response
from msgspec import Struct

from events.keys import SHARDS
from services.api.node import node_of
from services.api.openapi import described
from services.api.wire import reply

router = APIRouter(tags=["operation"])


class Health(Struct, frozen=True):
    status: str


@router.get("/healthz", **described(Health))
async def alive() -> Response:
    return reply(Health("ok"))


@router.get("/readyz", **described(Health))
async def ready(request: Request) -> Response:
    """200 only if every shard has just taken a write."""
    await asyncio.gather(*map(node_of(request).house.pulse.take, SHARDS))
    return reply(Health("ready"))
