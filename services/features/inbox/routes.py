"""Routes for a player's own tables, and the WebSocket that tells them what waits for them."""

import asyncio

from fastapi import APIRouter, Request, Response, WebSocket

from engine.table.viewing import View
from events.store.omissions import Omissions
from services.features.accounts import logins, sessions
from services.features.accounts.callers import caller
from services.features.inbox.frames import Feed, FeedHello
from services.features.inbox.player_feed import PlayerFeed
from services.features.tables import lobby, open_tables
from services.features.tables.views import view_now
from services.features.tournaments import listing
from services.platform.context import Context
from services.platform.errors import Unauthorized
from services.platform.http.json_io import encode, reply
from services.platform.http.openapi import describe_socket, described
from services.platform.http.paging import Page, cut
from services.platform.http.parameters import DEFAULT_PAGE, Cursor, PageLimit
from services.platform.http.requests import context_of
from services.platform.http.schemas import named
from services.platform.limits.fair_share import Job
from services.platform.limits.quota import SOCKETS_PER_PLAYER
from services.platform.sockets import opening
from services.platform.sockets.socket import Heartbeat, Refused, Socket

router = APIRouter(prefix="/v1", tags=["players"])
describe_socket(
    "/v1/me/live",
    "Tells you of your turns, deals, challenges and tournaments. Send a hello, and nothing more.",
    takes=FeedHello,
    sends=named("FeedFrame", "What the server sends on a player's feed.", [Feed, Heartbeat, Refused]),
)


@router.get("/me/tables", **described(Page[View], token="required"))
async def own_tables(request: Request, cursor: Cursor = "", limit: PageLimit = DEFAULT_PAGE) -> Response:
    """The tables at which you have a seat, and those that you made and are still open, by id."""
    context, wallet = context_of(request), await caller(request)
    omissions = Omissions(context.database)
    entered = await listing.read_all(context, wallet.tournaments, omissions)
    matches = filter(None, (one.state.table_of(wallet.id) for one in entered.items))
    ids = sorted({*wallet.tables, *matches, *await open_tables.made_by(context, wallet.id, omissions)})
    members, following = cut([id for id in ids if id > cursor], limit)
    return reply(
        await lobby.shown(
            context,
            members,
            following,
            lambda one, people: encode(view_now(context, one, wallet.id, people)),
            omissions,
        )
    )


@router.websocket("/me/live")
async def feed(websocket: WebSocket) -> None:
    await opening.serve(websocket, FeedHello, _serve)


async def _serve(context: Context, socket: Socket, hello: FeedHello, opening_job: Job) -> None:
    if hello.token is None:
        raise Unauthorized("Say hello with your token.")
    player = await sessions.authenticate(context, hello.token)
    opening_job.finish()
    own = PlayerFeed(context, player, hello.shows)
    with socket.quota.counting_socket(player.id, SOCKETS_PER_PLAYER):
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(own.run(socket))
            tasks.create_task(_ignore_frames(socket))
            await logins.guard(context, player.id, hello.token, own.on_player_change, own.on_hang_up)


async def _ignore_frames(socket: Socket) -> None:
    """Raises when the client hangs up."""
    while True:
        await socket.receive()
