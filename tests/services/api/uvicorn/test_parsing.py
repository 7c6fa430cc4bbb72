"""Requests as bytes on a socket: offers of an upgrade, and shapes that are past a limit."""

import json
import re
import socket
from contextlib import suppress
from http.client import HTTPResponse
from secrets import token_hex

import pytest

from services.api.uvicorn.connections import READ_BYTES
from services.api.uvicorn.parsing import MAX_CHUNKS, MAX_HEAD_BYTES, MAX_HEADERS, MAX_PIPELINED
from tests.processes import PATIENCE_S

H2C = b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABkAAQCAAAAAAIAAAAA\r\n"
GET = b"GET /healthz HTTP/1.1\r\n"
CHUNKED = b"POST /v1/players HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"


@pytest.fixture
def line(service, anyone):
    with socket.create_connection(("127.0.0.1", service.api.port), PATIENCE_S) as line:
        line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        yield line


def answer(line):
    response = HTTPResponse(line)
    response.begin()
    return response.status, response.read()


def all_said(line, request):
    """What the node says until it hangs up, which it may do before it has heard all."""
    heard = b""
    with suppress(ConnectionError):
        line.sendall(request)
    with suppress(ConnectionError):
        while piece := line.recv(65536):
            heard += piece
    return heard


def registration(name, chunked, headers=H2C, padding=0):
    body = json.dumps({"name": name}).encode() + b" " * padding
    head = b"POST /v1/players HTTP/1.1\r\nHost: here\r\n" + headers
    if chunked:
        return head + b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)
    return head + b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


@pytest.mark.parametrize("chunked", [False, True])
def test_an_offer_of_h2c_is_served_as_http_1_with_its_body_and_the_connection_is_kept(line, chunked):
    for padding in (0, 60_000):
        line.sendall(registration(name := token_hex(6), chunked, padding=padding))
        status, body = answer(line)
        assert (status, json.loads(body)["name"]) == (201, name)


@pytest.mark.parametrize("chunked", [False, True])
def test_its_body_may_come_later_than_its_head(line, chunked):
    request = registration(token_hex(6), chunked, H2C + b"Expect: 100-continue\r\n")
    head, end, body = request.partition(b"\r\n\r\n")
    line.sendall(head + end)
    assert line.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    for byte in body:
        line.sendall(bytes([byte]))
    assert answer(line)[0] == 201


def test_offers_may_be_pipelined_and_the_last_may_close(line):
    requests = [registration(token_hex(6), chunked) for chunked in (False, True)]
    requests += [GET + H2C + b"\r\n", registration(token_hex(6), False, H2C + b"Connection: close\r\n")]
    statuses = re.findall(rb"HTTP/1.1 (\d+)", all_said(line, b"".join(requests)))
    assert statuses == [b"201", b"201", b"200", b"201"]


def test_a_request_at_each_limit_is_served(line):
    body = json.dumps({"name": token_hex(6)}).encode().ljust(MAX_CHUNKS)
    for request, status in (
        ((GET + b"a: ").ljust(MAX_HEAD_BYTES - 4, b"a") + b"\r\n\r\n", 200),
        (GET + b"a: b\r\n" * MAX_HEADERS + b"\r\n", 200),
        (CHUNKED + b"".join(b"1\r\n%c\r\n" % byte for byte in body) + b"0\r\n\r\n", 201),
    ):
        line.sendall(request)
        assert answer(line)[0] == status


ENDLESS = b"a" * (MAX_HEAD_BYTES + 2 * READ_BYTES)
PAST_A_LIMIT = {
    "a URL": (b"GET /" + ENDLESS, b"URL and headers"),
    "a header": (GET + b"a: " + ENDLESS, b"URL and headers"),
    "blank lines": (b"\r\n" * len(ENDLESS), b"URL and headers"),
    "a trailer": (CHUNKED + b"0\r\na: " + ENDLESS, b"URL and headers"),
    "headers": (GET + b"a: b\r\n" * (MAX_HEADERS + 1) + b"\r\n", b"100 headers"),
    "trailers": (CHUNKED + b"0\r\n" + b"a: b\r\n" * 2 * MAX_HEADERS, b"100 headers"),
    "chunks": (CHUNKED + b"1\r\n \r\n" * (MAX_CHUNKS + 2), b"4096 chunks"),
    "a tunnel": (b"CONNECT /healthz HTTP/1.1\r\n\r\n", b"not a proxy"),
    "nonsense": (b"\x16\x03\x01", b"isn't valid HTTP"),
}


@pytest.mark.parametrize("shape", PAST_A_LIMIT)
def test_a_request_past_a_limit_gets_400_and_the_connection_closes(line, shape):
    request, reason = PAST_A_LIMIT[shape]
    said = all_said(line, request)
    assert said.startswith(b"HTTP/1.1 400")
    assert reason in said


def test_of_thousands_of_pipelined_requests_the_first_are_answered_and_the_last_answer_closes(line):
    answers = all_said(line, (GET + b"\r\n") * 2000).split(b"HTTP/1.1 200")[1:]
    assert len(answers) == MAX_PIPELINED
    assert b"connection: close" in answers[-1]
