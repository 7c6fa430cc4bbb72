"""Routes for naming moderators, and for reading the record of what staff have done."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from msgspec.structs import asdict

from engine.messages import OPERATOR, Refusal
from events.store.omissions import Omissions
from services.features.accounts import acts, labels, moderators
from services.features.accounts.acts import Act
from services.features.accounts.callers import Reason, require_operator
from services.features.accounts.player_routes import Player
from services.platform.http.json_io import reply
from services.platform.http.openapi import described
from services.platform.http.paging import Page
from services.platform.http.parameters import DEFAULT_PAGE, Cursor, PageLimit
from services.platform.http.requests import context_of, known_id

router = APIRouter(prefix="/v1/operator", tags=["operation"])

_NO_CONTENT = described(None, status=204, errors=[404, 409], token="required")


class NamedAct(Act, frozen=True, omit_defaults=True):
    """One act of staff. `by` is a moderator's id or `operator`. The names are those of today."""

    by_name: str = ""
    player_name: str | None = None


@router.get("/moderators", **described(Page[Player], token="required"))
async def list_moderators(request: Request) -> Response:
    """Every moderator, in order of name."""
    await require_operator(request)
    context = context_of(request)
    omissions = Omissions(context.database)
    ids = await moderators.everyone(context, omissions)
    people = await labels.of(context, ids)
    found = sorted((Player(id, people.name(id)) for id in ids), key=lambda one: one.name.casefold())
    return reply(Page(found, None, omissions.any))


@router.put("/moderators/{player}", **_NO_CONTENT)
async def name_moderator(request: Request, player: str, reason: Reason = None) -> Response:
    """Lets a player's own token silence, ban, handle reports, and close or unlist tables."""
    await require_operator(request)
    context = context_of(request)
    wallet = (await context.wallets.read(known_id("player", player))).state
    if wallet.sponsor or wallet.expired:
        raise Refusal("not_a_person", "Nobody can sign in to that account, so it can't be a moderator's.")
    if await moderators.set_moderator(context, player, True):
        await acts.record(context, OPERATOR, "name_moderator", player=player, reason=reason)
    return Response(status_code=204)


@router.delete("/moderators/{player}", **_NO_CONTENT)
async def remove_moderator(request: Request, player: str, reason: Reason = None) -> Response:
    """For the operator: makes a moderator an ordinary player again."""
    await require_operator(request)
    context = context_of(request)
    if await moderators.set_moderator(context, known_id("player", player), False):
        await acts.record(context, OPERATOR, "remove_moderator", player=player, reason=reason)
    else:
        await context.wallets.read(player)  # this raises if there is no such player
    return Response(status_code=204)


@router.get("/acts", **described(Page[NamedAct], errors=[404], token="required", costly=True))
async def list_acts(
    request: Request,
    player: Annotated[str | None, Query(max_length=64, description="Only acts by or to this player")] = None,
    cursor: Cursor = "",
    limit: PageLimit = DEFAULT_PAGE,
) -> Response:
    """What the operator and moderators have done, newest first."""
    await require_operator(request)
    context = context_of(request)
    if player is None:
        page = await acts.page(context, cursor, limit)
    else:
        page = await acts.page_about(context, known_id("player", player), cursor, limit)
    ids = (id for act in page.items for id in (act.by, act.player) if id)
    name = (await labels.with_operator(context, ids)).name
    named = [
        NamedAct(**asdict(act), by_name=name(act.by), player_name=act.player and name(act.player))
        for act in page.items
    ]
    return reply(Page(named, page.next, page.partial))
