"""Parses a receipt, and checks the service's keys and signatures.

The rules are the same as those of `croupier verify`, so it accepts every receipt that this client keeps.
"""

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from hashlib import sha256
from typing import NamedTuple

from nacl.bindings import crypto_core_ed25519_is_valid_point
from nacl.exceptions import BadSignatureError
from nacl.signing import VerifyKey

_HEADER = re.compile(rb'\{"alg":"EdDSA","kid":"([\w-]{43})","typ":"JWT"\}')
_CLAIMS = re.compile(rb'\{"table":"([\w:-]{1,64})","seq":([1-9]\d{0,15}),"hash":"([0-9a-f]{64})"\}')

Jwk = dict[str, str]


class Claims(NamedTuple):
    kid: str
    table: str
    seq: int
    hash: str


def claims_of(receipt: object) -> Claims | None:
    """What a receipt says, or None if it hasn't the right form. Its signature isn't checked."""
    if not isinstance(receipt, str) or receipt.count(".") != 2:
        return None
    first, second, signature = map(_bytes_of, receipt.split("."))
    header, claims = _HEADER.fullmatch(first), _CLAIMS.fullmatch(second)
    if not (header and claims and int(claims[2]) < 2**53 and len(signature) == 64):
        return None
    return Claims(header[1].decode(), claims[1].decode(), int(claims[2]), claims[3].decode())


def is_signed(receipt: str, key: Jwk) -> bool:
    """Whether a usable key signed this receipt, which has the right form."""
    text, _, encoded = receipt.rpartition(".")
    return verifies(key, text.encode(), _bytes_of(encoded))


def verifies(key: Jwk, message: bytes, signature: bytes) -> bool:
    """Whether this is a usable key's signature of the message, and one that every library would accept."""
    if len(signature) != 64 or not crypto_core_ed25519_is_valid_point(signature[:32]):
        return False
    try:
        VerifyKey(public_bytes(key)).verify(message, signature)
    except BadSignatureError:
        return False
    return True


def public_bytes(key: Jwk) -> bytes:
    return _bytes_of(key["x"])


def usable_keys(jwk_set: object) -> dict[str, Jwk]:
    """The set's Ed25519 keys that have prime order and are named by their thumbprints, by `kid`."""
    entries = jwk_set.get("keys") if isinstance(jwk_set, dict) else None
    found = {}
    for entry in entries if isinstance(entries, list) else ():
        match entry:
            case {"kty": "OKP", "crv": "Ed25519", "kid": str(kid), "x": str(x)} if _is_key_named(x, kid):
                found[kid] = {"kty": "OKP", "crv": "Ed25519", "kid": kid, "x": x}
    return found


def _is_key_named(x: str, kid: str) -> bool:
    if len(point := _bytes_of(x)) != 32 or not crypto_core_ed25519_is_valid_point(point):
        return False
    return _bytes_of(kid) == sha256(f'{{"crv":"Ed25519","kty":"OKP","x":"{x}"}}'.encode()).digest()


def _bytes_of(base64url: str) -> bytes:
    """Decodes base64url. Returns empty bytes unless the text is canonical, with no padding."""
    try:
        data = urlsafe_b64decode(f"{base64url}==")
    except ValueError:
        return b""
    return data if urlsafe_b64encode(data).decode().rstrip("=") == base64url else b""
