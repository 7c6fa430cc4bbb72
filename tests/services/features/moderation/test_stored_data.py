"""What one address can store through mutes, sessions and reports is bounded."""

import pytest

from services.features.accounts import players, session_routes, sessions
from services.features.moderation import chat_routes, reports
from services.platform.limits.rates import Rate, RateLimit
from tests.services.in_process import Routes

pytestmark = pytest.mark.anyio

PASSWORD = "four unrelated purple walruses"


def allow_only(count, monkeypatch, module, name):
    limit = RateLimit("things", player=Rate(1, 100), address=Rate(1e-6, count))
    monkeypatch.setattr(module, name, limit)


async def test_an_addresss_players_share_a_limit_on_mutes_but_can_always_unmute(cluster, monkeypatch):
    allow_only(1, monkeypatch, chat_routes, "NEW_MUTES")
    routes = Routes(cluster)
    (ann, anns), (bob, bobs) = [await players.register(cluster.context, name) for name in ("Ann", "Bob")]
    assert (await routes.request("PUT", f"/v1/me/muted/{bob.id}", token=anns)).status_code == 204
    assert await routes.refusal("PUT", f"/v1/me/muted/{ann.id}", token=bobs) == (429, "rate_limited")
    assert (await routes.request("DELETE", f"/v1/me/muted/{bob.id}", token=anns)).status_code == 204


async def test_only_a_session_that_makes_an_account_larger_counts_against_an_address(cluster, monkeypatch):
    allow_only(2, monkeypatch, session_routes, "NEW_SESSIONS")
    routes, login = Routes(cluster), {"name": "Ann", "password": PASSWORD}
    token = (await routes.request("POST", "/v1/players", login, token=None)).json()["token"]

    async def both_ways():
        signed_in = await routes.request("POST", "/v1/sessions", login, token=None)
        linked = await routes.request("POST", "/v1/sessions/link", token=token)
        return signed_in.status_code, linked.status_code

    wrong = login | {"password": "wrong"}
    assert await routes.refusal("POST", "/v1/sessions", wrong, token=None) == (401, "unauthorized")
    assert await both_ways() == (201, 201)
    assert await both_ways() == (429, 429)
    monkeypatch.setattr(sessions, "MOST_SESSIONS", 2)
    assert await both_ways() == (201, 201)


async def test_a_flood_of_reports_pushes_out_only_those_of_the_busiest_reporters(cluster, monkeypatch):
    monkeypatch.setattr(reports, "MOST_REPORTS", 3)
    ann, bob = [(await cluster.player(name)).id for name in ("Ann", "Bob")]
    await reports.report_player(cluster.context, ann, bob, "He stalls")
    for text in "abcd":
        await reports.report_player(cluster.context, bob, ann, text)
    assert [one.text for one in await reports.read(cluster.context)] == ["He stalls", "c", "d"]
