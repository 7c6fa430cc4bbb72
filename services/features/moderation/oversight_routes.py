"""What the operator can see of the whole service."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from msgspec.structs import replace
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from engine.messages import OPERATOR
from services.features.accounts.callers import require_operator, require_staff
from services.features.moderation import watch_list
from services.platform.http.json_io import reply
from services.platform.http.openapi import described
from services.platform.http.requests import context_of, known_id
from services.platform.telemetry.exporter import Exporter
from services.platform.telemetry.logging import ID_PREFIX_LENGTH
from services.platform.telemetry.survey import Survey

_IdPrefix = Annotated[
    str,
    Query(
        pattern=f"^[0-9a-f]{{{ID_PREFIX_LENGTH},24}}$",
        description=f"the first {ID_PREFIX_LENGTH} or more hex digits of an id",
    ),
]

router = APIRouter(tags=["operation"])


@router.get("/v1/operator/health", **described(Survey, token="required"))
async def service_health(request: Request) -> Response:
    """Redis, the queue, the archive, due work and each live process. It answers even while Redis doesn't."""
    await require_operator(request)
    return reply(await request.app.state.survey())


@router.get("/v1/operator/tables", **described(watch_list.WatchList, token="required"))
async def tables_to_watch(request: Request) -> Response:
    """The tables that are stuck or paused, and those that grow fastest, listed or not."""
    await require_operator(request)
    return reply(await watch_list.read(context_of(request)))


@router.get("/v1/operator/search", **described(watch_list.Found, token="required"))
async def search_by_prefix(request: Request, prefix: _IdPrefix) -> Response:
    """The tables and tournaments whose ids start as a log line shows, listed or not, and archived or not."""
    await require_operator(request)
    return reply(await watch_list.by_prefix(context_of(request), prefix))


@router.get("/v1/operator/tables/{id}", **described(watch_list.Outline, errors=[404], token="required"))
async def table_outline(request: Request, id: str) -> Response:
    """A table's name, status and seats. Only the operator is shown the `address` that made it."""
    by = await require_staff(request)
    found = await watch_list.outline(context_of(request), known_id("table", id))
    return reply(found if by == OPERATOR else replace(found, address=None))


@router.get("/metrics", **described(str, token="required", media_type="text/plain"))
async def measurements(request: Request) -> Response:
    """The metrics for Prometheus, with the operator's token. It answers even while Redis doesn't."""
    await require_operator(request)
    exporter: Exporter = request.app.state.exporter
    return Response(await exporter.text(request.app.state.survey), media_type=CONTENT_TYPE_PLAIN_0_0_4)
