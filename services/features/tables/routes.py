"""The lobby, and playing and watching at a table."""

import asyncio
import dataclasses
from contextlib import suppress
from time import perf_counter
from typing import Annotated, Any, cast
from weakref import WeakValueDictionary

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse
from msgspec import Struct
from msgspec.structs import replace

from engine import table
from engine.messages import MAX_INTEGER, OPERATOR, Forbidden, Level, Refusal, Status
from engine.table import Table
from engine.table.commands import FOR_OPERATOR, FOR_PLAYERS, AddBot, Sit, TopUp
from engine.table.hosting import registry
from engine.table.hosting.registry import offered
from engine.table.settings import Settings
from engine.table.values import Result
from engine.table.viewing import View, entry_fee
from events.store.pacing import pace
from services.features.accounts.player_routes import Records
from services.features.games import bot_stakes
from services.features.history import results
from services.features.tables import lobby, records, tables
from services.platform.commit.loading import NotFound
from services.platform.commit.paging import Page
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tables import opened_through, pace_if_bulky
from services.platform.http.json_io import body_of, encode, parse, parse_command, reply
from services.platform.http.node import (
    Node,
    actor,
    address_of,
    bill,
    job_of,
    known_id,
    limits_of,
    no_wallet,
    node_of,
    viewer,
)
from services.platform.http.openapi import described
from services.platform.http.parameters import (
    DEFAULT_PAGE,
    DEFAULT_RECORDS,
    Cursor,
    IdempotencyKey,
    PageLimit,
    RecordLimit,
    Seq,
    with_key,
)
from services.platform.http.problems import TooMany
from services.platform.limits.limits import SOCKETS_PER_ADDRESS, SOCKETS_PER_PLAYER
from services.platform.telemetry import metrics

LONGEST_WAIT_MS = 60_000

router = APIRouter(prefix="/v1/tables", tags=["tables"])

_COMMANDS = [*FOR_PLAYERS, *FOR_OPERATOR, *(move for game in registry.games() for move in game.moves)]

_making: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
"""A player makes one table at a time on this node, so that each is counted before the next."""


@router.post("", **described(View, body=Settings, status=201, errors=[409], token="required"))
async def create_table(request: Request, key: IdempotencyKey = None) -> Response:
    """Opens a table. With the operator's token it is an exhibition table, where bots may play alone."""
    node, limits, player = node_of(request), limits_of(request), await actor(request)
    limits.new_tables.charge(player.id, address_of(request))
    settings = parse(await body_of(request), Settings)
    if (most := limits.open_tables) is None:
        created = await tables.create_table(node.context, player, settings, key)
    else:
        await pace()  # before the lock, whose holder mustn't wait for a place that its waiters have
        async with _making.setdefault(player.id, asyncio.Lock()):
            if not await tables.has_room_for_a_table(node.context, player, key, most):
                raise TooMany("too_many_tables", f"{most} tables that you made are still open. Close one.")
            with bill(request, player.id):
                created = await tables.create_table(node.context, player, settings, key, address_of(request))
    known_id("table", created.state.id)
    return reply(node.view(created, player.id), 201)


@router.get("", name="lobby", **described(Page[View], token="optional"))
async def list_tables(
    request: Request,
    game: Annotated[str | None, Query(max_length=64)] = None,
    status: Annotated[Status | None, Query(description="Default: any but `closed`")] = None,
    joinable: Annotated[bool, Query(description="Only those at which you could sit")] = False,
    max_entry_fee: Annotated[int | None, Query(ge=0, le=MAX_INTEGER)] = None,
    cursor: Cursor = "",
    limit: PageLimit = DEFAULT_PAGE,
) -> Response:
    """Listed tables, newest first. With `joinable` or `max_entry_fee`, a page may be short or empty."""
    node, who = node_of(request), await viewer(request)
    game = offered(game).id if game else None

    def show(found: StateAt[Table]) -> bytes | None:
        state = found.state
        if max_entry_fee is not None and entry_fee(state) > max_entry_fee:
            return None
        if joinable and isinstance(
            table.check_buy_in(state, who or "", Sit(state.entry_fee), state.at), Refusal
        ):
            return None
        return encode(node.view(found, who))

    return reply(await lobby.page(node.context, game, status, cursor, limit, show))


@router.get("/{id}", **described(View, errors=[403, 404], token="optional"))
async def view_table(
    request: Request,
    id: str,
    at: Annotated[int | None, Query(ge=1, le=MAX_INTEGER, description="After this record")] = None,
    seat: Annotated[int | None, Query(ge=0, le=99, description="Your own, or any in a finished game")] = None,
) -> Response:
    node, who = node_of(request), await viewer(request)
    latest = await node.context.tables.read(known_id("table", id))
    then = latest if at is None else await node.context.tables.at(id, at)
    await pace_if_bulky(then.state)
    if seat is not None:
        who = _sitter(then.state, seat, who, opened_through(latest.state))
    return reply(
        node.view(then, who) if at is None else table.view(then.state, who, then.head.hash, then.state.at)
    )


