"""uvicorn's HTTP parser, with limits on a request's size. It ignores any upgrade except to a WebSocket."""

import httptools
from uvicorn._types import ASGI3Application
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

MAX_HEAD_BYTES = 32 * 1024
MAX_HEADERS = 100
MAX_CHUNKS = 4096
MAX_PIPELINED = 32


class _PastLimit(Exception):
    """A request broke a limit. The message is sent to the client."""


class BoundedHttp(HttpToolsProtocol):
    allows_other_origins = False
    _head_bytes = 0
    """Bytes read since the last complete headers or piece of a body, so trailers and blank lines count."""
    _chunks = 0
    _has_read_enough = False
    _answering: RequestResponseCycle | None = None

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: ASGI3Application) -> None:
        self._answering = cycle
        super()._start_asgi_task(cycle, app)

    def connection_lost(self, exc: Exception | None) -> None:
        """Tells the running request too. With pipelining, uvicorn tells only the last one that it read."""
        if self._answering and not self._answering.response_complete:
            self._answering.disconnected = True
            self._answering.message_event.set()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        if self._has_read_enough:
            return
        self._head_bytes += len(data)
        try:
            self._parse(data)
            if self._head_bytes >= MAX_HEAD_BYTES:
                raise _PastLimit(f"A request's URL and headers may have up to {MAX_HEAD_BYTES} bytes.")
            self._require_few_headers()
        except (httptools.HttpParserError, _PastLimit) as error:
            if not self._has_read_enough:
                cause = error.__context__ or error  # the parser wraps what a callback raises
                self.send_400_response(
                    str(cause) if isinstance(cause, _PastLimit) else "That isn't valid HTTP."
                )

    def send_400_response(self, msg: str) -> None:
        """The request's `Origin` may not have been read. So if any origin is allowed, all can read this."""
        headers = [
            *self.server_state.default_headers,
            (b"content-type", b"text/plain; charset=utf-8"),
            (b"content-length", b"%d" % len(msg)),
            (b"connection", b"close"),
        ]
        if self.allows_other_origins:
            headers.append((b"access-control-allow-origin", b"*"))
        lines = [b"HTTP/1.1 400 Bad Request", *(b"%s: %s" % header for header in headers)]
        self.transport.write(b"\r\n".join([*lines, b"", msg.encode("ascii")]))
        self.transport.close()

    def _parse(self, data: bytes) -> None:
        while True:
            try:
                return self.parser.feed_data(data)
            except httptools.HttpParserUpgrade as upgrade:
                head_end = upgrade.args[0]
            if self._should_upgrade():
                return self.handle_websocket_upgrade()
            if self.parser.get_method() == b"CONNECT":
                raise _PastLimit("This is not a proxy.")
            # The parser skips the body of any upgrade request, so parse it again without its Upgrade header.
            data = self._head_without_upgrade() + data[head_end:]
            self.parser = httptools.HttpRequestParser(self)
            self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # as uvicorn does

    def _head_without_upgrade(self) -> bytes:
        version = self.parser.get_http_version().encode()
        lines = [b"%s %s HTTP/%s" % (self.parser.get_method(), self.url, version)]
        lines += [b"%s: %s" % header for header in self.headers if header[0] != b"upgrade"]
        return b"\r\n".join([*lines, b"", b""])

    def _require_few_headers(self) -> None:
        if len(self.headers or ()) > MAX_HEADERS:
            raise _PastLimit(f"A request may have up to {MAX_HEADERS} headers.")

    def on_message_begin(self) -> None:
        if len(self.pipeline) >= MAX_PIPELINED - 1:
            # Close the connection after the last queued response, so that the client resends the rest.
            self.cycle.keep_alive, self._has_read_enough = False, True
            raise _PastLimit
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._require_few_headers()
        self._head_bytes = self._chunks = 0
        if not self.parser.should_upgrade() or self._should_upgrade():
            super().on_headers_complete()

    def on_chunk_header(self) -> None:
        self._chunks += 1
        if self._chunks > MAX_CHUNKS + 1:  # plus one for the empty chunk that ends the body
            raise _PastLimit(f"A body may come in up to {MAX_CHUNKS} chunks.")

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if not self.parser.should_upgrade():
            super().on_message_complete()
