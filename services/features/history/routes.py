"""Routes for a table's finished games: their results, their export, and the service's verdict on one."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse
from msgspec import Raw
from msgspec.structs import asdict, replace

from engine.messages import MAX_INTEGER
from engine.table.values import Result
from services.audit.verify.verdict import Verdict
from services.features.accounts.callers import viewer
from services.features.history import exports, match_results, results, verdicts
from services.features.history.match_results import MatchResult
from services.platform.http.json_io import reply
from services.platform.http.openapi import described
from services.platform.http.paging import Page
from services.platform.http.parameters import DEFAULT_PAGE, Cursor, PageLimit
from services.platform.http.requests import context_of, job_of, known_id, quota_of
from services.platform.limits.offloading import SHORT_JOBS, Offloader
from services.platform.limits.rates import Rate, RateLimit

_SHORT_GAME_RECORDS = 3000

AUDITS = RateLimit("exports and verifications", player=Rate(10, 200), address=Rate(30, 600))
_LONG_JOBS = Offloader("verifications of long games", most_per_address=4, most=16, within_s=300)

router = APIRouter(prefix="/v1/tables", tags=["tables"])


class TableResults(Page[Result], frozen=True):
    """A page of a table's results. At a tournament's table it has the `match` too."""

    match: MatchResult | None = None


@router.get("/{id}/verification", **described(Verdict, errors=[404]))
async def verify_game(
    request: Request, id: str, game: Annotated[int, Query(ge=1, le=MAX_INTEGER)]
) -> Response:
    """The verdict on a spectator's export of one game. Compare its hashes with receipts of your own."""
    context, quota = context_of(request), quota_of(request)
    quota.charge(AUDITS, None)
    latest = await context.tables.read(known_id("table", id))
    previous, head = await exports.span(context, latest, game)
    is_short = head.seq - previous.seq <= _SHORT_GAME_RECORDS
    job_of(request).suspend()
    jobs = SHORT_JOBS if is_short else _LONG_JOBS
    return reply(Raw(await jobs.run(quota.address, verdicts.of_game, context.settings, id, game)))


@router.get("/{id}/games", **described(TableResults, errors=[404]))
async def table_results(
    request: Request, id: str, cursor: Cursor = "", limit: PageLimit = DEFAULT_PAGE
) -> Response:
    """Finished games, oldest first."""
    context = context_of(request)
    page = await results.page(context, known_id("table", id), cursor, limit)
    page = replace(page, items=await results.named(context, page.items))
    return reply(TableResults(**asdict(page), match=await match_results.at_table(context, id)))


@router.get(
    "/{id}/export", **described(str, errors=[404], token="optional", media_type="application/x-ndjson")
)
async def export_log(
    request: Request, id: str, game: Annotated[int | None, Query(ge=1, le=MAX_INTEGER)] = None
) -> Response:
    """The table's log, or one game's, with every secret that the caller may see."""
    context, who = context_of(request), await viewer(request)
    quota_of(request).charge(AUDITS, who)
    chunks = await exports.export(context, known_id("table", id), who, game)
    filename = f"croupier-{id}-game-{game}.jsonl" if game else f"croupier-{id}.jsonl"
    disposition = {"Content-Disposition": f'attachment; filename="{filename}"'}
    return StreamingResponse(chunks, headers=disposition, media_type="application/x-ndjson")
