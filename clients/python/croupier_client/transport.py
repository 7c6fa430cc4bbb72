"""HTTP requests and sockets that retry after a failed node, a rate limit or a lost reply."""

import asyncio
import json
import logging
import random
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import cache
from secrets import token_hex
from time import monotonic
from typing import Any

import httpx
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from croupier_client.errors import Refused, Unreachable

LOST_SOCKET = (OSError, WebSocketException)
"""The errors of a lost socket. `TimeoutError` is an `OSError`, so it is among them."""

SILENCE_S = 25.0  # the service sends a heartbeat about every ten seconds

_SLOW_S = 300.0
_FIRST_WAIT_S, _LONGEST_WAIT_S = 0.1, 2.0

log = logging.getLogger("croupier_client")


class Backoff:
    """Exponential backoff for one operation.

    It gives up after `patience_s`, which by default is the transport's.
    """

    def __init__(self, transport: "Transport", patience_s: float | None = None) -> None:
        self._transport = transport
        self._patience_s = transport.patience_s if patience_s is None else patience_s
        self._since_s: float | None = None
        self._wait_s = _FIRST_WAIT_S

    async def wait(self, cause: Exception, at_least_s: float = 0) -> None:
        """Waits before the next attempt. Once time is up, raises `Unreachable`, or a rate limit's refusal."""
        if self._since_s is None:
            self._since_s = monotonic()
            log.info("Trying again, after: %s", str(cause) or type(cause).__name__)
        wait_s, limit_s = max(at_least_s, self._wait_s * random.uniform(0.5, 1)), self._patience_s
        if limit_s is not None and monotonic() + wait_s - self._since_s > limit_s:
            if isinstance(cause, Refused) and cause.status == 429:
                raise cause
            raise Unreachable(
                f"{self._transport.url} can't be reached: {str(cause) or type(cause).__name__}"
            ) from cause
        self._wait_s = min(2 * self._wait_s, _LONGEST_WAIT_S)
        self._transport.retries += 1
        await asyncio.sleep(wait_s)

    def reset(self) -> None:
        if self._since_s is not None:
            log.info("Connected again")
        self._since_s, self._wait_s = None, _FIRST_WAIT_S


class Transport:
    def __init__(
        self, urls: Sequence[str], token: str | None, timeout_s: float, patience_s: float | None
    ) -> None:
        if not urls or not all(url.startswith(("http://", "https://")) for url in urls):
            raise ValueError("A service's URL begins with http:// or https://.")
        self.token, self.timeout_s, self.patience_s = token, timeout_s, patience_s
        self.retries = 0
        self._urls = [url.rstrip("/") for url in urls]
        self._http = httpx.AsyncClient(headers={"User-Agent": "croupier-client"}, verify=_tls_context())

    @property
    def url(self) -> str:
        return self._urls[0]

    async def request(
        self,
        method: str,
        path: str,
        body: object = None,
        query: Mapping[str, Any] | None = None,
        *,
        key: str | None = None,
        is_slow: bool = False,
        held_s: float = 0,
        patience_s: float | None = None,
    ) -> httpx.Response:
        """Sends a request, with retries.

        Every attempt has the same idempotency key, so the service acts once. `held_s` is how long the service
        may hold a long poll. `patience_s` replaces the transport's own.
        """
        headers = {"Idempotency-Key": key or token_hex(16)}
        headers |= {"Authorization": f"Bearer {self.token}"} if self.token else {}
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        given = {name: value for name, value in (query or {}).items() if value is not None}
        backoff, timeout = (
            Backoff(self, patience_s),
            httpx.Timeout(self.timeout_s, read=_SLOW_S if is_slow else self.timeout_s + held_s),
        )
        while True:
            url = self.url
            try:
                reply = await self._http.request(
                    method, url + path, content=content, params=given, headers=headers, timeout=timeout
                )
            except httpx.TransportError as error:
                self._move_on_from(url)
                await backoff.wait(error)
                continue
            if reply.is_success:
                return reply
            if not (refusal := _refusal(reply)).may_pass:
                raise refusal
            if refusal.status != 429:
                self._move_on_from(url)
            after = reply.headers.get("Retry-After", "")
            await backoff.wait(refusal, int(after) if after.isdecimal() else 0)

    @asynccontextmanager
    async def socket(self, path: str, **hello: object) -> AsyncIterator[ClientConnection]:
        """Opens a socket and sends its `hello` frame. If it fails, the next one goes to another node."""
        url = self.url
        try:
            async with connect(
                f"ws{url.removeprefix('http')}{path}",
                open_timeout=self.timeout_s,
                close_timeout=0.2,
                max_size=None,
            ) as socket:
                await socket.send(json.dumps({"type": "hello", "token": self.token, **hello}))
                yield socket
        except (*LOST_SOCKET, Refused):
            self._move_on_from(url)
            raise

    async def close(self) -> None:
        await self._http.aclose()

    def _move_on_from(self, url: str) -> None:
        if url == self.url:
            self._urls.append(self._urls.pop(0))


async def next_frame(socket: ClientConnection, within_s: float = SILENCE_S) -> dict[str, Any]:
    """Returns the next frame. Raises `Refused` if the service refuses the socket, rather than a command."""
    async with asyncio.timeout(within_s):
        frame: dict[str, Any] = json.loads(await socket.recv())
    if frame["type"] == "refused" and frame["id"] is None:
        raise Refused(frame)
    return frame


_tls_context = cache(httpx.create_ssl_context)  # it takes some 20 ms to make


def _refusal(reply: httpx.Response) -> Refused:
    if reply.headers.get("Content-Type", "").startswith("application/problem+json"):
        return Refused(reply.json())
    code = {429: "rate_limited", 502: "unavailable", 503: "unavailable", 504: "unavailable"}.get(
        reply.status_code
    )
    detail = f"Something other than Croupier answered {reply.status_code} at {reply.url}."
    return Refused({"code": code or "not_croupier", "status": reply.status_code, "detail": detail})
