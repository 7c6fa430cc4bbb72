"""Frames that no route sees, and connections that ask nothing."""

import asyncio
import resource
import socket
from contextlib import ExitStack, suppress
from unittest.mock import Mock

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from services.api.uvicorn import connections, server
from services.api.uvicorn.connections import CONNECTIONS_PER_ADDRESS, READ_BYTES, Connection, Peers
from services.api.uvicorn.protocols import MAX_FRAGMENTS, MAX_PINGS
from tests.client import Client
from tests.end_to_end.play import GAME
from tests.processes import PATIENCE_S, Api, eventually

COMMAND = '{"type": "sit", "buy_in": 10, "id": "one"}'


def in_fragments(count):
    """The library ends a message with an empty fragment of its own."""
    return [COMMAND] + [" "] * (count - 2)


def test_a_socket_may_ping_and_fragment_up_to_the_limits(ann):
    with ann.live(ann.create(GAME)) as live:
        assert all(pong.wait(PATIENCE_S) for pong in [live.connection.ping() for _ in range(MAX_PINGS - 1)])
        live.connection.send(in_fragments(MAX_FRAGMENTS))
        assert live.receive("accepted")["id"] == "one"


@pytest.mark.parametrize("flood", ["ping", "pong", "fragments"])
def test_past_them_it_is_closed(ann, flood):
    with ann.live(ann.create(GAME)) as live:
        with suppress(ConnectionClosed):
            if flood == "fragments":
                live.connection.send(in_fragments(MAX_FRAGMENTS + 1))
            else:
                for _ in range(2 * MAX_PINGS + 1):
                    getattr(live.connection, flood)()
        with pytest.raises(ConnectionClosed, match=f"received 1008.*{flood}"):
            live.receive("accepted")


async def test_a_protocol_is_given_a_large_packet_in_small_reads():
    reads, ended = [], asyncio.Event()
    protocol = Mock(data_received=reads.append, connection_lost=lambda _: ended.set())
    ours, theirs = socket.socketpair()
    with theirs:
        theirs.sendall(sent := bytes(range(256)) * 32)
    await asyncio.get_running_loop().connect_accepted_socket(lambda: Connection(protocol, None), ours)
    await asyncio.wait_for(ended.wait(), PATIENCE_S)
    assert (b"".join(reads), max(map(len, reads))) == (sent, READ_BYTES)


def test_an_ipv6_household_counts_as_one_address(monkeypatch):
    monkeypatch.setattr(connections, "CONNECTIONS_PER_ADDRESS", 1)
    admitted = map(Peers(()).admit, ["2001:db8::1", "2001:db8::2", "2001:db8:1::1"])
    assert list(map(bool, admitted)) == [True, False, True]


@pytest.mark.slow
def test_an_address_has_a_limit_on_connections_of_any_kind_and_a_trusted_proxy_has_none(redis_url):
    server.allow_many_sockets()
    env = {"CROUPIER_RATE_LIMITS": "on", "CROUPIER_TRUSTED_PROXIES": "127.0.0.1"}

    def dial(source):
        return socket.create_connection(("127.0.0.1", api.port), PATIENCE_S, (source, 0))

    def is_served(line):
        with suppress(ConnectionError):
            line.sendall(b"GET /healthz HTTP/1.1\r\n\r\n")
            return line.recv(1000).startswith(b"HTTP/1.1 200")
        return False

    def has_room(source):
        with dial(source) as line:
            return is_served(line)

    def fill(held, source, count):
        for number in range(count):
            line = held.enter_context(dial(source))
            assert number % 500 or is_served(line)  # so as not to outrun the listener's backlog

    with Api(redis_url, env) as api:
        with ExitStack() as held:
            fill(held, "127.0.0.1", CONNECTIONS_PER_ADDRESS)
            assert has_room("127.0.0.1")
        table = Client(api.url).register().create(GAME)
        with ExitStack() as held:
            with connect(f"ws://here/v1/tables/{table}/live", sock=dial("127.0.0.2")) as live:
                live.send('{"type": "hello"}')
                fill(held, "127.0.0.2", CONNECTIONS_PER_ADDRESS - 1)
                assert (has_room("127.0.0.2"), has_room("127.0.0.3")) == (False, True)
            eventually(lambda: has_room("127.0.0.2"))


@pytest.mark.parametrize("granted", [256, 10_240, 61_440])
def test_the_limit_on_open_files_rises_to_what_is_granted_though_more_is_reported(monkeypatch, granted):
    limits = [(256, 2**63 - 1)]  # as on macOS

    def setrlimit(_, wanted):
        if wanted[0] > granted:
            raise ValueError("current limit exceeds maximum limit")
        limits.append(wanted)

    monkeypatch.setattr(resource, "getrlimit", lambda _: limits[-1])
    monkeypatch.setattr(resource, "setrlimit", setrlimit)
    server.allow_many_sockets()
    assert limits[-1] == (granted, 2**63 - 1)
