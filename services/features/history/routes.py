"""The service's own check of a game's log, for clients that can't run `croupier verify`."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from msgspec import Raw

from engine.messages import MAX_INTEGER
from services.audit.verify.verdict import Verdict
from services.features.history import verdicts
from services.features.tables import records
from services.platform.http.json_io import reply
from services.platform.http.node import address_of, job_of, known_id, limits_of, node_of
from services.platform.http.openapi import described

_SHORT_GAME_RECORDS = 3000

router = APIRouter(prefix="/v1/tables", tags=["tables"])


@router.get("/{id}/verification", **described(Verdict, errors=[404]))
async def verify_game(
    request: Request, id: str, game: Annotated[int, Query(ge=1, le=MAX_INTEGER)]
) -> Response:
    """The verdict on a spectator's export of one game. Compare its hashes with receipts of your own."""
    node, address = node_of(request), address_of(request)
    limits_of(request).audits.charge(None, address)
    latest = await node.context.tables.read(known_id("table", id))
    previous, head = await records.span(node.context, latest, game)
    is_short = head.seq - previous.seq <= _SHORT_GAME_RECORDS
    job_of(request).step_aside()
    jobs = node.short_jobs if is_short else node.long_jobs
    return reply(Raw(await jobs.run(address, verdicts.of_game, node.context.settings, id, game)))
