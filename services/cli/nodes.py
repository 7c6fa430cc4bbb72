"""The commands that run the service: `api` and `worker` run one node each, and `serve` runs everything."""

import os
import signal
import socket
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from msgspec.structs import replace

from services.cli.options import DEFAULT_HOST, DEFAULT_PORT, Host, MetricsHost, MetricsPort, Port, RedisUrl
from services.platform.settings import Settings, StartupError, load

if TYPE_CHECKING:
    from services.platform.telemetry.exporter import Exporter

DataDir = Annotated[
    Path | None,
    typer.Option(
        envvar="CROUPIER_DATA_DIR",
        metavar="DIR",
        show_default="croupier, in your user data folder",
        help="Where to keep tables and wallets. Not used with --redis-url.",
    ),
]
Nodes = Annotated[
    int,
    typer.Option(
        min=1, max=64, metavar="N", help="How many API nodes share the port. Each uses about one core."
    ),
]
ShowToken = Annotated[
    bool,
    typer.Option(
        "--show-token", help="Print the operator's link, with its token, even if the output isn't a terminal."
    ),
]
# Hidden flags, by which `serve` passes a child the sockets that it has bound, and a label for its metrics.
LentSocket = Annotated[int | None, typer.Option(hidden=True)]
NodeLabel = Annotated[str | None, typer.Option(hidden=True)]


def serve(
    host: Host = DEFAULT_HOST,
    port: Port = DEFAULT_PORT,
    data_dir: DataDir = None,
    redis_url: RedisUrl = None,
    nodes: Nodes = 1,
    metrics_port: MetricsPort = None,
    metrics_host: MetricsHost = DEFAULT_HOST,
    show_token: ShowToken = False,
) -> None:
    """Run everything: Redis (unless --redis-url names one), the API and a worker."""
    from services.platform.settings.redis_url import check
    from services.serve import folders, stack

    settings = load(redis_url=redis_url)
    check(settings)
    if settings.redis_url:
        from services.platform.settings.redis_checks import refuse_if_unfit

        refuse_if_unfit(settings)
    metrics_at = (metrics_host, metrics_port) if metrics_port else None
    show_token = show_token or os.isatty(1)  # any other output may be a log, such as systemd's journal
    stack.run(settings, host, port, folders.data_folder(data_dir), nodes, metrics_at, show_token=show_token)


def api(
    redis_url: RedisUrl = None,
    host: Host = DEFAULT_HOST,
    port: Port = DEFAULT_PORT,
    metrics_port: MetricsPort = None,
    metrics_host: MetricsHost = DEFAULT_HOST,
    listen_fd: LentSocket = None,
    metrics_fd: LentSocket = None,
    own_metrics_fd: LentSocket = None,
    node: NodeLabel = None,
) -> None:
    """Run one API node."""
    from services.serve.listener import bind

    settings = _settings(redis_url)
    with _lent(listen_fd) or bind(host, port) as listener:
        exporter = _exporter(metrics_host, metrics_port, metrics_fd, own_metrics_fd, node)

        from services.api.uvicorn import server

        _start_logging(settings)
        server.run(settings, listener, exporter)


def worker(
    redis_url: RedisUrl = None,
    metrics_port: MetricsPort = None,
    metrics_host: MetricsHost = DEFAULT_HOST,
    own_metrics_fd: LentSocket = None,
    node: NodeLabel = None,
) -> None:
    """Run one worker, which enforces clocks, pays out, deals and plays the bots."""
    settings = _settings(redis_url)

    from events.redis.url import for_queue
    from services.platform.settings.redis_checks import refuse_if_misconfigured
    from services.worker import process

    if settings.queue_url:
        refuse_if_misconfigured(settings.queue_url, "the queue's Redis")
    settings = replace(
        settings, redis_url=for_queue(settings.redis_url), queue_url=for_queue(settings.queue_url)
    )
    exporter = _exporter(metrics_host, metrics_port, None, own_metrics_fd, node)
    _start_logging(settings)
    process.run(settings, exporter)


def _exporter(
    host: str, port: int | None, fd: int | None, own_fd: int | None, node: str | None
) -> "Exporter":
    from services.platform.telemetry.exporter import Exporter
    from services.serve.listener import bind

    return Exporter(bind(host, port, "--metrics-port") if port else _lent(fd), node, _lent(own_fd))


def _lent(fd: int | None) -> socket.socket | None:
    return None if fd is None else socket.socket(fileno=fd)


def _start_logging(settings: Settings) -> None:
    import structlog

    from engine.table.hosting import registry
    from services.platform.telemetry import logging

    logging.configure(settings.log_level)
    for why in registry.skipped():
        structlog.get_logger().error("game_skipped", why=why)


def _settings(url: str | None) -> Settings:
    # A stop while we wait for Redis is a clean one. `sys.exit` would print a traceback from inside a task.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))

    from services.platform.settings import redis_checks, redis_url

    settings = load(redis_url=url)
    if not settings.redis_url:
        raise StartupError("no Redis URL; give --redis-url or set CROUPIER_REDIS_URL")
    redis_url.check(settings)
    redis_checks.refuse_if_unfit(settings)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    return settings
