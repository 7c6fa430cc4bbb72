"""Frames that no route sees, and connections that ask nothing."""

import asyncio
import re
import resource
import socket
from contextlib import ExitStack, asynccontextmanager, closing, suppress
from ipaddress import ip_network
from unittest.mock import Mock

import pytest
import uvicorn
import uvloop
from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.sync.client import connect
from websockets.uri import parse_uri

from services.api.uvicorn import peers, protocols, server
from services.api.uvicorn.connections import READ_BYTES, ClientConnection
from services.api.uvicorn.peers import CONNECTIONS_PER_ADDRESS, Peers
from services.api.uvicorn.protocols import MAX_FRAGMENTS, MAX_PINGS
from services.platform.sockets.transport import EXTENSION
from tests.client import Client
from tests.end_to_end.play import GAME
from tests.processes import PATIENCE_S, Api, eventually

COMMAND = '{"type": "sit", "buy_in": 10, "id": "one"}'


def frame(data, opcode=Opcode.TEXT, fin=True):
    return Frame(opcode, data, fin).serialize(mask=True)


@asynccontextmanager
async def opened(application, everyone=None):
    """The client's end of a WebSocket to this application, through all of the node's protocols."""
    config = uvicorn.Config(
        application, log_config=None, ws=protocols.BoundedWebSocket, ws_per_message_deflate=False
    )
    state = uvicorn.server.ServerState()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        theirs = socket.create_connection(listener.getsockname())
        ours, _ = listener.accept()
    transport, _ = await asyncio.get_running_loop().connect_accepted_socket(
        lambda: protocols.accept(everyone, config=config, server_state=state, app_state={}), ours
    )
    reader, writer = await asyncio.open_connection(sock=theirs, limit=2**24)
    async with asyncio.timeout(PATIENCE_S):
        writer.write(ClientProtocol(parse_uri("ws://here/")).connect().serialize())
        await reader.readuntil(b"\r\n\r\n")
        yield reader, writer
        writer.close()
        transport.abort()
        await asyncio.gather(writer.wait_closed(), *state.tasks)


def in_fragments(count):
    """The library ends a message with an empty fragment of its own."""
    return [COMMAND] + [" "] * (count - 2)


def test_a_socket_may_ping_and_fragment_up_to_the_limits(ann):
    with ann.live(ann.create(GAME)) as live:
        assert all(pong.wait(PATIENCE_S) for pong in [live.connection.ping() for _ in range(MAX_PINGS - 1)])
        live.connection.send(in_fragments(MAX_FRAGMENTS))
        assert live.receive("accepted")["id"] == "one"


FLOODS = {
    "pings": frame(b"", Opcode.PING) * (MAX_PINGS + 1),
    "pongs": frame(b"", Opcode.PONG) * (MAX_PINGS + 1),
    "fragments": frame(b"", fin=False) + frame(b"", Opcode.CONT, fin=False) * MAX_FRAGMENTS,
}


@pytest.mark.parametrize("flood", FLOODS)
def test_past_them_it_is_closed(flood):
    async def application(scope, receive, send):
        await send({"type": "websocket.accept"})
        while (await receive())["type"] != "websocket.disconnect":
            pass

    async def heard():
        async with opened(application) as (reader, writer):
            writer.write(FLOODS[flood])
            return await reader.read()

    assert re.search(rb"\x88.\x03\xf0.*" + flood.encode(), uvloop.run(heard()), re.DOTALL)  # close, 1008


def test_a_route_can_wait_until_its_client_has_caught_up():
    async def scenario():
        backed_up = asyncio.Future()

        async def application(scope, receive, send):
            await send({"type": "websocket.accept"})
            direct = scope["extensions"][EXTENSION]
            while direct["write"](bytes(60_000)):
                pass
            backed_up.set_result(drained := asyncio.create_task(direct["drained"]()))
            await drained
            direct["write"](b"caught up")

        async with opened(application) as (reader, _):
            assert not (await backed_up).done()
            await reader.readuntil(b"caught up")

    uvloop.run(scenario())


@pytest.mark.parametrize("run", [uvloop.run, asyncio.run], ids=["uvloop", "asyncio"])
def test_a_large_packet_is_read_a_little_in_each_round_of_the_loop(run):
    sent, rounds = bytes(range(256)) * 64, [b""]

    def receive(data):
        rounds[-1] += data

    async def read():
        protocol = Mock(data_received=receive)
        ours, theirs = socket.socketpair()
        with theirs:
            theirs.sendall(sent)
        await asyncio.get_running_loop().connect_accepted_socket(
            lambda: ClientConnection(protocol, None), ours
        )
        async with asyncio.timeout(PATIENCE_S):
            while not protocol.connection_lost.called:
                rounds.append(b"")
                await asyncio.sleep(0)

    run(read())
    assert (b"".join(rounds), max(map(len, rounds))) == (sent, READ_BYTES)


def test_a_small_read_pauses_nothing():
    connection, transport = ClientConnection(Mock(), None), Mock()
    connection.connection_made(transport)
    connection.buffer_updated(READ_BYTES - 1)
    assert transport.method_calls == []


