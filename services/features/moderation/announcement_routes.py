"""The operator's routes for announcements. Players read them among their notices."""

from secrets import token_hex
from typing import Annotated

from fastapi import APIRouter, Request, Response
from msgspec import Meta, Struct

from engine.messages import OPERATOR, Refusal
from services.features.accounts import acts
from services.features.accounts.acts import Cause
from services.features.accounts.callers import Reason, require_operator
from services.features.chat.chat import tidy_text
from services.features.notices import announcements
from services.features.notices.announcements import LONGEST_TEXT, Announcement
from services.platform.http.json_io import body_of, parse, reply
from services.platform.http.openapi import described
from services.platform.http.paging import Page
from services.platform.http.parameters import IdempotencyKey
from services.platform.http.requests import context_of

router = APIRouter(prefix="/v1/operator/announcements", tags=["operation"])


class NewAnnouncement(Struct, frozen=True, forbid_unknown_fields=True):
    text: Annotated[str, Meta(max_length=LONGEST_TEXT)]


@router.post("", **described(Announcement, body=NewAnnouncement, status=201, errors=[409], token="required"))
async def announce(request: Request, key: IdempotencyKey = None, reason: Reason = None) -> Response:
    """Puts a notice in the inbox of every player who has registered so far."""
    await require_operator(request)
    context = context_of(request)
    text = tidy_text(parse(await body_of(request), NewAnnouncement).text, "message")
    made = await announcements.post(context, text, key or token_hex(16))
    if made.text != text:
        raise Refusal("id_reused", "You have already used that key for another announcement.")
    await acts.record(context, OPERATOR, "announce", reason=reason, cause=Cause(made.at, str(made.id)))
    return reply(made, 201)


@router.get("", **described(Page[Announcement], token="required"))
async def list_announcements(request: Request) -> Response:
    """The announcements that are still in inboxes, newest first."""
    await require_operator(request)
    return reply(Page((await announcements.read(context_of(request)))[::-1], None))


@router.delete("/{id}", **described(None, status=204, errors=[404], token="required"))
async def withdraw_announcement(request: Request, id: str, reason: Reason = None) -> Response:
    """Takes an announcement out of every inbox."""
    await require_operator(request)
    await announcements.withdraw(context_of(request), id)
    await acts.record(context_of(request), OPERATOR, "withdraw_announcement", reason=reason)
    return Response(status_code=204)
