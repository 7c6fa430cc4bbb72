"""The lobby, and playing and watching at a table."""

import asyncio
import dataclasses
from contextlib import suppress
from time import perf_counter
from typing import Annotated, Any, cast
from weakref import WeakValueDictionary

from fastapi import APIRouter, Query, Request, Response
from msgspec import Struct
from msgspec.structs import replace

from engine import table
from engine.messages import MAX_INTEGER, OPERATOR, Forbidden, Level, Refusal, Status
from engine.table import Table
from engine.table.commands import AddBot, Sit, TopUp
from engine.table.hosting.registry import offered
from engine.table.labels import Labels
from engine.table.settings import Settings
from engine.table.viewing import View, entry_fee
from events.store.pacing import Mutex
from services.features.accounts import acts
from services.features.accounts.acts import Cause
from services.features.accounts.callers import (
    STAFFS_REASON,
    actor,
    no_wallet,
    reason_of,
    refuse_reason,
    viewer,
)
from services.features.games import bot_stakes
from services.features.tables import lobby, staff_commands, tables
from services.features.tables.live import table_watch
from services.features.tables.staff_commands import FOR_MODERATORS
from services.features.tables.views import current_view, labels_at, view_at, view_now
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tables import TABLES, opened_through
from services.platform.context import Context
from services.platform.errors import NotFound
from services.platform.http.json_io import body_of, encode, parse, parse_command, reply
from services.platform.http.openapi import Records, described
from services.platform.http.paging import Page
from services.platform.http.parameters import (
    DEFAULT_PAGE,
    DEFAULT_RECORDS,
    Cursor,
    IdempotencyKey,
    PageLimit,
    RecordLimit,
    Seq,
    WaitMs,
    with_key,
)
from services.platform.http.requests import bill, context_of, known_id, quota_of, waiting
from services.platform.http.schemas import Move, TableCommand
from services.platform.limits.rates import Rate, RateLimit
from services.platform.telemetry import metrics

NEW_TABLES = RateLimit("new tables", player=Rate(5, 200), address=Rate(20, 1000))

router = APIRouter(prefix="/v1/tables", tags=["tables"])


_making: WeakValueDictionary[str, Mutex] = WeakValueDictionary()
"""One mutex for each player, so that parallel requests to this node can't exceed the limit on tables."""


@router.post(
    "",
    **described(View, body=Settings, parameters=[STAFFS_REASON], status=201, errors=[409], token="required"),
)
async def create_table(request: Request, key: IdempotencyKey = None) -> Response:
    """Opens a table. With the operator's token it is an exhibition table, where bots may play alone."""
    context, quota, player = context_of(request), quota_of(request), await actor(request)
    reason = reason_of(request)
    if player.id != OPERATOR:
        refuse_reason(reason)
    quota.charge(NEW_TABLES, player.id)
    settings = parse(await body_of(request), Settings)
    if quota.is_limited:
        async with _making.setdefault(player.id, Mutex(paced=True)):
            await tables.require_room_for_a_table(context, player, key)
            with bill(request, player.id):
                created = await tables.create_table(context, player, settings, key, quota.address)
    else:
        created = await tables.create_table(context, player, settings, key)
    id = known_id("table", created.state.id)
    if player.id == OPERATOR:
        cause = Cause(created.state.created_at, id)
        await acts.record(context, OPERATOR, "create_table", table=id, reason=reason, cause=cause)
    return reply(await current_view(context, created, player.id), 201)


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
    context, who = context_of(request), await viewer(request)
    game = offered(game).id if game else None

    def show(found: StateAt[Table], people: Labels) -> bytes | None:
        state = found.state
        if max_entry_fee is not None and entry_fee(state) > max_entry_fee:
            return None
        if joinable and isinstance(
            table.check_buy_in(state, who or "", Sit(state.entry_fee), state.at), Refusal
        ):
            return None
        return encode(view_now(context, found, who, people))

    return reply(await lobby.page(context, game, status, cursor, limit, show))


