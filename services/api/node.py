"""What the routes of one API node share, and how a request gets at it."""

import re

import structlog
from msgspec import Struct
from starlette.requests import HTTPConnection

from engine import table
from engine.table import Table
from engine.table.viewing import View
from engine.wallet import Wallet
from services import players
from services.api.rooms import Rooms
from services.house import House
from services.journal.kind import Folded
from services.journal.reading import NotFound
from services.players import Unauthorized

_ID = re.compile("[0-9a-f]{1,32}")


class Node(Struct, frozen=True):
    house: House
    rooms: Rooms

    def view(self, folded: Folded[Table], viewer: str | None) -> View:
        now = self.house.pulse.now(self.house.tables.kind.stream(folded.state.id).shard)
        return table.view(folded.state, viewer, folded.head.hash, max(now, folded.state.at))


def node_of(connection: HTTPConnection) -> Node:
    node: Node = connection.app.state.node
    return node


def known_id(kind: str, id: str) -> str:
    """An id from a URL, checked before it gets near a key or a log line."""
    if not _ID.fullmatch(id):
        raise NotFound(f"There is no such {kind}.")
    structlog.contextvars.bind_contextvars(**{kind: id})
    return id


async def caller(connection: HTTPConnection) -> Wallet:
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise Unauthorized("Send your token as `Authorization: Bearer TOKEN`.")
    player = await players.authenticate(node_of(connection).house, token.strip())
    structlog.contextvars.bind_contextvars(caller=player.id)
    return player


async def viewer(connection: HTTPConnection) -> str | None:
    """The caller's id, or None for a spectator. A bad token is an error, not a spectator."""
    return (await caller(connection)).id if "authorization" in connection.headers else None
