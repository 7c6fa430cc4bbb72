"""What is asked of the provider, and what happens when it changes or fails."""

import asyncio
from base64 import b64encode
from hashlib import sha256
from urllib.parse import parse_qsl, urlsplit

import pytest
from jwt.utils import base64url_encode
from structlog.testing import capture_logs

from services.features.accounts.openid import provider as requests
from services.platform import settings
from services.platform.settings import StartupError
from tests.authority import private_authority
from tests.processes import free_port
from tests.services.features.accounts.openid.mock_provider import (
    CLIENT,
    DISCOVERY,
    SECRET,
    MockProvider,
    Node,
)

DOWN = 503, "provider_unavailable"
TRIP = {"secret": "s" * 32, "redirect_uri": "https://cards.example/"}


async def start(node, **more):
    url = (await node.post("/v1/sessions/openid/start", TRIP | more, token=None))["url"]
    return dict(parse_qsl(urlsplit(url).query))


async def finish(node, asked, **changes):
    body = TRIP | {"code": "the-code", "state": asked["state"]} | changes
    return await node.request("POST", "/v1/sessions/openid/finish", body, token=None)


async def test_keys_are_fetched_once_and_again_when_they_change(node, provider):
    assert (await node.get("/v1/club"))["openid_provider"] == "127.0.0.1"
    assert not provider.asked
    ann = await node.sign_in(provider.token())
    await node.sign_in(provider.token())
    assert provider.asked["/keys"] == 1
    for id in (None, "same", "same"):
        old = provider.token()
        provider.change_key(id=id)
        assert (await node.sign_in(provider.token()))["id"] == ann["id"]
        assert await node.turned_away(old) == (401, "unauthorized")


@pytest.mark.parametrize("is_named", [True, False])
async def test_a_private_authority_is_trusted_if_ssl_cert_file_names_it(
    cluster, tmp_path, monkeypatch, is_named
):
    authority, tls = private_authority(tmp_path, has_key_usage=False)
    if is_named:
        monkeypatch.setenv("SSL_CERT_FILE", str(authority))
    async with MockProvider().running(tls) as provider:
        reply = await Node(cluster, provider).offer(provider.token())
    assert reply.status_code == (201 if is_named else 503)


async def test_a_withdrawn_key_stops_working_though_nobody_uses_the_new_one(node, provider, monkeypatch):
    await node.sign_in(provider.token())
    old = provider.token()
    provider.change_key()
    monkeypatch.setattr(requests, "KEPT_S", 0)
    assert await node.turned_away(old) == (401, "unauthorized")


async def test_unknown_keys_cant_make_a_node_flood_the_provider(node, provider, monkeypatch):
    await node.sign_in(provider.token())
    monkeypatch.setattr(requests, "FETCH_EVERY_S", 3600)
    waiting = [
        asyncio.create_task(node.offer(provider.token(header={"kid": str(number)}))) for number in range(10)
    ]
    await node.sign_in(provider.token())  # a known key doesn't wait with them
    assert (provider.asked["/keys"], any(task.done() for task in waiting)) == (1, False)
    for task in waiting:
        task.cancel()
    await asyncio.wait(waiting)


async def test_sign_ins_that_wait_together_share_one_failure(node, provider):
    provider.replies[DISCOVERY] = 500, {}
    waiting = (requests.of(node.context).published() for _ in range(10))
    assert {error.code for error in await asyncio.gather(*waiting, return_exceptions=True)} == {DOWN[1]}
    assert provider.asked[DISCOVERY] == 1


