"""The route by which anyone follows the journal."""

from time import monotonic
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from engine.messages import MAX_INTEGER, OPERATOR
from services.features.accounts.callers import actor_id
from services.features.journal import feed
from services.platform.http.json_io import reply
from services.platform.http.openapi import described
from services.platform.http.parameters import RecordLimit, WaitMs
from services.platform.http.requests import context_of, waiting
from services.platform.journal import reading

_DEFAULT_ITEMS = 200

router = APIRouter(prefix="/v1", tags=["journal"])


@router.get("/journal", **described(feed.JournalPage, token="optional", costly=True))
async def follow_journal(
    request: Request,
    after: Annotated[int, Query(ge=-1, le=MAX_INTEGER, description="The `through` of the page before")] = -1,
    limit: RecordLimit = _DEFAULT_ITEMS,
    wait_ms: WaitMs = 0,
) -> Response:
    """The service's outcomes, oldest first. The operator gets all, and others only those of listed play."""
    context, who = context_of(request), await actor_id(request)
    journal, give_up_s = (await reading.latest(context)).state, monotonic() + wait_ms / 1000
    while True:
        page = await feed.page(context, journal, after, limit, sees_all=who == OPERATOR)
        is_at_the_end = after <= page.through == journal.size - 1
        if page.items or not is_at_the_end or monotonic() >= give_up_s or context.watches.is_closing:
            return reply(page)
        async with waiting(request, None if who == OPERATOR else who):
            after, journal = page.through, await feed.grown_past(context, journal, give_up_s - monotonic())
