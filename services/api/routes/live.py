"""A table's WebSocket: updates out, commands in."""

import asyncio
from contextlib import suppress
from time import perf_counter

import structlog
from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from engine.messages import Malformed
from engine.wallet import Wallet
from services.actions import players, tables
from services.actions.players import Unauthorized
from services.api.http import problems
from services.api.http.json_io import encode, parse, parse_command
from services.api.http.limits import SOCKETS_PER_ADDRESS, SOCKETS_PER_PLAYER
from services.api.http.problems import Rejected
from services.api.live import transport
from services.api.live.frames import Accepted, Envelope, Hello, Refused
from services.api.live.subscriber import Subscriber
from services.api.live.subscription import Subscription
from services.api.live.transport import SERVICE_RESTART
from services.api.node import Node, address_of, known_id, node_of
from services.runtime import metrics

HELLO_WITHIN_S = 10.0
_POLICY_VIOLATION, _TRY_AGAIN_LATER = 1008, 1013

router = APIRouter()
log = structlog.get_logger()


@router.websocket("/v1/tables/{id}/live")
async def live(websocket: WebSocket, id: str) -> None:
    node, socket = node_of(websocket), _Socket(websocket)
    with suppress(WebSocketDisconnect), metrics.SOCKETS.track_inprogress():
        await websocket.accept()
        try:
            with node.limits.socket(socket.address, SOCKETS_PER_ADDRESS):
                hello = await _hello(socket)  # first, or a refusal could cut the client off as it says hello
                node.limits.requests.charge_address(socket.address)
                await _serve(node, socket, known_id("table", id), hello)
        except ExceptionGroup as group:
            group.__traceback__ = None  # a cycle, which would hold the whole socket
            await _close_for(socket, group.exceptions[0])
        except Exception as error:
            await _close_for(socket, error)


class _Socket:
    """A socket on which every way of being cut off is a `WebSocketDisconnect`."""

    def __init__(self, websocket: WebSocket) -> None:
        self._websocket = websocket
        self.address = address_of(websocket)
        direct = websocket.scope.get("extensions", {}).pop(
            transport.EXTENSION, None
        )  # left there, it is a cycle
        self.write_now: transport.WriteNow = direct["write"] if direct else lambda _: False
        self._receive = direct["receive"] if direct else websocket.receive

    async def receive(self) -> str | bytes:
        message = await self._receive()
        if message["type"] == "websocket.disconnect":
            raise WebSocketDisconnect(message["code"])
        frame: str | bytes = message.get("text") or message.get("bytes") or ""
        return frame

    async def send(self, frame: bytes) -> None:
        if self.write_now(frame):
            return
        try:
            await self._websocket.send({"type": "websocket.send", "text": frame.decode()})
        except RuntimeError as error:
            raise WebSocketDisconnect from error

    async def close(self, code: int) -> None:
        with suppress(RuntimeError):
            await self._websocket.close(code)


async def _serve(node: Node, socket: _Socket, table_id: str, hello: Hello) -> None:
    player = None if hello.token is None else await players.authenticate(node.context, hello.token)
    with (
        node.limits.socket(player.id if player else None, SOCKETS_PER_PLAYER),
        node.subscriptions.watch(await node.context.tables.read(table_id)) as (subscription, wakeup),
    ):
        subscriber = Subscriber(
            node.context, subscription, player.id if player else None, socket.send, socket.write_now
        )
        await subscriber.begin(hello)
        log.info("socket_opened", caller=player and player.id)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(subscriber.follow(wakeup))
            # A task of its own, or each command would wake every layer of middleware above this one.
            tasks.create_task(_take_commands(node, socket, subscription, player))
            if player:
                await node.revocations.guard(player)


async def _take_commands(
    node: Node, socket: _Socket, subscription: Subscription, player: Wallet | None
) -> None:
    table_id, rules = subscription.latest.state.id, subscription.latest.state.rules
    while True:
        frame = await socket.receive()
        began_s = perf_counter()
        try:
            node.limits.frames.charge(player.id if player else None, socket.address)
            command = parse_command(frame, rules)
            if player is None:
                raise Unauthorized("To send commands, say hello with your token.")
            head = (await tables.submit(node.context, table_id, player, command)).head
        except Exception as error:
            await socket.send(encode(_refusal(error, _id_of(frame))))
        else:
            metrics.MOVE_SECONDS.observe(perf_counter() - began_s)
            if command.id is not None:
                await asyncio.sleep(0)  # so that the update, if it can go at once, goes first
                await socket.send(encode(Accepted(command.id, head.seq, head.hash)))


async def _hello(socket: _Socket) -> Hello:
    try:
        async with asyncio.timeout(HELLO_WITHIN_S):
            return parse(await socket.receive(), Hello)
    except TimeoutError:
        raise Rejected(400, "hello_expected", 'Open with {"type": "hello"}.') from None
    except Malformed as error:
        raise Rejected(400, "hello_expected", f'Open with {{"type": "hello"}}. {error}') from None


async def _close_for(socket: _Socket, reason: Exception) -> None:
    if not isinstance(reason, WebSocketDisconnect):
        refusal = _refusal(reason, None)
        await socket.send(encode(refusal))
        await socket.close(_TRY_AGAIN_LATER if refusal.status in (429, 500, 503) else _POLICY_VIOLATION)
    elif reason.code == SERVICE_RESTART:
        await socket.close(SERVICE_RESTART)


def _refusal(error: Exception, command_id: str | None) -> Refused:
    problem = problems.explain(error)
    return Refused(command_id, problem.code, problem.detail, problem.status)


def _id_of(frame: str | bytes) -> str | None:
    with suppress(Malformed, Rejected):
        if isinstance(command_id := parse(frame, Envelope).id, str):
            return command_id
    return None
