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
        self.parted = set()
        """The hosts whose packets are dropped likewise."""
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
                threading.Thread(target=self._serve, args=self._listener.accept(), daemon=True).start()

    def _serve(self, client, address):
        with client, suppress(OSError), socket.create_connection(("127.0.0.1", self._server_port)) as server:
            replies = threading.Thread(
                target=self._carry, args=(server, client, address, self._loses), daemon=True
            )
            replies.start()
            self._carry(client, server, address, lambda request: False)
            replies.join()

    def _loses(self, reply):
        loses = self.losing(reply)
        self.lost += loses
        return loses

    def _carry(self, source, sink, client_address, loses):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            while (piece := self._receive(source, *client_address)) and not loses(piece):
                sink.sendall(piece)
        _cut(source)
        _cut(sink)

    def _receive(self, source, client_host, client_port):
        try:
            piece = source.recv(65536)
        except ConnectionResetError:  # the end of a killed process's line is held back like any other
            piece = b""
        if self.isolating(client_port):
            self.held += 1
        while self.isolating(client_port) or client_host in self.parted:
            time.sleep(0.01)
        return piece


def _cut(line):
    with suppress(OSError):
        line.shutdown(socket.SHUT_RDWR)
