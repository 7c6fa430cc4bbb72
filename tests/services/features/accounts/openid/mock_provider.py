"""An OpenID provider on loopback, in the test's own loop, that signs whatever it is told to."""

import asyncio
import json
import re
from collections import Counter
from contextlib import asynccontextmanager, suppress
from secrets import token_hex
from time import time
from urllib.parse import parse_qsl

import jwt
from cryptography.hazmat.primitives.asymmetric import ec

from tests.services.in_process import Routes

CLIENT, SECRET = "card-room", "a secret: with+marks"
DISCOVERY = "/.well-known/openid-configuration"


class MockProvider:
    """`replies` has each path's status and body. A path without one is never answered."""

    def __init__(self):
        self.asked, self.forms = Counter(), []

    @asynccontextmanager
    async def running(self, tls=None):
        async with await asyncio.start_server(self._answer, "127.0.0.1", 0, ssl=tls) as server:
            self.url = url = f"{'https' if tls else 'http'}://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            paths = {"authorization_endpoint": "/auth", "token_endpoint": "/token", "jwks_uri": "/keys"}
            self.discovery = {"issuer": url} | {name: url + path for name, path in paths.items()}
            self.replies = {DISCOVERY: (200, self.discovery)}
            self.change_key()
            yield self

    def change_key(self, key=None, algorithm="ES256", id=None):
        self.key, self.algorithm = key or ec.generate_private_key(ec.SECP256R1()), algorithm
        self.key_id = id or token_hex(4)
        public = jwt.get_algorithm_by_name(algorithm).to_jwk(self.key.public_key(), as_dict=True)
        self.replies["/keys"] = 200, {"keys": [public | {"kid": self.key_id}]}

    def token(self, sub="ann-at-work", *, key=None, algorithm=None, header=None, **claims):
        """A claim that is given as None is left out."""
        now = int(time())
        usual = {
            "iss": self.url,
            "aud": CLIENT,
            "sub": sub,
            "iat": now,
            "exp": now + 600,
            "jti": token_hex(8),
        }
        given = {name: value for name, value in (usual | claims).items() if value is not None}
        key = None if algorithm == "none" else key or self.key
        return jwt.encode(given, key, algorithm or self.algorithm, {"kid": self.key_id} | (header or {}))

    async def _answer(self, reader, writer):
        with suppress(ConnectionError, asyncio.IncompleteReadError):
            head = (await reader.readuntil(b"\r\n\r\n")).decode()
            self.asked[path := head.split()[1]] += 1
            if length := re.search(r"(?i)content-length: (\d+)", head):
                form = dict(parse_qsl((await reader.readexactly(int(length[1]))).decode()))
                self.forms.append((form, re.findall(r"(?i)authorization: Basic (\S+)", head)))
            if path in self.replies:
                status, body = self.replies[path]
                body = body if isinstance(body, bytes) else json.dumps(body).encode()
                writer.write(b"HTTP/1.1 %d X\r\nContent-Length: %d\r\n\r\n%s" % (status, len(body), body))
            await reader.read()
        writer.close()


class Node(Routes):
    """A node that trusts the provider."""

    def __init__(self, cluster, provider, **settings):
        usual = {"oidc_issuer": provider.url, "oidc_client_id": CLIENT, "oidc_client_secret": SECRET}
        super().__init__(cluster, rate_limits="off", **usual | settings)

    async def offer(self, id_token, key=None, **rest):
        return await self.request("POST", "/v1/sessions", {"id_token": id_token, **rest}, token=None, key=key)

    async def sign_in(self, id_token, **rest):
        reply = await self.offer(id_token, **rest)
        assert reply.status_code == 201, reply.text
        return reply.json()

    async def turned_away(self, id_token, **rest):
        reply = await self.offer(id_token, **rest)
        return reply.status_code, reply.json().get("code")

    async def register(self, name, **rest):
        return (await self.request("POST", "/v1/players", {"name": name, **rest}, token=None)).json()

    async def link(self, player, id_token, **rest):
        return await self.refusal(
            "PUT", "/v1/me/openid", {"id_token": id_token, **rest}, token=player["token"]
        )
