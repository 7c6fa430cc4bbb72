"""Passwords, sessions and recovery codes, on two nodes."""

import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from secrets import token_hex
from unittest.mock import AsyncMock

import httpx
import pytest
from anyio import to_process
from websockets.exceptions import ConnectionClosed

from events.redis.keys import Stream
from services.api import app
from services.features.accounts import guesses, passwords
from tests.client import Client, refused, seated
from tests.end_to_end.play import GAME, dealt, finish

PASSWORD, OTHER = "correct horse", "battery staple"


def as_client(anyone, login):
    return Client(anyone.url, login["id"], login["name"], login["token"])


def sign_in(anyone, name, password=PASSWORD, address="192.0.2.1"):
    headers = {"X-Forwarded-For": address, "User-Agent": "A phone"}
    reply = anyone.call("POST", "/v1/sessions", json={"name": name, "password": password}, headers=headers)
    return as_client(anyone, reply.json())


def recover(anyone, name, code, password=OTHER, key=None):
    return anyone.post(
        "/v1/sessions/recovery", {"name": name, "recovery_code": code, "password": password}, key
    )


def protect(player, password=PASSWORD, current=None):
    return player.put("/v1/me/password", {"password": password, "current": current})["recovery_code"]


def is_shut_out(player):
    return player.request("GET", "/v1/me").status_code == 401


def test_a_guest_takes_a_name_and_a_password_and_keeps_everything(service, anyone, ann, bob):
    table, *order = dealt(ann, bob)
    finish(table, *order)
    with refused(401, "unauthorized"):
        sign_in(anyone, ann.name)
    name = f"Ann {token_hex(4)}"
    assert ann.call("PATCH", "/v1/me", json={"name": name}).json()["id"] == ann.id
    protect(ann)
    phone = sign_in(anyone.via(service.apis[1].url), name.upper())
    assert (phone.id, phone.name, phone.get("/v1/me")["has_password"]) == (ann.id, name, True)
    assert phone.get("/v1/me") == ann.get("/v1/me")
    assert phone.view(table)["you"]["seat"] == 0
    [game] = phone.items(f"/v1/players/{ann.id}/games")
    assert game["players"][0]["name"] == name


def test_a_password_is_the_same_however_its_accents_were_typed(anyone):
    login = anyone.post("/v1/players", {"name": token_hex(6), "password": "cr\u00e8me br\u00fbl\u00e9e"})
    assert sign_in(anyone, login["name"], "cre\u0300me bru\u0302le\u0301e").id == login["id"]


async def test_a_password_of_the_wrong_length_is_refused_before_any_costly_work(cluster, monkeypatch):
    """Passwords are judged, hashed and compared in a child process, so the cost is its number of jobs."""
    run_in_child = AsyncMock(wraps=to_process.run_sync)
    monkeypatch.setattr(to_process, "run_sync", run_in_child)
    transport = httpx.ASGITransport(app.create(cluster.node()))
    async with httpx.AsyncClient(transport=transport, base_url="http://here") as http:
        ann = (await http.post("/v1/players", json={"name": "Ann", "password": PASSWORD})).json()
        run_in_child.assert_called()
        run_in_child.reset_mock()
        login = {"Authorization": f"Bearer {ann['token']}"}
        for password in ("", "7 short", "x" * 257):
            for method, path, rest in (
                ("POST", "/v1/players", {"name": "Bob"}),
                ("PUT", "/v1/me/password", {"current": PASSWORD}),
                ("POST", "/v1/sessions/recovery", {"name": "Ann", "recovery_code": ann["recovery_code"]}),
            ):
                reply = await http.request(method, path, json={"password": password, **rest}, headers=login)
                assert (reply.status_code, reply.json()["code"]) == (422, "invalid_request")
        run_in_child.assert_not_called()
        assert (await http.post("/v1/players", json={"name": "Bob"})).status_code == 201