@router.get("/{id}", **described(View, errors=[403, 404], token="optional"))
async def view_table(
    request: Request,
    id: str,
    at: Annotated[int | None, Query(ge=1, le=MAX_INTEGER, description="After this record")] = None,
    seat: Annotated[int | None, Query(ge=0, le=99, description="Your own, or any in a finished game")] = None,
) -> Response:
    """The table as you may see it, now or after an earlier record."""
    context, who = context_of(request), await viewer(request)
    latest = await context.tables.read(known_id("table", id))
    then = latest if at is None else await context.tables.at(id, at)
    if seat is not None:
        who = _sitter(then.state, seat, who, opened_through(latest.state))
    people = await labels_at(context, then.state)
    return reply(view_now(context, then, who, people) if at is None else view_at(then, who, 0, people))


class BotLevels(Struct, frozen=True):
    items: list[Level]


@router.get("/{id}/bots", **described(BotLevels, errors=[404], costly=True))
async def bot_levels(request: Request, id: str) -> Response:
    """The levels of bot that may play for this table's stakes, under its options and open proposals."""
    context = context_of(request)
    found, cap = (await context.tables.read(known_id("table", id))).state, context.settings.max_bot_stake
    levels = bot_stakes.levels(found.rules)
    return reply(BotLevels([level for level in levels if not bot_stakes.check(found, AddBot(level), cap)]))


def _sitter(then: Table, number: int, asker: str | None, opened: int) -> str:
    seat = then.seats.get(number)
    if seat is None:
        raise NotFound(f"Nobody sits at seat {number} at that moment.")
    if seat.player != asker and then.game and then.game.number > opened:
        raise Forbidden("secret", "Until this game is over, only its player may see from that seat.")
    return seat.player


@router.post(
    "/{id}/commands",
    **described(
        View, body=[TableCommand, Move], parameters=[STAFFS_REASON], errors=[403, 404, 409], token="required"
    ),
)
async def send_command(request: Request, id: str, key: IdempotencyKey = None) -> Response:
    """Sends a command to a table.

    The reply is your view just after the command's commit, and so a receipt for it.
    """
    context, player, reason = context_of(request), await actor(request), reason_of(request)
    known = await context.tables.read_cached(known_id("table", id))
    command = parse_command(await body_of(request), known.state.rules)
    if player.id == OPERATOR and isinstance(command, Sit | TopUp):
        raise no_wallet()
    command = with_key(command, key)
    if player.id == OPERATOR or (
        isinstance(command, FOR_MODERATORS)
        and await staff_commands.is_moderating(context, id, player, command)
    ):
        return await _operators_view(context, await staff_commands.send(request, id, command, reason))
    refuse_reason(reason)
    charge = bill(request, player.id, command)
    await charge.wait_if_overdrawn()
    began_s = perf_counter()
    with charge:
        after = await tables.submit(context, id, player, command)
    metrics.MOVE_SECONDS.observe(perf_counter() - began_s)
    return reply(await current_view(context, after, player.id))


async def _operators_view(context: Context, after: StateAt[Table]) -> Response:
    """The view after an operator's command. If the game's own code fails, the view has no `state`."""
    with suppress(Exception):
        return reply(await current_view(context, after, None))
    rules = dataclasses.replace(after.state.rules, view=lambda _: cast(Any, None))
    return reply(await current_view(context, StateAt(replace(after.state, rules=rules), after.head), None))


@router.get("/{id}/events", **described(Records, errors=[404], token="optional"))
async def table_records(
    request: Request,
    id: str,
    after: Seq = 0,
    limit: RecordLimit = DEFAULT_RECORDS,
    wait_ms: WaitMs = 0,
) -> Response:
    """The records of a table's log, oldest first, with only the secrets that you may see."""
    context, who = context_of(request), await viewer(request)
    latest = await context.tables.read(known_id("table", id))
    if wait_ms and latest.head.seq <= after:
        async with waiting(request, who):
            latest = await _wait_past(context, latest, after, wait_ms)
    found = await context.reader.page(TABLES.stream(id), after + 1, min(latest.head.seq, after + limit))
    opened = opened_through(latest.state)
    return reply(Records([stored.shown_to(who, opened) for stored in found]))


async def _wait_past(context: Context, latest: StateAt[Table], seq: int, wait_ms: int) -> StateAt[Table]:
    changed = asyncio.Event()
    with table_watch.follow(context, latest, changed.set) as watch, suppress(TimeoutError):
        async with asyncio.timeout(wait_ms / 1000):
            while watch.latest.head.seq <= seq and not context.watches.is_closing:
                changed.clear()
                await changed.wait()
    return watch.latest
