"""A ban is finished by a worker, and costs nobody else anything."""

import pytest

from engine.messages import OPERATOR, Lane, Order
from engine.table.commands import Sit
from engine.tournament.commands import Join, Start
from engine.tournament.settings import Terms
from engine.wallet import decide
from engine.wallet.commands import Ban
from engine.wallet.events import BanEnforced
from services.features.accounts import accounts, adoption, players
from services.features.matchmaking import challenges, seeks
from services.features.matchmaking.challenges import ChallengeOffer, ChallengeSettings
from services.features.moderation import operator
from services.features.tables.tables import submit
from services.features.tournaments import tournaments
from services.platform.commit.tables import TABLES
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.commit.wallets import WALLETS
from services.platform.formats import moments
from tests.services.cluster import GRANT, befall, lost_reply, lost_request
from tests.services.in_process import Routes


async def ban(cluster, player):
    await operator.ban(cluster.context, player.id)
    return WALLETS.stream(player.id)


async def cup_of(cluster, host, *people):
    terms = Terms("videtwolle", "knockout", entry_fee=100, pause_ms=0)
    cup = (await tournaments.create(cluster.context, host, terms, None)).state.id
    for person in people:
        await tournaments.submit(cluster.context, cup, person, Join())
    return cup


@pytest.mark.parametrize("mishap", [None, lost_request, lost_reply])
async def test_their_game_is_voided_and_their_seat_seek_and_challenges_go(cluster, mishap):
    table, (ann, bob) = await cluster.seated("Ann", "Bob")
    context, cat = cluster.context, await cluster.player("Cat")
    await seeks.begin(context, bob, seeks.Wish("videtwolle"), None)
    offers = ((bob, "Cat"), (ann, "Bob"))
    sent = [
        await challenges.create(context, by, ChallengeOffer(to, ChallengeSettings("vswp")), None, None)
        for by, to in offers
    ]
    wallet = await ban(cluster, bob)
    if mishap:
        befall(worker := cluster.worker(), "table", mishap)
        await cluster.work(wallet, Lane.CHORE, worker)
        assert await cluster.due_at(wallet, Lane.CHORE)
    await cluster.work(wallet, Lane.CHORE)
    await cluster.work(TABLES.stream(table), Lane.CHORE)

    state, banned = await cluster.state(table), await cluster.wallet(bob)
    assert (state.last_result.reason, [seat.player for seat in state.seats.values()]) == ("voided", [ann.id])
    assert (banned.balance, banned.tables, await seeks.renew(context, bob.id)) == (GRANT, [], None)
    assert state.seats[0].stack + (await cluster.wallet(ann)).balance == GRANT
    statuses = [
        (await challenges.read(context, by.id, one.id)).status
        for by, one in zip((cat, ann), sent, strict=True)
    ]
    assert (statuses, await cluster.due_at(wallet, Lane.CHORE)) == (["cancelled", "declined"], None)


async def test_a_seat_that_they_take_as_the_ban_comes_goes_too(cluster):
    ann, bob = await cluster.player("Ann"), await cluster.player("Bob")
    table, wallet = await cluster.table(ann), await ban(cluster, bob)
    await cluster.work(wallet, Lane.CHORE)
    await submit(cluster.context, table, bob, Sit(100))  # which had been admitted before the ban
    assert await cluster.due_at(wallet, Lane.CHORE)
    await cluster.work(wallet, Lane.CHORE)
    assert ((await cluster.state(table)).seats, len(await cluster.events(wallet, BanEnforced))) == ({}, 2)


async def test_they_are_out_of_their_match_and_a_tournament_that_waited_for_them_is_called_off(cluster):
    ann, bob = await cluster.player("Ann"), await cluster.player("Bob")
    running, hosted = await cup_of(cluster, ann, ann, bob), await cup_of(cluster, bob, ann)
    await tournaments.submit(cluster.context, running, ann, Start())
    await cluster.work(TOURNAMENTS.stream(running), Lane.CHORE)
    [pairing] = (await cluster.context.tournaments.read(running)).state.tables
    await cluster.work(match := TABLES.stream(pairing.table), Lane.CHORE)
    await cluster.work(await ban(cluster, bob), Lane.CHORE)
    await cluster.work(TOURNAMENTS.stream(running), Lane.CHORE)
    await cluster.finish_game(pairing.table, [ann])
    for lane in Lane.CHORE, Lane.CHORE, Lane.TRANSFER:
        await cluster.work(match, lane)
    for cup in running, hosted:
        await cluster.work(TOURNAMENTS.stream(cup), Lane.TRANSFER)
    assert [(await cluster.wallet(one)).balance for one in (ann, bob)] == [GRANT + 100, GRANT - 100]
    assert (await cluster.state(pairing.table)).status == "closed"


