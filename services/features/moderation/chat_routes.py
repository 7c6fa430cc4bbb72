"""Routes for muting a player, reporting a message, and the operator's answers to those."""

from collections.abc import Sequence

from fastapi import APIRouter, Request, Response
from msgspec import Struct

from events.store.omissions import Omissions, from_first
from services.features.accounts import accounts
from services.features.accounts.callers import caller, require_operator
from services.features.chat.routes import MODERATION, NO_CONTENT, done, known_player, moderator
from services.features.matchmaking import challenges
from services.features.moderation import reports
from services.features.moderation.reports import Report
from services.platform.http.json_io import reply
from services.platform.http.openapi import described
from services.platform.http.requests import context_of, known_id, quota_of

router = APIRouter(prefix="/v1", tags=["chat"])


class Reports(Struct, frozen=True, omit_defaults=True):
    """If `partial`, the shard that holds the reports is down."""

    items: Sequence[Report]
    partial: bool = False


@router.put("/tables/{id}/chat/{message}/report", **NO_CONTENT)
async def report_message(request: Request, id: str, message: str) -> Response:
    by = await moderator(request)
    await reports.report_message(context_of(request), by, known_id("table", id), message)
    return done()


@router.put("/me/muted/{player}", **NO_CONTENT)
async def mute(request: Request, player: str) -> Response:
    """Hides a player's messages from you, and declines their challenges."""
    return await _set_muted(request, player, True)


@router.delete("/me/muted/{player}", **NO_CONTENT)
async def unmute(request: Request, player: str) -> Response:
    return await _set_muted(request, player, False)


@router.put("/operator/silenced/{player}", **NO_CONTENT)
async def silence(request: Request, player: str) -> Response:
    """Keeps a player from chatting at any table."""
    return await _set_silenced(request, player, True)


@router.delete("/operator/silenced/{player}", **NO_CONTENT)
async def unsilence(request: Request, player: str) -> Response:
    return await _set_silenced(request, player, False)


@router.get("/operator/reports", **described(Reports, token="required"))
async def list_reports(request: Request) -> Response:
    await require_operator(request)
    context = context_of(request)
    with Omissions(context.database):
        return reply(Reports(await reports.read(context)))
    await from_first(context.database, context.clock.read)  # raises if every shard is down
    return reply(Reports((), partial=True))


@router.delete("/operator/reports/{message}", **NO_CONTENT)
async def dismiss_report(request: Request, message: str) -> Response:
    await require_operator(request)
    await reports.dismiss(context_of(request), await reports.find(context_of(request), message))
    return done()


async def _set_muted(request: Request, player: str, muted: bool) -> Response:
    context, own = context_of(request), (await caller(request)).id
    quota_of(request).charge(MODERATION, own)
    await accounts.set_muted(context, own, await known_player(request, player), muted)
    if muted and player != own:
        await challenges.refuse_all(context, own, Omissions(context.database), sent_by=player)
    return done()


async def _set_silenced(request: Request, player: str, silenced: bool) -> Response:
    await require_operator(request)
    await accounts.set_silenced(context_of(request), await known_player(request, player), silenced)
    return done()
