"""A table's WebSocket: updates out, commands in."""

import asyncio
from contextlib import suppress
from time import perf_counter

import structlog
from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from engine.messages import Command, Malformed
from engine.table import Table
from engine.wallet import Wallet
from events.log.record import Head
from events.store.pacing import pace
from services.actions import players, tables
from services.actions.players import Unauthorized
from services.api.http import problems
from services.api.http.fair_share import Job
from services.api.http.json_io import COSTLY_BYTES, encode, parse, parse_command
from services.api.http.limits import SOCKETS_PER_ADDRESS, SOCKETS_PER_PLAYER
from services.api.http.problems import Rejected
from services.api.http.write_budget import Bill
from services.api.live.frames import Accepted, Envelope, Hello, Refused
from services.api.live.socket import Socket
from services.api.live.subscriber import Subscriber
from services.api.live.transport import SERVICE_RESTART
from services.api.node import Node, address_of, known_id, node_of
from services.commit.tables import pace_if_bulky
from services.runtime import metrics

HELLO_WITHIN_S = 10.0
_POLICY_VIOLATION, _TRY_AGAIN_LATER = 1008, 1013

router = APIRouter()
log = structlog.get_logger()


@router.websocket("/v1/tables/{id}/live")
async def live(websocket: WebSocket, id: str) -> None:
    node, address = node_of(websocket), address_of(websocket)
    socket = Socket(websocket, address, node.limits.share(address))
    with suppress(WebSocketDisconnect), metrics.SOCKETS.track_inprogress():
        await socket.take_turn()
        await websocket.accept()
        try:
            with node.limits.socket(socket.address, SOCKETS_PER_ADDRESS):
                hello = await _hello(socket)  # first, or a refusal could cut the client off as it says hello
                node.limits.requests.charge_address(socket.address)
                with Job(socket.share) as opening:
                    await _serve(node, socket, known_id("table", id), hello, opening)
        except ExceptionGroup as group:
            group.__traceback__ = None  # a cycle, which would hold the whole socket
            await _close_for(socket, group.exceptions[0])
        except Exception as error:
            await _close_for(socket, error)


async def _serve(node: Node, socket: Socket, table_id: str, hello: Hello, opening: Job) -> None:
    player = None if hello.token is None else await players.authenticate(node.context, hello.token)
    with (
        node.limits.socket(player.id if player else None, SOCKETS_PER_PLAYER),
        node.subscriptions.watch(await node.context.tables.read(table_id)) as (subscription, wakeup),
    ):
        subscriber = Subscriber(node.context, subscription, player.id if player else None, socket, hello)
        await subscriber.begin(hello)
        opening.finish()
        log.info("socket_opened", caller=player and player.id)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(subscriber.follow(wakeup))
            # A task of its own, or each command would wake every layer of middleware above this one.
            tasks.create_task(_take_commands(node, socket, subscriber, player))
            if player:
                await node.revocations.guard(player)


async def _take_commands(node: Node, socket: Socket, subscriber: Subscriber, player: Wallet | None) -> None:
    while True:  # no frame is held here, or each idle socket would keep its last
        await _answer(node, socket, subscriber, player, await socket.receive())


async def _answer(
    node: Node, socket: Socket, subscriber: Subscriber, player: Wallet | None, frame: str | bytes
) -> None:
    began_s = perf_counter()
    try:
        command, head = await _obey(node, socket, subscriber.table, player, frame)
    except Exception as error:
        if isinstance(error, Malformed) and _wants_heartbeat(frame):
            await subscriber.send_heartbeat()
        else:
            await socket.send(encode(_refusal(error, _id_of(frame))))
    else:
        metrics.MOVE_SECONDS.observe(perf_counter() - began_s)
        if command.id is not None:
            await asyncio.sleep(0)  # so that the update, if it can go at once, goes first
            await socket.send(encode(Accepted(command.id, head.seq, head.hash)))


async def _obey(
    node: Node, socket: Socket, table: Table, player: Wallet | None, frame: str | bytes
) -> tuple[Command, Head]:
    await socket.take_turn()
    with Job(socket.share, is_urgent=True):
        if len(frame) > COSTLY_BYTES:
            await pace()
        node.limits.frames.charge(player.id if player else None, socket.address)
        command, sender = parse_command(frame, table.rules), _sender(player)
        bill = Bill(node.limits, sender.id, socket.address, command)
        await bill.wait_if_overdrawn()
        await pace_if_bulky(table)
        with bill:
            return command, (await tables.submit(node.context, table.id, sender, command)).head


def _sender(player: Wallet | None) -> Wallet:
    if player is None:
        raise Unauthorized("To send commands, say hello with your token.")
    return player


async def _hello(socket: Socket) -> Hello:
    try:
        async with asyncio.timeout(HELLO_WITHIN_S):
            frame = await socket.receive()
        await socket.take_turn()
        return parse(frame, Hello)
    except TimeoutError:
        raise Rejected(400, "hello_expected", 'Open with {"type": "hello"}.') from None
    except Malformed as error:
        raise Rejected(400, "hello_expected", f'Open with {{"type": "hello"}}. {error}') from None


async def _close_for(socket: Socket, reason: Exception) -> None:
    if not isinstance(reason, WebSocketDisconnect):
        refusal = _refusal(reason, None)
        await socket.send(encode(refusal))
        await socket.close(_TRY_AGAIN_LATER if refusal.status in (429, 500, 503) else _POLICY_VIOLATION)
    elif reason.code == SERVICE_RESTART:
        await socket.close(SERVICE_RESTART)


def _refusal(error: Exception, command_id: str | None) -> Refused:
    problem = problems.explain(error)
    return Refused(command_id, problem.code, problem.detail, problem.status)


def _wants_heartbeat(frame: str | bytes) -> bool:
    with suppress(Malformed, Rejected):
        return parse(frame, dict) == {"type": "heartbeat"}
    return False


def _id_of(frame: str | bytes) -> str | None:
    with suppress(Malformed, Rejected):
        if isinstance(command_id := parse(frame, Envelope).id, str):
            return command_id
    return None
