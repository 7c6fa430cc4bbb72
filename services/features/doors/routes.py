"""Routes for invitations: the operator's to the club, and a member's to a table."""

from typing import Annotated, Literal

from fastapi import APIRouter, Request, Response
from msgspec import Meta, Struct

from engine.messages import OPERATOR, Forbidden, Malformed, Refusal
from events.store.omissions import Omissions
from services.features.accounts import acts, admission, invitations, labels, silence
from services.features.accounts.callers import Reason, caller, require_operator
from services.features.accounts.invitations import Book, Invitation
from services.features.accounts.openid import provider
from services.features.accounts.player_routes import Player
from services.platform.context import Context
from services.platform.http.json_io import body_of, parse, reply
from services.platform.http.openapi import described
from services.platform.http.paging import Page, cut, sortable
from services.platform.http.parameters import DEFAULT_PAGE, Cursor, IdempotencyKey, PageLimit, moment_in
from services.platform.http.requests import context_of, known_id, link_to, quota_of, token_of
from services.platform.limits.rates import Rate, RateLimit

NEW_INVITATIONS = RateLimit("new invitations", player=Rate(1 / 10, 50), address=Rate(1, 500))

router = APIRouter(prefix="/v1", tags=["doors"])


class Club(Struct, frozen=True):
    """Who may register. Unless that is `open`, only members can read the lobby and other players.

    `openid_provider` is the name to show on a "Sign in with" button, or null if the service has no provider.
    """

    registration: Literal["open", "invited", "closed"]
    openid_provider: str | None


class InvitationTerms(Struct, frozen=True, forbid_unknown_fields=True):
    """`expires_at` may be an ISO 8601 time too. Without it, the invitation lasts for 7 days."""

    uses: Annotated[int, Meta(ge=1, le=invitations.MOST_USES, description="How many it admits")] = 1
    expires_at: int | Annotated[str, Meta(max_length=64)] | None = None


class NewInvitation(Struct, frozen=True):
    """A new invitation. Its `code` and `link` are shown only this once, since only a hash is stored."""

    id: str
    code: str
    link: str
    uses: int
    expires_at: int


class ListedInvitation(Struct, frozen=True):
    """An invitation, for the operator. `by` is the member who made it for a `table`, or null for their own.

    It is `suspended` while its maker or any player whom it `admitted` is `banned` or `silenced`, and
    while whoever invited its maker is `banned`.
    """

    id: str
    by: Player | None
    table: str | None
    uses: int
    created_at: int
    expires_at: int
    status: admission.Status
    admitted: list[Player]
    banned: list[Player]
    silenced: list[Player]


@router.get("/club", **described(Club))
async def club(request: Request) -> Response:
    """Whether registration is open, by invitation or closed, and the name of any provider of logins."""
    settings = context_of(request).settings
    return reply(Club(settings.registration, provider.name_of(settings)))


@router.post(
    "/operator/invitations",
    **described(
        NewInvitation, body=InvitationTerms, needs_body=False, status=201, errors=[409], token="required"
    ),
)
async def invite_to_club(request: Request, key: IdempotencyKey = None, reason: Reason = None) -> Response:
    """Makes an invitation. With an `Idempotency-Key`, a repeat gives the same one."""
    await require_operator(request)
    context, terms = context_of(request), parse((await body_of(request)).strip() or b"{}", InvitationTerms)
    expires_at = None if terms.expires_at is None else _time_to_come(terms.expires_at, await context.now())
    code = invitations.new_code(OPERATOR, token_of(request), key)
    made = await invitations.make(context, code, OPERATOR, terms.uses, expires_at)
    cause = acts.Cause(made.created_at, made.id)
    await acts.record(context, OPERATOR, "invite", detail=made.id, reason=reason, cause=cause)
    link = link_to(request, f"#/join/{code}")
    return reply(NewInvitation(made.id, code, link, made.uses, made.expires_at), 201)


@router.get("/operator/invitations", **described(Page[ListedInvitation], token="required"))
async def list_invitations(
    request: Request, cursor: Cursor = "", limit: PageLimit = DEFAULT_PAGE
) -> Response:
    """The operator's invitations and those of members, newest first."""
    await require_operator(request)
    context = context_of(request)
    omissions, now = Omissions(context.database), await context.now()
    books = await invitations.all_books(context, omissions)
    found = {f"{sortable(one.created_at)}:{one.id}": (one, book) for book in books for one in book}
    places, following = cut(sorted((at for at in found if not cursor or at < cursor), reverse=True), limit)
    items = await omissions.read_each(places, lambda place: _listed(context, *found[place], now))
    return reply(Page(items, following, omissions.any))


@router.delete("/operator/invitations/{id}", **described(None, status=204, errors=[404], token="required"))
async def revoke_invitation(request: Request, id: str, reason: Reason = None) -> Response:
    """Stops an invitation for good, whoever made it. Those whom it has admitted stay."""
    await require_operator(request)
    context = context_of(request)
    if not (was := await invitations.revoke(context, known_id("invitation", id))).revoked:
        maker = None if was.by == OPERATOR else was.by
        await acts.record(context, OPERATOR, "revoke_invitation", player=maker, detail=id, reason=reason)
    return Response(status_code=204)


@router.post(
    "/tables/{id}/invitations", **described(NewInvitation, status=201, errors=[404, 409], token="required")
)
async def invite_to_table(request: Request, id: str, key: IdempotencyKey = None) -> Response:
    """Makes an invitation whose link registers a newcomer, and then leads them to this table.

    It admits as many as the table has seats. With an `Idempotency-Key`, a repeat gives the same one.
    """
    context, member = context_of(request), await caller(request)
    quota_of(request).charge(NEW_INVITATIONS, member.id)
    table = (await context.tables.read(known_id("table", id))).state
    if context.settings.registration == "closed":
        raise admission.closed()
    if context.settings.registration == "open":
        raise Refusal("registration_open", "Anyone can register here, so share the table's own link.")
    await silence.require_voice(context, member.id, "invite anyone")
    if await admission.banned_inviter(context, member.id):
        raise Forbidden("invitations_suspended", "You can't invite anyone just now. Ask the operator to.")
    code = invitations.new_code(member.id, token_of(request), key)
    made = await invitations.make(context, code, member.id, table.size, table=id)
    link = link_to(request, f"#/join/{code}/{id}")
    return reply(NewInvitation(made.id, code, link, made.uses, made.expires_at), 201)


def _time_to_come(given: int | str, now: int) -> int:
    at = moment_in("expires_at", given)
    if at <= now:
        raise Malformed("invalid_request", "`expires_at` has passed. If it is a number, give milliseconds.")
    return at


async def _listed(context: Context, one: Invitation, book: Book, now: int) -> ListedInvitation:
    found, makers = await admission.inspect(context, one, now), [] if one.by == OPERATOR else [one.by]
    people = await labels.of(context, [*makers, *found.joined, *found.banned])

    def named(id: str) -> Player:
        return Player(id, people.name(id))

    return ListedInvitation(
        one.id,
        next(map(named, makers), None),
        one.table,
        one.uses,
        one.created_at,
        one.expires_at,
        admission.status(one, book, found, now),
        admitted=list(map(named, found.joined)),
        banned=list(map(named, found.banned)),
        silenced=list(map(named, found.silenced)),
    )
