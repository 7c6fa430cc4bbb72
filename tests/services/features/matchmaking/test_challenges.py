"""Challenges, and the feed that tells a player of them and of their turns."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from events.redis.keys import Key
from services.features.matchmaking.challenges import MOST_OPEN
from tests.client import DAY_MS, refused, seated
from tests.end_to_end.play import GAME, dealt


def challenge(player, opponent, key=None, buy_in=None, **settings):
    offer = {"name": opponent.name, "settings": {"game": GAME, **settings}, "buy_in": buy_in}
    return player.post("/v1/challenges", offer, key)


def accept(player, made):
    return player.post(f"/v1/challenges/{made['id']}/accept", {})


@pytest.mark.parametrize(("choice", "is_listed"), [({}, False), ({"listed": True}, True)])
def test_its_table_is_unlisted_unless_the_challenger_chooses_otherwise(anyone, ann, bob, choice, is_listed):
    made = challenge(ann, bob, **choice)
    table = accept(bob, made)["table"]
    in_lobby = table in [view["id"] for view in anyone.get("/v1/tables")["items"]]
    assert (made["settings"]["listed"], ann.view(table)["listed"], in_lobby) == (is_listed,) * 3


def test_its_table_has_no_host_unless_the_challenger_asks_to_be_it(ann, bob):
    assert ann.view(accept(bob, challenge(ann, bob))["table"])["host"] is None
    assert ann.view(accept(bob, challenge(ann, bob, hosted=True))["table"])["host"] == ann.id


def test_the_feed_follows_a_players_turns_at_all_tables(other_node, ann, bob):
    def waits_at(*tables):
        return feed.until("feed", lambda frame: {turn["table"] for turn in frame["turns"]} == set(tables))

    first, lead, other = dealt(ann, bob, turn_ms=14 * DAY_MS)
    with lead.via(other_node).feed() as feed, lead.feed(shows=first) as at_first:
        [turn], view = waits_at(first)["turns"], lead.view(first)
        assert (turn["turn"], turn["deadline"]) == (view["you"]["turn"], view["deadline"])
        assert turn["deadline"] > view["now"] + 13 * DAY_MS
        assert at_first.receive("feed")["turns"] == []
        second = seated(GAME, other, lead)
        if other.view(second)["you"]["legal"]:
            other.send(second, "ready")
        assert set(waits_at(first, second)["tables"]) == {first, second}
        lead.send(first, "ready")
        waits_at(second)


def test_the_feed_is_for_a_player(anyone):
    with refused(401, "unauthorized"), anyone.feed() as feed:
        feed.receive("feed")


def test_an_accepted_challenge_seats_both_once_on_any_nodes(service, ann, bob, cat):
    with ann.feed() as anns, bob.via(service.apis[1].url).feed() as bobs:
        bobs.receive("feed")
        made = challenge(ann, bob, key="one", buy_in=300)
        assert challenge(ann, bob, key="one", buy_in=300) == made
        assert bobs.until("feed", lambda frame: frame["challenges"])["challenges"] == [made]
        assert ann.balance == 10_000
        with refused(403, "not_challenged"):
            accept(ann, made)
        with refused(404, "not_found"):
            accept(cat, made)
        with ThreadPoolExecutor() as threads:
            [table] = set(threads.map(lambda api: accept(bob.via(api.url), made)["table"], service.apis))
        anns.until("feed", lambda frame: [one["table"] for one in frame["challenges"]] == [table])
    view = bob.view(table)
    assert [seat["player"] for seat in view["seats"]] == view["invited"] == [ann.id, bob.id]
    assert (view["status"], ann.balance, bob.balance) == ("playing", 9700, 9700)
    with refused(409, "challenge_closed"):
        ann.delete(f"/v1/challenges/{made['id']}")


@pytest.mark.parametrize("status", ["cancelled", "declined", "expired"])
def test_a_challenge_that_is_over_cannot_be_accepted(status, service, ann, bob):
    made = challenge(ann, bob)
    with refused(409, "already_challenged"):
        challenge(ann, bob)
    if status == "expired":
        with service.redis.client() as redis:
            stored = json.loads(redis.get(key := Key.named(f"challenge:{made['id']}").text))
            stored["challenge"]["expires_at"] = made["created_at"]
            redis.set(key, json.dumps(stored))
    else:
        (ann if status == "cancelled" else bob).delete(f"/v1/challenges/{made['id']}")
    with refused(409, "challenge_closed"):
        accept(bob, made)
    assert ann.get(f"/v1/challenges/{made['id']}")["status"] == status
    assert challenge(ann, bob, turn_ms=DAY_MS)["expires_at"] >= made["created_at"] + DAY_MS


def test_a_challenger_who_has_spent_the_buy_in_costs_the_opponent_nothing(ann, bob):
    made = challenge(ann, bob)
    seated(GAME, ann, buy_in=9500, seats=2)
    with refused(409, "cannot_sit"):
        accept(bob, made)
    assert (bob.balance, bob.get("/v1/me/tables")["items"]) == (10_000, [])
    assert [one["status"] for one in ann.get("/v1/challenges")["items"]] == ["cancelled"]


def test_a_challenge_that_could_not_be_played_is_refused(anyone, ann, bob):
    for status, code, opponent, terms in (
        (422, "invalid_request", ann, {}),
        (422, "invalid_request", bob, {"seats": 3}),
        (422, "invalid_request", bob, {"turn_ms": 14 * DAY_MS + 1}),
        (422, "unknown_game", bob, {"game": "snap"}),
        (409, "buy_in_too_small", bob, {"buy_in": 1}),
        (409, "buy_in_too_large", bob, {"buy_in": 500, "max_buy_in": 100}),
        (409, "insufficient_funds", bob, {"buy_in": 10_001}),
    ):
        with refused(status, code):
            challenge(ann, opponent, **terms)
    for _ in range(MOST_OPEN):
        challenge(anyone.register(), bob)
    with refused(409, "too_many_challenges"):
        challenge(ann, bob)
    assert challenge(bob, ann)["status"] == "open"


def test_its_table_is_named_after_the_game_and_nobody(ann, bob):
    assert bob.view(accept(bob, challenge(ann, bob))["table"])["name"] == "Videtwolle"
