"""The tables that an operator may need to see to: stuck ones, fast-growing ones, and those named in logs."""

from functools import partial

from msgspec import Struct

from engine.messages import Lane, Status, UnknownVersion
from engine.table import naming
from events.redis.connection import Unavailable
from events.redis.keys import Stream
from events.store.batches import all_of
from events.store.omissions import Omissions
from services.features.moderation import paused_tables
from services.features.tables import makers, views
from services.platform.commit.tables import TABLES
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.context import Context
from services.platform.errors import NotFound
from services.platform.telemetry import growth

_STUCK_AFTER_MS = 5000
_MOST = 20  # the most tables listed of each kind


class Sitter(Struct, frozen=True):
    seat: int
    player: str
    name: str
    is_bot: bool


class Outline(Struct, frozen=True):
    """A summary of a table that runs none of its game's code, since that code may be at fault.

    With a `fault`, it can't be read at all. `address` is where it was made from, while that is known.
    """

    id: str
    address: str | None
    fault: str | None = None
    name: str | None = None
    game: str | None = None
    status: Status | None = None
    listed: bool | None = None
    closing: bool | None = None
    in_game: bool | None = None
    seats: list[Sitter] = []
    tournament: str | None = None


class Stuck(Struct, frozen=True):
    """A table that is paused, or whose due work in `lane` has been overdue since `since`."""

    table: Outline
    lane: Lane | None
    since: int | None


class Growing(Struct, frozen=True):
    table: Outline
    bytes_per_minute: int


class WatchList(Struct, frozen=True, omit_defaults=True):
    """Tables that may need the operator. If `partial`, some shards are down, and tables may be missing."""

    stuck: list[Stuck]
    growing: list[Growing]
    partial: bool = False


async def read(context: Context) -> WatchList:
    stuck: dict[str, tuple[Lane | None, int | None]] = {}
    omissions = Omissions(context.database)
    for work in await context.surveyor.longest_owed(_MOST, omissions):
        if (stream := Stream.named(work.stream)).type == TABLES.name and work.owed_ms >= _STUCK_AFTER_MS:
            stuck.setdefault(stream.id, (work.lane, work.owed_since))
    for id in await paused_tables.ids(context, _MOST, omissions):
        stuck.setdefault(id, (None, None))
    rates = {stream.id: rate for stream, rate in await growth.fastest(context.database, _MOST)}
    found = {one.id: one for one in await all_of(stuck | rates, partial(outline_or_fault, context))}
    return WatchList(
        [Stuck(found[id], *why) for id, why in stuck.items()],
        [Growing(found[id], rate) for id, rate in rates.items()],
        omissions.any,
    )


async def outline(context: Context, id: str) -> Outline:
    table = (await context.tables.read(id)).state
    people = await views.labels_at(context, table)
    return Outline(
        id,
        await makers.address_of(context.database, TABLES.stream(id)),
        name=naming.table_name(table, people),
        game=table.settings.game,
        status=table.status,
        listed=table.settings.listed,
        closing=table.closing is not None,
        in_game=(table.pause.status if table.pause else table.status) == "playing",
        seats=[
            Sitter(one.seat, one.player, people.name(one.player, one.name), one.bot is not None)
            for one in table.seats.values()
        ],
        tournament=table.match.tournament if table.match else None,
    )


async def outline_or_fault(context: Context, id: str) -> Outline:
    try:
        return await outline(context, id)
    except (Unavailable, NotFound, UnknownVersion) as error:
        return Outline(id, None, fault=str(error))
    except Exception as error:  # a third-party game can fail in any way, and its message could show a card
        return Outline(id, None, fault=f"its game raised {type(error).__name__}")


class Found(Struct, frozen=True):
    """The tables, and the ids of the tournaments, that have a prefix. There is rarely more than one."""

    tables: list[Outline]
    tournaments: list[str]


async def by_prefix(context: Context, prefix: str) -> Found:
    """Finds tables and tournaments whose ids start with these hex digits. It scans every shard."""
    streams = await context.reader.streams(f"*:{prefix}*")
    tables = (stream.id for stream in streams if stream.type == TABLES.name)
    return Found(
        await all_of(tables, partial(outline_or_fault, context)),
        [stream.id for stream in streams if stream.type == TOURNAMENTS.name],
    )
