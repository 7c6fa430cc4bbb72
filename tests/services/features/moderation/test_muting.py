"""A muted player gets no game with whoever muted them."""

import pytest

from engine.messages import OPERATOR, Order, Refusal
from engine.table.commands import Pause
from engine.table.settings import DAY_MS
from events.redis.connection import Unavailable
from services.features.accounts import mutes
from services.features.matchmaking import grouping
from services.features.matchmaking.seating import Entry
from services.features.matchmaking.seek_store import Seek, Waiting
from services.features.moderation import muting
from services.platform import orders
from tests.client import refused, seated
from tests.end_to_end.play import GAME, dealt, finish
from tests.processes import eventually
from tests.services.cluster import befall, lost_request


def mute(player, other):
    player.put(f"/v1/me/muted/{other.id}")


def challenge(player, opponent):
    return player.post("/v1/challenges", {"name": opponent.name, "settings": {"game": GAME}})


def join(player, cup, **fields):
    return player.post(f"/v1/tournaments/{cup}/commands", {"type": "join", **fields})


def seeker(player, muted=(), partner=None):
    seek = Seek(player, GAME, 10, 30_000, 200, 1500, 0, 0, "waiting", None, None, partner)
    return Waiting(seek, Entry(player, 200), False, 0, muted=tuple(muted))


def grouped(size, *pool):
    return ["".join(one.entry.player for one in group) for group in grouping.groups(pool, size, 0)]


def test_pairing_passes_over_a_mute_either_way_round():
    assert grouped(2, seeker("a", "b"), seeker("b")) == grouped(2, seeker("a"), seeker("b", "a")) == []
    assert grouped(2, seeker("a", "b"), seeker("b"), seeker("c")) == ["ac"]


def test_pairing_minds_a_mute_of_either_partner():
    team = seeker("a", partner="b"), seeker("b", partner="a")
    assert grouped(4, *team, seeker("c", "b"), seeker("d"), seeker("e")) == ["abde"]
    assert grouped(4, seeker("a", "b", "b"), team[1], seeker("c"), seeker("d")) == []


def test_a_mute_reaches_a_seek_that_is_waiting(ann, bob, cat):
    wish = {"game": GAME, "turn_ms": ann.get("/v1/games")["items"][0]["clocks_ms"][-1]}
    with ann.feed(), bob.feed(), cat.feed():
        ann.post("/v1/me/seek", wish)
        mute(ann, bob)
        mute(cat, bob)
        bob.post("/v1/me/seek", wish)
        cat.post("/v1/me/seek", wish)
        table = eventually(lambda: cat.get("/v1/me/seek")["table"])
        assert {seat["player"] for seat in cat.view(table)["seats"]} == {ann.id, cat.id}
        assert bob.get("/v1/me/seek")["status"] == "waiting"
        bob.delete("/v1/me/seek")


WAYS = {
    "challenge": challenge,
    "sit at their table": lambda one, other: one.send(other.create(GAME), "sit", buy_in=100),
    "Dealer": lambda one, other: one.send(one.create("vswp"), "name_dealer", name=other.name),
    "partner": lambda one, other: join(
        one, one.post("/v1/tournaments", {"game": GAME, "format": "knockout"})["id"], partner=other.id
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_neither_can_ask_the_other_for_a_game(way, ann, bob):
    mute(ann, bob)
    with refused(403, "unwelcome"):
        WAYS[way](bob, ann)
    with refused(403, "muted"):
        WAYS[way](ann, bob)


def sitting_out(viewer, table):
    return {seat["player"] for seat in viewer.view(table)["seats"] if seat["sitting_out"]}


@pytest.mark.parametrize("is_his_table", [False, True])
def test_a_muted_player_gets_no_seat_beside_the_muter_and_cannot_sit_her_out(is_his_table, ann, bob, cat):
    table, balance = (bob if is_his_table else cat).create(GAME, seats=2), bob.balance
    ann.send(table, "sit", buy_in=100)
    mute(ann, bob)
    with refused(403, "unwelcome"):
        bob.send(table, "sit", buy_in=100)
    assert (sitting_out(ann, table), bob.balance) == (set(), balance)
    ann.send(table, "leave")
    bob.send(table, "sit", buy_in=100)


async def test_a_mute_is_stored_only_once_the_muter_has_sat_out(cluster):
    table, (ann, bob) = await cluster.seated("Ann", "Bob")
    befall(node := cluster.node(), "table", lost_request)
    with pytest.raises(Unavailable):
        await muting.set_muted(node, ann.id, bob.id, True)
    await orders.to_table(cluster.context, table, Order(OPERATOR, Pause()))
    with pytest.raises(Refusal, match="you must sit out"):
        await muting.set_muted(cluster.context, ann.id, bob.id, True)
    assert await mutes.muted_by(cluster.context, ann.id) == ()


def test_a_mute_in_a_tournaments_match_changes_nothing_there(ann, bob, cat):
    cup = cat.post("/v1/tournaments", {"game": GAME, "format": "knockout", "turn_ms": DAY_MS})["id"]
    for player in ann, bob:
        join(player, cup)
    cat.post(f"/v1/tournaments/{cup}/commands", {"type": "start"})
    first = f"/v1/tournaments/{cup}/rounds/1"
    eventually(lambda: ann.get(first)["is_open"])
    table = ann.get(first)["matches"][0]["table"]
    mute(ann, bob)
    assert sitting_out(ann, table) == set()


def test_a_running_game_is_played_out_and_the_muter_then_sits_out(ann, bob):
    table, *order = dealt(ann, bob)
    mute(ann, bob)
    assert ann.view(table)["status"] == "playing"
    finish(table, *order)
    with refused(403, "muted"):
        ann.send(table, "sit_in")
    ann.delete(f"/v1/me/muted/{bob.id}")
    ann.send(table, "sit_in")


def test_a_mute_never_sits_the_muted_player_out(ann, bob):
    table = seated(GAME, ann, bob, seats=3)
    mute(ann, bob)
    assert [seat["sitting_out"] for seat in ann.view(table)["seats"]] == [True, False]
    bob.send(table, "sit_out")
    bob.send(table, "sit_in")


def test_only_the_hosts_mutes_count_in_a_tournament(ann, bob, cat):
    mute(ann, bob)
    hers, other = (
        host.post("/v1/tournaments", {"game": GAME, "format": "knockout"})["id"] for host in (ann, cat)
    )
    with refused(403, "unwelcome"):
        join(bob, hers)
    join(ann, other)
    join(bob, other)


def test_muting_ends_your_own_challenge_so_that_no_answer_comes(ann, bob):
    challenge(ann, bob)
    mute(ann, bob)
    assert [one["status"] for one in bob.get("/v1/challenges")["items"]] == ["cancelled"]


@pytest.mark.parametrize("is_declined", [True, False])
def test_a_fourth_challenge_after_three_refusals_must_wait(is_declined, ann, bob, cat):
    for _ in range(3):
        (ann if is_declined else bob).delete(f"/v1/challenges/{challenge(bob, ann)['id']}")
    with refused(409, "too_many_challenges"):
        challenge(bob, ann)
    challenge(bob, cat)
    challenge(ann, bob)
