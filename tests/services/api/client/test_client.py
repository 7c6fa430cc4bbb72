"""The library at a real service."""

import asyncio
import json
import re
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from secrets import token_hex

import pytest
from croupier_client import AsyncClient, Bot, Client, HistoryChanged, Refused, Unreachable, transport
from croupier_client.entropy import Secrets

from events.redis.keys import Stream
from tests.client import Client as Caller
from tests.client import seated
from tests.end_to_end.play import GAME, SHORT, finish
from tests.faults.proxy import Proxy
from tests.processes import PATIENCE_S, Process, environment, eventually, free_port
from tests.tutorial import ROOT

README = (ROOT / "clients/python/README.md").read_text()
_, WALK_THROUGH, TOURNAMENT, FOLLOWER = re.findall(r"(?s)```python\n(.*?)```", README)


def last_move(view):
    return view["you"]["legal"][-1]


def test_the_readmes_walk_through_plays_a_game_and_keeps_its_receipt(anyone, monkeypatch, capsys):
    monkeypatch.setenv("CROUPIER_URL", anyone.url)
    exec(WALK_THROUGH.replace("Grace", token_hex(6)), {})
    assert re.fullmatch(r"\w+ 1\n", capsys.readouterr().out)


def test_the_readmes_bots_hold_a_tournament(anyone):
    script = TOURNAMENT.replace("Alan", token_hex(6)).replace("Joan", token_hex(6))
    printed = subprocess.check_output(
        [sys.executable, "-c", script], env=environment({"CROUPIER_URL": anyone.url}), timeout=PATIENCE_S
    )
    assert printed == b"finished 200\n"


def test_the_readmes_follower_prints_a_game(anyone, ann, bob, monkeypatch):
    class Printed(Exception):
        pass

    def stop_at_our_game(position, table_id, winners):
        if table_id == table:
            raise Printed

    monkeypatch.setenv("CROUPIER_URL", anyone.url)
    finish(table := seated(GAME, ann, bob, games=1), ann, bob)
    with pytest.raises(Printed):
        exec(FOLLOWER, {"print": stop_at_our_game})


@pytest.mark.anyio
async def test_two_are_paired_and_each_method_of_competing_reaches_its_route(anyone):
    async with AsyncClient(anyone.url) as ann, AsyncClient(anyone.url) as bob:
        player, _ = [(await client.register(token_hex(6)))["id"] for client in (ann, bob)]
        [table] = set(
            await asyncio.gather(*(one.quick_pair("vidrasso", turn_ms=120_000) for one in (ann, bob)))
        )
        await ann.stop_seeking()
        assert ((await ann.view(table))["rated"], await ann.ratings(player)) == (True, [])
        assert player not in [one["player"] async for one in ann.leaderboard("vidrasso")]
        cup = (await ann.create_tournament(game=GAME, format="knockout"))["id"]
        for client, command in (ann, "join"), (bob, "join"), (ann, "start"):
            await client.send_to_tournament(cup, command)
        assert [one["id"] for one in await bob.my_tournaments()] == [cup]
        assert cup in [one["id"] async for one in bob.tournaments("running")]
        assert player in (await bob.tournament_round(cup, 1))["matches"][0]["players"]
        assert (await bob.export_tournament(cup)).startswith(b'{"format":"croupier-tournament"')


def test_a_player_downloads_their_data_and_erases_their_account(anyone):
    with Client(anyone.url) as ann:
        name = ann.register(token_hex(6))["name"]
        assert ann.export_personal_data()["player"]["name"] == name
        ann.erase_account()
        ann.erase_account()  # as after a lost reply
    assert anyone.get("/v1/players", name=name)["items"] == []


