"""Claims: for each of the provider's logins, the one player who may have it.

Each shard has one hash, from a digest of the issuer and subject to a claim. A claim is written before the
link in the player's account, so it is only a pointer, which a reader checks against that account.
It outlasts the link, and even an erasure, so that the player's ban or silence still holds the login.
"""

from contextlib import AbstractAsyncContextManager
from hashlib import sha256

from msgspec import Struct, json

from events.redis.keys import Key
from events.store import documents
from events.store.documents import Document
from services.features.accounts.openid.id_tokens import IdToken
from services.platform.context import Context

_FAMILY = "openid-claims"


class LoginClaim(Struct, frozen=True, omit_defaults=True):
    player: str = ""
    is_registering: bool = False
    """Whether the player is still being made. If that was cut short, the next sign-in finishes it."""
    starts_silenced: bool = False
    """While registering: whether the login's last player was silenced."""


def locked(context: Context, login: IdToken) -> AbstractAsyncContextManager[None]:
    """The lock to hold from reading a login's claim until the link is in the account."""
    return documents.locked(context.database, _lock(_digest(login)))


def of(context: Context, login: IdToken) -> Document[LoginClaim]:
    return _document(context, _digest(login))


def _document(context: Context, digest: str) -> Document[LoginClaim]:
    return Document(
        context.database, _lock(digest).shard.key(_FAMILY), LoginClaim, LoginClaim(), field=digest
    )


def _lock(digest: str) -> Key:
    return Key.named(f"openid-lock:{digest}")


def _digest(login: IdToken) -> str:
    return sha256(json.encode([login.issuer, login.subject])).hexdigest()
