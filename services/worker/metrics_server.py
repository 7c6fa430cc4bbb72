"""A worker's metrics, on a port of their own."""

import asyncio

from prometheus_client import start_http_server

from services.context import Context
from services.runtime.settings import StartupError

_SURVEY_EVERY_S = 2.0


def listen(host: str, port: int) -> None:
    try:
        start_http_server(port, host)
    except (OSError, UnicodeError) as error:
        raise StartupError(f"can't serve metrics on {host!r}, port {port}: {error}") from None


async def keep_surveying(context: Context) -> None:
    while True:
        await context.survey()
        await asyncio.sleep(_SURVEY_EVERY_S)