def test_each_method_reaches_its_route(anyone, bob):
    with Client(anyone.url) as ann, Client(anyone.url) as phone:
        login = ann.register(token_hex(6), "correct horse")
        code, name = ann.set_password("battery staple", "correct horse"), ann.rename(token_hex(6))["name"]
        assert phone.recover(name, code, "a third one")["id"] == ann.sign_in(name, "a third one")["id"]
        assert phone.link_device()["token"] != phone.token
        phone.end_session()
        assert (len(ann.sessions()), ann.profile(login["id"])["former_names"]) == (2, [login["name"]])
        assert [ann.find_player(name), ann.find_player(token_hex(6))] == [*ann.players(name), None]
        table = ann.create_table(game=GAME, seats=2, turn_ms=None, games=1)["id"]
        assert table in [view["id"] for view in ann.lobby(GAME, joinable=True)]
        ann.send(table, {"type": "sit", "buy_in": 100})
        bob.send(table, "sit", buy_in=100)
        rude = bob.post(f"/v1/tables/{table}/chat", {"text": "rude"})["id"]
        for moderate in (ann.report, ann.delete_message):
            moderate(table, rude)
        ann.silence(table, bob.id)
        ann.mute(bob.id)
        assert [ann.say(table, "hello")] == ann.chat(table)
        assert next(ann.feed())["tables"] == [view["id"] for view in ann.my_tables()] == [table]
        finish(table, Caller(anyone.url, token=ann.token), bob)
        bob.wait_for(table, status="closed")
        assert (
            list(ann.results(table)) == list(ann.history(login["id"]))
            or not ann.view(table)["last_result"]["winners"]
        )
        [notice] = eventually(lambda: list(ann.notices()))
        ann.mark_read(notice["id"])
        assert list(ann.notices()) == [notice | {"table": table, "read": True}]
        assert list(ann.statement())[-1]["reason"] == ann.wallet_records()[1]["data"]["reason"] == "welcome"
        assert [json.loads(ann.export(table).splitlines()[1])["hash"]] == [next(ann.records(table))["hash"]]
        assert (
            ann.verification(table, 1)["ok"],
            ann.receipt(table).count("."),
            ann.story(table)["more"],
        ) == (True, 2, False)
        assert len(ann.read_deck("vswp", (ROOT / "examples/harbour.toml").read_bytes())) > len(ann.games())
        ann.mute(bob.id, False)
        made = ann.challenge(bob.name, game=GAME)
        assert ann.challenges() == [ann.read_challenge(made["id"])] == [made]
        assert ann.decline(made["id"])["status"] == "cancelled"
        for refused, code in (
            (ann.claim_grant, "not_empty"),
            (lambda: ann.judge(GAME, {}), "invalid_request"),
        ):
            with pytest.raises(Refused) as raised:
                refused()
            assert raised.value.code == code


@pytest.mark.anyio
async def test_a_bot_answers_challenges_and_plays_several_games_at_once(anyone, other_node, tmp_path):
    async def challenge(game):
        async with AsyncClient(other_node) as client:
            await client.register(token_hex(6))
            await client.challenge(
                name, game=game, options=SHORT[game], pause_ms=0, games=2, reveal_ms=20_000
            )
            async for feed in client.feed():
                if any(one["table"] or one["status"] == "declined" for one in feed["challenges"]):
                    break
            if table := feed["challenges"][0]["table"]:
                await Bot(client, last_move).play(table)
            return table

    async with asyncio.timeout(PATIENCE_S), AsyncClient(anyone.url, folder=tmp_path) as client:
        name = (await client.register(token_hex(6)))["name"]
        await client.declare_bot()
        bot = Bot(client, last_move, accept=lambda challenge: challenge["settings"]["game"] != "vidrasso")
        serving = asyncio.create_task(bot.serve())
        tables = await asyncio.gather(*map(challenge, SHORT))
        while len("".join(file.read_text() for file in tmp_path.glob("receipts/*")).split()) < 4:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        serving.cancel()
    assert [table is not None for table in tables] == [True, False, True]
    for table in filter(None, tables):
        deals = [record["data"] for record in anyone.records(table, "game_started")]
        assert [deal["revealed"] for deal in deals] == [[0, 1]] * 2
        assert [seat["automated"] for seat in anyone.view(table, at=deals[0]["seq"])["seats"]] == [
            False,
            True,
        ]
        assert anyone.get(f"/v1/tables/{table}/verification", game=2)["ok"]


