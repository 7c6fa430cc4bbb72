"""Signed receipts: a compact JWS, by Ed25519, over a table, a record's number and its hash."""

import json
from hashlib import sha256
from typing import Annotated

import jwt
import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from jwt.utils import base64url_encode
from msgspec import Meta, Struct

from events.log.export_reader import Unreadable
from events.log.record import Head, canonical

_ALGORITHM = "EdDSA"


class PublicKey(Struct, frozen=True):
    """A JSON Web Key. `kid` is its RFC 7638 thumbprint."""

    kid: str
    x: str
    kty: str = "OKP"
    crv: str = "Ed25519"
    alg: str = _ALGORITHM
    use: str = "sig"


class _Claim(Struct):
    table: str
    seq: Annotated[int, Meta(ge=1)]
    hash: str


class SigningKey:
    """The key whose secret is these 64 hex digits."""

    def __init__(self, secret: str) -> None:
        self._key = Ed25519PrivateKey.from_private_bytes(bytes.fromhex(secret))
        x = base64url_encode(self._key.public_key().public_bytes_raw()).decode()
        thumbprint = sha256(canonical({"crv": "Ed25519", "kty": "OKP", "x": x})).digest()
        self.public = PublicKey(base64url_encode(thumbprint).decode(), x)

    def sign(self, table: str, head: Head) -> str:
        claim = msgspec.to_builtins(_Claim(table, head.seq, head.hash))
        return jwt.encode(claim, self._key, _ALGORITHM, headers={"kid": self.public.kid})


def read_keys(saved: bytes) -> jwt.PyJWKSet:
    try:
        return jwt.PyJWKSet.from_dict(json.loads(saved))
    except ValueError as error:
        raise Unreadable(f"it isn't JSON: {error}") from None
    except (jwt.PyJWTError, TypeError, AttributeError, RecursionError):
        raise Unreadable("it holds no usable key; save the service's /.well-known/jwks.json") from None


def subject(receipt: str) -> str:
    """The table that a receipt says it is for, unchecked. Empty if it can't be read."""
    try:
        return str(jwt.decode(receipt, options={"verify_signature": False}).get("table"))
    except (jwt.PyJWTError, ValueError):
        return ""


def read(receipt: str, table: str, keys: jwt.PyJWKSet | None) -> Head:
    """The record that a receipt names. With no `keys`, its signature isn't checked."""
    try:
        if keys is None:
            fields = jwt.decode(receipt, options={"verify_signature": False})
        else:
            fields = jwt.decode(receipt, keys[jwt.get_unverified_header(receipt)["kid"]], [_ALGORITHM])
        claim = msgspec.convert(fields, _Claim)
    except (KeyError, jwt.InvalidSignatureError):
        raise Unreadable("a receipt isn't signed by any of these keys, so it accuses nobody") from None
    except (jwt.PyJWTError, ValueError) as error:
        raise Unreadable(f"a receipt is damaged, so it accuses nobody: {error}") from None
    if claim.table != table:
        raise Unreadable(f"a receipt is for the table {claim.table}, and this log is of {table}")
    return Head(claim.seq, claim.hash)
