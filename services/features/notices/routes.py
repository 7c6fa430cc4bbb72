"""Routes for reading a player's notices. A banned player may use them too."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from msgspec import Meta, Struct

from engine.messages import MAX_INTEGER
from events.store.omissions import Omissions
from events.store.pacing import pace
from services.features.accounts import labels
from services.features.accounts.callers import caller
from services.features.notices import announcements, notices
from services.features.notices.notices import Kept
from services.platform.context import Context
from services.platform.http.json_io import body_of, parse, reply
from services.platform.http.openapi import described
from services.platform.http.paging import Page, cut, sortable
from services.platform.http.parameters import DEFAULT_PAGE, Cursor, PageLimit
from services.platform.http.requests import context_of

router = APIRouter(prefix="/v1", tags=["players"])


class Notice(Struct, frozen=True, omit_defaults=True):
    """News of your seats, entries or ISK, or an announcement. A later notice has a greater `id`."""

    id: int
    at: int
    kind: str
    text: str
    read: bool
    table: str | None = None
    tournament: str | None = None


class ReadThrough(Struct, frozen=True, forbid_unknown_fields=True):
    """The `id` of the newest notice that you have read."""

    through: Annotated[int, Meta(ge=0, le=MAX_INTEGER)]


@router.get("/me/notices", **described(Page[Notice], token="required"))
async def own_notices(request: Request, cursor: Cursor = "", limit: PageLimit = DEFAULT_PAGE) -> Response:
    """Your notices, newest first."""
    context, player = context_of(request), await caller(request, even_if_banned=True)
    await pace()  # a full inbox is costly to read
    omissions = Omissions(context.database)
    kept = {sortable(one.id): one for one in reversed(await announcements.inbox(context, player, omissions))}
    page, following = cut([id for id in kept if not cursor or id < cursor], limit)
    return reply(Page([await shown(context, kept[id]) for id in page], following, omissions.any))


@router.put("/me/notices/read", **described(None, status=204, body=ReadThrough, token="required"))
async def mark_read(request: Request) -> Response:
    """Marks a notice as read, and all that came before it."""
    player = await caller(request, even_if_banned=True)
    context, through = context_of(request), parse(await body_of(request), ReadThrough).through
    await notices.mark_read(context, player.id, through)
    await announcements.mark_read(context, player.id, through)
    return Response(status_code=204)


async def shown(context: Context, kept: Kept) -> Notice:
    news = kept.news
    text = (
        f"{(await labels.of(context, [news.subject])).name(news.subject)} {news.text}"
        if news.subject
        else news.text
    )
    return Notice(
        kept.id, news.at, news.kind, text, kept.is_read, news.table or None, news.tournament or None
    )
