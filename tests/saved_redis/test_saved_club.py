"""A real service's keys and segments, with accounts, chat, challenges, seeks, ratings and tournaments.

club-N.json.gz holds them, with bytes as Latin-1, and what that service answered. Some of it is shown only
for a while, so Redis's clock is set to when it was saved. Never change one of these files.
"""

import re
from contextlib import ExitStack

from tests.client import Client, refused
from tests.processes import Api, Worker, croupier, eventually
from tests.saved_redis.loading import holds, load, redis_with

RATED_AFRESH = [("Robot", 1709), ("Zoë", 1482), ("Þór", 1455)]


def test_a_club_gives_the_same_answers_and_its_tournament_goes_on(tmp_path, folder):
    saved = load("club-1")
    with redis_with(saved, tmp_path, folder) as redis, redis.client() as client:
        with Api(redis.url, folder.env) as api:
            for answer in lasting_answers(saved):
                reply = Client(api.url, token=answer["token"]).call("GET", answer["path"]).json()
                assert holds(reply, answer["reply"]), answer["path"]
            with Worker(redis.url, folder.env):
                eventually(lambda: leaders(Client(api.url)) == RATED_AFRESH, "the games to be rated afresh")
                play_on(Client(api.url), saved)
            sign_in(Client(api.url), **saved["account"])
            for name in ("\u00fe\u00f3r", "\u0421at"):  # a player's later name, and an imitation of Cat
                with refused(409, "name_taken"):
                    Client(api.url).register(name)
            assert client.keys("*lookalikes") == []
        assert croupier("ledger", "--redis-url", redis.url, env=folder.env).returncode == 0


def lasting_answers(saved):
    """All but the ratings, which an upgrade works out afresh."""
    return [one for one in saved["answers"] if not re.search("/leaderboard|/ratings", one["path"])]


def leaders(anyone):
    return [(one["name"], one["rating"]) for one in anyone.items("/v1/leaderboard", game="videtwolle")]


def play_on(anyone, saved):
    def step():
        cup = anyone.get(f"/v1/tournaments/{saved['running']}")
        for view in map(anyone.view, cup["tables"]):
            for seat in view["to_act"]:
                Client(anyone.url, token=saved["tokens"][view["seats"][seat]["player"]]).send(
                    view["id"], "ready"
                )
        return cup["standings"][0]["prize"]

    assert eventually(step, "the tournament to end") == 300


def sign_in(anyone, name, password, recovery_code, ended_token):
    with refused(401, "unauthorized"):
        Client(anyone.url, token=ended_token).get("/v1/me")
    assert anyone.post("/v1/sessions", {"name": name, "password": password})["name"] == name
    recovery = {"name": name, "recovery_code": recovery_code, "password": "battery staple"}
    assert anyone.post("/v1/sessions/recovery", recovery)["name"] == name


def test_a_club_is_migrated_and_served_even_if_its_redis_is_full(tmp_path, folder):
    saved = load("club-1")
    with redis_with(saved, tmp_path, folder) as redis, redis.client() as client:
        client.config_set("maxmemory", 1)
        with ExitStack() as stack:
            stack.push(api := Api(redis.url)).start(wait=False)  # it is never ready, since it can't write
            api.wait_for_output("claims on names")
            eventually(lambda: Client(api.url).request("GET", "/v1/tables").is_success, "the lobby")
