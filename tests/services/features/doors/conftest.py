import pytest

from services.features.accounts import players
from tests.services.in_process import Routes


class Club(Routes):
    """A node with some mode of registration."""

    def __init__(self, cluster, registration):
        super().__init__(cluster, registration=registration, rate_limits="off")

    async def created(self, path, body=None, **options):
        reply = await self.request("POST", path, body, **options)
        assert reply.status_code == 201, reply.text
        return reply.json()

    async def member(self, name):
        wallet, token = await players.register(self.context, name)
        return {"id": wallet.id, "name": name, "token": token}

    async def invite(self, **terms):
        return await self.created("/v1/operator/invitations", terms)

    async def join(self, name, invitation, **options):
        body = {"name": name, "invitation": invitation["code"]}
        return await self.created("/v1/players", body, token=None, **options)

    async def knock(self, name, invitation, **options):
        """The status and code of an attempt to register."""
        body = {"name": name, "invitation": invitation and invitation["code"]}
        return await self.refusal("POST", "/v1/players", body, token=None, **options)

    async def listed(self, invitation):
        items, _ = await self.whole("/v1/operator/invitations")
        return next(one for one in items if one["id"] == invitation["id"])

    async def table(self, host, seats=2):
        settings = {"game": "videtwolle", "seats": seats}
        return (await self.created("/v1/tables", settings, token=host["token"]))["id"]

    async def invite_to(self, table, member, **options):
        return await self.created(f"/v1/tables/{table}/invitations", token=member["token"], **options)


@pytest.fixture
def club_in(cluster):
    return lambda registration: Club(cluster, registration)


@pytest.fixture
def club(club_in):
    return club_in("invited")


@pytest.fixture
def later(monkeypatch):
    """Moves a node's clock on, for all that belongs to no stream."""

    def move(node, by_ms):
        now = node.context.now

        async def moved():
            return await now() + by_ms

        monkeypatch.setattr(node.context, "now", moved)

    return move
