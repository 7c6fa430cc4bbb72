"""Routes for chat at a table."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Request, Response
from msgspec import Meta, Struct

from engine.messages import OPERATOR, Forbidden
from engine.table import Table
from engine.table.seats.permissions import require_host
from services.features.accounts import accounts, acts
from services.features.accounts.callers import Reason, actor, is_staff, require_staff, viewer
from services.features.chat import chat
from services.features.chat.chat import LONGEST_TEXT, Message
from services.platform.http.json_io import body_of, parse, reply
from services.platform.http.openapi import described
from services.platform.http.parameters import IdempotencyKey
from services.platform.http.requests import bill, context_of, known_id, quota_of
from services.platform.limits.rates import Rate, RateLimit

MESSAGES = RateLimit("messages", player=Rate(1, 20), address=Rate(20, 400))
MODERATION = RateLimit("mutes, reports and deletions", player=Rate(2, 200), address=Rate(10, 400))

router = APIRouter(prefix="/v1", tags=["chat"])

NO_CONTENT = described(None, status=204, errors=[404, 409], token="required", costly=True)


class Remark(Struct, frozen=True, forbid_unknown_fields=True):
    text: Annotated[str, Meta(max_length=LONGEST_TEXT)]


class Messages(Struct, frozen=True):
    """A table's recent chat, oldest first, and the ids of the players who are `silenced` there."""

    items: Sequence[Message]
    silenced: Sequence[str]


@router.post(
    "/tables/{id}/chat", **described(Message, body=Remark, status=201, errors=[404], token="required")
)
async def say(request: Request, id: str, key: IdempotencyKey = None) -> Response:
    """Posts a message in a table's chat."""
    speaker = await actor(request)
    quota_of(request).charge(MESSAGES, speaker.id)
    text, table = parse(await body_of(request), Remark).text, await _table(request, id)
    with bill(request, speaker.id):
        return reply(await chat.say(context_of(request), table, speaker, text, key), 201)


@router.get("/tables/{id}/chat", **described(Messages, errors=[404], token="optional", costly=True))
async def read_chat(request: Request, id: str) -> Response:
    """Recent messages, except from players whom you have muted and spectators of your current game."""
    context, who = context_of(request), await viewer(request)
    muted = (await accounts.of(context, who).read()).muted if who else ()
    messages = await chat.recent(context, known_id("table", id))
    table = await _table(request, id)  # read second, so that it includes every game that the messages name
    silenced = await chat.silenced(context, id).read()
    return reply(Messages(chat.shown(messages, chat.withheld_from(table, who), muted), silenced))


@router.delete("/tables/{id}/chat/{message}", **NO_CONTENT)
async def delete_message(request: Request, id: str, message: str, reason: Reason = None) -> Response:
    """Deletes a message. Its writer, the table's host, the operator and moderators may do so."""
    context, by, table = context_of(request), await moderating(request), await _table(request, id)
    stored, found = await chat.find(context, id, message)
    is_act_of_staff = by != found.player and await _require_authority(request, table, by, found.player)
    await chat.delete(context, id, stored)
    if is_act_of_staff:
        await acts.record(context, by, "delete_message", player=found.player, table=id, reason=reason)
    return done()


@router.put("/tables/{id}/silenced/{player}", **NO_CONTENT)
async def silence_at_table(request: Request, id: str, player: str, reason: Reason = None) -> Response:
    """Keeps a player from chatting at this table. Its host, the operator and moderators may do so."""
    return await _set_silenced_at(request, id, player, True, reason)


@router.delete("/tables/{id}/silenced/{player}", **NO_CONTENT)
async def unsilence_at_table(request: Request, id: str, player: str, reason: Reason = None) -> Response:
    """Lets a silenced player chat at this table again."""
    return await _set_silenced_at(request, id, player, False, reason)


async def _set_silenced_at(
    request: Request, id: str, player: str, silenced: bool, reason: str | None
) -> Response:
    by = await moderating(request)
    table, player = await _table(request, id), await known_player(request, player)
    is_act_of_staff = await _require_authority(request, table, by, player)
    await chat.set_silenced(context_of(request), id, player, silenced)
    if is_act_of_staff:
        what = "silence" if silenced else "unsilence"
        await acts.record(context_of(request), by, what, player=player, table=id, reason=reason)
    return done()


async def _require_authority(request: Request, table: Table, by: str, speaker: str) -> bool:
    """Raises unless `by` may act on this speaker here. Returns True if they act as staff, not as the host."""
    if by == OPERATOR or (by != table.host and await is_staff(request, by)):
        await require_staff(request, against=speaker)
        return True
    require_host(table, by)
    if speaker == OPERATOR:
        raise Forbidden("not_operator", "Only the service's operator can do that.")
    return False


async def moderating(request: Request) -> str:
    """Returns the caller's id, after counting one act of moderation against their rate limit."""
    by = (await actor(request)).id
    quota_of(request).charge(MODERATION, by)
    return by


async def _table(request: Request, id: str) -> Table:
    return (await context_of(request).tables.read(known_id("table", id))).state


async def known_player(request: Request, player: str) -> str:
    return (await context_of(request).wallets.read_cached(known_id("player", player))).state.id


def done() -> Response:
    return Response(status_code=204)
