"""The token that a request carries, and whether it is the operator's."""

import hmac
from hashlib import sha256

from starlette.requests import HTTPConnection

from services.platform.errors import Unauthorized
from services.platform.settings import Settings


def bearer_token(request: HTTPConnection) -> str | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def claims_login(request: HTTPConnection) -> bool:
    return "authorization" in request.headers


def token_of(request: HTTPConnection) -> str:
    """The caller's token, which hasn't been checked yet."""
    if (token := bearer_token(request)) is None:
        raise Unauthorized("Send your token as `Authorization: Bearer TOKEN`.")
    return token


def is_operators(settings: Settings, token: str | None) -> bool:
    if not (token and settings.operator_token):
        return False
    return hmac.compare_digest(*(sha256(one.encode()).digest() for one in (token, settings.operator_token)))
