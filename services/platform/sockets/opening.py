"""Opens a WebSocket: counts it and waits for its hello. When it must close, tells the client why."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Protocol, TypeVar

from fastapi import WebSocket, WebSocketDisconnect

from engine.messages import Malformed
from services.platform.context import Context
from services.platform.errors import Rejected
from services.platform.http import problems
from services.platform.http.gates import pass_gates
from services.platform.http.json_io import encode, parse
from services.platform.http.requests import context_of, quota_of
from services.platform.http.strictness import refuse_unknown_parameters
from services.platform.limits.fair_share import Job
from services.platform.limits.quota import REQUESTS, SOCKETS_PER_ADDRESS
from services.platform.migrations import require_migrated
from services.platform.sockets.socket import Refused, Socket
from services.platform.sockets.transport import SERVICE_RESTART
from services.platform.telemetry import metrics


class _HasToken(Protocol):
    @property
    def token(self) -> str | None: ...


AnyHello = TypeVar("AnyHello", bound=_HasToken)

HELLO_WITHIN_S = 10.0
_POLICY_VIOLATION, _TRY_AGAIN_LATER = 1008, 1013


async def serve(
    websocket: WebSocket,
    hello_type: type[AnyHello],
    talk: Callable[[Context, Socket, AnyHello, Job], Awaitable[None]],
) -> None:
    """Runs `talk` after the hello. `talk` is given the `Job` that opened the socket, and must `finish` it."""
    socket = Socket(websocket, quota := quota_of(websocket))
    with suppress(WebSocketDisconnect), metrics.SOCKETS.track_inprogress():
        await quota.wait_to_start()
        await websocket.accept()
        try:
            with quota.counting_socket(quota.address, SOCKETS_PER_ADDRESS):
                # The hello is read before anything is refused, or a client could be cut off while sending it.
                hello = await _hello(socket, hello_type)
                quota.charge_address(REQUESTS)
                refuse_unknown_parameters(websocket)
                await require_migrated(context := context_of(websocket))
                with Job(quota.share) as opening:
                    await pass_gates(websocket, hello.token)
                    await talk(context, socket, hello, opening)
        except ExceptionGroup as group:
            group.__traceback__ = None  # break a reference cycle that would keep the socket in memory
            await _close_for(socket, group.exceptions[0])
        except Exception as error:
            await _close_for(socket, error)


def refusal(error: Exception, command_id: str | None) -> Refused:
    problem = problems.explain(error)
    return Refused(command_id, problem.code, problem.detail, problem.status)


async def _hello(socket: Socket, hello_type: type[AnyHello]) -> AnyHello:
    try:
        async with asyncio.timeout(HELLO_WITHIN_S):
            frame = await socket.receive()
        return parse(frame, hello_type)
    except TimeoutError:
        raise Rejected(400, "hello_expected", 'Open with {"type": "hello"}.') from None
    except Malformed as error:
        raise Rejected(400, "hello_expected", f'Open with {{"type": "hello"}}. {error}') from None


async def _close_for(socket: Socket, reason: Exception) -> None:
    if not isinstance(reason, WebSocketDisconnect):
        refused = refusal(reason, None)
        await socket.send(encode(refused))
        await socket.close(_TRY_AGAIN_LATER if refused.status in (429, 500, 503) else _POLICY_VIOLATION)
    elif reason.code == SERVICE_RESTART:
        await socket.close(SERVICE_RESTART)