def test_a_change_of_password_needs_the_current_one_and_ends_the_other_sessions(anyone, ann):
    first_code = protect(ann)
    phone = sign_in(anyone, ann.name)
    for current in (None, "a wrong guess"):
        with refused(403, "wrong_password"):
            protect(phone, OTHER, current)
    assert not is_shut_out(ann)
    for _ in ("once", "and again, after a lost reply"):
        protect(phone, OTHER, PASSWORD)
    assert (is_shut_out(ann), is_shut_out(phone)) == (True, False)
    with refused(401, "unauthorized"):
        sign_in(anyone, ann.name)
    with refused(401, "unauthorized"):
        recover(anyone, ann.name, first_code)
    assert sign_in(anyone, ann.name, OTHER).id == ann.id


def test_a_guessable_password_is_refused_wherever_one_is_set_and_spends_no_name_or_code(anyone, ann):
    code, name = protect(ann), f"Newcomer {token_hex(6)}"
    for password in ("password", name):
        with refused(422, "weak_password"):
            anyone.post("/v1/players", {"name": name, "password": password})
    for password in ("password", ann.name):
        with refused(422, "weak_password"):
            protect(ann, password, PASSWORD)
        with refused(422, "weak_password"):
            recover(anyone, ann.name, code, password)
    assert (anyone.register(name).name, recover(anyone, ann.name, code)["id"]) == (name, ann.id)


def test_a_common_password_from_before_still_signs_in(service, anyone, ann):
    with service.redis.client() as redis:
        key = Stream.named(f"wallet:{ann.id}").beside("account").text
        redis.set(key, json.dumps({"password_hash": passwords.hashed("password")}))
    assert sign_in(anyone, ann.name, "password").id == ann.id


def test_a_change_to_the_same_password_is_refused_and_only_a_true_repeat_is_let_through(anyone, ann):
    protect(ann)
    code = protect(ann)  # again, after a lost reply
    phone = sign_in(anyone, ann.name)
    for player in (ann, phone):
        with refused(422, "same_password"):
            protect(player, PASSWORD, PASSWORD)
        with refused(403, "wrong_password"):
            protect(player, PASSWORD, "a wrong guess")
    with refused(403, "wrong_password"):
        protect(phone)
    assert recover(anyone, ann.name, code)["id"] == ann.id


def test_a_recovery_is_repeated_only_with_its_code_password_and_key(anyone, ann):
    code = protect(ann)
    lost = recover(anyone, ann.name, code, OTHER, "one")
    for wrong in (("AAAA", OTHER, "one"), (code, PASSWORD, "one"), (code, OTHER, "two"), (code, OTHER, None)):
        with refused(401, "unauthorized"):
            recover(anyone, ann.name, *wrong)
    again = recover(anyone, ann.name, code, OTHER, "one")
    assert [is_shut_out(as_client(anyone, login)) for login in (lost, again)] == [True, False]
    assert recover(anyone, ann.name, again["recovery_code"], PASSWORD)["id"] == ann.id
    with refused(401, "unauthorized"):
        recover(anyone, ann.name, code, OTHER, "one")


def test_a_recovery_code_works_once_however_it_is_typed(anyone, ann, bob):
    code = protect(ann)
    for name, typed in ((bob.name, code), (bob.name, ""), (ann.name, "AAAA"), (token_hex(6), code)):
        with refused(401, "unauthorized"):
            recover(anyone, name, typed)

    def race(password):
        body = {
            "name": ann.name,
            "recovery_code": f" {code.lower().replace('-', ' ')}\n",
            "password": password,
        }
        return anyone.request("POST", "/v1/sessions/recovery", json=body)

    with ThreadPoolExecutor() as threads:
        replies = sorted(threads.map(race, (OTHER, OTHER)), key=lambda reply: reply.status_code)
    assert [reply.status_code for reply in replies] == [201, 401]
    assert (is_shut_out(ann), is_shut_out(as_client(anyone, replies[0].json()))) == (True, False)
    assert recover(anyone, ann.name, replies[0].json()["recovery_code"])["id"] == ann.id


