"""Claims: for each of the provider's logins, the one player who may have it.

Each shard has one hash, from a digest of the issuer and subject to a claim. A claim is written before the
link in the player's account, so it is only a pointer, which a reader checks against that account.
"""

from contextlib import AbstractAsyncContextManager
from hashlib import sha256

from msgspec import Struct, json

from events.redis.keys import SHARDS, Key
from events.store import documents
from events.store.documents import Document
from services.features.accounts.openid.id_tokens import IdToken
from services.platform.context import Context

_FAMILY = "openid-claims"


class LoginClaim(Struct, frozen=True, omit_defaults=True):
    player: str = ""
    is_registering: bool = False
    """Whether the player is still being made. If that was cut short, the next sign-in finishes it."""


def locked(context: Context, login: IdToken) -> AbstractAsyncContextManager[None]:
    """The lock to hold from reading a login's claim until the link is in the account."""
    return documents.locked(context.database, _lock(_digest(login)))


def of(context: Context, login: IdToken) -> Document[LoginClaim]:
    return _document(context, _digest(login))


async def withdraw_all(context: Context, player: str) -> None:
    """Reads every claim, so that it also finds those that a revocation or a failed link left behind."""
    for shard in SHARDS:
        async for page in context.database.scan_key(shard, "HSCAN", shard.key(_FAMILY).text):
            for digest in (digest for digest, claim in page.items() if player.encode() in claim):
                await _document(context, digest.decode()).update(
                    lambda claim: LoginClaim() if claim.player == player else claim
                )


def _document(context: Context, digest: str) -> Document[LoginClaim]:
    return Document(
        context.database, _lock(digest).shard.key(_FAMILY), LoginClaim, LoginClaim(), field=digest
    )


def _lock(digest: str) -> Key:
    return Key.named(f"openid-lock:{digest}")


def _digest(login: IdToken) -> str:
    return sha256(json.encode([login.issuer, login.subject])).hexdigest()
