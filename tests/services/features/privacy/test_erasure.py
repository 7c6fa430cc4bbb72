"""After an erasure the name is nowhere, and everybody else's games and ISK are as they should be."""

import pytest
from redis import Redis

from engine.messages import OPERATOR, Lane, Order
from engine.table.commands import Close, Pause, Resume, Sit
from engine.table.hosting.registry import registered
from engine.table.values import VOIDED
from engine.tournament.commands import Start
from engine.wallet.events import ErasureFinished
from events.redis.connection import Unavailable
from events.redis.keys import parse
from events.store.archive import writer
from events.store.archive.objects import ObjectStore
from services.features.accounts import accounts, acts, moderators, name_claims, players
from services.features.accounts.confusables import skeletons
from services.features.backups import restoring, taking
from services.features.chat import chat
from services.features.matchmaking import seeks
from services.features.moderation import reports
from services.features.privacy import erasure
from services.features.tables.tables import submit
from services.features.tournaments import tournaments
from services.platform import orders
from services.platform.commit.tables import TABLES
from services.platform.commit.tournaments import TOURNAMENTS
from services.platform.commit.wallets import WALLETS
from tests.engine.race import RACE
from tests.processes import croupier
from tests.services.cluster import GRANT, Cluster, befall, lost_reply, lost_request
from tests.services.features.moderation.test_bans import cup_of
from tests.services.features.privacy.scenes import FIRST_NAME, NAME, PASSWORD, busy_member, sent
from tests.services.in_process import Routes
from tests.traces import Traces

TRACES = Traces(FIRST_NAME, NAME)


async def settle(cluster, player, *streams):
    """Does the work that an erasure leaves due."""
    for stream in (WALLETS.stream(player.id), *streams):
        for lane in Lane.CHORE, Lane.TRANSFER:
            await cluster.work(stream, lane)


async def replies_about(scene, routes):
    """What Bob, Cat and the operator are told, by path, wherever Zoë could appear."""
    zoe, table = scene.zoe.id, f"/v1/tables/{scene.table}"
    by_token = {
        scene.bobs_token: [
            *(table + part for part in ("", "/story", "/games", "/chat", "/export", "/export?game=1")),
            *(f"/v1/tables/{scene.watched}{part}" for part in ("", "/story", "/chat", "/export")),
            *(f"/v1/tournaments/{scene.cup}{part}" for part in ("", "/export")),
            *(f"/v1/players/{zoe}/{part}" for part in ("profile", "games", "ratings")),
            *(f"/v1/players/{scene.bob.id}/games{query}" for query in ("", "?format=csv")),
            *(f"/v1/me/{part}" for part in ("tables", "statement", "notices", "export")),
            *("/v1/tables", "/v1/tournaments", "/v1/players", "/v1/journal", "/v1/challenges"),
        ],
        scene.cats_token: ["/v1/me/notices", "/v1/me/export"],
        OPERATOR: [f"/v1/players/{zoe}", "/v1/operator/reports", "/v1/operator/acts"],
    }
    found = {}
    for token, paths in by_token.items():
        for path in paths:
            route, _, query = path.partition("?")
            options = ({} if token == OPERATOR else {"token": token}) | dict(
                [query.split("=")] if query else []
            )
            reply = await routes.request("GET", route, **options)
            assert reply.is_success, (path, reply.text)
            found[token, path] = reply.content
    return found


async def test_after_a_rename_the_old_name_shows_only_in_the_profile(cluster, routes):
    scene = await busy_member(cluster, routes)
    replies, old = await replies_about(scene, routes), Traces(FIRST_NAME)
    named = {path for (token, path), reply in replies.items() if token != OPERATOR and old.are_in(reply)}
    assert named == {f"/v1/players/{scene.zoe.id}/profile"}


