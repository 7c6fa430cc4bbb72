"""Unless registration is open, only members get in. A route is shut to strangers unless it is listed here."""

from starlette.requests import HTTPConnection

from services.features.accounts import sessions
from services.features.accounts.callers import actor
from services.platform.errors import Unauthorized
from services.platform.http import openapi
from services.platform.http.requests import context_of, is_operators
from services.platform.settings import Settings

FOR_STRANGERS = frozenset(
    {
        # Pages and facts about the service, which name no player. Static files never come to the gate.
        "GET /",
        "GET /operator",
        "GET /rules/{game}",
        "GET /docs",
        "GET /docs/{name}",
        "GET /healthz",
        "GET /readyz",
        "GET /openapi.json",
        "GET /v1/club",
        "GET /v1/games",
        # The ways in.
        "POST /v1/players",
        "POST /v1/sessions",
        "POST /v1/sessions/openid/start",
        "POST /v1/sessions/openid/finish",
        "POST /v1/sessions/recovery",
        "POST /v1/sessions/reset",
        "POST /v1/cookie/renewal",
        # Keys and hashes, with which anyone can check that the journal only grows.
        "GET /.well-known/jwks.json",
        "GET /v1/journal/key",
        "GET /v1/journal/checkpoint",
        "GET /v1/journal/tile/{path}",
        "GET /v1/journal/proofs",
    }
)


async def check(connection: HTTPConnection, token: str | None) -> None:
    """Refuses a stranger's request or socket."""
    context, scope = context_of(connection), connection.scope
    if context.settings.registration == "open":
        return
    if scope["type"] == "http" and f"{scope['method']} {scope['route'].path_format}" in FOR_STRANGERS:
        return
    if token is None:
        raise Unauthorized("This club is for its members. Sign in, and send your token.")
    if scope["type"] == "http":
        # A route that requires a token decides for itself whether a banned player may use it.
        await actor(connection, even_if_banned=openapi.requires_token(scope["route"]))
    elif not is_operators(context.settings, token):
        await sessions.authenticate(context, token)


def describe(settings: Settings, document: openapi.Schema) -> None:
    if settings.registration != "open":
        for path, operations in document["paths"].items():
            for method, operation in operations.items():
                if f"{method.upper()} {path}" not in FOR_STRANGERS:
                    openapi.mark_token_required(operation)
