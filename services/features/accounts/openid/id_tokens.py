"""Verifies an ID token, by section 3.1.3.7 of OpenID Connect Core."""

from collections.abc import Iterator
from contextlib import suppress
from time import monotonic, time
from typing import Any, NamedTuple

import jwt

from services.features.accounts import sessions
from services.features.accounts.openid.provider import Provider, Published
from services.platform.errors import Unauthorized
from services.platform.settings import Settings

ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
"""Only asymmetric ones. With any other, whoever can check a token could also make one."""
CLOCKS_DIFFER_S = 60
OLDEST_S = 60 * 60
"""An older token is refused whatever its `exp`, so that used tokens needn't be remembered for longer."""

_LONGEST_SUBJECT = 255
_MOST_KEYS_TRIED = 8
_NAME_CLAIMS = ("preferred_username", "nickname", "given_name", "name")
_WHY_REFUSED: dict[type[Exception], str] = {
    jwt.ExpiredSignatureError: "has expired",
    jwt.ImmatureSignatureError: "isn't valid yet",
    jwt.InvalidAudienceError: "has the wrong audience",
    jwt.InvalidIssuerError: "has the wrong issuer",
}


class BadIdToken(Unauthorized):
    """An ID token is refused."""


class IdToken(NamedTuple):
    """What a verified token says. `names` are those that it suggests for a new player, best first."""

    issuer: str
    subject: str
    names: tuple[str, ...]
    digest: str
    """A hash of all but the signature, since anyone can turn an ECDSA signature into a second valid one."""


async def verify(provider: Provider, token: str, nonce: str | None) -> IdToken:
    """Raises `BadIdToken` unless the provider made this token for us, lately, and with any `nonce` given."""
    began_s, settings, header = monotonic(), provider.settings, _header_of(token)
    claims = _claims(settings, await provider.published(), header, token)
    if claims is None:  # the provider may have changed its keys
        claims = _claims(settings, await provider.published(since_s=began_s), header, token)
    if claims is None:
        raise _refused("isn't signed with any of the provider's keys")
    audiences = claims["aud"] if isinstance(claims["aud"], list) else [claims["aud"]]
    if len(set(audiences)) > 1 and claims.get("azp") != settings.oidc_client_id:
        raise _refused("has the wrong audience")
    if nonce is not None and claims.get("nonce") != nonce:
        raise _refused("has the wrong nonce")
    if int(claims["iat"]) < time() - OLDEST_S:
        raise _refused("has expired: it is over an hour old")
    if "events" in claims:  # a provider signs its notices of logouts with the same keys
        raise _refused("is another kind of token")
    if not (0 < len(claims["sub"]) <= _LONGEST_SUBJECT and claims["sub"].isprintable()):
        raise _refused("has no usable subject")
    # Names are public, so an e-mail address must not become one.
    names = (name for name in map(claims.get, _NAME_CLAIMS) if isinstance(name, str) and "@" not in name)
    return IdToken(claims["iss"], claims["sub"], tuple(names), sessions.hashed(token.rpartition(".")[0]))


def _header_of(token: str) -> dict[str, Any]:
    try:
        header = jwt.get_unverified_header(token)
    except (jwt.PyJWTError, ValueError, RecursionError):
        raise _refused("isn't a signed JWT") from None
    if header.get("alg") not in ALGORITHMS:
        raise _refused(f"has the wrong algorithm. It must be one of {', '.join(ALGORITHMS)}")
    if str(header.get("typ", "JWT")).lower().removeprefix("application/") not in (
        "jwt",
        "jose",
        "id_token+jwt",
    ):
        raise _refused("is another kind of token")
    return header


def _claims(
    settings: Settings, published: Published, header: dict[str, Any], token: str
) -> dict[str, Any] | None:
    """The token's claims, or None if none of these keys signed it."""
    for key in _keys_for(header, published):
        try:
            return jwt.decode(
                token,
                key,
                ALGORITHMS,
                {"require": ["iss", "sub", "aud", "exp", "iat"], "enforce_minimum_key_length": True},
                audience=settings.oidc_client_id,
                issuer=settings.oidc_issuer,
                leeway=CLOCKS_DIFFER_S,
            )
        except (jwt.InvalidSignatureError, jwt.InvalidKeyError):
            continue
        except jwt.MissingRequiredClaimError as error:
            raise _refused(f"has no `{error.claim}`") from None
        except jwt.PyJWTError as error:
            raise _refused(_WHY_REFUSED.get(type(error), "is malformed")) from None
    return None


def _keys_for(header: dict[str, Any], published: Published) -> Iterator[jwt.PyJWK]:
    """The provider's keys that may have signed a token with this header. A token's own keys never count."""
    fitting = [
        key
        for key in published.keys
        if header.get("kid") in (None, key.get("kid"))
        and key.get("use", "sig") == "sig"
        and key.get("alg", header["alg"]) == header["alg"]
        and "d" not in key  # a key whose private half is published proves nothing
    ]
    for key in fitting[:_MOST_KEYS_TRIED]:
        with suppress(jwt.PyJWTError):  # the key is for another algorithm
            yield jwt.PyJWK(key, header["alg"])


def _refused(why: str) -> BadIdToken:
    return BadIdToken(f"That ID token {why}.")
