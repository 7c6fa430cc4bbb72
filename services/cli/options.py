"""Flags that several commands share."""

import os
from typing import Annotated

import typer

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8000
DEFAULT_URL = f"http://{DEFAULT_HOST}:{DEFAULT_PORT}"
Host = Annotated[str, typer.Option(envvar="CROUPIER_HOST", help="The address to listen on.")]
Port = Annotated[
    int,
    typer.Option(envvar="CROUPIER_PORT", min=0, max=65535, help="The port to listen on; 0 picks a free one."),
]
MetricsPort = Annotated[
    int | None,
    typer.Option(
        envvar="CROUPIER_METRICS_PORT", min=1, max=65535, help="Serve /metrics on this port, with no token."
    ),
]
MetricsHost = Annotated[str, typer.Option(envvar="CROUPIER_METRICS_HOST", help="The address for that port.")]
ServiceUrl = Annotated[str, typer.Option("--url", envvar="CROUPIER_URL", help="The service to ask.")]
RedisUrl = Annotated[
    str | None,
    typer.Option(envvar="CROUPIER_REDIS_URL", metavar="URL", help="The Redis that holds the tables."),
]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