async def test_the_name_is_in_no_reply_key_value_segment_export_or_later_backup(
    cluster, routes, redis, redis_url, folder, tmp_path
):
    await writer.attach(cluster.context.database, ObjectStore(folder.url))
    scene, backups = await busy_member(cluster, routes), tmp_path / "backups"
    zoe, table = scene.zoe, TABLES.stream(scene.table)
    earlier = await taking.take(cluster.node().database, backups)
    named = {
        path for (_, path), reply in (await replies_about(scene, routes)).items() if TRACES.are_in(reply)
    }
    assert {f"/v1/tables/{scene.table}/export", "/v1/players", "/v1/me/notices"} <= named
    assert TRACES.in_redis(redis)
    assert TRACES.are_in_backup(earlier.file)

    await sent(routes, "DELETE", "/v1/me", token=scene.token)
    assert TRACES.in_redis(redis) == []
    await cluster.finish_game(scene.table, [scene.bob])
    await settle(cluster, zoe, table, *map(TOURNAMENTS.stream, (scene.cup, scene.own_cup)))
    await cluster.journal()
    assert await cluster.notices(zoe) == []
    for node in routes, Routes(cluster):
        assert [
            key for key, reply in (await replies_about(scene, node)).items() if TRACES.are_in(reply)
        ] == []

    await orders.to_table(cluster.context, scene.table, Order(OPERATOR, Close()))
    await settle(cluster, zoe, table)
    await cluster.journal()
    await cluster.archive()
    assert folder.names(scene.table)
    assert folder.names(zoe.id)
    assert (TRACES.in_redis(redis), TRACES.in_archive(folder)) == ([], [])
    for place in backups, tmp_path / "afresh":
        assert not TRACES.are_in_backup((await taking.take(cluster.node().database, place)).file)

    (log := tmp_path / "table.jsonl").write_bytes(
        (await routes.request("GET", f"/v1/tables/{scene.table}/export")).content
    )
    for command in ("verify", log), ("ledger", "--redis-url", redis_url):
        finished = croupier(*command, env=folder.env)
        assert finished.returncode == 0, finished.stdout + finished.stderr
        assert not TRACES.are_in(finished.stdout)


@pytest.mark.parametrize("mishap", [lost_request, lost_reply])
async def test_a_worker_does_it_all_if_the_node_dies(cluster, routes, redis, mishap):
    scene, context = await busy_member(cluster, routes), cluster.context
    zoe, wallet = scene.zoe, WALLETS.stream(scene.zoe.id)
    await name_claims.add(context.database, zoe.id, skeletons("Left Behind"))
    await erasure.begin(context, zoe.id, by=zoe.id)
    assert await routes.refusal("GET", "/v1/me", token=scene.token) == (401, "unauthorized")
    befall(worker := cluster.worker(), "table", mishap)
    await cluster.work(wallet, Lane.CHORE, worker)
    assert await cluster.due_at(wallet, Lane.CHORE)
    await settle(cluster, zoe)
    await cluster.finish_game(scene.table, [scene.bob])
    await settle(cluster, zoe, TABLES.stream(scene.table), TOURNAMENTS.stream(scene.cup))

    assert await cluster.due_at(wallet, Lane.CHORE) is None
    assert Traces(FIRST_NAME, NAME, "Left Behind").in_redis(redis) == []
    assert (await cluster.wallet(zoe)).sittings == {}
    # A feature that stores a new document beside the wallet must have erasure delete it.
    families = {parse(key.decode()).family for key in redis.keys(f"*:wallet:{zoe.id}*")}
    assert families <= {"log", "receipts", "guesses"}
    assert await accounts.of(context, zoe.id).read() == accounts.Account()
    assert await seeks.renew(context, zoe.id) is None
    assert [(one.player, one.text) for one in await reports.read(context)] == [(zoe.id, "")]
    assert (await cluster.state(scene.watched)).book.dealer is None
    assert not await moderators.includes(context, zoe.id)
    challenge = await routes.get(f"/v1/challenges/{scene.challenge}", token=scene.bobs_token)
    assert (challenge["status"], (await cluster.state(scene.empty)).status) == ("cancelled", "closed")
    assert (await context.tournaments.read(scene.own_cup)).state.status == "cancelled"
    assert [one["text"] for one in (await routes.get(f"/v1/tables/{scene.table}/chat"))["items"]] == ["Hello"]
    sign_in = {"name": NAME, "password": PASSWORD}
    assert (await routes.refusal("POST", "/v1/sessions", sign_in, token=None))[0] == 401
    assert zoe.id not in [(await cluster.player(name)).id for name in (NAME, FIRST_NAME)]


async def test_a_game_under_way_is_left_and_never_voided(cluster, routes):
    table, (ann, bob) = await cluster.seated("Ann", "Bob")
    await sent(routes, "DELETE", f"/v1/players/{bob.id}")
    assert (await cluster.state(table)).departures == {1: "left"}
    await cluster.finish_game(table, [ann])
    await settle(cluster, bob, TABLES.stream(table))
    state = await cluster.state(table)
    assert state.last_result.reason != VOIDED
    assert ([seat.player for seat in state.people], (await cluster.wallet(bob)).tables) == ([ann.id], [])
    assert await cluster.in_transit() == 0


async def test_a_match_is_forfeited_and_the_tournament_pays_the_other_player(cluster, routes):
    ann, bob = await cluster.player("Ann"), await cluster.player("Bob")
    cup = TOURNAMENTS.stream(await cup_of(cluster, ann, ann, bob))
    await tournaments.submit(cluster.context, cup.id, ann, Start())
    await cluster.work(cup, Lane.CHORE)
    [pairing] = (await cluster.context.tournaments.read(cup.id)).state.tables
    await cluster.work(match := TABLES.stream(pairing.table), Lane.CHORE)
    await sent(routes, "DELETE", f"/v1/players/{bob.id}")
    await settle(cluster, bob, cup)
    await cluster.finish_game(pairing.table, [ann])
    await settle(cluster, bob, match, match, cup)
    assert [(await cluster.wallet(one)).balance for one in (ann, bob)] == [GRANT + 100, GRANT - 100]


