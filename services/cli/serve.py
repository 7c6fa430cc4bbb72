"""`croupier serve`: runs a whole service on one machine."""

from pathlib import Path
from typing import Annotated

import typer

from services.cli.options import DEFAULT_HOST, DEFAULT_PORT, Host, MetricsHost, MetricsPort, Port, RedisUrl
from services.platform.settings import load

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


def serve(
    host: Host = DEFAULT_HOST,
    port: Port = DEFAULT_PORT,
    data_dir: DataDir = None,
    redis_url: RedisUrl = None,
    nodes: Nodes = 1,
    metrics_port: MetricsPort = None,
    metrics_host: MetricsHost = DEFAULT_HOST,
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
    stack.run(settings, host, port, folders.data_folder(data_dir), nodes, metrics_at)