async def test_each_failure_is_a_clear_error_and_is_over_when_the_provider_is_mended(
    node, provider, monkeypatch
):
    good = dict(provider.replies)
    for words, path, reply in [
        ("status 302", DISCOVERY, (302, {})),
        ("can't be used", DISCOVERY, (200, b"<html>")),
        ("calls itself", DISCOVERY, (200, provider.discovery | {"issuer": f"{provider.url}/"})),
        ("isn't an https one", DISCOVERY, (200, provider.discovery | {"authorization_endpoint": "data:,"})),
        ("can't be reached", DISCOVERY, (200, provider.discovery | {"jwks_uri": _closed_port()})),
        ("can't be used", "/keys", (200, {"keys": 1})),
        ("answered with over", "/keys", (200, b" " * (requests.MOST_REPLY_BYTES + 1))),
        ("no answer", "/keys", None),
    ]:
        provider.replies = {name: one for name, one in (good | {path: reply}).items() if one}
        with capture_logs() as logged, monkeypatch.context() as patch:
            patch.setattr(requests, "WITHIN_S", 60 if reply else 0.05)
            assert await node.turned_away(provider.token()) == DOWN
        assert words in str(logged)
    provider.replies = good
    await node.sign_in(provider.token())


def _closed_port():
    return f"http://127.0.0.1:{free_port()}"


async def test_a_flow_that_one_node_starts_another_finishes(cluster, node, provider):
    asked = await start(node, prompt="login")
    assert (asked["prompt"], asked["code_challenge_method"]) == ("login", "S256")
    provider.replies["/token"] = 200, {"id_token": (token := provider.token(nonce=asked["nonce"]))}
    assert (await finish(Node(cluster, provider), asked)).json() == {"id_token": token}
    [(form, basic)] = provider.forms
    assert (
        base64url_encode(sha256(form["code_verifier"].encode()).digest()).decode() == asked["code_challenge"]
    )
    assert not {form["code_verifier"], TRIP["secret"], SECRET} & set(asked.values())
    assert basic == [b64encode(b"card-room:a+secret%3A+with%2Bmarks").decode()]


async def test_the_client_proves_itself_in_the_way_that_the_provider_takes(cluster, node, provider):
    provider.discovery["token_endpoint_auth_methods_supported"] = ["client_secret_post", "none"]
    provider.replies["/token"] = 400, {"error": "invalid_grant"}
    for one in (node, Node(cluster, provider, oidc_client_secret="")):
        assert "has expired, or has been used" in (await finish(one, await start(one))).text
    sent = [(form["client_id"], form.get("client_secret"), basic) for form, basic in provider.forms]
    assert sent == [(CLIENT, SECRET, []), (CLIENT, None, [])]


async def test_only_the_page_that_started_a_flow_finishes_it_and_no_secret_is_logged(node, provider):
    with capture_logs() as logged:
        asked = await start(node)
        for change in ({"secret": "t" * 32}, {"state": "é"}):
            assert "started somewhere else" in (await finish(node, asked, **change)).text
        assert not provider.forms
        provider.replies["/token"] = 200, {"id_token": (token := provider.token(nonce="another flow's"))}
        assert "wrong nonce" in (await finish(node, asked)).text
        provider.replies["/token"] = 401, {"error": "invalid_client", "error_description": SECRET}
        assert (await finish(node, asked)).json()["code"] == DOWN[1]
    assert "invalid_client" in str(logged)
    assert [one for one in (SECRET, TRIP["secret"], "the-code", token) if one in str(logged)] == []


@pytest.mark.parametrize(
    ("issuer", "is_taken"),
    [
        *((one, True) for one in ("https://id.example/realm/", "http://localhost:9", "http://[::1]:9")),
        *(
            (one, False)
            for one in ("http://id.example", "http://localhost.example", "id.example", "https://")
        ),
        *((f"https://{one}", False) for one in ("a:hunter2@id.example", "id.example?a", "id.example:x")),
    ],
)
def test_an_issuer_is_https_unless_it_is_on_loopback(issuer, is_taken):
    if is_taken:
        assert settings.load(oidc_issuer=issuer, oidc_client_id=CLIENT).oidc_issuer == issuer
    else:
        with pytest.raises(StartupError, match="must be an https") as raised:
            settings.load(oidc_issuer=issuer, oidc_client_id=CLIENT)
        assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("alone", ["oidc_issuer", "oidc_client_id", "oidc_client_secret"])
def test_half_of_a_providers_settings_is_an_error(alone):
    with pytest.raises(StartupError, match="needs both"):
        settings.load(**{alone: "https://id.example"})