async def test_its_subject_is_shown_the_reason_and_the_end_which_no_log_has(cluster):
    (ann, token), routes = await players.register(cluster.context, "Ann"), Routes(cluster)
    terms = {"reason": " Rude\nto Bob ", "until": "2999-01-03T18:30Z"}
    banned = await routes.post(f"/v1/players/{ann.id}/ban", terms)
    assert (banned["ban_reason"], banned["banned_until"]) == ("Rude to Bob", moments.parse(terms["until"]))
    token = (await routes.post(f"/v1/players/{ann.id}/revoke", None))["token"]
    refused, [notice] = await routes.request("GET", "/v1/me", token=token), await cluster.notices(ann)
    for text in refused.json()["detail"], notice.text:
        assert "until 3 January 2999, 18:30 UTC" in text
        assert text.endswith("The reason: “Rude to Bob”")
    assert "Rude" not in str(await cluster.events(WALLETS.stream(ann.id)))


async def test_a_worker_ends_it_when_its_time_is_up(cluster):
    ann, token = await players.register(cluster.context, "Ann")
    wallet, routes = WALLETS.stream(ann.id), Routes(cluster)
    banned = await cluster.context.wallets.commit(
        ann.id, lambda state, time: decide(state, Order(OPERATOR, Ban(time.now + 1)), time.now)
    )
    await operator.note_ban(cluster.context, ann.id, "Spam")
    await cluster.wait_until(wallet, banned.after.state.banned_until)
    await cluster.work(wallet, Lane.CHORE)
    assert (await accounts.of(cluster.context, ann.id).read()).ban_reason == ""
    assert (await cluster.notices(ann))[-1].text == "Your ban has ended."
    assert (await routes.get("/v1/me", token=token))["name"] == "Ann"
    assert await cluster.due_at(wallet, Lane.CHORE) is None


async def test_a_second_ban_replaces_the_reason_and_the_end(cluster):
    ann, routes = await cluster.player("Ann"), Routes(cluster)
    wallet, path = WALLETS.stream(ann.id), f"/v1/players/{ann.id}/ban"
    until = await cluster.now(wallet) + 3_600_000
    for terms in {"reason": "Spam", "until": until}, {}:
        banned = await routes.post(path, terms)
        assert await cluster.due_at(wallet, Lane.CHORE) < until  # they are taken out of their games first
        await cluster.work(wallet, Lane.CHORE)
        assert (banned["banned"], banned["ban_reason"]) == (True, terms.get("reason"))
        assert banned["banned_until"] == await cluster.due_at(wallet, Lane.CHORE) == terms.get("until")
    assert [one.kind for one in await cluster.notices(ann)] == ["banned", "banned"]


async def test_bad_terms_change_nothing(cluster):
    ann, routes = await cluster.player("Ann"), Routes(cluster)
    path = f"/v1/players/{ann.id}/ban"
    before = await routes.post(path, {"reason": "Spam"})
    ends = 0, -1, 4_000_000_000, "2001-01-01", "soon", 2**53 - 1, 1.5
    for terms in *({"until": end} for end in ends), {"reason": "x" * 501}, {"days": 1}:
        assert await routes.refusal("POST", path, terms) == (422, "invalid_request"), terms
    assert await routes.get(f"/v1/players/{ann.id}") == before


async def test_a_ban_that_an_earlier_release_logged_has_no_reason_and_no_end(cluster):
    ann, token = await players.register(cluster.context, "Ann")
    await cluster.forge(wallet := WALLETS.stream(ann.id), "player_banned", {})
    await cluster.work(wallet, Lane.CHORE)
    refused = (await Routes(cluster).request("GET", "/v1/me", token=token)).json()
    assert refused["detail"] == "You are banned from this service. Your ISK is kept for you."


async def test_the_upgrade_lists_the_bans_of_an_earlier_release(cluster):
    ann, _ = await cluster.player("Ann"), await cluster.player("Bob")
    await cluster.forge(WALLETS.stream(ann.id), "player_banned", {})
    await adoption.run(cluster.node())
    assert (await Routes(cluster).get("/v1/operator/headcount"))["banned"] == 1
