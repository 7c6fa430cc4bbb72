"""A table's records in words, for commentary and replays."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from msgspec import Struct

from engine.messages import Malformed
from services.features.accounts.callers import viewer
from services.features.tables import story
from services.features.tables.story import StoryLine
from services.platform.commit.tables import TABLES, opened_through
from services.platform.errors import NotFound
from services.platform.http.json_io import reply
from services.platform.http.openapi import described
from services.platform.http.parameters import DEFAULT_RECORDS, RecordLimit, Seq
from services.platform.http.requests import context_of, known_id

router = APIRouter(prefix="/v1/tables", tags=["tables"])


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
    context, who = context_of(request), await viewer(request)
    latest = await context.tables.read(known_id("table", id))
    if seat is not None and hindsight:
        raise Malformed("invalid_request", "Give `seat` or `all`, not both.")
    if seat is not None and seat >= latest.state.size:
        raise NotFound(f"The seats here are 0 to {latest.state.size - 1}.")
    last = min(latest.head.seq, after + limit)
    if last <= after:
        return reply(Story([], through=last, more=False))

    page = await context.reader.page(TABLES.stream(id), after + 1, last)
    hear = story.as_it_happened(who)
    if hindsight or seat is not None:
        hear = story.in_hindsight(who, opened_through(latest.state), seat)
    items, through = await story.of_page(context, id, page, hear), page[-1].public.seq
    return reply(Story(items, through, more=through < latest.head.seq))
