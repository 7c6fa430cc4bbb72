"""Tournaments: making, entering and following them."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse
from msgspec import Meta
from msgspec.structs import asdict, replace

from engine.messages import OPERATOR, Malformed
from engine.tournament import Tournament, viewing
from engine.tournament.commands import FOR_PEOPLE, Disqualify, Join
from engine.tournament.settings import Terms
from engine.tournament.state import Stage
from engine.tournament.viewing import RoundView, TournamentSummary, TournamentView
from events.store.omissions import Omissions
from services.features.accounts import acts, labels
from services.features.accounts.acts import Cause
from services.features.accounts.callers import (
    STAFFS_REASON,
    actor,
    caller,
    no_wallet,
    reason_of,
    refuse_reason,
    viewer,
)
from services.features.history.routes import AUDITS
from services.features.tables.routes import NEW_TABLES
from services.features.tournaments import export, listing, tournaments
from services.platform.commit.codec import any_command
from services.platform.commit.stream_type import StateAt
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.errors import NotFound, TooMany
from services.platform.formats import moments
from services.platform.http.json_io import body_of, parse, reply
from services.platform.http.openapi import described
from services.platform.http.paging import Page
from services.platform.http.parameters import DEFAULT_PAGE, Cursor, IdempotencyKey, PageLimit, with_key
from services.platform.http.requests import bill, context_of, known_id, quota_of
from services.platform.http.schemas import named

MOST_HOSTED = 20

_COMMANDS = any_command(*FOR_PEOPLE)

router = APIRouter(prefix="/v1", tags=["tournaments"])


class NewTournament(Terms, frozen=True):
    """A tournament's settings. `starts_at` may be an ISO 8601 time too."""

    starts_at: int | Annotated[str, Meta(max_length=64)] | None = None  # type: ignore[assignment]


@router.post(
    "/tournaments",
    **described(
        TournamentView,
        body=NewTournament,
        parameters=[STAFFS_REASON],
        status=201,
        errors=[409],
        token="required",
    ),
)
async def create_tournament(request: Request, key: IdempotencyKey = None) -> Response:
    """Makes a tournament, with you as its host. To play in it, join it like anyone else."""
    context, host, reason = context_of(request), await actor(request), reason_of(request)
    if host.id != OPERATOR:
        refuse_reason(reason)
    quota_of(request).charge(NEW_TABLES, host.id)
    terms = _terms(parse(await body_of(request), NewTournament))
    hosted = (
        await listing.hosted_by(context, host.id, MOST_HOSTED, Omissions(context.database))
        if quota_of(request).is_limited
        else []
    )
    if len(hosted) == MOST_HOSTED and not await tournaments.find_repeat(context, host, terms, key):
        raise TooMany(
            "too_many_tournaments", f"{MOST_HOSTED} of your tournaments are unfinished. Cancel one."
        )
    with bill(request, host.id):
        created = await tournaments.create(context, host, terms, key)
    if host.id == OPERATOR:
        id, at = created.state.id, created.state.created_at
        await acts.record(
            context, OPERATOR, "create_tournament", tournament=id, reason=reason, cause=Cause(at, id)
        )
    return await _view(request, created, host.id, 201)


@router.get("/tournaments", **described(Page[TournamentSummary], token="optional"))
async def list_tournaments(
    request: Request,
    status: Annotated[Stage | None, Query(description="Default: `open` and `running`")] = None,
    cursor: Cursor = "",
    limit: PageLimit = DEFAULT_PAGE,
) -> Response:
    """Listed tournaments, newest first."""
    who = await viewer(request)
    page = await listing.page(context_of(request), [status] if status else ["open", "running"], cursor, limit)
    return reply(
        Page([_summary(request, one, who) for one in page.items], page.next, page.partial, page.lost)
    )


