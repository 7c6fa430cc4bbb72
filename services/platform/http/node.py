"""What the routes of one API node share, and who is calling."""

import re

import structlog
from msgspec import Struct
from starlette.requests import HTTPConnection

from engine.messages import OPERATOR, Command, Forbidden
from engine.table import Table
from engine.table.viewing import View
from engine.tournament import Tournament
from engine.wallet import Wallet
from services.features.accounts import sessions
from services.features.accounts.logins import Logins
from services.features.accounts.sessions import Unauthorized
from services.features.chat.chat import Message
from services.features.moderation import operator
from services.features.tables.live.presence import Rooms
from services.features.tables.live.subscriptions import Subscriptions
from services.features.tables.live.update_frame import view_now
from services.platform.commit.loading import NotFound
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tables import TABLES
from services.platform.context import Context
from services.platform.limits import addresses
from services.platform.limits.fair_share import Job
from services.platform.limits.limits import Limits
from services.platform.limits.write_budget import Bill
from services.platform.processes.offloading import Offloader
from services.platform.watch import SharedReads

_ID = re.compile("[0-9a-f]{1,32}")


class Node(Struct, frozen=True):
    """The state of one API node."""

    context: Context
    subscriptions: Subscriptions
    limits: Limits
    logins: Logins
    rooms: Rooms
    chats: SharedReads[list[Message]]
    tournaments: SharedReads[Tournament]
    proxies: addresses.Networks
    short_jobs: Offloader
    long_jobs: Offloader
    password_jobs: Offloader

    def view(self, after: StateAt[Table], viewer: str | None) -> View:
        return view_now(after, viewer, self.context.clock.now(TABLES.stream(after.state.id).shard))


def node_of(connection: HTTPConnection) -> Node:
    node: Node = connection.app.state.node
    return node


def known_id(kind: str, id: str) -> str:
    """An id from a URL, checked before it gets near a key or a log line."""
    if not _ID.fullmatch(id):
        raise NotFound(f"There is no such {kind}.")
    structlog.contextvars.bind_contextvars(**{kind: id})
    return id


def address_of(connection: HTTPConnection) -> str:
    return addresses.of(connection.scope, node_of(connection).proxies)


def limits_of(connection: HTTPConnection) -> Limits:
    """The node's limits, or none for the operator."""
    limits: Limits = connection.scope["limits"]
    return limits


def job_of(connection: HTTPConnection) -> Job:
    job: Job = connection.scope["job"]
    return job


def bill(connection: HTTPConnection, player: str | None, command: Command | None = None) -> Bill:
    return Bill(limits_of(connection), player, address_of(connection), command)


def bearer_token(connection: HTTPConnection) -> str | None:
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def claims_login(connection: HTTPConnection) -> bool:
    return "authorization" in connection.headers


def token_of(connection: HTTPConnection) -> str:
    """The caller's token, not yet checked."""
    if (token := bearer_token(connection)) is None:
        raise Unauthorized("Send your token as `Authorization: Bearer TOKEN`.")
    return token


async def actor(connection: HTTPConnection) -> Wallet:
    """The player or operator who is calling. A player is charged only now, so nobody can spend theirs."""
    node, token = node_of(connection), token_of(connection)
    found = operator.recognise(node.context.settings, token)
    if found is None:
        found = await sessions.authenticate(node.context, token)
        node.limits.requests.charge_player(found.id)
    structlog.contextvars.bind_contextvars(caller=found.id)
    return found


async def actor_id(connection: HTTPConnection) -> str | None:
    """The id of the player or operator who is calling, or None if they sent no token."""
    return (await actor(connection)).id if claims_login(connection) else None


async def caller(connection: HTTPConnection) -> Wallet:
    player = await actor(connection)
    if player.id == OPERATOR:
        raise no_wallet()
    return player


def no_wallet() -> Unauthorized:
    return Unauthorized("The operator has no wallet. Send a player's token.")


async def viewer(connection: HTTPConnection) -> str | None:
    """The caller's id, or None for a spectator, as the operator is. A bad token is an error."""
    who = await actor_id(connection)
    return None if who == OPERATOR else who


async def require_operator(connection: HTTPConnection) -> None:
    if not node_of(connection).context.settings.operator_token:
        raise Forbidden("not_operator", "This service has no operator's token set.")
    if (await actor(connection)).id != OPERATOR:
        raise Forbidden("not_operator", "Only the service's operator can do that.")