@pytest.mark.slow
def test_the_example_keeps_its_account_and_plays_only_the_games_that_it_is_asked_to(anyone, ann, tmp_path):
    name, table = token_hex(6), ann.create(GAME, seats=2, pause_ms=0)
    env = {"CROUPIER_URL": anyone.url, "BOT_NAME": name, "XDG_DATA_HOME": tmp_path, "no_proxy": "*"}
    ann.send(table, "add_bot")
    command = [sys.executable, ROOT / "examples/bot.py"]
    subprocess.run([*command, table, "2"], env=environment(env), check=True, timeout=PATIENCE_S)
    assert (ann.view(table)["game_number"], len(ann.view(table)["seats"])) == (2, 1)
    [account] = tmp_path.glob("*/*/account.json")
    assert account.stat().st_mode & 0o077 == 0
    with Process(command, env) as waiting:
        made = ann.post("/v1/challenges", {"name": name, "settings": {"game": GAME}})
        assert made["opponent"]["bot"]
        eventually(lambda: ann.get(f"/v1/challenges/{made['id']}")["table"], "the bot to accept")
        second = subprocess.run(command, env=environment(env), capture_output=True, text=True, check=False)
        assert (waiting.interrupt(), "is running already" in second.stderr) == (0, True)


@pytest.mark.anyio
async def test_a_bot_leaves_where_its_strategy_fails_risks_little_and_sits_back_in(anyone, ann, bob, cat):
    robot = anyone.register()
    left_sitting_out = seated(GAME, robot, cat, seats=3)
    robot.send(left_sitting_out, "sit_out")
    offers = (ann, {"settings": {"game": "vidrasso"}}), (bob, {"settings": {"game": GAME}, "buy_in": 1001})
    made = [player.post("/v1/challenges", {"name": robot.name, **offer}) for player, offer in offers]

    def the_others_play():
        eventually(lambda: bob.get(f"/v1/challenges/{made[1]['id']}")["status"] == "declined")
        table = eventually(lambda: ann.get(f"/v1/challenges/{made[0]['id']}")["table"])
        while not (view := ann.wait_for(table, lambda view: view["last_result"] or view["you"]["legal"]))[
            "last_result"
        ]:
            ann.send(table, **view["you"]["legal"][0])
        cat.wait_for(left_sitting_out, lambda view: not view["seats"][0]["sitting_out"])
        return view["last_result"]["reason"]

    async with AsyncClient(anyone.url, robot.token) as client:
        serving = asyncio.create_task(Bot(client, lambda view: {"type": "ready"}).serve())
        assert (await asyncio.to_thread(the_others_play), serving.done()) == ("resigned", False)
        serving.cancel()


def test_a_declared_bot_stays_one(ann):
    assert ann.call("PATCH", "/v1/me", json={"bot": True}).json()["bot"]
    assert ann.request("PATCH", "/v1/me", json={"bot": False}).json()["code"] == "bot_for_good"


def test_a_history_that_changes_is_raised_while_watching_and_in_a_later_run(service, ann, bob, tmp_path):
    table = seated(GAME, ann, bob)
    stream = Stream.named(f"table:{table}")
    with service.redis.client() as redis, Client(ann.url, ann.token, folder=tmp_path) as client:
        backup = {key: redis.dump(key) for key in (stream.key, stream.idempotency_keys)}
        with client.table(table) as live:
            finish(table, ann, bob)
            live.wait_for(lambda view: view["status"] == "waiting")
            [signed] = live.receipts
            for key, value in backup.items():
                redis.restore(key, 0, value, replace=True)
            bob.view(table)
            with pytest.raises(HistoryChanged):
                live.wait_for(lambda view: False)
        bob.send(table, "sit_out")  # so that this history is no shorter
        finish(table, ann, bob)
        ann.wait_for(table, status="waiting")
        with pytest.raises(HistoryChanged) as raised, client.table(table):
            pass
    assert raised.value.receipts[0] == signed != raised.value.receipts[-1]


