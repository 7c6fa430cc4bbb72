"""The two kinds of process that make up a service. Any number of each can share a Redis."""

import signal
import socket
import sys
from typing import Annotated

import typer
from msgspec.structs import replace

from services.cli.options import DEFAULT_HOST, DEFAULT_PORT, Host, Port, RedisUrl
from services.runtime.settings import Settings, load

# How `serve` lends its API child the socket that it has bound.
ListenFd = Annotated[int | None, typer.Option(hidden=True)]
MetricsPort = Annotated[
    int | None,
    typer.Option(envvar="CROUPIER_METRICS_PORT", min=1, max=65535, help="Serve /metrics on this port."),
]
MetricsHost = Annotated[str, typer.Option(envvar="CROUPIER_METRICS_HOST", help="The address for /metrics.")]


def api(
    redis_url: RedisUrl = None,
    host: Host = DEFAULT_HOST,
    port: Port = DEFAULT_PORT,
    listen_fd: ListenFd = None,
    node: Annotated[str | None, typer.Option(hidden=True)] = None,
) -> None:
    """Run one API node."""
    from services.serve.listener import bind

    settings = _settings(redis_url)
    with bind(host, port) if listen_fd is None else socket.socket(fileno=listen_fd) as listener:
        from services.api.uvicorn import server
        from services.runtime import metrics

        metrics.EXPOSED.labels = {"node": node} if node else {}
        _start_logging(settings)
        server.run(settings, listener)


def worker(
    redis_url: RedisUrl = None, metrics_port: MetricsPort = None, metrics_host: MetricsHost = DEFAULT_HOST
) -> None:
    """Run one worker, which enforces clocks, pays out, deals and plays the bots."""
    settings = _settings(redis_url)

    from events.redis.url import for_queue
    from services.runtime.redis_checks import refuse_if_misconfigured
    from services.worker import process

    if settings.queue_url:
        refuse_if_misconfigured(settings.queue_url, "the queue's Redis")
    settings = replace(
        settings, redis_url=for_queue(settings.redis_url), queue_url=for_queue(settings.queue_url)
    )
    _start_logging(settings)
    process.run(settings, (metrics_host, metrics_port) if metrics_port else None)


def _start_logging(settings: Settings) -> None:
    import structlog

    from engine.table import registry
    from services.runtime import logging

    logging.configure(settings.log_level)
    for why in registry.skipped():
        structlog.get_logger().error("game_skipped", why=why)


def _settings(url: str | None) -> Settings:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # a stop while we wait for Redis is a clean one

    from services.runtime import redis_checks, redis_url

    settings = load(redis_url=url)
    redis_url.require(settings)
    redis_url.check(settings)
    redis_checks.refuse_if_unfit(settings)
    return settings
