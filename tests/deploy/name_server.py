"""Stands in for Docker's name server: answers every question with the addresses that it is given."""

import socket
import struct
from contextlib import contextmanager
from socketserver import BaseRequestHandler, UDPServer
from threading import Thread

_HEADER_BYTES = 12
_AN_ANSWER = 0x8180
_THE_NAME_ASKED, _IPV4, _INTERNET = 0xC00C, 1, 1


@contextmanager
def name_server(addresses):
    """Gives its port. The list may change while it runs."""

    class Answer(BaseRequestHandler):
        def handle(self):
            query, line = self.request
            records = [
                struct.pack("!HHHIH", _THE_NAME_ASKED, _IPV4, _INTERNET, 600, 4) + socket.inet_aton(address)
                for address in addresses
            ]
            header = query[:2] + struct.pack("!5H", _AN_ANSWER, 1, len(records), 0, 0)
            line.sendto(header + query[_HEADER_BYTES:] + b"".join(records), self.client_address)

    with UDPServer(("127.0.0.1", 0), Answer) as server:
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
