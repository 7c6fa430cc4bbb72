"""A player's finished games and their statement, a page at a time or whole as CSV."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, TypeVar

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import StreamingResponse

from engine.messages import MAX_INTEGER, OPERATOR, Forbidden
from services.features.accounts.callers import actor, actor_id, caller
from services.features.history import history, statement
from services.features.history.history import Played
from services.features.history.routes import AUDITS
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

router = APIRouter(prefix="/v1", tags=["players"])


@dataclass
class _Listing:
    since: Moment = None
    until: Moment = None
    cursor: Cursor = ""
    limit: PageLimit = DEFAULT_PAGE
    format: Format = "json"


Listing = Annotated[_Listing, Depends()]


@router.get("/players/{id}/games", **described(Page[Played], errors=[404], token="optional", or_csv=True))
async def player_results(request: Request, id: str, asked: Listing) -> Response:
    """Games that ended from `since` to just before `until`, newest first.

    Only the player and the operator see those at unlisted tables.
    """
    who = await actor_id(request)
    sees_unlisted = who in (known_id("player", id), OPERATOR)
    page = partial(history.page, context_of(request), id, sees_unlisted, asked.since or 0, asked.until)
    if asked.format == "json":
        return reply(await page(asked.cursor, asked.limit))
    return await _csv(
        request, who, f"{id}-games", partial(page, whole=True), _GAME_COLUMNS, partial(_game_row, id)
    )


@router.get("/me/statement", **described(Page[statement.Item], token="required", or_csv=True))
async def own_statement(request: Request, asked: Listing) -> Response:
    """All that you have gained and lost, newest first. With no ISK at a table, it adds up to your balance."""
    player = (await caller(request)).id
    return await _statement(request, player, player, asked)


@router.get(
    "/players/{id}/statement",
    **described(Page[statement.Item], errors=[403, 404], token="required", or_csv=True),
)
async def player_statement(request: Request, id: str, asked: Listing) -> Response:
    """Any player's statement, for the operator."""
    if (who := (await actor(request)).id) not in (id, OPERATOR):
        raise Forbidden("not_operator", "Only the service's operator can read another player's statement.")
    return await _statement(request, who, known_id("player", id), asked)


async def _statement(request: Request, who: str, player: str, asked: Listing) -> Response:
    page = partial(statement.page, context_of(request), player, asked.since or 0, asked.until)
    if asked.format == "json":
        return reply(await page(asked.cursor, asked.limit))
    return await _csv(request, who, f"{player}-statement", page, _STATEMENT_COLUMNS, _statement_row)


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
