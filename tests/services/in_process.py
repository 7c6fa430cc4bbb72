"""Calls the routes of a node inside the test's own process."""

import httpx

from services.api import app
from services.features.registry import PROJECTIONS
from services.platform.context import Context
from services.platform.settings import Settings
from tests.client import OPERATOR_TOKEN

_URL = "http://here"


class Routes:
    """A new node of a `Cluster`, with empty caches. Without a `token`, the operator calls."""

    def __init__(self, cluster, **settings):
        settings = Settings(operator_token=OPERATOR_TOKEN, **settings)
        node = Context(settings, cluster.context.database, PROJECTIONS, serves_players=True)
        node.is_migrated.set()
        self.context, self.app = node, app.create(node)
        self._transport = httpx.ASGITransport(self.app)

    async def request(self, method, path, body=None, *, token=OPERATOR_TOKEN, key=None, **query):
        headers = {"Authorization": token and f"Bearer {token}", "Idempotency-Key": key, "Origin": _URL}
        async with httpx.AsyncClient(transport=self._transport, base_url=_URL) as http:
            given = {name: value for name, value in headers.items() if value}
            return await http.request(method, path, json=body, params=query, headers=given)

    async def get(self, path, **options):
        """The body of a reply that must succeed."""
        reply = await self.request("GET", path, **options)
        assert reply.status_code == 200, reply.text
        return reply.json() if "json" in reply.headers["Content-Type"] else reply.content.decode("utf-8-sig")

    async def post(self, path, body, **options):
        """The body of a reply that must succeed."""
        reply = await self.request("POST", path, body, **options)
        assert reply.status_code == 200, reply.text
        return reply.json()

    async def refusal(self, method, path, body=None, **options):
        reply = await self.request(method, path, body, **options)
        return reply.status_code, reply.json().get("code")

    async def whole(self, path, **options):
        """The `items` of all of a list's pages, and their `lost`."""
        pages = [await self.get(path, **options)]
        while pages[-1]["next"]:
            pages.append(await self.get(path, cursor=pages[-1]["next"], **options))
        return tuple([one for page in pages for one in page.get(part, [])] for part in ("items", "lost"))
