"""A player's finished games and their statement, a page at a time or whole as CSV."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, TypeVar

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import StreamingResponse
from msgspec.structs import asdict

from engine.messages import MAX_INTEGER, OPERATOR, Forbidden
from services.features.accounts.callers import actor, actor_id, caller
from services.features.history import history, holdings, statement, table_names
from services.features.history.history import Played
from services.features.history.holdings import Holdings
from services.features.history.routes import AUDITS
from services.platform.context import Context
from services.platform.formats import moments, spreadsheets
from services.platform.formats.spreadsheets import Cell
from services.platform.http.gaps import Gap
from services.platform.http.json_io import reply
from services.platform.http.openapi import described
from services.platform.http.paging import Page
from services.platform.http.parameters import DEFAULT_PAGE, Cursor, Format, Moment, PageLimit
from services.platform.http.requests import context_of, known_id, quota_of

Item = TypeVar("Item")

_CSV_PAGE = 200
_TRIES_AT_A_TOTAL = 3

router = APIRouter(prefix="/v1", tags=["players"])


@dataclass
class _Listing:
    since: Moment = None
    until: Moment = None
    cursor: Cursor = ""
    limit: PageLimit = DEFAULT_PAGE
    format: Format = "json"


Listing = Annotated[_Listing, Depends()]


class History(Page[Played], frozen=True):
    """A page of a player's results. `names` has their tables' names, by id."""

    names: dict[str, str] = {}


class Statement(Page[statement.Item], frozen=True):
    """A page of a statement. `names` has the names of its tables and tournaments, by id.

    The page that starts with the newest line has `holdings`, unless some ISK is on its way between the wallet
    and a table, or one of those can't be read.
    """

    names: dict[str, str] = {}
    holdings: Holdings | None = None


@router.get("/players/{id}/games", **described(History, errors=[404], token="optional", or_csv=True))
async def player_results(request: Request, id: str, asked: Listing) -> Response:
    """Games that ended from `since` to just before `until`, newest first.

    Only the player and the operator see those at unlisted tables.
    """
    who = await actor_id(request)
    sees_unlisted = who in (known_id("player", id), OPERATOR)
    page = partial(history.page, context_of(request), id, sees_unlisted, asked.since or 0, asked.until)
    if asked.format == "json":
        found = await page(asked.cursor, asked.limit)
        names = await table_names.by_id(context_of(request), (game.table for game in found.items))
        return reply(History(**asdict(found), names=names))
    return await _csv(
        request, who, f"{id}-games", partial(page, whole=True), _GAME_COLUMNS, partial(_game_row, id)
    )


@router.get("/me/statement", **described(Statement, token="required", or_csv=True))
async def own_statement(request: Request, asked: Listing) -> Response:
    """All that you have gained and lost, newest first. It adds up to your wallet and your stacks."""
    player = (await caller(request)).id
    return await _statement(request, player, player, asked)


@router.get(
    "/players/{id}/statement",
    **described(Statement, errors=[403, 404], token="required", or_csv=True),
)
async def player_statement(request: Request, id: str, asked: Listing) -> Response:
    """Any player's statement, for the operator."""
    if (who := (await actor(request)).id) not in (id, OPERATOR):
        raise Forbidden("not_operator", "Only the service's operator can read another player's statement.")
    return await _statement(request, who, known_id("player", id), asked)


async def _statement(request: Request, who: str, player: str, asked: Listing) -> Response:
    context = context_of(request)
    page = partial(statement.page, context, player, asked.since or 0, asked.until)
    if asked.format != "json":
        return await _csv(request, who, f"{player}-statement", page, _STATEMENT_COLUMNS, _statement_row)
    read = partial(page, asked.cursor, asked.limit)
    is_newest = not asked.cursor and asked.until is None
    found, held = await _with_holdings(context, player, read) if is_newest else (await read(), None)
    tables = [item.table for item in found.items if item.table]
    tables += [one.table for one in held.tables] if held else []
    tournaments = [item.tournament for item in found.items if item.tournament]
    names = await table_names.by_id(context, tables, tournaments)
    return reply(Statement(**asdict(found), names=names, holdings=held))


async def _with_holdings(
    context: Context, player: str, read: Callable[[], Awaitable[Page[statement.Item]]]
) -> tuple[Page[statement.Item], Holdings | None]:
    """Reads the newest page and the holdings that it adds up to, and again if a game ends meanwhile."""
    before = await holdings.of(context, player)
    for _ in range(_TRIES_AT_A_TOTAL):
        found, after = await read(), await holdings.of(context, player)
        if (before and before.total) == (after and after.total):
            return found, after
        before = after
    return found, None


async def _csv(
    request: Request,
    who: str | None,
    name: str,
    page: Callable[[str, int], Awaitable[Page[Item]]],
    columns: Iterable[str],
    row: Callable[[Item | Gap], Sequence[Cell]],
) -> Response:
    """A download of every page. Each row starts with its time, which puts gaps in their places."""
    quota_of(request).charge(AUDITS, who)
    first = await page("", _CSV_PAGE)  # so that a refusal comes before the download begins

    def lines(found: Page[Item]) -> str:
        rows = [*map(row, found.items), *map(row, found.lost)]
        return spreadsheets.lines(sorted(rows, key=lambda cells: cells[0] or MAX_INTEGER, reverse=True))

    async def chunks() -> AsyncIterator[str]:
        found = first
        yield spreadsheets.heading(columns) + lines(found)
        while found.next:
            yield lines(found := await page(found.next, _CSV_PAGE))

    disposition = {"Content-Disposition": f'attachment; filename="croupier-{name}.csv"'}
    return StreamingResponse(chunks(), headers=disposition, media_type="text/csv; charset=utf-8")


_STATEMENT_COLUMNS = ("at", "time", "kind", "reason", "amount", "table", "game", "game_id", "tournament")
_GAME_COLUMNS = (
    *("ended_at", "time", "table", "game", "number", "reason", "seat", "is_winner"),
    *("paid", "won", "refunded", "net", "opponents"),
)


def _statement_row(item: statement.Item | Gap) -> Sequence[Cell]:
    if isinstance(item, Gap):
        return _gap_row(_STATEMENT_COLUMNS, item, kind="gap")
    where = item.table, item.game, item.game_id, item.tournament or None
    return item.at, moments.iso(item.at), item.kind, item.reason, item.amount, *where


def _gap_row(columns: Sequence[str], gap: Gap, **more: Cell) -> Sequence[Cell]:
    time = None if gap.at is None else moments.iso(gap.at)
    cells = {columns[0]: gap.at, "time": time, "table": gap.table, "reason": f"{gap.kind}_unreadable", **more}
    return [cells.get(column) for column in columns]


def _game_row(player: str, game: Played | Gap) -> Sequence[Cell]:
    if isinstance(game, Gap):
        return _gap_row(_GAME_COLUMNS, game)
    own, refunded = history.part_of(player, game), game.refunded or 0
    return (
        *(game.ended_at, moments.iso(game.ended_at), game.table, game.game, game.number, game.reason),
        *(own.seat, own.seat in game.winners, own.paid, own.won, refunded, own.won + refunded - own.paid),
        "; ".join(other.name for other in game.players if other is not own),
    )
