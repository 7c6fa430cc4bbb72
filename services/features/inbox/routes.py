"""A player's own WebSocket: all that waits for them."""

import asyncio

from fastapi import APIRouter, WebSocket

from services.features.accounts import sessions
from services.features.accounts.sessions import Unauthorized
from services.features.inbox.player_feed import PlayerFeed
from services.features.tables.live.frames import FeedHello
from services.platform.http.node import Node
from services.platform.limits.fair_share import Job
from services.platform.limits.limits import SOCKETS_PER_PLAYER
from services.platform.sockets import opening
from services.platform.sockets.socket import Socket

router = APIRouter()


@router.websocket("/v1/me/live")
async def feed(websocket: WebSocket) -> None:
    await opening.serve(websocket, FeedHello, _serve)


async def _serve(node: Node, socket: Socket, hello: FeedHello, opening: Job) -> None:
    if hello.token is None:
        raise Unauthorized("Say hello with your token.")
    player = await sessions.authenticate(node.context, hello.token)
    with (
        node.limits.socket(player.id, SOCKETS_PER_PLAYER),
        PlayerFeed(node.context, node.subscriptions, node.tournaments, player, hello.shows) as own,
    ):
        await own.refresh(player)
        opening.finish()
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(own.follow(socket))
            tasks.create_task(_ignore_frames(socket))
            tasks.create_task(own.retry_while_partial(lambda: node.logins.look_again(player.id)))
            await node.logins.guard(player.id, hello.token, socket.share, own.refresh, own.count_hang_up)


async def _ignore_frames(socket: Socket) -> None:
    """Raises when the client hangs up."""
    while True:
        await socket.receive()
        await socket.take_turn()
