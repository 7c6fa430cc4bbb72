"""A player's download has all that is theirs, and nothing secret."""

import json

from services.features.accounts import accounts
from services.features.privacy import personal_data
from services.features.privacy.routes import DOWNLOADS
from tests.client import refused, seated
from tests.end_to_end.play import GAME, finish
from tests.services.features.privacy.scenes import FIRST_NAME, NAME, busy_member


async def test_it_has_everything_however_many_pages_that_takes(cluster, routes, monkeypatch):
    monkeypatch.setattr(personal_data, "_PAGE", 2)
    scene = await busy_member(cluster, routes)
    own = {"token": scene.token}
    data = await routes.get("/v1/me/export", **own)

    assert list(data) == list(personal_data.PersonalData.__struct_fields__)
    assert (data["player"]["name"], data["former_names"], data["moderator"]) == (NAME, [FIRST_NAME], True)
    assert data["player"] == await routes.get("/v1/me", **own)
    for part, path in {
        "games": f"/v1/players/{scene.zoe.id}/games",
        "statement": "/v1/me/statement",
        "wallet_records": "/v1/me/events",
        "sessions": "/v1/sessions",
        "challenges": "/v1/challenges",
        "ratings": f"/v1/players/{scene.zoe.id}/ratings",
    }.items():
        assert data[part] == (await routes.get(path, **own))["items"] != [], part
    assert [one["kind"] for one in data["notices"]] == ["game_ended", "grant"]
    assert {one["table"] for one in data["chat"]} == {scene.table, scene.watched}
    assert {one["table"] for one in data["tables_made"]} == {scene.table, scene.empty}
    assert [one["player"] for one in data["reports"]] == [scene.cat.id]
    assert ("staff", "unsilence") in [(one["by"], one["what"]) for one in data["acts"]]
    assert data["seek"]["status"] == "waiting"

    account, text = await accounts.of(cluster.context, scene.zoe.id).read(), json.dumps(data)
    hashes = (
        account.password_hash,
        account.recovery_hash,
        account.sessions[0].token_hash,
        scene.zoe.token_hash,
    )
    assert [secret for secret in (*hashes, "informant", "Hello") if secret in text] == []


def test_it_follows_the_contract_and_is_rate_limited(ann, bob):
    table = seated(GAME, ann, bob)
    finish(table, ann, bob)
    ann.post(f"/v1/tables/{table}/chat", {"text": "well played"})
    for _ in range(DOWNLOADS.player.burst):
        assert ann.get("/v1/me/export")["games"][0]["table"] == table
    with refused(429, "rate_limited"):
        ann.get("/v1/me/export")