@router.get("/me/tournaments", **described(Page[TournamentSummary], token="required"))
async def own_tournaments(request: Request) -> Response:
    """The unfinished tournaments that you have entered or host."""
    context, wallet = context_of(request), await caller(request)
    omissions = Omissions(context.database)
    hosted = await listing.hosted_by(context, wallet.id, 10 * MOST_HOSTED, omissions)
    found = await listing.read_all(context, sorted({*wallet.tournaments, *hosted}), omissions)
    return reply(
        Page([_summary(request, one, wallet.id) for one in found.items], None, found.partial, found.lost)
    )


@router.get("/tournaments/{id}", **described(TournamentView, errors=[404], token="optional"))
async def view_tournament(request: Request, id: str) -> Response:
    """A tournament, with its settings and standings."""
    who = await viewer(request)
    return await _view(request, await _read(request, id), who)


@router.get("/tournaments/{id}/rounds/{number}", **described(RoundView, errors=[404]))
async def view_round(request: Request, id: str, number: int) -> Response:
    """The matches and byes of one round. Rounds count from 1."""
    state = (await _read(request, id)).state
    if not 1 <= number <= len(state.rounds):
        raise NotFound("There is no such round.")
    return reply(viewing.round_view(state, number))


@router.post(
    "/tournaments/{id}/commands",
    **described(
        TournamentView,
        body=named("TournamentCommand", "A command for a tournament.", FOR_PEOPLE),
        parameters=[STAFFS_REASON],
        errors=[404, 409],
        token="required",
        costly=True,
    ),
)
async def command_tournament(request: Request, id: str, key: IdempotencyKey = None) -> Response:
    """Sends a command to a tournament."""
    context, player, reason = context_of(request), await actor(request), reason_of(request)
    if player.id != OPERATOR:
        refuse_reason(reason)
    known_id("tournament", id)
    command = with_key(parse(await body_of(request), _COMMANDS), key)
    if player.id == OPERATOR and isinstance(command, Join):
        raise no_wallet()
    with bill(request, player.id, command):
        after = await tournaments.submit(context, id, player, command)
    if player.id == OPERATOR:
        target = command.player if isinstance(command, Disqualify) else None
        await acts.record(
            context,
            OPERATOR,
            command.TYPE if target else f"{command.TYPE}_tournament",
            player=target,
            tournament=id,
            reason=reason,
            cause=Cause(after.state.at, after.head.hash),
        )
    return await _view(request, after, player.id)


@router.get("/tournaments/{id}/export", **described(str, errors=[404], media_type="application/x-ndjson"))
async def export_tournament(request: Request, id: str) -> Response:
    """Downloads the tournament's log and all its tables' logs, as one file for `croupier verify`."""
    quota_of(request).charge(AUDITS, None)
    chunks = await export.export_tournament(context_of(request), known_id("tournament", id))
    disposition = {"Content-Disposition": f'attachment; filename="croupier-tournament-{id}.jsonl"'}
    return StreamingResponse(chunks, headers=disposition, media_type="application/x-ndjson")


def _terms(asked: NewTournament) -> Terms:
    try:
        starts_at = None if asked.starts_at is None else moments.parse(str(asked.starts_at))
    except ValueError as error:
        raise Malformed("invalid_request", f"starts_at: {error}.") from None
    return replace(Terms(**asdict(asked)), starts_at=starts_at)


async def _read(request: Request, id: str) -> StateAt[Tournament]:
    return await context_of(request).tournaments.read(known_id("tournament", id))


def _now(request: Request, found: StateAt[Tournament]) -> int:
    return max(found.state.at, context_of(request).clock.now(TOURNAMENTS.stream(found.state.id).shard))


def _summary(request: Request, found: StateAt[Tournament], who: str | None) -> TournamentSummary:
    return viewing.summary(found.state, who, found.head.hash, _now(request, found))


async def _view(request: Request, found: StateAt[Tournament], who: str | None, status: int = 200) -> Response:
    people = await labels.of(context_of(request), found.state.entrants)
    return reply(viewing.view(found.state, who, found.head.hash, _now(request, found), people), status)
