"""Gives Prometheus the metrics of an API node or a worker, and under `serve` those of all its processes."""

import asyncio
import socket
import sys
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from dataclasses import dataclass
from functools import partial
from http.server import ThreadingHTTPServer
from pathlib import Path
from typing import Any

import structlog
from prometheus_client import REGISTRY, Metric, MetricsHandler, generate_latest
from prometheus_client.openmetrics.parser import text_string_to_metric_families

Survey = Callable[[], Awaitable[object]]
"""Brings the gauges up to date."""

_LOSSLESS_FORMAT = "application/openmetrics-text; version=1.0.0"
_OTHERS_WITHIN_S = 5.0
_SCRAPE_WITHIN_S = 9.0  # by default Prometheus gives up after 10

log = structlog.get_logger()


@dataclass(frozen=True)
class Exporter:
    port: socket.socket | None = None
    """Where Prometheus may scrape with no token. The nodes of one `serve` share it."""
    node: str | None = None
    """The `node` label of this process's metrics."""
    own_socket: socket.socket | None = None
    """Under `serve`, the Unix socket at which the other processes ask for this one's metrics.

    Their sockets are in the same folder, which holds nothing else.
    """

    async def start(self, survey: Survey) -> None:
        """Answers at `port` and `own_socket` from now until the process ends."""
        for listener, gather in (self.port, self._all), (self.own_socket, self._own):
            if listener:
                server = _MetricsServer(listener, partial(gather, survey))
                threading.Thread(target=server.serve_forever, name="metrics", daemon=True).start()

    async def text(self, survey: Survey) -> bytes:
        """What a scrape of `port` would give."""
        families = await self._all(survey)
        return generate_latest(_Collector(lambda: families))

    async def _own(self, survey: Survey) -> list[Metric]:
        await survey()
        families, labels = list(REGISTRY.collect()), {"node": self.node} if self.node else {}
        for family in families:
            family.samples = [one._replace(labels=one.labels | labels) for one in family.samples]
        return families

    async def _all(self, survey: Survey) -> list[Metric]:
        if self.own_socket is None:
            return await self._own(survey)
        path = Path(self.own_socket.getsockname())
        others = (_ask(other) for other in sorted(path.parent.glob("*")) if other != path)
        return _merged(await asyncio.gather(self._own(survey), *others))


async def _ask(path: Path) -> list[Metric]:
    """Another process's metrics, or none if it doesn't answer, so that it can't spoil the scrape."""
    import httpx  # imported here, since most processes never need it

    try:
        async with (
            asyncio.timeout(_OTHERS_WITHIN_S),
            httpx.AsyncClient(transport=httpx.AsyncHTTPTransport(uds=str(path), verify=False)) as client,
        ):
            reply = await client.get("http://localhost/metrics", headers={"Accept": _LOSSLESS_FORMAT})
        text = reply.raise_for_status().text
        return list(text_string_to_metric_families(text))  # type: ignore[no-untyped-call]
    except (httpx.HTTPError, TimeoutError) as error:
        log.warning("metrics_left_out", process=path.name, error=repr(error))
        return []


def _merged(processes: Iterable[list[Metric]]) -> list[Metric]:
    """Merges several processes' metrics, since Prometheus's format allows each family only once."""
    merged: dict[str, Metric] = {}
    for families in processes:
        for family in families:
            if merged.setdefault(family.name, family) is not family:
                merged[family.name].samples += family.samples
    return list(merged.values())


@dataclass(frozen=True)
class _Collector:
    gather: Callable[[], list[Metric]]

    def collect(self) -> list[Metric]:
        return self.gather()


class _Handler(MetricsHandler):
    timeout = _SCRAPE_WITHIN_S


class _MetricsServer(ThreadingHTTPServer):
    """Serves metrics on a bound socket. It gathers them on the event loop, so it fails if that hangs."""

    def __init__(
        self, listener: socket.socket, gather: Callable[[], Coroutine[Any, Any, list[Metric]]]
    ) -> None:
        loop = asyncio.get_running_loop()
        collector = _Collector(
            lambda: asyncio.run_coroutine_threadsafe(gather(), loop).result(_SCRAPE_WITHIN_S)
        )
        super().__init__(("", 0), _Handler.factory(collector), bind_and_activate=False)
        self.socket.close()
        self.socket = listener

    def handle_error(self, request: object, client_address: object) -> None:
        # A scraper that hangs up isn't an error.
        if not isinstance(error := sys.exception(), ConnectionError):
            log.warning("scrape_failed", error=repr(error))
