"""Makes docs/receipt-vectors.json, when run as `python -m tests.receipts.vectors`.

It signs with its own arithmetic, so that it can make signatures that no library would.
"""

import gzip
import json
import string
from base64 import urlsafe_b64encode
from hashlib import sha256, sha512
from pathlib import Path

from nacl.bindings import crypto_core_ed25519_add as add
from nacl.bindings import crypto_scalarmult_ed25519_base_noclamp

ROOT = Path(__file__).parents[2]
FILE = ROOT / "docs/receipt-vectors.json"
SAVED = ("reveals/reveals", "club/vswp", "club/knockout", "restores/game-2")

ORDER, PRIME = 2**252 + 27742317777372353535851937790883648493, 2**255 - 19
IDENTITY = (1).to_bytes(32, "little")
OF_ORDER = {
    2: (PRIME - 1).to_bytes(32, "little"),
    4: bytes(32),
    8: bytes.fromhex("c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a"),
}
NON_CANONICAL = {
    "y above the prime": (PRIME + 1).to_bytes(32, "little"),
    "a sign on x = 0": (1 + 2**255).to_bytes(32, "little"),
}
"""Other spellings of the identity."""
NO_POINT = (2).to_bytes(32, "little")

TABLE, SEQ, HASH = "5f2c" * 6, 57, "ab" * 32
CLAIMS = {"table": TABLE, "seq": SEQ, "hash": HASH}


def load():
    return json.loads(FILE.read_bytes())["vectors"]


def encoded(data):
    return urlsafe_b64encode(data.encode() if isinstance(data, str) else data).decode().rstrip("=")


def compact(value):
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def with_spare_bits(text):
    """The same bytes to a lenient reader, since the last character has bits that carry nothing."""
    alphabet = string.ascii_uppercase + string.ascii_lowercase + string.digits + "-_"
    assert len(text) % 4
    return text[:-1] + alphabet[alphabet.index(text[-1]) + 1]


def times_base(scalar):
    return crypto_scalarmult_ed25519_base_noclamp(scalar.to_bytes(32, "little")) if scalar else IDENTITY


def hashed(data):
    return int.from_bytes(sha512(data).digest(), "little") % ORDER


class Signer:
    """Its public key is `point`, which by default is the true one for `secret`."""

    def __init__(self, secret, point=None, spelled=encoded, kid=None):
        self.secret, self.point = secret, point or times_base(secret)
        x = spelled(self.point)
        kid = kid or encoded(sha256(compact({"crv": "Ed25519", "kty": "OKP", "x": x}).encode()).digest())
        self.key = {"kid": kid, "x": x, "kty": "OKP", "crv": "Ed25519"}
        self.header = {"alg": "EdDSA", "kid": kid, "typ": "JWT"}

    def receipt(self, header=None, claims=CLAIMS, **oddities):
        return self.signed(
            f"{encoded(compact(header or self.header))}.{encoded(compact(claims))}", **oddities
        )

    def signed(self, text, torsion=IDENTITY, bare_r=None, more_s=0):
        """`torsion` is added to R, `bare_r` is an R with a nonce of 0, and `more_s` is added to S."""
        for attempt in range(1000):
            nonce = 0 if bare_r else hashed(f"{self.secret} {attempt} {text}".encode())
            r = bare_r or add(times_base(nonce), torsion)
            challenge = hashed(r + self.point + text.encode())
            if bare_r or challenge % 8 == 0:  # so that a key's small-order part drops out of the equation
                s = (nonce + challenge * self.secret) % ORDER + more_s
                return f"{text}.{encoded(r + s.to_bytes(32, 'little'))}"
        raise AssertionError("one nonce in eight should do")


SERVICE, OTHER = Signer(hashed(b"service")), Signer(hashed(b"other"))


def vector(name, receipt, keys=(SERVICE.key,), table=TABLE, head=None):
    return {"name": name, "receipt": receipt, "table": table, "keys": {"keys": list(keys)}, "head": head}