@pytest.mark.parametrize("is_proxied", [False, True], ids=["direct", "sockets behind a proxy"])
async def test_an_address_that_has_had_its_time_in_a_round_waits_and_no_other_does(monkeypatch, is_proxied):
    monkeypatch.setattr(peers, "PARSING_PER_ROUND_S", 1e-12)  # so any one read uses it up
    everyone, parsed = Peers((ip_network("127.0.0.1"),)), []

    def send(address, data):
        protocol = Mock(data_received=parsed.append)
        remote = {"peername": ("127.0.0.1" if is_proxied else address, 1)}
        transport = Mock(get_extra_info=remote.get, is_closing=lambda: transport.close.called)
        connection = ClientConnection(protocol, everyone)
        connection.connection_made(transport)
        request = {"client": remote["peername"], "headers": [(b"x-forwarded-for", address.encode())]}
        connection.charge_reads_to(request)
        connection.get_buffer(-1)[:1] = data
        connection.buffer_updated(1)
        return transport

    _, second, closed, _ = (send("127.0.0.2", data) for data in (b"1", b"2", b"3", b"4"))
    send("127.0.0.3", b"x")
    closed.close()
    assert (second.pause_reading.called, second.resume_reading.called) == (True, False)
    for expected in (b"1x", b"1x2", b"1x24"):
        assert b"".join(parsed) == expected
        await asyncio.sleep(0)
    assert second.resume_reading.called


@pytest.mark.parametrize("is_proxied", [False, True], ids=["direct", "behind a proxy"])
async def test_only_a_few_large_bodies_of_an_address_are_held_and_all_are_served(monkeypatch, is_proxied):
    monkeypatch.setattr(peers, "LARGE_AT_ONCE", 2)
    whole, may_answer = [], asyncio.Event()

    async def application(scope, receive, send):
        while (await receive())["more_body"]:
            pass
        whole.append(scope["path"])
        if scope["path"] == "/large":
            await may_answer.wait()
        await send({"type": "http.response.start", "status": 204})
        await send({"type": "http.response.body"})

    async def post(path, size):
        reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
        head = f"POST {path} HTTP/1.1\r\nX-Forwarded-For: 192.0.2.1\r\nContent-Length: {size}\r\n\r\n"
        writer.write(head.encode() + bytes(size))
        held.callback(writer.close)  # only later: an idle connection keeps nobody waiting
        return await reader.readline()

    everyone = Peers((ip_network("127.0.0.1"),) if is_proxied else ())
    config, state = uvicorn.Config(application, log_config=None), uvicorn.server.ServerState()
    server = await asyncio.get_running_loop().create_server(
        lambda: protocols.accept(everyone, config=config, server_state=state, app_state={}), "127.0.0.1"
    )
    with ExitStack() as held, closing(server):
        async with asyncio.timeout(PATIENCE_S):
            large = asyncio.gather(*(post("/large", 20_000) for _ in range(5)))
            while whole.count("/small") < 50 or whole.count("/large") < 2:
                await post("/small", 100)
            assert whole.count("/large") == 2
            may_answer.set()
            assert await large == [b"HTTP/1.1 204 No Content\r\n"] * 5


def test_a_socket_that_has_sent_large_frames_or_many_pings_keeps_no_other_waiting(monkeypatch):
    monkeypatch.setattr(peers, "LARGE_AT_ONCE", 1)

    async def application(scope, receive, send):
        await receive()
        await send({"type": "websocket.accept"})
        direct = scope["extensions"][EXTENSION]
        while text := (await direct["receive"]()).get("text"):
            direct["write"](b"had %d." % len(text))

    async def scenario():
        everyone = Peers(())
        async with opened(application, everyone) as first, opened(application, everyone) as second:
            for reader, writer in first, second, first:
                writer.write(frame(b"x" * 20_000))
                await reader.readuntil(b"had 20000.")
                writer.write(frame(bytes(125), Opcode.PING) * 49 + frame(b"last", Opcode.PING))
                await reader.readuntil(b"last")

    uvloop.run(scenario())


async def test_a_pipelined_request_is_told_that_its_client_has_gone():
    heard = []

    async def application(scope, receive, send):
        heard.extend([(await receive())["type"] for _ in range(2)])

    config, state = uvicorn.Config(application, log_config=None), uvicorn.server.ServerState()
    http = protocols.Http(config, state, {})
    http.connection_made(Mock(get_extra_info=lambda _: None))
    http.data_received(b"GET / HTTP/1.1\r\n\r\n" * 2)
    await asyncio.sleep(0)
    http.connection_lost(None)
    await asyncio.wait_for(asyncio.gather(*state.tasks), PATIENCE_S)
    assert heard == ["http.request", "http.disconnect"]


async def test_an_ipv6_household_counts_as_one_address():
    joined = map(Peers(()).join, ["2001:db8::1", "2001:db8::2", "2001:db8:1::1"])
    assert [peer.connections for peer in joined] == [1, 2, 1]


@pytest.mark.slow
def test_an_address_has_a_limit_on_connections_of_any_kind_and_a_trusted_proxy_has_none(redis_url):
    server.allow_many_sockets()
    env = {"CROUPIER_TRUSTED_PROXIES": "127.0.0.1"}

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