async def test_a_paused_table_delays_the_leaving_and_not_the_deletion(cluster, routes, redis):
    table, (ann, zoe) = await cluster.seated("Ann", NAME)
    await orders.to_table(cluster.context, table, Order(OPERATOR, Pause()))
    await erasure.begin(cluster.context, zoe.id, by=zoe.id)
    await settle(cluster, zoe)
    assert TRACES.in_redis(redis) == []
    assert await cluster.due_at(WALLETS.stream(zoe.id), Lane.CHORE)
    await orders.to_table(cluster.context, table, Order(OPERATOR, Resume()))
    await settle(cluster, zoe)
    await cluster.finish_game(table, [ann])
    await settle(cluster, zoe, TABLES.stream(table))
    wallet = await cluster.wallet(zoe)
    assert (wallet.tables, wallet.is_erasure_pending) == ([], False)


async def test_a_buy_in_that_was_on_its_way_is_taken_back_out(cluster):
    ann, bob = await cluster.player("Ann"), await cluster.player("Bob")
    table, wallet = await cluster.table(ann), WALLETS.stream(bob.id)
    befall(node := cluster.node(), "table", lost_request)
    with pytest.raises(Unavailable):
        await submit(node, table, bob, Sit(100))
    await erasure.begin(cluster.context, bob.id, by=bob.id)
    await settle(cluster, bob, wallet, TABLES.stream(table))
    assert ((await cluster.state(table)).seats, (await cluster.wallet(bob)).balance) == ({}, GRANT)
    assert len(await cluster.events(wallet, ErasureFinished)) == 2


@pytest.fixture
def _race():
    with registered(RACE):
        yield


@pytest.mark.usefixtures("_race")
async def test_they_leave_the_leaderboard_and_search(cluster, routes):
    ann, bob = await cluster.player("Ann"), await cluster.player("Bob")
    for _ in range(5):
        await cluster.race(ann, bob)
    await cluster.journal()

    async def listed():
        lists = await routes.get("/v1/leaderboard", game="race"), await routes.get("/v1/players")
        return [[one["name"] for one in found["items"]] for found in lists]

    assert await listed() == [["Ann", "Bob"]] * 2
    await sent(routes, "DELETE", f"/v1/players/{ann.id}")
    assert await listed() == [["Bob"]] * 2
    profile = await routes.get(f"/v1/players/{ann.id}/profile")
    assert (profile["name"], profile["erased"]) == (f"Former player {ann.id[:6]}", True)


async def test_a_banned_player_can_export_and_erase_and_stays_banned(cluster, routes, redis):
    zoe, token = await players.register(cluster.context, NAME)
    terms = {"reason": f"{NAME} was rude", "until": await cluster.context.now() + 3_600_000}
    await sent(routes, "POST", f"/v1/players/{zoe.id}/ban", terms)
    assert (await routes.get("/v1/me/export", token=token))["ban_reason"] == terms["reason"]
    await sent(routes, "DELETE", "/v1/me", token=token)
    await settle(cluster, zoe)
    await cluster.notices(zoe)
    standing = await routes.get(f"/v1/players/{zoe.id}")
    assert (standing["banned"], standing["banned_until"]) == (True, terms["until"])
    assert await cluster.due_at(WALLETS.stream(zoe.id), Lane.CHORE) == terms["until"]
    assert TRACES.in_redis(redis) == []


async def test_erasing_is_no_way_back_through_the_invitation_of_a_banned_player(cluster):
    club = Routes(cluster, registration="invited")
    code = (await sent(club, "POST", "/v1/operator/invitations", {"uses": 5}))["code"]
    zoe = await sent(club, "POST", "/v1/players", {"name": NAME, "invitation": code}, token=None)
    await sent(club, "POST", f"/v1/players/{zoe['id']}/ban")
    assert (await club.get("/v1/me/export", token=zoe["token"]))["invited_by"] == OPERATOR
    await sent(club, "DELETE", "/v1/me", token=zoe["token"])
    await cluster.work(WALLETS.stream(zoe["id"]), Lane.CHORE)
    again = {"name": "Somebody Else", "invitation": code}
    assert await club.refusal("POST", "/v1/players", again, token=None) == (403, "invitation_invalid")


