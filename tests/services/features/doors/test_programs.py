"""A club's real node, as programs reach it."""

import pytest
from croupier_client import AsyncClient, Refused, account

from tests.client import OPERATOR_TOKEN, WITH_OPERATOR, Client, refused
from tests.processes import Api


@pytest.fixture
def api(redis_url):
    with Api(redis_url, env=WITH_OPERATOR | {"CROUPIER_REGISTRATION": "invited"}) as api:
        yield api


@pytest.mark.anyio
async def test_the_client_and_a_bot_join_by_links_and_a_member_can_read_as_a_spectator(api, tmp_path):
    operator = Client(api.url, token=OPERATOR_TOKEN)
    behind_tls = {"Host": "cards.example", "X-Forwarded-Proto": "https"}
    made = operator.call("POST", "/v1/operator/invitations", headers=behind_tls).json()
    assert made["link"] == f"https://cards.example/#/join/{made['code']}"
    async with AsyncClient(api.url) as client:
        assert await client.club() == {"registration": "invited", "openid_provider": None}
        id = (await client.register("Ann", invitation=made["link"]))["id"]
        await client.reset_password(
            operator.post(f"/v1/players/{id}/reset", {})["link"], "plum kettle harbour"
        )
        ann = Client(api.url, token=client.token)
        table = ann.post("/v1/tables", {"game": "videtwolle", "seats": 2, "turn_ms": None})["id"]
        code = (await client.invite_newcomer(table))["code"]

    with pytest.raises(Refused, match="CROUPIER_INVITATION"):
        await account.sign_in_as_a_bot([api.url], tmp_path, "Robot")
    robot = Client(api.url, token=await account.sign_in_as_a_bot([api.url], tmp_path, "Robot", code))
    assert await account.sign_in_as_a_bot([api.url], tmp_path, "Robot") == robot.token

    for player in (ann, robot):
        player.send(table, "sit", buy_in=100)
    for path in (f"/v1/tables/{table}/events", f"/v1/tables/{table}/export"):
        as_spectator = ann.call("GET", path, headers={"Croupier-Viewer": "spectator"}).text
        assert as_spectator == operator.call("GET", path).text != ann.call("GET", path).text
        with refused(401, "unauthorized"):
            Client(api.url).call("GET", path, headers={"Croupier-Viewer": "spectator"})
