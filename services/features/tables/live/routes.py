"""A table's WebSocket: updates out, commands in."""

import asyncio
from contextlib import suppress
from functools import partial
from time import perf_counter

import structlog
from fastapi import APIRouter, WebSocket

from engine.messages import Command, Malformed
from engine.table import Table
from engine.wallet import Wallet
from events.log.record import Head
from events.store.pacing import pace
from services.features.accounts import accounts, sessions
from services.features.accounts.accounts import Account
from services.features.accounts.sessions import Unauthorized
from services.features.chat.chat_relay import ChatRelay
from services.features.tables import tables
from services.features.tables.live.frames import Accepted, Envelope, Hello
from services.features.tables.live.subscriber import Subscriber
from services.platform.commit.tables import pace_if_bulky
from services.platform.http.json_io import COSTLY_BYTES, encode, parse, parse_command
from services.platform.http.node import Node, known_id
from services.platform.http.problems import Rejected
from services.platform.limits.fair_share import Job
from services.platform.limits.limits import SOCKETS_PER_PLAYER
from services.platform.limits.write_budget import Bill
from services.platform.sockets import opening
from services.platform.sockets.socket import Socket
from services.platform.telemetry import metrics

router = APIRouter()
log = structlog.get_logger()


@router.websocket("/v1/tables/{id}/live")
async def live(websocket: WebSocket, id: str) -> None:
    await opening.serve(websocket, Hello, partial(_serve, id))


async def _serve(id: str, node: Node, socket: Socket, hello: Hello, opening: Job) -> None:
    context, table_id = node.context, known_id("table", id)
    player = None if hello.token is None else await sessions.authenticate(context, hello.token)
    viewer = player.id if player else None
    account = await accounts.of(context, viewer).read() if viewer and hello.chat else Account()
    with (
        node.limits.socket(viewer, SOCKETS_PER_PLAYER),
        node.subscriptions.watch(await context.tables.read(table_id)) as (subscription, wakeup),
        node.rooms.attend(subscription, viewer) as room,
    ):
        subscriber = Subscriber(context, subscription, viewer, socket, hello)
        await subscriber.begin(hello)
        opening.finish()
        log.info("socket_opened", caller=viewer)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(subscriber.follow(wakeup))
            # A task of its own, or each command would wake every layer of middleware above this one.
            tasks.create_task(_take_commands(node, socket, subscriber, player))
            if hello.presence:
                tasks.create_task(room.follow(socket))
            if chat := ChatRelay(node.chats, subscription, viewer, account) if hello.chat else None:
                tasks.create_task(chat.follow(socket))
            if viewer and hello.token:
                await node.logins.guard(viewer, hello.token, socket.share, chat.on_account if chat else None)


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
            await socket.send(encode(opening.refusal(error, _id_of(frame))))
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


def _wants_heartbeat(frame: str | bytes) -> bool:
    with suppress(Malformed, Rejected):
        return parse(frame, dict) == {"type": "heartbeat"}
    return False


def _id_of(frame: str | bytes) -> str | None:
    with suppress(Malformed, Rejected):
        if isinstance(command_id := parse(frame, Envelope).id, str):
            return command_id
    return None
