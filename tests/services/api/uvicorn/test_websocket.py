"""The way past ASGI must read every stream of bytes just as uvicorn's own protocol does."""

import asyncio
from unittest.mock import Mock

import pytest
import uvicorn
from hypothesis import example, given, settings
from hypothesis import strategies as st
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

from services.api.uvicorn.websocket import DirectSocket
from services.platform.sockets.transport import EXTENSION


def frame(data, opcode=Opcode.TEXT, fin=True, mask=True):
    return Frame(opcode, data, fin).serialize(mask=mask)


READY = frame(b'{"type": "ready"}')


async def received(protocol, reads):
    """What the application gets from these reads, what the client is sent, and the transport."""
    messages = []

    async def application(scope, receive, send):
        receive = scope["extensions"].get(EXTENSION, {"receive": receive})["receive"]
        await receive()
        await send({"type": "websocket.accept"})
        while not messages or messages[-1]["type"] != "websocket.disconnect":
            messages.append(await receive())

    state = uvicorn.server.ServerState()
    served = protocol(uvicorn.Config(application, log_config=None, ws_per_message_deflate=False), state, {})
    transport = Mock(get_extra_info=lambda name: None, is_closing=lambda: transport.close.called)
    served.connection_made(transport)
    served.data_received(ClientProtocol(parse_uri("ws://here/")).connect().serialize())
    await asyncio.sleep(0)
    transport.write.reset_mock()
    for read in reads:
        if not transport.close.called:
            served.data_received(read)
        await asyncio.sleep(0)
    served.connection_lost(None)
    await asyncio.gather(*state.tasks)
    return messages, transport.write.call_args_list, transport


payloads = st.sampled_from([0, 1, 125, 126, 300]).map(lambda size: b"x" * size) | st.binary(max_size=9)
frames = st.one_of(
    st.just(READY),
    st.builds(frame, payloads, st.sampled_from([Opcode.TEXT, Opcode.BINARY, Opcode.CONT]), st.booleans()),
    st.builds(frame, st.just(b""), st.sampled_from([Opcode.PING, Opcode.CLOSE]), mask=st.booleans()),
    st.binary(min_size=1, max_size=8),
)


@st.composite
def streams(draw):
    """Frames, each in a read of its own unless it is cut in two or joined to the one before."""
    reads = []
    for one in draw(st.lists(frames, max_size=6)):
        data = reads.pop() + one if reads and draw(st.integers(0, 4)) == 0 else one
        cut = draw(st.just(len(data)) | st.integers(0, len(data)))
        reads += filter(None, (data[:cut], data[cut:]))
    return reads


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(streams())
@example([frame(b"{", fin=False), READY])  # a whole message amid another's fragments
@example([frame(bytes(len(READY)), Opcode.BINARY)[: -len(READY)], READY])  # a payload that looks like a frame
@example([frame(b"\xff")])
def test_any_bytes_in_any_pieces_are_read_as_the_library_reads_them(reads):
    ours, theirs = (asyncio.run(received(one, reads))[:2] for one in (DirectSocket, WebSocketsSansIOProtocol))
    assert ours == theirs


@pytest.mark.anyio
async def test_reading_pauses_only_while_messages_wait_for_the_route():
    *_, one_at_a_time = await received(DirectSocket, [READY, READY, READY])
    *_, all_at_once = await received(DirectSocket, [READY * 3])
    assert (one_at_a_time.pause_reading.call_count, all_at_once.pause_reading.call_count) == (0, 1)
    assert all_at_once.resume_reading.call_count == 1