@pytest.mark.parametrize(
    ("reason", "kept"), [("Asked by email", "Asked by email"), (f"{NAME.upper()} asked", None)]
)
async def test_the_operators_act_is_recorded_once_with_a_reason_that_names_nobody(
    cluster, routes, reason, kept
):
    zoe = await cluster.player(NAME)
    for _ in range(2):
        await sent(routes, "DELETE", f"/v1/players/{zoe.id}", reason=reason)
    await settle(cluster, zoe)
    recorded = await acts.about(cluster.context, zoe.id)
    assert [(act.by, act.what, act.reason) for act in recorded] == [(OPERATOR, "erase", kept)]


async def test_only_the_operator_erases_another_and_an_erased_account_takes_nothing_new(cluster, routes):
    (ann, token), bob = await players.register(cluster.context, "Ann"), await cluster.player("Bob")
    await moderators.set_moderator(cluster.context, ann.id, True)
    path = f"/v1/players/{bob.id}"
    assert await routes.refusal("DELETE", path, token=token) == (403, "not_operator")
    assert await routes.refusal("DELETE", "/v1/players/0123456789abcdef") == (404, "not_found")
    assert await routes.refusal("DELETE", "/v1/me") == (401, "unauthorized")
    await sent(routes, "DELETE", path)
    assert await routes.refusal("POST", f"{path}/revoke") == (409, "player_erased")
    assert await routes.refusal("POST", f"{path}/grants", {"amount": 1}) == (409, "player_erased")


@pytest.mark.parametrize(("number", "is_later_damaged"), [(1, False), (2, False), (1, True)])
async def test_a_restore_repeats_the_erasures_that_the_folder_knows_of(
    cluster, routes, redis_url, tmp_path, number, is_later_damaged
):
    table, (zoe, bob) = await cluster.seated(NAME, "Bob")
    await chat.say(cluster.context, await cluster.state(table), zoe, f"I am {NAME}", None)
    await taking.take(cluster.node().database, backups := tmp_path / "backups")
    await sent(routes, "DELETE", f"/v1/players/{zoe.id}")
    later = await taking.take(cluster.node().database, backups)
    if is_later_damaged:
        later.file.path.write_bytes(b"junk")
    copy = Cluster(f"{redis_url}/1")
    try:
        await restoring.restore(
            copy.node().database, copy.context.settings, restoring.chosen(backups, number)
        )
        assert (await copy.name_of(zoe) == NAME) == is_later_damaged
        assert await copy.name_of(bob) == "Bob"
        await settle(copy, zoe)
        with Redis.from_url(f"{redis_url}/1") as client:
            assert bool(TRACES.in_redis(client)) == is_later_damaged
    finally:
        await copy.close()


async def test_reports_about_them_wait_without_words_and_only_staff_can_still_act(cluster, routes, redis):
    table, (zoe, _) = await cluster.seated(NAME, "Bob")
    cat, token = await players.register(cluster.context, "Cat")
    said = await chat.say(cluster.context, await cluster.state(table), zoe, f"I am {NAME}", None)
    for body in {"text": f"{NAME} is rude"}, {"table": table, "message": said.id}:
        await sent(routes, "POST", path := f"/v1/players/{zoe.id}/reports", body, token=token)
    await sent(routes, "DELETE", f"/v1/players/{zoe.id}")
    assert await routes.refusal("POST", path, token=token) == (409, "player_erased")
    [report] = (await routes.get("/v1/operator/reports"))["items"]
    assert (report["by"], report["player"], TRACES.in_redis(redis)) == (cat.id, zoe.id, [])
    await sent(routes, "PUT", f"/v1/operator/silenced/{zoe.id}")
    await sent(routes, "POST", f"/v1/players/{zoe.id}/ban")
    await settle(cluster, zoe)
    standing = await routes.get(f"/v1/players/{zoe.id}")
    assert (standing["silenced"], standing["banned"]) == (True, True)


async def test_a_moderators_reasons_stay_unless_they_name_the_moderator(cluster, routes):
    mo, bob = await cluster.player("Mo"), await cluster.player("Bob")
    for reason in "Mocks the newcomers", "He insulted me. MO":
        await acts.record(cluster.context, mo.id, "silence", player=bob.id, reason=reason)
    await sent(routes, "DELETE", f"/v1/players/{mo.id}")
    assert {act.reason for act in await acts.about(cluster.context, bob.id)} == {"Mocks the newcomers", None}


async def test_the_name_goes_before_the_seat_is_left(cluster, routes, monkeypatch):
    (_, (zoe, _)), names = await cluster.seated(NAME, "Bob"), []

    async def leave_everything(*_):
        names.append(await cluster.name_of(zoe))

    monkeypatch.setattr(erasure.leaving, "leave_everything", leave_everything)
    await sent(routes, "DELETE", f"/v1/players/{zoe.id}")
    assert names == [f"Former player {zoe.id[:6]}"]