@pytest.mark.parametrize("ended", [0, 1], ids=["the first token", "a later one"])
def test_ending_a_session_closes_its_sockets_on_every_node_and_no_others(ended, service, anyone, ann):
    protect(ann)
    both, table = [ann, sign_in(anyone, ann.name)], seated(GAME, ann, seats=2)
    victim, keeper = both[ended].via(service.apis[1].url), both[1 - ended]
    listed = keeper.get("/v1/sessions")["items"]
    assert [(one["device"], one["current"]) for one in listed] == [("", bool(ended)), ("A phone", not ended)]
    with victim.live(table) as at_table, victim.feed() as feed, keeper.live(table) as kept:
        feed.receive("feed")
        keeper.delete(f"/v1/sessions/{listed[ended]['id']}")
        for socket in (at_table, feed):
            with refused(401, "unauthorized"):
                socket.receive("update")
            with pytest.raises(ConnectionClosed, match="1008"):
                socket.receive("update")
        kept.play("sit_out")
    assert [one["id"] for one in keeper.get("/v1/sessions")["items"]] == [listed[1 - ended]["id"]]
    with refused(404, "not_found"):
        keeper.delete(f"/v1/sessions/{listed[ended]['id']}")


def test_nobody_can_end_anothers_session(anyone, ann, bob):
    phone = as_client(anyone, ann.post("/v1/sessions/link", b""))
    first, linked = ann.get("/v1/sessions")["items"]
    for session in (first, linked):
        with refused(404, "not_found"):
            bob.delete(f"/v1/sessions/{session['id']}")
    assert ann.get("/v1/sessions")["items"] == [first, linked]
    assert (is_shut_out(ann), is_shut_out(phone), is_shut_out(bob)) == (False, False, False)


def test_a_wrong_or_ended_token_is_refused_on_every_route_and_socket(anyone, ann, bob):
    protect(ann)
    phone, table = sign_in(anyone, ann.name), seated(GAME, ann, seats=2)
    for player in (ann, phone):
        player.delete("/v1/sessions/current")
    tokens = ann.token, phone.token, f"{ann.id}.{bob.token.partition('.')[2]}", f"{ann.id}.ended", PASSWORD
    routes = [
        (method, re.sub(r"\{\w+\}", table, path).replace("/search", f"/search?prefix={table}"))
        for path, operations in anyone.contract.document["paths"].items()
        for method, operation in operations.items()
        if "security" in operation
    ]
    assert len(routes) > 40
    for caller in (Client(anyone.url, token=token) for token in tokens):
        assert [route for route in routes if caller.request(*route).status_code != 401] == []
        with refused(401, "unauthorized"), caller.live(table):
            pass
        with refused(401, "unauthorized"), caller.feed() as feed:
            feed.receive("feed")


def test_the_operator_can_give_back_an_account_whose_thief_set_a_password(anyone, operator, ann):
    code = protect(ann)
    thief = sign_in(anyone, ann.name)
    owner = as_client(anyone, operator.post(f"/v1/players/{ann.id}/revoke", b""))
    assert (is_shut_out(ann), is_shut_out(thief)) == (True, True)
    for attempt in (lambda: sign_in(anyone, ann.name), lambda: recover(anyone, ann.name, code)):
        with refused(401, "unauthorized"):
            attempt()
    protect(owner, OTHER)
    operator.post(f"/v1/players/{ann.id}/ban", b"")
    with refused(403, "banned"):
        sign_in(anyone, ann.name, OTHER)


def test_a_token_that_is_revoked_in_mid_request_sets_no_password(operator, ann):
    def slowly():
        yield b'{"password": '
        time.sleep(0.1)  # by when its token has been checked
        operator.post(f"/v1/players/{ann.id}/revoke", b"")
        yield b'"the thief\'s own"}'

    assert ann.request("PUT", "/v1/me/password", content=slowly()).status_code == 401


def test_a_linked_device_has_a_session_of_its_own_and_the_same_idempotency_keys(anyone, ann):
    phone = as_client(anyone, ann.post("/v1/sessions/link", b""))
    table = phone.post("/v1/tables", {"game": GAME}, key="one")["id"]
    ann.delete("/v1/sessions/current")
    assert phone.post("/v1/tables", {"game": GAME}, key="one")["id"] == table