def real():
    for name in SAVED:
        log = ROOT / f"tests/saved_logs/{name}.jsonl.gz"
        header = json.loads(gzip.decompress(log.read_bytes()).splitlines()[0])
        keys = json.loads(log.with_name("jwks.json").read_bytes())["keys"]
        yield vector(f"from the saved log {name}", header["receipt"], keys, header["table"], header["head"])


def valid():
    receipt, head, key = SERVICE.receipt(), {"seq": SEQ, "hash": HASH}, SERVICE.key
    for name, keys in {
        "a plain receipt": [key],
        "signed by an earlier key": [OTHER.key, key],
        "the key is listed twice": [key, key],
        "another key takes its kid, before it": [OTHER.key | {"kid": key["kid"]}, key],
        "another key takes its kid, after it": [key, OTHER.key | {"kid": key["kid"]}],
        "the key is among unusable entries": [None, 7, [], {"kid": []}, key | {"x": 1}, {"kty": "RSA"}, key],
        "the key's other members are ignored": [key | {"alg": "HS256", "use": "enc", "d": "AA"}],
    }.items():
        yield vector(name, receipt, keys, head=head)
    for seq in 1, 2**53 - 1:
        yield vector(f"seq is {seq}", SERVICE.receipt(claims=CLAIMS | {"seq": seq}), head=head | {"seq": seq})


def wrong_json():
    header, claims = SERVICE.header, compact(CLAIMS)
    for name, wrong in {
        "has crit": header | {"crit": ["exp"], "exp": 1},
        "has b64": header | {"b64": True},
        "has its own key": header | {"jwk": SERVICE.key},
        "lacks typ": {"alg": "EdDSA", "kid": header["kid"]},
        "lacks kid": {"alg": "EdDSA", "typ": "JWT"},
        "has alg none": header | {"alg": "none"},
        "has alg Ed25519": header | {"alg": "Ed25519"},
        "is in another order": dict(reversed(header.items())),
        "has spaces": json.dumps(header),
        "ends with a newline": compact(header) + "\n",
    }.items():
        yield vector(f"the header {name}", SERVICE.receipt(header=wrong))
    for name, wrong in {
        "have exp": CLAIMS | {"exp": 2**32},
        "have nbf": CLAIMS | {"nbf": 1},
        "have aud": CLAIMS | {"aud": "nobody"},
        "lack hash": {"table": TABLE, "seq": SEQ},
        "are in another order": dict(sorted(CLAIMS.items())),
        "have spaces": json.dumps(CLAIMS),
        "begin with a BOM": "\ufeff" + claims,
        "end with a newline": claims + "\n",
        "have seq twice": claims.replace('"seq"', '"seq":1,"seq"'),
        "have an escape": claims.replace("5f", "\\u0035f", 1),
        "have a hash in capitals": CLAIMS | {"hash": HASH.upper()},
        "have a short hash": CLAIMS | {"hash": HASH[2:]},
        "are for another table": CLAIMS | {"table": "0" * 24},
    }.items():
        yield vector(f"the claims {name}", SERVICE.receipt(claims=wrong))
    for seq in "0", "-57", "057", "57.0", "57e0", '"57"', "true", "5\u0667", str(2**53):
        yield vector(f"seq is {seq}", SERVICE.receipt(claims=claims.replace(":57", f":{seq}")))
    for name, table in {"isn't ASCII": "zoë", "is too long": "a" * 65, "is empty": ""}.items():
        receipt = SERVICE.receipt(claims=claims.replace(TABLE, table))
        yield vector(f"the table's id {name}", receipt, table=table)


