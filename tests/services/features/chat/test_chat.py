"""Chat and presence, on two nodes."""

import pytest

from events.redis.keys import Stream
from services.features.chat import chat_log
from tests.client import refused, seated
from tests.end_to_end.play import GAME, dealt, finish


def say(player, table, text, key=None):
    return player.post(f"/v1/tables/{table}/chat", {"text": text}, key)


def heard(viewer, table):
    return [message["text"] for message in viewer.get(f"/v1/tables/{table}/chat")["items"]]


def texts(socket):
    return [message["text"] for message in socket.receive("chat")["items"]]


def test_a_message_reaches_each_socket_that_asked_once_on_any_node(service, ann, bob):
    table = seated(GAME, ann, bob)
    say(ann, table, "before")
    with bob.via(service.apis[1].url).live(table, chat=True) as asked, bob.live(table) as plain:
        assert (texts(asked), asked.frames[-1]["reset"]) == (["before"], True)
        first = say(ann, table, " <b>good</b>\n luck ", key="one")
        again = say(ann, table, " <b>good</b>\n luck ", key="one")
        assert asked.receive("chat") == {"type": "chat", "items": [first], "deleted": [], "reset": False}
        plain.play("sit_out")
    assert first == again
    assert heard(bob, table) == ["before", "<b>good</b> luck"]
    assert {frame["type"] for frame in plain.frames} == {"update", "accepted"}
    assert "luck" not in str(ann.export(table)) + service.output


def test_players_hear_spectators_only_once_the_game_is_over(anyone, ann, bob, cat):
    table, *order = dealt(ann, bob)
    with ann.live(table, chat=True) as socket:
        assert texts(socket) == []
        say(cat, table, "Build again!")
        say(bob, table, "Hm")
        assert texts(socket) == heard(ann, table) == ["Hm"]
        assert heard(anyone, table) == heard(cat, table) == ["Build again!", "Hm"]
        finish(table, *order)
        assert texts(socket) == ["Build again!"]
    assert heard(ann, table) == ["Build again!", "Hm"]


def test_a_seat_taken_in_mid_game_is_still_a_spectators(ann, bob, cat):
    table = seated(GAME, ann, bob, seats=3)
    ann.send(table, "start")
    cat.send(table, "sit", buy_in=100)
    say(cat, table, "Build!")
    assert (heard(ann, table), heard(cat, table)) == ([], ["Build!"])


def test_a_muted_player_is_neither_heard_nor_able_to_challenge(service, ann, bob):
    table = seated(GAME, ann, bob)
    rude = say(bob, table, "rude")
    with ann.via(service.apis[1].url).live(table, chat=True) as socket:
        assert texts(socket) == ["rude"]
        bob.post("/v1/challenges", {"name": ann.name, "settings": {"game": GAME}})
        ann.put(f"/v1/me/muted/{bob.id}")
        assert [one["status"] for one in ann.get("/v1/challenges")["items"]] == ["declined"]
        assert socket.receive("chat")["deleted"] == [rude["id"]]
        assert (heard(ann, table), heard(bob, table), ann.get("/v1/me")["muted"]) == ([], ["rude"], [bob.id])
        with refused(403, "unwelcome"):
            bob.post("/v1/challenges", {"name": ann.name, "settings": {"game": GAME}})
        ann.delete(f"/v1/me/muted/{bob.id}")
        assert texts(socket) == ["rude"]


@pytest.mark.parametrize("moderator", ["ann", "operator"])
def test_the_host_and_the_operator_delete_and_silence(moderator, request, ann, bob, cat):
    moderator, table = request.getfixturevalue(moderator), seated(GAME, ann, bob)
    message = say(bob, table, "rude")["id"]
    path, silence = f"/v1/tables/{table}/chat/{message}", f"/v1/tables/{table}/silenced/{bob.id}"
    for attempt in (lambda: cat.delete(path), lambda: cat.put(silence), lambda: bob.delete(silence)):
        with refused(403, "not_host"):
            attempt()
    with cat.live(table, chat=True) as socket:
        assert texts(socket) == ["rude"]
        moderator.delete(path)
        assert socket.receive("chat")["deleted"] == [message]
    moderator.put(silence)
    with refused(403, "silenced"):
        say(bob, table, "ruder")
    moderator.delete(silence)
    bob.delete(f"/v1/tables/{table}/chat/{say(bob, table, 'sorry')['id']}")
    assert heard(ann, table) == []


def test_a_report_outlasts_its_message_and_the_operator_silences_everywhere(operator, ann, bob):
    def reports():
        return [one for one in operator.get("/v1/operator/reports")["items"] if one["table"] == table]

    table = seated(GAME, ann, bob)
    message = say(bob, table, "rude")
    for _ in range(2):
        ann.put(f"/v1/tables/{table}/chat/{message['id']}/report")
    bob.delete(f"/v1/tables/{table}/chat/{message['id']}")
    assert [(one["by"], one["message"]) for one in reports()] == [(ann.id, message)]
    with refused(403, "not_operator"):
        ann.put(f"/v1/operator/silenced/{bob.id}")
    operator.put(f"/v1/operator/silenced/{bob.id}")
    with refused(403, "silenced"):
        say(bob, bob.create(GAME), "at my own table")
    operator.delete(f"/v1/operator/reports/{message['id']}")
    assert (reports(), operator.get(f"/v1/players/{bob.id}")["silenced"]) == ([], True)


def test_chat_is_bounded_in_length_rate_count_and_age(service, operator, ann):
    table = ann.create(GAME)
    for text in ("", " \n", "x" * 501, "\x1b[2J", "a\u202eb", "\0"):
        with refused(422, "invalid_request"):
            say(ann, table, text)
    flood = [ann.request("POST", f"/v1/tables/{table}/chat", json={"text": "x"}) for _ in range(40)]
    assert {reply.status_code for reply in flood} == {201, 429}
    for number in range(chat_log.MOST_MESSAGES):
        say(operator, table, str(number))
    assert [text for text in heard(ann, table) if text != "x"] == list(
        map(str, range(chat_log.MOST_MESSAGES))
    )
    assert "x" in heard(ann, table)  # a spectator's, so it is counted apart
    say(operator, table, "one more")
    assert "0" not in heard(ann, table)
    key = chat_log.channel(Stream.named(f"table:{table}"))
    with service.redis.client() as redis:
        assert 0 < redis.pttl(key) <= chat_log.LASTS_MS
        redis.zincrby(key, -chat_log.LASTS_MS - 1000, redis.zrange(key, 0, 0)[0])
    assert ("1" in heard(ann, table), "2" in heard(ann, table)) == (False, True)


def test_presence_counts_people_on_every_node_whether_or_not_they_ask(service, anyone, ann, bob, cat):
    def sees(connected, watching):
        socket.until(
            "presence", lambda frame: (frame["connected"], frame["watching"]) == (connected, watching)
        )

    table, there = seated(GAME, ann, bob, seats=4), service.apis[1].url
    with bob.via(there).live(table), ann.live(table, presence=True) as socket:
        with anyone.via(there).live(table), cat.live(table), cat.via(there).live(table):
            sees([ann.id, bob.id], 2)
            cat.send(table, "sit", buy_in=100)
            sees([ann.id, bob.id, cat.id], 1)
        sees([ann.id, bob.id], 0)
