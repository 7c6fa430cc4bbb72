"""Runs one API node."""

import resource
import signal
import socket
from collections.abc import Callable
from contextlib import suppress

import structlog
import uvicorn

from events.redis.database import Database
from services.api import app
from services.api.http.json_io import MAX_BODY_BYTES
from services.api.uvicorn import protocols
from services.context import Context
from services.projections.registry import PROJECTIONS
from services.runtime.settings import Settings

_UNREADY_S = 1  # for a load balancer to notice, while requests are still served
_GRACE_S = 2

log = structlog.get_logger()


def run(settings: Settings, listener: socket.socket) -> None:
    """Serves on a bound socket until SIGTERM or SIGINT."""
    application = app.create(
        Context(
            settings, Database.at(settings.redis_url, settings.replicas), PROJECTIONS, serves_players=True
        )
    )
    config = uvicorn.Config(
        application,
        loop="uvloop",
        http=protocols.Http,
        ws=protocols.Socket,
        ws_max_size=MAX_BODY_BYTES,
        ws_per_message_deflate=False,  # it would add two thirds to the cost of a move
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=protocols.IDLE_FOR_S,
        proxy_headers=False,  # uvicorn would believe any local client
        timeout_lame_duck=_UNREADY_S,
        timeout_graceful_shutdown=_GRACE_S,
    )
    server = _Server(config, before_shutdown=application.state.node.subscriptions.close)
    # Once it has shut down, uvicorn raises the signal again for whichever handler came before its own.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    _allow_many_sockets()
    log.info("api_started", port=listener.getsockname()[1])
    server.run(sockets=[listener])


def _allow_many_sockets() -> None:
    """Raises the soft limit on open files, which is usually about a thousand."""
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):  # macOS reports a hard limit that it won't grant
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, before_shutdown: Callable[[], None]) -> None:
        super().__init__(config)
        self._before_shutdown = before_shutdown

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._before_shutdown()
        await super().shutdown(sockets)
