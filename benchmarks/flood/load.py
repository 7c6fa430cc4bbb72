"""Floods a node from one loopback address, using as little CPU itself as it can."""

import asyncio
import socket
import struct
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import cycle
from typing import cast

import httptools


@dataclass
class Flood:
    """Each connection is given one of the `scripts`, and repeats it as fast as it is answered."""

    route: str
    what: str
    scripts: list[list[bytes]]
    connections: int = 1000
    reads: bool = True
    openings: list[bytes] = field(default_factory=list)
    """For sockets: the request that opens one, and then its hello."""


def request(method: str, path: str, token: str = "", body: bytes = b"", headers: str = "") -> bytes:
    login = f"Authorization: Bearer {token}\r\n" if token else ""
    head = f"{method} {path} HTTP/1.1\r\nHost: here\r\n{login}{headers}Content-Length: {len(body)}\r\n\r\n"
    return head.encode() + body


def upgrade(path: str) -> bytes:
    headers = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
    return request("GET", path, headers=f"{headers}Sec-WebSocket-Key: {'A' * 22}==\r\n")


def frame(text: bytes) -> bytes:
    size = struct.pack("!B", 0x80 | len(text)) if len(text) < 126 else struct.pack("!BH", 0xFE, len(text))
    return b"\x81" + size + bytes(4) + text  # a mask of zeros changes nothing


class _Connection(asyncio.Protocol):
    def __init__(self, flood: Flood, number: int, replies: Counter[int]) -> None:
        self._flood, self._replies = flood, replies
        self._script = cycle(flood.scripts[number % len(flood.scripts)] or [b""])
        self._hello = flood.openings[1 + number % (len(flood.openings) - 1)] if flood.openings else b""
        self._parser = httptools.HttpResponseParser(self)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        if self._flood.openings:
            self._transport.write(self._flood.openings[0])
        else:
            self._send(1 if self._flood.reads else 50)

    def data_received(self, data: bytes) -> None:
        if not self._flood.openings:
            self._parser.feed_data(data)
            return
        self._transport.write(self._hello)
        self._replies[101] += bool(self._hello)
        self._hello = b""
        self._send(1)

    def on_message_complete(self) -> None:
        self._replies[self._parser.get_status_code()] += 1
        self._send(1)

    def _send(self, count: int) -> None:
        self._transport.write(b"".join(next(self._script) for _ in range(count)))
        if not self._flood.reads:
            self._transport.pause_reading()


def send(flood: Flood, port: int, source: str, seconds: float) -> Counter[int]:
    """Sends the flood. Returns how many replies had each status."""
    return asyncio.run(_send(flood, port, source, seconds))


async def _send(flood: Flood, port: int, source: str, seconds: float) -> Counter[int]:
    loop, replies = asyncio.get_running_loop(), Counter[int]()

    async def connect(number: int) -> None:
        with socket.socket() as line, suppress(OSError):
            line.setblocking(False)
            if not flood.reads:
                line.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
                line.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)  # or the kernel buffers a reply
            line.bind((source, 0))
            await loop.sock_connect(line, ("127.0.0.1", port))
            transport, _ = await loop.create_connection(
                lambda: _Connection(flood, number, replies), sock=line
            )
            try:
                await asyncio.Event().wait()
            finally:
                transport.abort()

    with suppress(TimeoutError):
        async with asyncio.timeout(seconds), asyncio.TaskGroup() as connections:
            for number in range(flood.connections):
                connections.create_task(connect(number))
    return replies
