"""Routes for muting and reporting a player, and for what the operator and moderators do about it."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Request, Response
from msgspec import Meta, Struct

from engine.messages import OPERATOR, Forbidden, Malformed
from events.store.omissions import Omissions, from_first
from services.features.accounts import accounts, acts, players, silence
from services.features.accounts.callers import Reason, caller, is_staff, require_staff
from services.features.chat.chat import LONGEST_TEXT, tidy_text
from services.features.chat.routes import MODERATION, NO_CONTENT, done, known_player, moderating
from services.features.matchmaking import challenges
from services.features.moderation import muting, reports
from services.features.moderation.reports import Report
from services.features.notices import notices
from services.features.notices.notices import News
from services.platform.context import Context
from services.platform.http.json_io import body_of, parse, reply
from services.platform.http.openapi import described
from services.platform.http.requests import context_of, known_id, quota_of
from services.platform.limits.rates import Rate, RateLimit

# Slow, because a mute can stay in Redis for good.
NEW_MUTES = RateLimit("new mutes", player=Rate(1 / 60, 400), address=Rate(1 / 10, 4000))

_SILENCED = "You have been silenced. You can still play, but can't write to anyone, or invite anyone."

router = APIRouter(prefix="/v1", tags=["chat"])


class Reports(Struct, frozen=True, omit_defaults=True):
    """If `partial`, the shard that holds the reports is down."""

    items: Sequence[Report]
    partial: bool = False


class Complaint(Struct, frozen=True, forbid_unknown_fields=True):
    """Your own words about a player. To report a message of theirs, give its `table` and its id too."""

    text: Annotated[str, Meta(max_length=LONGEST_TEXT)] = ""
    table: Annotated[str, Meta(max_length=64)] | None = None
    message: Annotated[str, Meta(max_length=64)] | None = None


class NameRemoval(Struct, frozen=True, forbid_unknown_fields=True):
    """Which of a player's present and former names to take away. The default is the present one."""

    name: Annotated[str, Meta(max_length=200)] | None = None


class PresentName(Struct, frozen=True):
    name: str


@router.post(
    "/players/{id}/reports",
    **described(
        None, body=Complaint, needs_body=False, status=204, errors=[404, 409], token="required", costly=True
    ),
)
async def report_player(request: Request, id: str) -> Response:
    """Reports a player to the operator and the moderators. A repeat adds no second report."""
    context, by = context_of(request), (await caller(request)).id
    quota_of(request).charge(MODERATION, by)
    asked, player = parse(await body_of(request) or b"{}", Complaint), await known_player(request, id)
    if player == by:
        raise Malformed("invalid_request", "You can't report yourself.")
    if text := asked.text.strip() and tidy_text(asked.text, "report"):
        await silence.require_voice(context, by, "add words to a report. Send it without them")
    if asked.table is None and asked.message is None:
        await reports.report_player(context, by, player, text)
    elif asked.table is None or asked.message is None:
        raise Malformed("invalid_request", "Give both `table` and `message`, or neither.")
    else:
        await reports.report_message(context, by, known_id("table", asked.table), asked.message, text, player)
    return done()


@router.put("/tables/{id}/chat/{message}/report", **NO_CONTENT)
async def report_message(request: Request, id: str, message: str) -> Response:
    """Reports a chat message to the staff."""
    by = await moderating(request)
    await reports.report_message(context_of(request), by, known_id("table", id), message)
    return done()


@router.put("/me/muted/{player}", **NO_CONTENT)
async def mute(request: Request, player: str) -> Response:
    """Hides a player's messages from you, and keeps you out of games with each other."""
    return await _set_muted(request, player, True)


@router.delete("/me/muted/{player}", **NO_CONTENT)
async def unmute(request: Request, player: str) -> Response:
    """Stops muting a player."""
    return await _set_muted(request, player, False)


@router.put("/operator/silenced/{player}", **NO_CONTENT)
async def silence_player(request: Request, player: str, reason: Reason = None) -> Response:
    """Keeps a player from putting words in front of anyone. They can still play."""
    context, by = context_of(request), await require_staff(request, against=player)
    await _set_silenced(context, await known_player(request, player), True)
    await acts.record(context, by, "silence", player=player, reason=reason)
    await challenges.cancel_sent(context, player)
    return done()


@router.delete("/operator/silenced/{player}", **NO_CONTENT)
async def unsilence(request: Request, player: str, reason: Reason = None) -> Response:
    """For staff: lets a silenced player speak again."""
    context, by = context_of(request), await require_staff(request, against=player)
    await _set_silenced(context, await known_player(request, player), False)
    await acts.record(context, by, "unsilence", player=player, reason=reason)
    return done()


@router.post(
    "/operator/names/{player}/remove",
    **described(PresentName, body=NameRemoval, needs_body=False, errors=[404, 409], token="required"),
)
async def remove_name(request: Request, player: str, reason: Reason = None) -> Response:
    """Takes a name away from a player. If it is their present name, they get a neutral one."""
    context, by = context_of(request), await require_staff(request, against=player)
    asked = parse(await body_of(request) or b"{}", NameRemoval)
    name = await players.remove_name(context, await known_player(request, player), asked.name)
    await acts.record(context, by, "remove_name", player=player, reason=reason)
    now, text = await context.now(), "is the name to sign in with. A moderator took away a name of yours."
    await notices.post(context, player, News(now, f"name:{now}", "name_removed", text, subject=player))
    return reply(PresentName(name))


@router.get("/operator/reports", **described(Reports, token="required"))
async def list_reports(request: Request) -> Response:
    """The reports that wait. A moderator doesn't see those about the operator or a moderator."""
    context, by = context_of(request), await require_staff(request)
    with Omissions(context.database):
        found = await reports.read(context)
        about = set() if by == OPERATOR else {one.player for one in found}
        hidden = {player for player in about if await is_staff(request, player)}
        return reply(Reports([one for one in found if one.player not in hidden]))
    await from_first(context.database, context.clock.read)  # raises if every shard is down
    return reply(Reports((), partial=True))


@router.delete("/operator/reports/{message}", **NO_CONTENT)
async def dismiss_report(request: Request, message: str, reason: Reason = None) -> Response:
    """Dismisses the report with this id, or all the reports of the message with this id."""
    context, by = context_of(request), await require_staff(request)
    if found := await reports.find(context, message):
        if by != OPERATOR and await is_staff(request, found[0].about):
            raise Forbidden("not_operator", "Only the operator can dismiss a report about staff.")
        await reports.dismiss(context, found)
        await acts.record(
            context, by, "dismiss_report", player=found[0].about, table=found[0].table, reason=reason
        )
    return done()


async def _set_silenced(context: Context, player: str, silenced: bool) -> None:
    """Also tells the player, unless nothing changes."""
    was = (await accounts.of(context, player).read()).silenced
    await silence.set_silenced(context, player, silenced)
    if was != silenced:
        now = await context.now()
        began = News(now, f"silenced:{now}", "silenced", _SILENCED)
        ended = News(now, f"unsilenced:{now}", "unsilenced", "Your silence has ended.")
        await notices.post(context, player, began if silenced else ended)


async def _set_muted(request: Request, player: str, muted: bool) -> Response:
    context, own = context_of(request), (await caller(request)).id
    quota_of(request).charge(MODERATION, own)
    if muted:
        quota_of(request).charge(NEW_MUTES, own)
    await muting.set_muted(context, own, await known_player(request, player), muted)
    return done()