class BotLevels(Struct, frozen=True):
    items: list[Level]


@router.get("/{id}/bots", **described(BotLevels, errors=[404]))
async def bot_levels(request: Request, id: str) -> Response:
    """The levels of bot that may play for this table's stakes, under its options and open proposals."""
    context = node_of(request).context
    found, cap = (await context.tables.read(known_id("table", id))).state, context.settings.max_bot_stake
    await pace()
    levels = bot_stakes.levels(found.rules)
    return reply(BotLevels([level for level in levels if not bot_stakes.check(found, AddBot(level), cap)]))


def _sitter(then: Table, number: int, asker: str | None, opened: int) -> str:
    seat = then.seats.get(number)
    if seat is None:
        raise NotFound(f"Nobody sits at seat {number} at that moment.")
    if seat.player != asker and then.game and then.game.number > opened:
        raise Forbidden("secret", "Until this game is over, only its player may see from that seat.")
    return seat.player


@router.post("/{id}/commands", **described(View, body=_COMMANDS, errors=[403, 404, 409], token="required"))
async def send_command(request: Request, id: str, key: IdempotencyKey = None) -> Response:
    """Sends a command to a table.

    The reply is your view just after the command's commit, and so a receipt for it.
    """
    node, player = node_of(request), await actor(request)
    known = await node.context.tables.read_cached(known_id("table", id))
    command = parse_command(await body_of(request), known.state.rules)
    if player.id == OPERATOR and isinstance(command, Sit | TopUp):
        raise no_wallet()
    command = with_key(command, key)
    charge = bill(request, player.id, command)
    await charge.wait_if_overdrawn()
    await pace_if_bulky(known.state)
    began_s = perf_counter()
    with charge:
        after = await tables.submit(node.context, id, player, command)
    metrics.MOVE_SECONDS.observe(perf_counter() - began_s)
    return _operators_view(node, after) if player.id == OPERATOR else reply(node.view(after, player.id))


def _operators_view(node: Node, after: StateAt[Table]) -> Response:
    """The command has worked. If the table's game is at fault, say so with a view that has no `state`."""
    with suppress(Exception):
        return reply(node.view(after, None))
    rules = dataclasses.replace(after.state.rules, view=lambda _: cast(Any, None))
    return reply(node.view(StateAt(replace(after.state, rules=rules), after.head), None))


@router.get("/{id}/events", **described(Records, errors=[404], token="optional"))
async def table_records(
    request: Request,
    id: str,
    after: Seq = 0,
    limit: RecordLimit = DEFAULT_RECORDS,
    wait_ms: Annotated[int, Query(ge=0, le=LONGEST_WAIT_MS, description="If there are none yet")] = 0,
) -> Response:
    node, who = node_of(request), await viewer(request)
    latest = await node.context.tables.read(known_id("table", id))
    if wait_ms and latest.head.seq <= after:
        job_of(request).step_aside()
        with (
            limits_of(request).socket(address_of(request), SOCKETS_PER_ADDRESS),
            limits_of(request).socket(who, SOCKETS_PER_PLAYER),
        ):
            latest = await _wait_past(node, latest, after, wait_ms)
        await job_of(request).take_turn()  # one commit may have woken thousands
    return reply(Records(await records.page(node.context, latest, who, after, limit)))


async def _wait_past(node: Node, latest: StateAt[Table], seq: int, wait_ms: int) -> StateAt[Table]:
    with node.subscriptions.watch(latest) as (subscription, wakeup), suppress(TimeoutError):
        async with asyncio.timeout(wait_ms / 1000):
            while subscription.latest.head.seq <= seq and not node.subscriptions.closing:
                wakeup.clear()
                await wakeup.wait()
    return subscription.latest


@router.get("/{id}/games", **described(Page[Result], errors=[404]))
async def table_results(
    request: Request, id: str, cursor: Cursor = "", limit: PageLimit = DEFAULT_PAGE
) -> Response:
    """Finished games, oldest first."""
    return reply(await results.page(node_of(request).context, known_id("table", id), cursor, limit))


@router.get(
    "/{id}/export", **described(str, errors=[404], token="optional", media_type="application/x-ndjson")
)
async def export_log(
    request: Request, id: str, game: Annotated[int | None, Query(ge=1, le=MAX_INTEGER)] = None
) -> Response:
    """The table's log, or one game's, with every secret that the caller may see."""
    node, who = node_of(request), await viewer(request)
    limits_of(request).audits.charge(who, address_of(request))
    chunks = await records.export(node.context, known_id("table", id), who, game)
    filename = f"croupier-{id}-game-{game}.jsonl" if game else f"croupier-{id}.jsonl"
    disposition = {"Content-Disposition": f'attachment; filename="{filename}"'}
    return StreamingResponse(chunks, headers=disposition, media_type="application/x-ndjson")
