"""Stands in for the name servers of Docker and Kubernetes."""

import random
import socket
import struct
from contextlib import contextmanager
from socketserver import BaseRequestHandler, UDPServer
from threading import Thread

SEARCH_DOMAINS = ("cards.svc.cluster.test", "svc.cluster.test", "cluster.test")
"""Those of a pod in the namespace `cards`."""

_HEADER_BYTES = 12
_AN_ANSWER = 0x8180
_THE_NAME_ASKED, _INTERNET = 0xC00C, 1
_A, _SRV = 1, 33


def docker_names(project, addresses):
    """The records of a Compose project whose service `api` has containers at these addresses."""
    containers = {f"{project}-api-{number}": [one] for number, one in enumerate(addresses, 1)}
    return {
        (name, _A): list(map(socket.inet_aton, some))
        for name, some in ({"api": addresses} | containers).items()
    }


def kubernetes_names(service, port_name, port, addresses):
    """The records of a headless service with ready pods at these addresses, weighted as CoreDNS does."""
    domain = f"{service}.{SEARCH_DOMAINS[0]}"
    pods = {f"{address.replace('.', '-')}.{domain}": socket.inet_aton(address) for address in addresses}
    servers = [struct.pack("!3H", 0, 100 // len(pods), port) + _encoded(name) for name in pods]
    return {
        **{(name, _A): [address] for name, address in pods.items()},
        (domain, _A): list(pods.values()),
        (f"_{port_name}._tcp.{domain}", _SRV): servers,
    }


def service_names(service, address):
    """The record of an ordinary Service, which has one address of its own."""
    return {(f"{service}.{SEARCH_DOMAINS[0]}", _A): [socket.inet_aton(address)]}


@contextmanager
def name_server(records):
    """Gives its port. It answers in random order from `records`, which may change while it runs."""

    class Answer(BaseRequestHandler):
        def handle(self):
            query, line = self.request
            name, kind = _question(query)
            found = records.get((name, kind), [])
            answers = [
                struct.pack("!HHHIH", _THE_NAME_ASKED, kind, _INTERNET, 600, len(data)) + data
                for data in random.sample(found, len(found))
            ]
            header = query[:2] + struct.pack("!5H", _AN_ANSWER, 1, len(answers), 0, 0)
            line.sendto(header + query[_HEADER_BYTES:] + b"".join(answers), self.client_address)

    with UDPServer(("127.0.0.1", 0), Answer) as server:
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def _encoded(name):
    return b"".join(bytes([len(label)]) + label.encode() for label in name.split(".")) + b"\0"


def _question(query):
    labels, at = [], _HEADER_BYTES
    while size := query[at]:
        labels.append(query[at + 1 : at + 1 + size].decode())
        at += 1 + size
    return ".".join(labels), int.from_bytes(query[at + 1 : at + 3])
