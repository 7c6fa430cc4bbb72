"""Signed receipts: a compact JWS, by Ed25519, over a table, a record's number and its hash.

docs/log-format.md defines the one form that a receipt has. No JWT library reads them here, because each
accepts different things. The browser and the Python client follow the same rules, and
all three are tested against docs/receipt-vectors.json.
"""

import json
import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterable, Mapping
from hashlib import sha256

from msgspec import Struct
from nacl import signing
from nacl.bindings import crypto_core_ed25519_is_valid_point
from nacl.exceptions import BadSignatureError

from events.log.export_reader import Unreadable
from events.log.record import Head, canonical

_POINT_BYTES = 32
_LAST_SEQ = 2**53 - 1  # the largest integer that every JSON reader represents exactly
_HEADER = re.compile(rb'\{"alg":"EdDSA","kid":"([\w-]{43})","typ":"JWT"\}')
_CLAIMS = re.compile(rb'\{"table":"([\w:-]{1,64})","seq":([1-9]\d{0,15}),"hash":"([0-9a-f]{64})"\}')

Keys = Mapping[str, signing.VerifyKey]
"""The public keys that can be used, by `kid`."""


class BadReceipt(Exception):
    """A receipt that can't be used. The message completes a sentence that begins "This receipt ..."."""


class PublicKey(Struct, frozen=True):
    """A JSON Web Key. `kid` is its RFC 7638 thumbprint."""

    kid: str
    x: str
    kty: str = "OKP"
    crv: str = "Ed25519"
    alg: str = "EdDSA"
    use: str = "sig"

    @property
    def raw(self) -> bytes:
        return _decoded(self.x)


class ParsedReceipt(Struct, frozen=True):
    """The parts of a receipt that has the right form. Its signature has yet to be checked."""

    kid: str
    table: str
    head: Head
    signature: bytes


class SigningKey:
    """The key whose secret is these 64 hex digits."""

    def __init__(self, secret: str) -> None:
        self._key = signing.SigningKey(bytes.fromhex(secret))
        x = base64url(bytes(self._key.verify_key))
        self.public = PublicKey(_thumbprint(x), x)

    def sign(self, table: str, head: Head) -> str:
        text = _signed_text(self.public.kid, table, head)
        return f"{text}.{base64url(self.signature(text.encode()))}"

    def signature(self, message: bytes) -> bytes:
        return self._key.sign(message).signature


def usable(public_keys: Iterable[bytes]) -> Keys:
    return {
        _thumbprint(base64url(key)): signing.VerifyKey(key) for key in public_keys if _has_prime_order(key)
    }


def read_keys(saved: bytes | str) -> Keys:
    """The usable keys of a JWK set. Its other entries are ignored, so none can displace a usable key."""
    try:
        document = json.loads(saved)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it isn't JSON: {error}") from None
    entries = document.get("keys") if isinstance(document, dict) else None
    usable = filter(_is_usable, entries if isinstance(entries, list) else ())
    if keys := {entry["kid"]: signing.VerifyKey(_decoded(entry["x"])) for entry in usable}:
        return keys
    raise Unreadable("it holds no usable key; save the service's /.well-known/jwks.json")


def parse(text: object) -> ParsedReceipt:
    """Raises `BadReceipt` unless this is, byte for byte, in the form of a receipt."""
    if isinstance(text, str) and text.count(".") == 2:
        first, second, signature = map(_decoded, text.split("."))
        header, claims = _HEADER.fullmatch(first), _CLAIMS.fullmatch(second)
        if header and claims and int(claims[2]) <= _LAST_SEQ and len(signature) == 2 * _POINT_BYTES:
            head = Head(int(claims[2]), claims[3].decode())
            return ParsedReceipt(header[1].decode(), claims[1].decode(), head, signature)
    raise BadReceipt("is damaged, or isn't in the form that a receipt must have")


def read(text: object, table: str, keys: Keys | None) -> Head:
    """The record that a receipt names, or raises `BadReceipt`. With no `keys`, the signature is unchecked."""
    receipt = parse(text)
    if keys is not None and not _is_signed(receipt, keys):
        raise BadReceipt("isn't signed by any of these keys")
    if receipt.table != table:
        raise BadReceipt(f"is for the table {receipt.table}, and this log is of {table}")
    return receipt.head


def _is_signed(receipt: ParsedReceipt, keys: Keys) -> bool:
    text = _signed_text(receipt.kid, receipt.table, receipt.head)
    return receipt.kid in keys and verifies(keys[receipt.kid], text.encode(), receipt.signature)


def verifies(key: signing.VerifyKey, message: bytes, signature: bytes) -> bool:
    if len(signature) != 2 * _POINT_BYTES or not _has_prime_order(signature[:_POINT_BYTES]):
        return False
    try:
        key.verify(message, signature)
    except BadSignatureError:
        return False
    return True


def _is_usable(entry: object) -> bool:
    match entry:
        case {"kty": "OKP", "crv": "Ed25519", "kid": str(kid), "x": str(x)}:
            return _has_prime_order(_decoded(x)) and kid == _thumbprint(x)
    return False


def _has_prime_order(point: bytes) -> bool:
    """Whether a public key is a canonical point of prime order. Ed25519 libraries disagree on any other."""
    return len(point) == _POINT_BYTES and crypto_core_ed25519_is_valid_point(point)


def _signed_text(kid: str, table: str, head: Head) -> str:
    header = f'{{"alg":"EdDSA","kid":"{kid}","typ":"JWT"}}'
    claims = f'{{"table":"{table}","seq":{head.seq},"hash":"{head.hash}"}}'
    return f"{base64url(header.encode())}.{base64url(claims.encode())}"


def _thumbprint(x: str) -> str:
    return base64url(sha256(canonical({"crv": "Ed25519", "kty": "OKP", "x": x})).digest())


def base64url(data: bytes) -> str:
    return urlsafe_b64encode(data).decode().rstrip("=")


def _decoded(text: str) -> bytes:
    """The bytes that this base64url stands for. Empty unless encoding them gives the same text again."""
    try:
        data = urlsafe_b64decode(f"{text}==")
    except ValueError:
        return b""
    return data if base64url(data) == text else b""
