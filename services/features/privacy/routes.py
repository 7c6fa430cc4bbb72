"""Routes for downloading a player's data, and for erasing an account. A banned player may use them too."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from engine.messages import OPERATOR
from services.features.accounts import acts, directory
from services.features.accounts.callers import Reason, caller, require_operator
from services.features.accounts.directory import Identity
from services.features.privacy import erasure, personal_data
from services.features.privacy.personal_data import PersonalData
from services.platform.http.openapi import described
from services.platform.http.requests import context_of, known_id, quota_of, token_of
from services.platform.limits.rates import Rate, RateLimit

# Each of these searches every table's chat.
DOWNLOADS = RateLimit("downloads of personal data", player=Rate(1 / 60, 5), address=Rate(1 / 60, 100))
ERASURES = RateLimit("erasures", player=Rate(1 / 60, 100), address=Rate(1 / 60, 100))

router = APIRouter(prefix="/v1", tags=["accounts"])


@router.get("/me/export", **described(PersonalData, token="required", costly=True))
async def export_personal_data(request: Request) -> Response:
    """All that the service holds about you, as one file."""
    wallet = await caller(request, even_if_banned=True)
    quota_of(request).charge(DOWNLOADS, wallet.id)
    chunks = await personal_data.export(context_of(request), wallet, token_of(request))
    disposition = {"Content-Disposition": f'attachment; filename="croupier-{wallet.id}.json"'}
    return StreamingResponse(chunks, headers=disposition, media_type="application/json")


@router.delete("/me", **described(None, status=204, token="required", costly=True))
async def erase_me(request: Request) -> Response:
    """Erases your account for good. You leave every table and tournament, and your tokens stop working."""
    context, player = context_of(request), (await caller(request, even_if_banned=True)).id
    quota_of(request).charge_address(ERASURES)
    await erasure.hasten(context, await erasure.begin(context, player, by=player))
    return Response(status_code=204)


@router.delete("/players/{id}", **described(None, status=204, errors=[404, 409], token="required"))
async def erase_player(request: Request, id: str, reason: Reason = None) -> Response:
    """The operator erases an account. It is safe to repeat. A `reason` that names the player is dropped."""
    await require_operator(request)
    context, player = context_of(request), known_id("player", id)
    identity = await directory.read(context.database, player)
    wallet = await erasure.begin(context, player, by=OPERATOR)
    if not any(act.what == acts.ERASE for act in await acts.about(context, player)):
        await acts.record(context, OPERATOR, acts.ERASE, player=player, reason=_nameless(reason, identity))
    await erasure.hasten(context, wallet)
    return Response(status_code=204)


def _nameless(reason: str | None, identity: Identity | None) -> str | None:
    """The reason, if it can be seen to hold none of the player's names."""
    return (
        reason if identity and identity.names and not identity.is_named_in(acts.tidy(reason) or "") else None
    )
