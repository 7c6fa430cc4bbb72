"""What staff can see of the club: its members, and how much they play."""

from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from msgspec import Struct

from engine.messages import OPERATOR, UnknownVersion
from events.redis.database import Damaged
from events.store.archive.errors import ArchiveUnavailable, BadSegment
from events.store.omissions import Omissions
from services.features.accounts.callers import require_operator, require_staff
from services.features.moderation import activity, members
from services.features.moderation.activity import Day
from services.features.moderation.members import Group
from services.features.moderation.player_routes import Standing, standing
from services.platform.errors import NotFound
from services.platform.http.json_io import reply
from services.platform.http.openapi import described
from services.platform.http.paging import Page
from services.platform.http.parameters import DEFAULT_PAGE, Cursor, PageLimit
from services.platform.http.requests import context_of, known_id

router = APIRouter(prefix="/v1/operator", tags=["operation"])


class StaffRole(Struct, frozen=True):
    role: Literal["operator", "moderator"]


class Headcount(Struct, frozen=True, omit_defaults=True):
    """`members` leaves out expired guests and erased players. If `partial`, some shards weren't counted."""

    members: int
    online: int
    banned: int
    partial: bool = False


@router.get("/role", **described(StaffRole, token="required"))
async def own_role(request: Request) -> Response:
    """Whether your token is the operator's or a moderator's."""
    return reply(StaffRole("operator" if await require_staff(request) == OPERATOR else "moderator"))


@router.get("/headcount", **described(Headcount, token="required", costly=True))
async def count_members(request: Request) -> Response:
    """For staff: how many members there are, and how many are online or banned."""
    await require_staff(request)
    context = context_of(request)
    omissions = Omissions(context.database)
    everyone = await members.count(context, "all", omissions)
    online = await members.count(context, "online", omissions)
    banned = await members.count(context, "banned", omissions)
    return reply(Headcount(everyone, online, banned, omissions.any))


@router.get("/members", **described(Page[Standing], errors=[404], token="required", costly=True))
async def list_members(
    request: Request,
    search: Annotated[str, Query(max_length=200, description="Any part of the name, in any case")] = "",
    group: Group = "all",
    cursor: Cursor = "",
    limit: PageLimit = DEFAULT_PAGE,
) -> Response:
    """Members, by name. Expired guests are left out, and an erased player is only among the `banned`."""
    context, by = context_of(request), await require_staff(request)
    omissions = Omissions(context.database)
    ids, following = await members.page(
        context, group, search, cursor and known_id("player", cursor), limit, omissions
    )

    async def if_readable(id: str) -> Standing | None:
        with suppress(NotFound, UnknownVersion, Damaged, BadSegment, ArchiveUnavailable):
            return await standing(context, id, by)
        return None

    found = await omissions.read_each(ids, if_readable)
    return reply(Page(found, following, omissions.any or len(found) < len(ids)))


@router.get("/activity", **described(Page[Day], token="required", costly=True))
async def activity_by_day(request: Request) -> Response:
    """How many games were finished on each of the last 30 days, and by how many people. Today is last."""
    await require_operator(request)
    omissions = Omissions(context_of(request).database)
    return reply(Page(await activity.recent_days(context_of(request), omissions), None, omissions.any))
