"""Which ID tokens are believed."""

from time import time

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature
from jwt.utils import base64url_decode, base64url_encode, raw_to_der_signature

from tests.services.features.accounts.openid.mock_provider import CLIENT, Node
from tests.services.in_process import Routes

REFUSED = 401, "unauthorized"
_P256_ORDER = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551


async def test_each_fault_in_a_token_is_refused_and_named(node, provider):
    now, stranger, shared = int(time()), ec.generate_private_key(ec.SECP256R1()), b"k" * 32
    own_key = jwt.get_algorithm_by_name("ES256").to_jwk(stranger.public_key(), as_dict=True)
    provider.replies["/keys"][1]["keys"].append(
        {"kty": "oct", "kid": provider.key_id, "k": base64url_encode(shared).decode()}
    )
    faults = [
        ("wrong issuer", {"iss": f"{provider.url}/other"}),
        ("wrong issuer", {"iss": provider.url[:-1]}),
        ("wrong audience", {"aud": "another-app"}),
        ("wrong audience", {"aud": [CLIENT, "another-app"], "azp": "another-app"}),
        ("wrong nonce", {"nonce": "theirs"}),
        ("wrong nonce", {"nonce": None}),
        ("wrong algorithm", {"algorithm": "none"}),
        ("wrong algorithm", {"algorithm": "HS256", "key": shared}),
        ("has expired", {"exp": now - 61}),
        ("over an hour old", {"iat": now - 3601}),
        ("isn't valid yet", {"iat": now + 600}),
        ("isn't signed with", {"key": stranger}),
        ("isn't signed with", {"key": stranger, "header": {"jwk": own_key}}),
        ("isn't signed with", {"key": ed25519.Ed25519PrivateKey.generate(), "algorithm": "EdDSA"}),
        ("another kind", {"header": {"typ": "at+jwt"}}),
        ("another kind", {"events": {}}),
        ("no usable subject", {"sub": ""}),
        ("no usable subject", {"sub": "\ud800"}),
        ("malformed", {"sub": 7}),
        *((f"has no `{claim}`", {claim: None}) for claim in ("iss", "aud", "sub", "iat", "exp")),
    ]
    for words, fault in faults:
        reply = await node.offer(provider.token(**{"nonce": "ours"} | fault), nonce="ours")
        assert (reply.status_code, words in reply.json()["detail"]) == (401, True), (fault, reply.text)
    for junk in (
        "",
        "a.b.c",
        "é.é.é",
        base64url_encode(b"[" * 9000).decode() + ".e30.",
        "eyJhbGciOltdfQ.e30.",
    ):
        assert await node.turned_away(junk) == REFUSED
    assert (await node.get("/v1/players"))["items"] == []
    await node.sign_in(provider.token(nonce="ours", aud=[CLIENT, "another-app"], azp=CLIENT), nonce="ours")


async def test_rsa_and_edwards_keys_work_unless_they_are_too_short(node, provider):
    key = rsa.generate_private_key(65537, 2048)
    for pair in ((key, "RS256"), (key, "PS256"), (ed25519.Ed25519PrivateKey.generate(), "EdDSA")):
        provider.change_key(*pair)
        await node.sign_in(provider.token())
    provider.change_key(rsa.generate_private_key(65537, 1024), "RS256")
    with pytest.warns(jwt.InsecureKeyLengthWarning):
        weak = provider.token()
    assert await node.turned_away(weak) == REFUSED


async def test_a_token_buys_one_session_on_any_node_however_it_is_signed(cluster, node, provider):
    await node.sign_in(token := provider.token(), key="short")
    signed, _, signature = token.rpartition(".")
    r, s = decode_dss_signature(raw_to_der_signature(base64url_decode(signature), ec.SECP256R1()))
    twin = f"{signed}.{base64url_encode(r.to_bytes(32) + (_P256_ORDER - s).to_bytes(32)).decode()}"
    for again, key in ((token, None), (token, "short"), (token, "k" * 16), (twin, None)):
        assert "used already" in (await Node(cluster, provider).offer(again, key)).json()["detail"]


async def test_a_retry_gets_a_session_in_place_of_the_one_whose_reply_was_lost(node, provider):
    token = provider.token()
    lost, kept = [await node.sign_in(token, key="k" * 16) for _ in range(2)]
    assert lost["id"] == kept["id"]
    assert await node.refusal("GET", "/v1/me", token=lost["token"]) == REFUSED
    assert len((await node.get("/v1/sessions", token=kept["token"]))["items"]) == 1
    assert await node.turned_away(token, key="j" * 16) == REFUSED


async def test_a_request_is_for_one_way_in_and_needs_a_provider(cluster, node, provider):
    assert await node.turned_away(provider.token(), password="as well") == (422, "invalid_request")
    assert await node.turned_away(None) == (422, "invalid_request")
    body = {"id_token": provider.token()}
    assert await Routes(cluster).refusal("POST", "/v1/sessions", body, token=None) == (409, "no_provider")