def test_a_guesser_is_slowed_on_all_nodes_and_the_owner_is_not(service, anyone, ann):
    protect(ann)
    nodes = [anyone.via(api.url) for api in service.apis]
    for guess in range(guesses.GUESSES_AT_ONCE):
        with refused(401, "unauthorized"):
            sign_in(nodes[guess % 2], ann.name, f"guess {guess}", "192.0.2.66")
    wallet = Stream.named(f"wallet:{ann.id}")
    with service.redis.client() as redis:  # as if many addresses had guessed, and no time had passed
        redis.pexpire(f"{wallet.beside('guesses').text}:192.0.2.66", 100_000)
        redis.set(wallet.beside("guesses").text, 10_000)
    with refused(429, "rate_limited"):
        sign_in(anyone, ann.name, PASSWORD, "192.0.2.66")
    for status, code in ((401, "unauthorized"), (401, "unauthorized"), (429, "rate_limited")):
        with refused(status, code):
            sign_in(anyone, ann.name, "a guess", "192.0.2.67")
    assert sign_in(anyone, ann.name).id == ann.id


@pytest.mark.parametrize("password", [None, PASSWORD])
def test_a_sign_up_is_repeated_by_its_long_key(service, anyone, password):
    body, key = {"name": token_hex(6), "password": password}, token_hex(8)
    with ThreadPoolExecutor() as threads:
        logins = list(
            threads.map(lambda api: anyone.via(api.url).post("/v1/players", body, key), service.apis)
        )
    logins.append(anyone.post("/v1/players", body, key))
    assert len({login["token"] for login in logins}) == 3
    assert [as_client(anyone, login).balance for login in logins] == [10_000] * 3
    for other_key in (None, token_hex(8)):
        with refused(409, "name_taken"):
            anyone.post("/v1/players", body, other_key)
    if password:
        with refused(409, "name_taken"):
            anyone.post("/v1/players", body | {"password": OTHER}, key)
        assert recover(anyone, body["name"], logins[-1]["recovery_code"])["id"] == logins[0]["id"]


def test_a_key_gives_no_way_into_an_account_if_it_is_short_late_or_ended(anyone, ann):
    for _ in range(2):
        with refused(409, "name_taken"):
            anyone.post("/v1/players", {"name": ann.name}, "k" * 16)
    for key, signs_out in (("k" * 15, False), ("k" * 16, True)):
        player = as_client(anyone, anyone.post("/v1/players", {"name": token_hex(6)}, key))
        if signs_out:
            player.delete("/v1/sessions/current")
        with refused(409, "name_taken"):
            anyone.post("/v1/players", {"name": player.name}, key)


def test_no_credential_is_in_a_log_line_an_export_or_redis(service, anyone, bob):
    key = token_hex(16)
    first = anyone.post("/v1/players", {"name": token_hex(6), "password": PASSWORD}, key)
    second = recover(anyone, first["name"], first["recovery_code"])
    ann = sign_in(anyone, first["name"], OTHER)
    table, *order = dealt(ann, bob)
    finish(table, *order)
    codes = [login["recovery_code"] for login in (first, second)]
    secrets = [PASSWORD, OTHER, key, *codes, *(code.replace("-", "") for code in codes)]
    secrets += [token.partition(".")[2] for token in (first["token"], second["token"], ann.token)]
    with service.redis.client() as redis:
        keys = [key for key in redis.scan_iter(count=1000) if b":sign-up:" in key or ann.id.encode() in key]
        documents = str([(key, redis.get(key)) for key in keys if redis.type(key) == b"string"])
        archivable = str(
            [redis.xrange(Stream.named(name).key) for name in (f"wallet:{ann.id}", f"table:{table}")]
        )
    public = service.output + json.dumps(
        [ann.export(table), ann.get("/v1/me/events"), ann.get("/v1/sessions")]
    )
    assert [secret for secret in secrets if secret in documents + archivable + public] == []
    assert "$argon2id$" in documents
    assert "argon2" not in archivable + public
