"""A loopback proxy that can lose replies: the server does the work, and the client sees the line go dead."""

import socket
import threading
from contextlib import suppress

from tests.processes import free_port


class Proxy:
    def __init__(self, server_port):
        self.port = free_port()
        self.losing = lambda reply: False
        """Says, of each piece that the server sends, whether to cut the line instead of passing it on."""
        self.lost = 0
        self._server_port = server_port

    def __enter__(self):
        self._listener = socket.create_server(("127.0.0.1", self.port))
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        _cut(self._listener)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client):
        with client, suppress(OSError), socket.create_connection(("127.0.0.1", self._server_port)) as server:
            replies = threading.Thread(target=_carry, args=(server, client, self._loses), daemon=True)
            replies.start()
            _carry(client, server, lambda request: False)
            replies.join()

    def _loses(self, reply):
        loses = self.losing(reply)
        self.lost += loses
        return loses


def _carry(source, sink, loses):
    with suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        while (piece := source.recv(65536)) and not loses(piece):
            sink.sendall(piece)
    _cut(source)
    _cut(sink)


def _cut(line):
    with suppress(OSError):
        line.shutdown(socket.SHUT_RDWR)
