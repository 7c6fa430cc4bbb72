"""Remembers each ID token that has been used, so that a copy of it is worth nothing."""

from msgspec import Struct

from events.redis.keys import Key
from events.store.documents import Document
from services.features.accounts import players, sessions
from services.features.accounts.openid.id_tokens import CLOCKS_DIFFER_S, OLDEST_S, BadIdToken, IdToken
from services.platform.context import Context

_LASTS_MS = (OLDEST_S + 2 * CLOCKS_DIFFER_S) * 1000


class TokenUse(Struct, frozen=True):
    key_hash: str
    """The hash of the request's idempotency key, if that was too long to guess."""
    session_hash: str = ""
    """The hash of the session's token that the ID token was traded for."""


async def require_unused(context: Context, token: IdToken, key: str) -> TokenUse | None:
    """Raises if another request has used the token. Returns the earlier use, if this request is a retry."""
    earlier = await _of(context, token).read()
    if earlier and not (earlier.key_hash and earlier.key_hash == _hashed(key)):
        raise BadIdToken("That ID token has been used already. Get a new one from the provider.")
    return earlier


async def note(context: Context, token: IdToken, key: str, session_hash: str = "") -> None:
    """Call it and `require_unused` under one hold of the login's lock."""
    await _of(context, token).update(lambda _: TokenUse(_hashed(key), session_hash))


def _hashed(key: str) -> str:
    return sessions.hashed(key) if len(key) >= players.SHORTEST_KEY else ""


def _of(context: Context, token: IdToken) -> Document[TokenUse | None]:
    key = Key.named(f"used-id-token:{token.digest}")
    return Document(context.database, key, TokenUse | None, None, _LASTS_MS)  # type: ignore[arg-type]
