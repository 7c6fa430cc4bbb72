"""A loopback proxy that can lose replies, or silently cut some of its clients off."""

import socket
import threading
import time
from contextlib import suppress

from tests.processes import free_port


class Proxy:
    def __init__(self, server_port):
        self.port = free_port()
        self.losing = lambda reply: False
        """Says, of each piece that the server sends, whether to cut the line instead of passing it on."""
        self.lost = 0
        self.isolating = lambda client_port: False
        """Says whose packets are dropped. Neither end is told, and as in TCP they arrive once it ends."""
        self.held = 0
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
                client, (_, port) = self._listener.accept()
                threading.Thread(target=self._serve, args=(client, port), daemon=True).start()

    def _serve(self, client, port):
        with client, suppress(OSError), socket.create_connection(("127.0.0.1", self._server_port)) as server:
            replies = threading.Thread(
                target=self._carry, args=(server, client, port, self._loses), daemon=True
            )
            replies.start()
            self._carry(client, server, port, lambda request: False)
            replies.join()

    def _loses(self, reply):
        loses = self.losing(reply)
        self.lost += loses
        return loses

    def _carry(self, source, sink, client_port, loses):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            while (piece := self._receive(source, client_port)) and not loses(piece):
                sink.sendall(piece)
        _cut(source)
        _cut(sink)

    def _receive(self, source, client_port):
        piece = source.recv(65536)
        self.held += self.isolating(client_port)
        while self.isolating(client_port):
            time.sleep(0.01)
        return piece


def _cut(line):
    with suppress(OSError):
        line.shutdown(socket.SHUT_RDWR)
