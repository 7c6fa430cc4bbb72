"""A table's records in words, for commentary and replays."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from msgspec import Struct

from engine.messages import Malformed
from engine.story import LineKind, Phrase
from engine.table import evolve
from engine.table.story import known_at, tell
from events.log.record import NO_SECRET, StoredRecord
from events.store.pacing import pace
from services.api.http.json_io import reply
from services.api.node import known_id, node_of, viewer
from services.api.openapi import described
from services.api.routes.parameters import DEFAULT_RECORDS, RecordLimit, Seq
from services.commit import checkpoints, codec
from services.commit.loading import NotFound
from services.commit.stream_type import BULKY_BYTES, StateAt
from services.commit.tables import TABLES, opened_through
from services.projections import records

router = APIRouter(prefix="/v1/tables", tags=["tables"])

_RECORDS_PER_STEP = 32


class StoryLine(Struct, frozen=True):
    """One sentence about record `seq`: its parts' `text`, joined. A record may have several, or none."""

    seq: int
    at: int
    kind: LineKind
    parts: Phrase


class Story(Struct, frozen=True):
    """A page of story lines.

    `through` is the last record read, and so the next `after`. With `more`, later ones exist already.
    """

    items: list[StoryLine]
    through: int
    more: bool


@router.get("/{id}/story", **described(Story, errors=[404], token="optional"))
async def table_story(
    request: Request,
    id: str,
    after: Seq = 0,
    limit: RecordLimit = DEFAULT_RECORDS,
    seat: Annotated[
        int | None, Query(ge=0, le=99, description="As this seat saw it, where you may know")
    ] = None,
    hindsight: Annotated[bool, Query(alias="all", description="With every secret open to you now")] = False,
) -> Response:
    """Up to `limit` records in words, with only what you could know when each happened."""
    context, who = node_of(request).context, await viewer(request)
    latest = await context.tables.read(known_id("table", id))
    if seat is not None and hindsight:
        raise Malformed("invalid_request", "Give `seat` or `all`, not both.")
    if seat is not None and seat >= latest.state.size:
        raise NotFound(f"The seats here are 0 to {latest.state.size - 1}.")
    last = min(latest.head.seq, after + limit)
    if last <= after:
        return reply(Story([], through=last, more=False))

    state = (await context.tables.at(id, after)).state if after else None
    page = await records.stored_page(context, TABLES.stream(id), after + 1, last)
    opened, items = opened_through(latest.state), []
    for stored in page:
        if stored.size > BULKY_BYTES or (stored.public.seq - after) % _RECORDS_PER_STEP == 0:
            await pace()
        record, event = stored.public, TABLES.event(state, stored)
        seen = event
        if stored.secret and not _may_hear(stored, who, opened if hindsight or seat is not None else None):
            seen = codec.read(TABLES.vocabulary(state), record, NO_SECRET)
        lines = tell(state, seen if seat is None else known_at(seat, seen))
        items += [StoryLine(record.seq, record.at, line.kind, line.parts) for line in lines]
        state = evolve(state, event)
    through = page[-1].public.head
    if state is not None:  # or following a long game would fold it again for each move
        checkpoints.keep(TABLES, StateAt(state, through))
    return reply(Story(items, through=through.seq, more=through.seq < latest.head.seq))


def _may_hear(stored: StoredRecord, who: str | None, opened: int | None) -> bool:
    """Whether the viewer is told a record's secret.

    With no `opened`, a secret is for its owner alone, as it was at the time.
    """
    return stored.owner == who if opened is None else bool(stored.shown_to(who, opened).secret)
