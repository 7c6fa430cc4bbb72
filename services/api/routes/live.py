"""A table's WebSocket: updates out, commands in."""

import asyncio
from contextlib import suppress
from time import perf_counter

import structlog
from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from engine.messages import Malformed
from engine.wallet import Wallet
from services import commands, metrics, players
from services.api import problems, sockets
from services.api.connections import SERVICE_RESTART
from services.api.follower import Follower
from services.api.frames import Accepted, Envelope, Hello, Refused
from services.api.limits import SOCKETS_PER_ADDRESS, SOCKETS_PER_PLAYER
from services.api.node import Node, address_of, known_id, node_of
from services.api.problems import Rejected
from services.api.rooms import Room
from services.api.wire import encode, parse, parse_command
from services.players import Unauthorized

HELLO_WITHIN_S = 10.0
_POLICY_VIOLATION, _TRY_AGAIN_LATER = 1008, 1013

router = APIRouter()
log = structlog.get_logger()


@router.websocket("/v1/tables/{id}/live")
async def live(socket: WebSocket, id: str) -> None:
    node, line = node_of(socket), _Line(socket)
    with suppress(WebSocketDisconnect), metrics.SOCKETS.track_inprogress():
        await socket.accept()
        try:
            with node.limits.socket(line.address, SOCKETS_PER_ADDRESS):
                hello = await _hello(line)  # first, or a refusal could cut the client off as it says hello
                node.limits.requests.charge_address(line.address)
                await _converse(node, line, known_id("table", id), hello)
        except ExceptionGroup as group:
            group.__traceback__ = None  # a cycle, which would hold the whole socket
            await _part(line, group.exceptions[0])
        except Exception as error:
            await _part(line, error)


class _Line:
    """A socket on which every way of being cut off is a `WebSocketDisconnect`."""

    def __init__(self, socket: WebSocket) -> None:
        self._socket = socket
        self.address = address_of(socket)
        direct = socket.scope.get("extensions", {}).pop(sockets.EXTENSION, None)  # left there, it is a cycle
        self.write_now: sockets.WriteNow = direct["write"] if direct else lambda _: False
        self._receive = direct["receive"] if direct else socket.receive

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
            await self._socket.send({"type": "websocket.send", "text": frame.decode()})
        except RuntimeError as error:
            raise WebSocketDisconnect from error

    async def close(self, code: int) -> None:
        with suppress(RuntimeError):
            await self._socket.close(code)


async def _converse(node: Node, line: _Line, table_id: str, hello: Hello) -> None:
    player = None if hello.token is None else await players.authenticate(node.house, hello.token)
    with (
        node.limits.socket(player.id if player else None, SOCKETS_PER_PLAYER),
        node.rooms.watch(await node.house.tables.read(table_id)) as (room, bell),
    ):
        follower = Follower(node, room, player.id if player else None, line.send, line.write_now)
        await follower.begin(hello)
        log.info("socket_opened", caller=player and player.id)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(follower.follow(bell))
            # A task of its own, or each command would wake every layer of middleware above this one.
            tasks.create_task(_listen(node, line, room, player))
            if player:
                await node.logins.guard(player)


async def _listen(node: Node, line: _Line, room: Room, player: Wallet | None) -> None:
    table_id, rules = room.latest.state.id, room.latest.state.rules
    while True:
        frame = await line.receive()
        began_s = perf_counter()
        try:
            node.limits.frames.charge(player.id if player else None, line.address)
            command = parse_command(frame, rules)
            if player is None:
                raise Unauthorized("To send commands, say hello with your token.")
            head = (await commands.submit(node.house, table_id, player, command)).head
        except Exception as error:
            await line.send(encode(_refusal(error, _id_of(frame))))
        else:
            metrics.MOVE_SECONDS.observe(perf_counter() - began_s)
            if command.id is not None:
                await asyncio.sleep(0)  # so that the update, if it can go at once, goes first
                await line.send(encode(Accepted(command.id, head.seq, head.hash)))


async def _hello(line: _Line) -> Hello:
    try:
        async with asyncio.timeout(HELLO_WITHIN_S):
            return parse(await line.receive(), Hello)
    except TimeoutError:
        raise Rejected(400, "hello_expected", 'Open with {"type": "hello"}.') from None
    except Malformed as error:
        raise Rejected(400, "hello_expected", f'Open with {{"type": "hello"}}. {error}') from None


async def _part(line: _Line, reason: Exception) -> None:
    if not isinstance(reason, WebSocketDisconnect):
        refusal = _refusal(reason, None)
        await line.send(encode(refusal))
        await line.close(_TRY_AGAIN_LATER if refusal.status in (429, 500, 503) else _POLICY_VIOLATION)
    elif reason.code == SERVICE_RESTART:
        await line.close(SERVICE_RESTART)


def _refusal(error: Exception, command_id: str | None) -> Refused:
    problem = problems.explain(error)
    return Refused(command_id, problem.code, problem.detail, problem.status)


def _id_of(frame: str | bytes) -> str | None:
    with suppress(Malformed, Rejected):
        if isinstance(command_id := parse(frame, Envelope).id, str):
            return command_id
    return None
