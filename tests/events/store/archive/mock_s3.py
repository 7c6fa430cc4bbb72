"""A loopback server with scripted replies, for the failures of AWS that SeaweedFS can't give."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG = "hang"
"""In place of a reply: the request takes effect, and is never answered."""


def error(status, code, message="", more=""):
    """A reply in the form that AWS documents."""
    body = f"<Error><Code>{code}</Code><Message>{message}</Message>{more}</Error>"
    return status, f'<?xml version="1.0" encoding="UTF-8"?>\n{body}'.encode()


class MockS3(ThreadingHTTPServer):
    """Stores objects, except that each kind of request (GET, PUT or LIST) first uses up its `script`.

    A script holds replies, HANG, or None for a request that is served as usual. Listings are always empty.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = {"GET": [], "PUT": [], "LIST": []}
        self.objects, self.requests = {}, []
        self.closing = threading.Event()

    def always(self, reply):
        self.script = {kind: [reply] * 100 for kind in self.script}


@contextmanager
def running():
    with MockS3() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if "list-type=2" in self.path:
            self._answer("LIST", lambda: (200, b"<ListBucketResult></ListBucketResult>"))
        elif self.path in self.server.objects:
            self._answer("GET", lambda: (200, self.server.objects[self.path]))
        else:
            self._answer("GET", lambda: error(404, "NoSuchKey"))

    def do_PUT(self):
        data = self.rfile.read(int(self.headers["Content-Length"]))

        def store():
            if self.path in self.server.objects and self.headers["If-None-Match"] == "*":
                return error(412, "PreconditionFailed")
            self.server.objects[self.path] = data
            return 200, b""

        self._answer("PUT", store)

    def _answer(self, kind, serve):
        self.server.requests.append(kind)
        script = self.server.script[kind]
        scripted = script.pop(0) if script else None
        if scripted == HANG:
            serve()
            self.server.closing.wait()
            return
        status, body = scripted or serve()
        self.send_response(status)
        self.send_header("Content-Length", len(body))
        self.send_header("ETag", '"1"')
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