def wrong_encoding():
    receipt = SERVICE.receipt()
    header, claims, signature = receipt.split(".")
    in_base64 = signature.replace("-", "+").replace("_", "/")
    assert in_base64 != signature
    for name, wrong in {
        "the claims are padded": SERVICE.signed(f"{header}.{claims}{'=' * (-len(claims) % 4)}"),
        "the claims have spare bits": SERVICE.signed(f"{header}.{with_spare_bits(claims)}"),
        "the header has a space in it": SERVICE.signed(f"{header[:8]} {header[8:]}.{claims}"),
        "the signature is padded": f"{receipt}==",
        "the signature has spare bits": with_spare_bits(receipt),
        "the signature is in plain base64": f"{header}.{claims}.{in_base64}",
        "the signature is too long": f"{receipt}A",
        "the signature is too short": receipt[:-2],
        "the signature is empty": f"{header}.{claims}.",
        "a newline follows": f"{receipt}\n",
        "a letter beyond ASCII follows": f"{receipt}é",
        "there is a fourth part": f"{receipt}.",
        "there are two parts": f"{header}.{claims}",
        "it is empty": "",
        "it is a number": 57,
        "it is a list": [receipt],
    }.items():
        yield vector(name, wrong)


def wrong_signature():
    text = SERVICE.receipt().rpartition(".")[0]
    yield vector("another key made the signature", OTHER.signed(text))
    yield vector("S has the group's order added", SERVICE.receipt(more_s=ORDER))
    yield vector("S is off by one", SERVICE.receipt(more_s=1))
    for order, point in OF_ORDER.items():
        yield vector(f"R has mixed order, with a part of order {order}", SERVICE.receipt(torsion=point))
        yield vector(f"R has order {order}", SERVICE.receipt(bare_r=point))
    yield vector("R is the identity", SERVICE.receipt(bare_r=IDENTITY))
    yield vector("R isn't on the curve", SERVICE.receipt(bare_r=NO_POINT))
    for name, point in NON_CANONICAL.items():
        yield vector(f"R is spelled with {name}", SERVICE.receipt(bare_r=point))


def wrong_key():
    secret, point = SERVICE.secret, SERVICE.point
    signers = {
        **{
            f"has mixed order, with a part of order {order}": Signer(secret, add(point, part))
            for order, part in OF_ORDER.items()
        },
        **{f"has order {order}": Signer(0, small) for order, small in OF_ORDER.items()},
        **{f"is spelled with {name}": Signer(0, odd) for name, odd in NON_CANONICAL.items()},
        "is the identity": Signer(0),
        "isn't on the curve": Signer(0, NO_POINT),
        "is too short": Signer(secret, point[:31]),
        "is padded": Signer(secret, spelled=lambda point: f"{encoded(point)}="),
        "has spare bits": Signer(secret, spelled=lambda point: with_spare_bits(encoded(point))),
        "has a kid that isn't its thumbprint": Signer(secret, kid="A" * 43),
        "has a kid with spare bits": Signer(secret, kid=with_spare_bits(SERVICE.key["kid"])),
    }
    for name, signer in signers.items():
        yield vector(f"the key {name}", signer.receipt(), [signer.key, OTHER.key])
    usurper = Signer(OTHER.secret, kid=SERVICE.key["kid"])
    yield vector("the key has another's kid, and comes first", usurper.receipt(), [usurper.key, SERVICE.key])
    yield vector("the key has another's kid, and comes last", usurper.receipt(), [SERVICE.key, usurper.key])
    for name, change in {"of another type": {"kty": "EC"}, "of another curve": {"crv": "X25519"}}.items():
        yield vector(f"the key is {name}", SERVICE.receipt(), [SERVICE.key | change, OTHER.key])
    yield vector("the key isn't in the set", SERVICE.receipt(), [OTHER.key])


def text():
    about = "Test vectors for receipts. log-format.md has the rules, and says how to use this file."
    kinds = real, valid, wrong_json, wrong_encoding, wrong_signature, wrong_key
    lines = ",\n".join(json.dumps(one) for kind in kinds for one in kind())
    return f'{{"about": "{about}", "vectors": [\n{lines}\n]}}\n'


if __name__ == "__main__":
    FILE.write_text(text(), "ascii")
