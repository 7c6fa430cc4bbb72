"""The service's own check of a game's log, for clients that can't run `croupier verify`."""

import asyncio
from io import BytesIO
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from engine.messages import MAX_INTEGER
from events.log.export_reader import read_log
from services.api.http.json_io import reply
from services.api.node import address_of, known_id, node_of
from services.api.openapi import described
from services.audit.verify import verify
from services.audit.verify.verdict import Verdict
from services.projections import records

router = APIRouter(prefix="/v1/tables", tags=["tables"])

_one_at_a_time = asyncio.Lock()
"""Each holds a whole log in memory, and its thread competes with the players for the interpreter."""


@router.get("/{id}/verification", **described(Verdict, errors=[404]))
async def verify_game(
    request: Request, id: str, game: Annotated[int, Query(ge=1, le=MAX_INTEGER)]
) -> Response:
    """The verdict on a spectator's export of one game. Compare its hashes with receipts of your own."""
    node_of(request).limits.audits.charge(None, address_of(request))
    chunks = await records.export(node_of(request).context, known_id("table", id), None, game)
    async with _one_at_a_time:
        log = b"".join([chunk async for chunk in chunks])
        return reply(await asyncio.to_thread(lambda: verify(*read_log(BytesIO(log)))))