def test_an_update_that_does_not_follow_from_the_last_is_raised(ann, bob, monkeypatch):
    async def tampered(*arguments):
        frame = await transport.next_frame(*arguments)
        for record in frame.get("records", ()):
            record["at"] += 1
        return frame

    monkeypatch.setattr("croupier_client.table.next_frame", tampered)
    with (
        Client(ann.url, ann.token) as client,
        client.table(seated(GAME, ann, bob)) as live,
        pytest.raises(HistoryChanged),
    ):
        live.send({"type": "ready"})


def test_fields_values_and_frames_from_a_newer_server_are_passed_on(ann, bob, monkeypatch):
    async def newer(*arguments):
        if len(heard) == 1:
            return {"type": "weather"}
        frame = await transport.next_frame(*arguments)
        if "view" in frame:
            frame["view"] |= {"rematch": "vote", "felt": "blue"}
        return frame | {"region": "north"}

    heard = []
    monkeypatch.setattr("croupier_client.table.next_frame", newer)
    with Client(ann.url, ann.token) as client, client.table(seated(GAME, ann, bob), heard.append) as live:
        assert live.send({"type": "ready"})["region"] == "north"
        assert (heard[1], live.view["rematch"], live.view["felt"]) == ({"type": "weather"}, "vote", "blue")


async def test_a_player_in_a_timed_game_asks_a_silent_node_for_a_heartbeat_and_then_leaves_it(
    ann, bob, monkeypatch
):
    monkeypatch.setattr("croupier_client.table._SILENCE_IN_A_GAME_S", 0.5)
    monkeypatch.setattr(transport.next_frame, "__defaults__", (3600,))
    table = seated(GAME, ann, bob, turn_ms=600_000)
    with Proxy(int(ann.url.rpartition(":")[2])) as proxy:
        proxy.isolating = (ports := set()).add  # which isolates nobody yet
        async with (
            AsyncClient(f"http://127.0.0.1:{proxy.port}", ann.token) as client,
            client.table(table) as live,
        ):
            proxy.isolating = frozenset(ports).__contains__
            seq = bob.send(table, "ready")["seq"]
            async with asyncio.timeout(PATIENCE_S):
                while live.view["seq"] < seq:  # noqa: ASYNC110
                    await asyncio.sleep(0.05)
            assert proxy.held
            proxy.isolating = lambda port: False


def test_entropy_is_shown_for_one_lock_only():
    secrets = Secrets()
    commitment = secrets.commit()
    shown = [secrets.reveal(commitment, lock) for lock in ("one", "another", "one")]
    assert shown[0] == shown[2] != shown[1] is None


def test_it_waits_as_it_is_told_tries_the_next_node_and_repeats_its_key():
    class Busy(BaseHTTPRequestHandler):
        def do_POST(self):
            heard.append((time.monotonic(), self.headers["Idempotency-Key"]))
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(429 if len(heard) == 1 else 201)
            self.send_header("Retry-After", "1")
            self.end_headers()
            self.wfile.write(b'{"token": "at last"}')

    heard, dead = [], f"http://127.0.0.1:{free_port()}"
    with HTTPServer(("127.0.0.1", 0), Busy) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        with Client([dead, f"http://127.0.0.1:{server.server_port}"]) as client:
            assert client.register("Ann")["token"] == client.token == "at last"
        server.shutdown()
    (first_s, key), (second_s, same_key) = heard
    assert (second_s - first_s >= 1, key) == (True, same_key)
    with Client(dead, patience_s=0.1) as client, pytest.raises(Unreachable, match=dead):
        client.games()
