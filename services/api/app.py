"""Assembles the FastAPI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, partial
from importlib import import_module
from importlib.metadata import version

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from services.api import health, heartbeat, pages
from services.api.middleware import RequestMiddleware
from services.features.accounts import lookalikes
from services.features.accounts.logins import Logins
from services.features.accounts.players import load_name_tables
from services.features.chat import chat_relay
from services.features.inbox import player_feed
from services.features.tables.live.presence import Rooms
from services.features.tables.live.subscriptions import Subscriptions
from services.platform.commit import usage
from services.platform.context import Context
from services.platform.http import openapi, problems, strictness
from services.platform.http.node import Node
from services.platform.limits.limits import Limits
from services.platform.processes import gc, offloading
from services.platform.processes.background import Background
from services.platform.settings import redis_checks
from services.platform.telemetry import growth, metrics
from services.platform.telemetry.exporter import Exporter

_DESCRIPTION = """\
Card tables whose every game can be replayed and checked by anyone.

Each table also has a WebSocket at `/v1/tables/{id}/live`. A client sends `Hello` and then commands; \
the server sends `Update`, `Accepted`, `Refused`, `Heartbeat`, `Chat` and `Presence`. At `/v1/me/live` a \
player sends `FeedHello`, and gets `Feed`. All are among the schemas."""


def create(context: Context, exporter: Exporter | None = None) -> FastAPI:
    exporter = exporter or Exporter()
    limits = Limits(on=context.settings.rate_limits == "on")
    node = Node(
        context,
        Subscriptions(context),
        limits,
        Logins(context),
        Rooms(context),
        chat_relay.shared_chats(context),
        player_feed.shared_tournaments(context),
        context.settings.proxy_networks(),
        offloading.for_short_jobs(),
        offloading.for_long_jobs(),
        offloading.for_passwords(),
    )
    background = Background()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        load_name_tables()
        async with background.running(
            context.feed.run(),
            exporter.start(context.survey),
            heartbeat.beat(context),
            node.subscriptions.sweep(),
            redis_checks.wait_for_redis(context.database),
            context.keyring.keep_fresh(),
            lookalikes.backfill_at_start(context),
            growth.keep_reporting(context.database, usage.written),
            gc.collect_on_a_timer(lambda: metrics.open_sockets() + context.cached_count()),
        ):
            yield

    app = FastAPI(
        title="Croupier",
        version=version("croupier"),
        description=_DESCRIPTION,
        lifespan=lifespan,
        openapi_url=None,  # `health` serves the document. FastAPI's own pages load scripts from elsewhere
        dependencies=[Depends(strictness.refuse_unknown_input)],
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={HTTPException: _problem, RequestValidationError: _problem},
    )
    app.state.node = node
    app.state.background = background
    app.state.exporter = exporter
    app.add_middleware(RequestMiddleware, node=node)
    for name in [
        "tables.routes",
        "tables.story_routes",
        "history.routes",
        "history.receipt_routes",
        "tables.live.routes",
        "inbox.routes",
        "accounts.player_routes",
        "accounts.session_routes",
        "accounts.cookie_routes",
        "chat.routes",
        "matchmaking.challenge_routes",
        "matchmaking.seek_routes",
        "ratings.routes",
        "tournaments.routes",
        "history.player_routes",
        "moderation.player_routes",
        "moderation.table_routes",
        "games.routes",
    ]:
        app.include_router(import_module(f"services.features.{name}").router)
    app.include_router(health.router)
    pages.mount(app)
    app.openapi = cache(partial(openapi.document, app))  # type: ignore[method-assign]
    return app


async def _problem(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        error = strictness.explained(request, error)
    response = problems.response(error)
    path = getattr(request.scope.get("route"), "path", None)
    if response.status_code == 405 and (methods := request.app.openapi()["paths"].get(path)):
        # The router names the methods of only the first route that has this path.
        response.headers["allow"] = ", ".join(sorted(methods)).upper()
    return response
