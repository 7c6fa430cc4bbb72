"""A table's WebSocket: updates out, commands in."""

import asyncio
from contextlib import suppress
from functools import partial
from time import perf_counter

import structlog
from fastapi import APIRouter, WebSocket

from engine.messages import Malformed
from engine.wallet import Wallet
from services.features.accounts import accounts, logins, sessions
from services.features.accounts.accounts import Account
from services.features.chat.chat_relay import Chat, ChatRelay
from services.features.tables import tables
from services.features.tables.live import presence, renames
from services.features.tables.live.frames import Accepted, AskForHeartbeat, Envelope, Hello, Presence, Update
from services.features.tables.live.subscriber import Subscriber
from services.platform.context import Context
from services.platform.errors import Rejected, Unauthorized
from services.platform.http.json_io import COSTLY_BYTES, encode, parse, parse_command
from services.platform.http.openapi import describe_socket
from services.platform.http.requests import is_operators, known_id
from services.platform.http.schemas import Move, TableCommand, named
from services.platform.limits.fair_share import Job
from services.platform.limits.quota import FRAMES, SOCKETS_PER_PLAYER
from services.platform.limits.write_budget import Bill
from services.platform.sockets import opening
from services.platform.sockets.socket import Heartbeat, Refused, Socket
from services.platform.telemetry import metrics

router = APIRouter()
describe_socket(
    "/v1/tables/{id}/live",
    "Follows a table. Send a hello first, and then commands.",
    takes=[Hello, TableCommand, Move, AskForHeartbeat],
    sends=named(
        "TableFrame",
        "What the server sends on a table's socket.",
        [Update, Accepted, Refused, Heartbeat, Chat, Presence],
    ),
)
log = structlog.get_logger()


@router.websocket("/v1/tables/{id}/live")
async def live(websocket: WebSocket, id: str) -> None:
    await opening.serve(websocket, Hello, partial(_serve, id))


async def _serve(id: str, context: Context, socket: Socket, hello: Hello, opening_job: Job) -> None:
    table_id = known_id("table", id)
    token = None if is_operators(context.settings, hello.token) else hello.token  # the operator only watches
    player = None if token is None else await sessions.authenticate(context, token)
    viewer = player.id if player else None
    account = await accounts.of(context, viewer).read() if viewer and hello.chat else Account()
    subscriber, presence_changed = Subscriber(context, viewer, socket, hello), asyncio.Event()
    with (
        socket.quota.counting_socket(viewer, SOCKETS_PER_PLAYER),
        subscriber.following(await context.tables.read(table_id)) as watch,
    ):
        await subscriber.begin(hello)
        opening_job.finish()
        log.info("socket_opened", caller=viewer)
        async with (
            presence.attend(context, watch, viewer, presence_changed) as room,
            asyncio.TaskGroup() as tasks,
        ):
            tasks.create_task(subscriber.run())
            # Commands are read in their own task, or each would wake every layer of middleware.
            tasks.create_task(_take_commands(context, socket, subscriber, player))
            if hello.presence:
                tasks.create_task(room.send_changes(socket, presence_changed))
            if hello.renames:
                tasks.create_task(renames.follow(context, subscriber))
            chat = ChatRelay(context, watch, viewer, account)
            if hello.chat:
                tasks.create_task(chat.follow(socket))
            if viewer and hello.token:
                await logins.guard(context, viewer, hello.token, chat.on_account)


async def _take_commands(
    context: Context, socket: Socket, subscriber: Subscriber, player: Wallet | None
) -> None:
    while True:  # no variable holds the frame, or every idle socket would keep its last one in memory
        await _answer(context, socket, subscriber, player, await socket.receive())


async def _answer(
    context: Context, socket: Socket, subscriber: Subscriber, player: Wallet | None, frame: str | bytes
) -> None:
    """Carries out the command in a frame, and replies if it has an id or is refused."""
    table, quota, began_s = subscriber.watch.latest.state, socket.quota, perf_counter()
    try:
        with Job(quota.share, is_urgent=True) as job:
            if len(frame) > COSTLY_BYTES:
                await job.pace()
            quota.charge(FRAMES, player.id if player else None)
            command = parse_command(frame, table.rules)
            if player is None:
                raise Unauthorized("To send commands, say hello with your token.")
            bill = Bill(quota, player.id, command)
            await bill.wait_if_overdrawn()
            with bill:
                head = (await tables.submit(context, table.id, player, command)).head
    except Exception as error:
        if isinstance(error, Malformed) and _wants_heartbeat(frame):
            subscriber.send_heartbeat()
        else:
            await socket.send(encode(opening.refusal(error, _id_of(frame))))
    else:
        metrics.MOVE_SECONDS.observe(perf_counter() - began_s)
        if command.id is not None:
            await subscriber.reply_after_update(encode(Accepted(command.id, head.seq, head.hash)))


def _wants_heartbeat(frame: str | bytes) -> bool:
    with suppress(Malformed, Rejected):
        return parse(frame, dict) == {"type": "heartbeat"}
    return False


def _id_of(frame: str | bytes) -> str | None:
    with suppress(Malformed, Rejected):
        if isinstance(command_id := parse(frame, Envelope).id, str):
            return command_id
    return None
