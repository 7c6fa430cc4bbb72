"""Quick pairing, with workers that race and that die."""

import asyncio
import dataclasses
from collections import Counter

import pytest
from msgspec.structs import replace

from engine.table.commands import Sit
from engine.testing import registered
from events.redis.connection import Unavailable
from services.features.matchmaking import grouping, pairing, seeks
from services.features.matchmaking import seek_store as store
from services.features.matchmaking.seating import Entry
from services.features.matchmaking.seek_store import Seek, Waiting
from services.features.matchmaking.seeks import Wish
from services.features.tables.tables import submit
from services.platform.errors import NoRoom, NotFound
from tests.engine.race import RELAY
from tests.services.cluster import GRANT, befall, lost_reply, refusal

WISH = Wish("videtwolle")


async def seeking(cluster, count, wish=WISH, name="P"):
    people = [await cluster.player(f"{name}{number}") for number in range(count)]
    for person in people:
        await seeks.begin(cluster.node(), person, wish, None)
    return people


async def seeks_of(cluster, people):
    return [await seeks.renew(cluster.context, person.id) for person in people]


async def statuses(cluster, people):
    return [seek and seek.status for seek in await seeks_of(cluster, people)]


def waiting(rating, partner=None):
    seek = Seek("", "", 0, 0, 0, rating, 0, 0, "waiting", None, None, partner)
    return Waiting(seek, Entry(str(rating), 0), False, 0)


def groups(ratings, waited_s):
    pool = list(map(waiting, ratings))
    return sorted([one.seek.rating for one in group] for group in grouping.groups(pool, 2, waited_s * 1000))


def test_the_nearest_meet_and_the_range_widens_with_the_wait():
    ratings = [1500, 1590, 1600, 1850]
    assert [groups(ratings, 0), groups([1500, 1850], 9)] == [[[1590, 1600]], []]
    assert groups([1500, 1850], 10) == [[1500, 1850]]


async def test_workers_that_race_seat_everyone_once(cluster):
    people = await seeking(cluster, 9)
    for _ in range(2):
        await asyncio.gather(*(pairing.pair(cluster.worker()) for _ in range(3)))
    tables = Counter(seek.table for seek in await seeks_of(cluster, people))
    assert (tables.pop(None), list(tables.values())) == (1, [2] * 4)
    assert sorted([len((await cluster.wallet(person)).tables) for person in people]) == [0] + [1] * 8
    assert [(await cluster.state(table)).settings.rated for table in tables] == [True] * 4
    assert [len((await cluster.state(table)).settings.invited) for table in tables] == [2] * 4
    assert [(await cluster.state(table)).host for table in tables] == [None] * 4
    assert await cluster.in_transit() == 0


async def test_a_pairing_that_one_worker_began_is_finished_by_another(cluster):
    people, doomed = await seeking(cluster, 2), cluster.worker()
    for _ in range(20):
        befall(doomed, "wallet", lost_reply)
    with pytest.raises(Unavailable):
        await pairing.pair(doomed)
    assert await refusal(seeks.end(cluster.context, people[0].id)) == "already_paired"
    assert await refusal(seeks.begin(cluster.context, people[0], WISH, None)) == "already_paired"
    await pairing.pair(cluster.worker())
    first, second = await seeks_of(cluster, people)
    assert [(await cluster.wallet(person)).tables for person in people] == [[first.table]] * 2
    assert (second.table, (await cluster.wallet(people[0])).balance) == (first.table, GRANT - first.buy_in)


async def test_other_stakes_clocks_and_declared_bots_wait_apart(cluster):
    people = await seeking(cluster, 1)
    people += await seeking(cluster, 1, replace(WISH, stake=50), "Rich")
    people += await seeking(cluster, 1, replace(WISH, turn_ms=10_000), "Quick")
    people.append(replace(await cluster.player("Robot"), automated=True))
    await seeks.begin(cluster.context, people[-1], WISH, None)
    await pairing.pair(cluster.worker())
    assert await statuses(cluster, people) == ["waiting"] * 4


async def test_one_who_has_gone_is_forgotten(cluster):
    people = await seeking(cluster, 2)
    long_ago = await cluster.context.now() - seeks.GONE_AFTER_MS - 1000
    await store.note_seen(cluster.context, people[0].id, long_ago)
    await pairing.pair(cluster.worker())
    assert await statuses(cluster, people) == [None, "waiting"]


async def test_if_one_cannot_pay_the_other_waits_on_and_loses_nothing(cluster):
    people = await seeking(cluster, 2)
    await submit(cluster.context, await cluster.table(people[1]), people[1], Sit(GRANT))
    await pairing.pair(cluster.worker())
    assert await statuses(cluster, people) == ["waiting", "failed"]
    assert (await cluster.wallet(people[0])).balance == GRANT


async def test_bots_make_an_unrated_table(cluster):
    [person] = await seeking(cluster, 1)
    await seeks.take_bots(cluster.context, person.id)
    await pairing.pair(cluster.worker())
    table = await cluster.state((await seeks.renew(cluster.context, person.id)).table)
    assert (table.settings.rated, [bool(seat.bot) for seat in table.seats.values()]) == (False, [False, True])


# Teams


@pytest.fixture
def relay():
    with registered(dataclasses.replace(RELAY, stake_option="stake")):
        yield Wish("relay")


async def test_two_who_name_each_other_are_seated_as_a_team(cluster, relay):
    ann, bob, cat, dan = people = [await cluster.player(name) for name in ("Ann", "Bob", "Cat", "Dan")]
    for person, partner in (ann, bob.id), (cat, None), (dan, ann.id):
        await seeks.begin(cluster.context, person, replace(relay, partner=partner), None)
    await seeks.begin(cluster.context, bob, replace(relay, partner=ann.id), None)
    await pairing.pair(cluster.worker())
    [table] = {seek.table for seek in await seeks_of(cluster, people)}
    state = await cluster.state(table)
    teams = {frozenset(state.seats[seat].player for seat in team) for team in RELAY.teams(None, (0, 1, 2, 3))}
    assert teams == {frozenset((ann.id, bob.id)), frozenset((cat.id, dan.id))}


def test_a_seeker_waits_a_while_for_their_partner_and_strangers_get_even_teams():
    pool = [waiting(1500, partner="late"), *map(waiting, (1510, 1520, 1530))]
    assert list(grouping.groups(pool, 4, grouping.PARTNER_WAIT_MS - 1)) == []
    [group] = grouping.groups(pool, 4, grouping.PARTNER_WAIT_MS)
    assert [one.seek.rating for one in grouping.by_seat(group, ((0, 2), (1, 3)))] == [1500, 1510, 1530, 1520]


async def test_a_partner_must_be_another_player_in_a_game_of_teams(cluster, relay):
    ann, bob = await cluster.player("Ann"), await cluster.player("Bob")
    for wish in replace(relay, partner=ann.id), replace(WISH, partner=bob.id):
        assert await refusal(seeks.begin(cluster.context, ann, wish, None)) == "invalid_request"
    with pytest.raises(NotFound, match="partner's id"):
        await seeks.begin(cluster.context, ann, replace(relay, partner="Bob"), None)


async def test_only_those_who_still_wait_count_towards_the_limit(cluster, monkeypatch):
    monkeypatch.setattr(seeks, "MOST_SEEKS", 4)
    people = await seeking(cluster, 4)
    with pytest.raises(NoRoom):
        await seeking(cluster, 1, name="Q")
    await pairing.pair(cluster.worker())
    assert await statuses(cluster, people) == ["seated"] * 4
    assert await statuses(cluster, await seeking(cluster, 4, name="R")) == ["waiting"] * 4
