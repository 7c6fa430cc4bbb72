"""Assembles the FastAPI application from the features."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, partial
from importlib import import_module
from importlib.metadata import version

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.routing import Route

from services.api import affinity, cors, health, heartbeat, pages
from services.api.middleware import RequestMiddleware
from services.features.registry import CONSUMERS, FEATURES, MIGRATIONS
from services.platform.context import Context
from services.platform.health import survey
from services.platform.http import openapi, problems, strictness
from services.platform.http.gates import pass_gates
from services.platform.http.requests import bearer_token
from services.platform.migrations import migrate_when_possible
from services.platform.processes import gc
from services.platform.processes.background import Background
from services.platform.settings import redis_checks
from services.platform.telemetry import growth, metrics
from services.platform.telemetry.exporter import Exporter

_DESCRIPTION = """\
Card tables whose every game can be replayed and checked by anyone.

Requests and replies are JSON. Send your token as `Authorization: Bearer TOKEN`. Times are milliseconds \
since the epoch, and `_ms` marks a length of time. Each table and each player also has a WebSocket, which \
the document lists under `x-websockets`.

A later version may add fields to replies, values to enums, and types of frame. Ignore those that you don't \
know."""


def create(context: Context, exporter: Exporter | None = None) -> FastAPI:
    exporter = exporter or Exporter()
    background = Background()
    surveyed = partial(survey, context, CONSUMERS)

    async def migrate_and_beat() -> None:
        await migrate_when_possible(context, MIGRATIONS)
        await heartbeat.beat(context)  # after migrating, since heartbeats start the players' clocks

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with background.running(
            *(task(context) for feature in FEATURES for task in feature.api_tasks),
            context.pubsub.run(),
            exporter.start(surveyed),
            migrate_and_beat(),
            redis_checks.wait_for_redis(context.database),
            context.keyring.keep_fresh(context.pubsub),
            growth.keep_reporting(context.database),
            gc.collect_on_a_timer(lambda: metrics.open_sockets() + context.cached_count()),
        ):
            yield

    app = FastAPI(
        title="Croupier",
        version=version("croupier"),
        description=_DESCRIPTION,
        lifespan=lifespan,
        openapi_url=None,  # `health` serves the document. FastAPI's own pages load scripts from elsewhere
        dependencies=[Depends(_screen)],
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={HTTPException: _problem, RequestValidationError: _problem},
    )
    app.state.context = context
    app.state.gates = [import_module(feature.gate) for feature in FEATURES if feature.gate]
    app.state.background = background
    app.state.exporter = exporter
    app.state.survey = surveyed
    app.add_middleware(RequestMiddleware, context=context)
    cors.install(app, context.settings)
    # First in the list of routes, since the proxy asks it before each request for a table.
    app.router.routes.append(Route(affinity.PATH, context.shared(affinity.Affinity), methods=["GET"]))
    for module in (module for feature in FEATURES for module in feature.routes):
        app.include_router(import_module(module).router)
    app.include_router(health.router)
    pages.mount(app)
    app.openapi = cache(partial(_document, app))  # type: ignore[method-assign]
    return app


def _document(app: FastAPI) -> openapi.Schema:
    document = openapi.document(app)
    for gate in app.state.gates:
        gate.describe(app.state.context.settings, document)
    return document


async def _screen(connection: HTTPConnection) -> None:
    """Runs before every route. A WebSocket is screened after its hello instead, and refused with a frame."""
    if isinstance(connection, Request):
        await pass_gates(connection, bearer_token(connection))
        await strictness.refuse_unknown_input(connection)


async def _problem(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        error = strictness.explained(request, error)
    response = problems.response(error)
    path = getattr(request.scope.get("route"), "path", None)
    if response.status_code == 405 and (methods := request.app.openapi()["paths"].get(path)):
        # The router names the methods of only the first route that has this path.
        response.headers["allow"] = ", ".join(sorted(methods)).upper()
    return response
