"""What the operator can see of the whole service."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from services.features.moderation import search, watch_list
from services.platform.http.json_io import reply
from services.platform.http.node import known_id, node_of, require_operator
from services.platform.http.openapi import described
from services.platform.telemetry.logging import ID_PREFIX_LENGTH
from services.platform.telemetry.survey import Survey

_IdPrefix = Annotated[
    str,
    Query(
        pattern=f"^[0-9a-f]{{{ID_PREFIX_LENGTH},24}}$",
        description=f"the first {ID_PREFIX_LENGTH} or more hex digits of an id",
    ),
]

router = APIRouter(prefix="/v1/operator", tags=["operation"])


@router.get("/health", **described(Survey, token="required"))
async def service_health(request: Request) -> Response:
    """Redis, the queue, the archive, due work and each live process. It answers even while Redis doesn't."""
    await require_operator(request)
    return reply(await node_of(request).context.survey())


@router.get("/tables", **described(watch_list.WatchList, token="required"))
async def tables_to_watch(request: Request) -> Response:
    """The tables that are stuck or paused, and those that grow fastest, listed or not."""
    await require_operator(request)
    return reply(await watch_list.read(node_of(request).context))


@router.get("/search", **described(search.Found, token="required"))
async def search_by_prefix(request: Request, prefix: _IdPrefix) -> Response:
    """The tables and tournaments whose ids start as a log line shows, listed or not, and archived or not."""
    await require_operator(request)
    return reply(await search.by_prefix(node_of(request).context, prefix))


@router.get("/tables/{id}", **described(watch_list.Outline, errors=[404], token="required"))
async def table_outline(request: Request, id: str) -> Response:
    await require_operator(request)
    return reply(await watch_list.outline(node_of(request).context, known_id("table", id)))
