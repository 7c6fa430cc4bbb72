"""Runs one API node."""

import faulthandler
import resource
import signal
import socket
import sys
from bisect import bisect_left
from collections.abc import Callable
from functools import partial

import structlog
import uvicorn

from services.api import app
from services.api.uvicorn import protocols
from services.api.uvicorn.peers import Peers
from services.features.registry import PROJECTIONS
from services.platform.context import Context
from services.platform.http.json_io import MAX_BODY_BYTES
from services.platform.processes.background import Background
from services.platform.settings import Settings
from services.platform.settings.redis_checks import durable_database
from services.platform.telemetry.exporter import Exporter

_UNREADY_S = 1  # how long to report "not ready" while still serving, so that a load balancer notices
_GRACE_S = 2
_MOST_OPEN_FILES = 2**20

log = structlog.get_logger()


def run(settings: Settings, listener: socket.socket, exporter: Exporter) -> None:
    """Serves on a bound socket until SIGTERM or SIGINT. If a background task fails, it exits with 1."""
    faulthandler.enable()  # without it, a crash in a compiled library ends the process in silence
    context = Context(settings, durable_database(settings), PROJECTIONS, serves_players=True)
    application = app.create(context, exporter)
    peers = Peers(settings.proxy_networks()) if settings.rate_limits == "on" else None
    accept = partial(protocols.accept, peers, allows_other_origins=bool(settings.origins()))
    config = uvicorn.Config(
        application,
        loop="uvloop",
        http=accept,  # type: ignore[arg-type]
        ws=protocols.BoundedWebSocket,
        ws_max_size=MAX_BODY_BYTES,
        ws_ping_interval=protocols.PING_EVERY_S,
        ws_per_message_deflate=False,  # compression would add two thirds to the cost of a move
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=protocols.IDLE_FOR_S,
        proxy_headers=False,  # uvicorn would trust X-Forwarded-For from any local client
        timeout_lame_duck=_UNREADY_S,
        timeout_graceful_shutdown=_GRACE_S,
    )
    background: Background = application.state.background
    server = _Server(config, background, before_shutdown=context.watches.close)
    # Once it has shut down, uvicorn raises the signal again for whichever handler came before its own.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    allow_many_sockets()
    log.info("api_started", port=listener.getsockname()[1])
    server.run(sockets=[listener])
    if background.has_failed:
        sys.exit(1)


def allow_many_sockets() -> None:
    """Raises the soft limit on open files, usually 256 or 1,024, as far as the system grants."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)

    def is_refused(limit: int) -> bool:
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
        except (ValueError, OSError):
            return True
        return False

    # macOS reports a hard limit that it won't grant. In a bisection, each success is higher than the last.
    if is_refused(hard):
        bisect_left(range(soft, _MOST_OPEN_FILES), True, key=is_refused)


class _Server(uvicorn.Server):
    def __init__(
        self, config: uvicorn.Config, background: Background, before_shutdown: Callable[[], None]
    ) -> None:
        super().__init__(config)
        self._background = background
        self._before_shutdown = before_shutdown

    async def on_tick(self, counter: int) -> bool:
        """True if the server is to shut down. By itself, uvicorn would serve on after its lifespan failed."""
        return await super().on_tick(counter) or self._background.has_failed

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._before_shutdown()
        await super().shutdown(sockets)
