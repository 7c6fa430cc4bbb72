"""The client itself checks that every update follows the last, with no gap or repeat."""

import pytest
from websockets.exceptions import ConnectionClosed

from tests.client import Client, all_live, refused, seated
from tests.end_to_end.play import GAME, build, dealt, finish, play_games


@pytest.fixture(scope="module", autouse=True)
def quiet_socket(service):
    """Opened before the first test, so that the last has less of a wait for its heartbeat."""
    host = Client(service.api.url).register()
    with host.live(host.create(GAME)) as socket:
        yield socket


def close_code(socket):
    with pytest.raises(ConnectionClosed) as closed:
        socket.receive("update")
    return closed.value.rcvd.code


def test_with_no_after_a_socket_starts_from_now(anyone, ann, bob):
    table, lead, _ = dealt(ann, bob)
    for viewer in (anyone, lead):
        with viewer.live(table) as socket:
            assert socket.records == []
            assert socket.view | {"now": 0} == viewer.view(table) | {"now": 0}


def test_each_viewer_is_pushed_what_they_would_be_given_over_http(anyone, ann, bob, other_node):
    table, lead, second = dealt(ann, bob)
    viewers = [anyone, lead, second, anyone.via(other_node), lead.via(other_node)]
    start = anyone.view(table)["seq"]
    with all_live(table, viewers) as sockets:
        seq = build(lead, table)["seq"]
        for viewer, socket in zip(viewers, sockets, strict=True):
            assert socket.reach(seq) | {"now": 0} == viewer.view(table) | {"now": 0}
            assert socket.records == viewer.records(table)[start:]


def test_a_mover_who_is_up_to_date_has_the_update_before_it_is_accepted(ann, bob):
    table, lead, _ = dealt(ann, bob)
    with lead.live(table) as socket:
        socket.send("build", id="mine")
        assert socket.receive("accepted")["hash"] == socket.view["hash"]


def test_a_workers_commit_is_pushed(anyone, ann, bob):
    table, *players = dealt(ann, bob)
    with anyone.live(table) as socket:
        finish(table, *players)
        socket.wait_for(status="waiting")
    assert socket.records[-1]["type"] == "game_settled"


def test_a_socket_resumes_after_any_record(ann, bob):
    table = seated(GAME, ann, bob)
    whole = ann.records(table)
    for after, digest in enumerate(["0" * 64, *(record["hash"] for record in whole)]):
        with ann.live(table, after=after, hash=digest) as socket:
            assert socket.records == whole[after:]


def test_a_long_backlog_comes_in_pages_while_play_goes_on(anyone, ann, bob):
    table, lead, second = dealt(ann, bob, pause_ms=0, options={"build_cap": 100})
    for _ in range(25):
        build(lead, table)
        build(second, table)
    with anyone.live(table, after=0) as socket:
        play_games(1, table, lead, second)
        header, whole = anyone.export(table)
        socket.reach(header["head"]["seq"])
    assert (socket.frames[0]["more"], socket.frames[-1]["more"]) == (True, False)
    assert [record["hash"] for record in socket.records] == [record["hash"] for record in whole]


def test_a_command_with_an_id_is_accepted_with_a_receipt_and_applied_once(ann, bob):
    table, lead, _ = dealt(ann, bob)
    with lead.live(table) as socket:
        accepted = socket.play("build", id="b")
        assert socket.play("build", id="b") == accepted
    view = lead.send(table, "build", id="b")
    assert accepted == {"type": "accepted", "id": "b", "seq": view["seq"], "hash": view["hash"]}
    assert lead.view(table)["escrow"] == 30


def test_commands_are_obeyed_in_order_and_those_without_an_id_get_only_an_update(ann):
    with ann.live(ann.create(GAME)) as socket:
        socket.send("sit", buy_in=100)
        socket.send("top_up", amount=1)
        socket.play("sit_out")
    assert (socket.view["seats"][0]["stack"], socket.view["you"]["seat"]) == (101, 0)
    assert [frame["type"] for frame in socket.frames].count("accepted") == 1


def test_a_refusal_names_its_command_if_it_can(ann):
    with ann.live(ann.create(GAME)) as socket:
        for command, expected in [
            ({"type": "ready", "id": "a"}, ("a", "not_seated")),
            ({"type": "ready"}, (None, "not_seated")),
            ({"type": "fold", "id": "b"}, ("b", "unknown_command")),
            ({"type": "sit", "id": "c"}, ("c", "invalid_request")),
            ({"type": "hello"}, (None, "unknown_command")),
        ]:
            socket.send(**command)
            frame = socket.receive("refused")
            assert (frame["id"], frame["code"]) == expected


def test_a_spectator_cannot_send_commands(anyone, ann):
    with anyone.live(ann.create(GAME)) as socket, refused(401, "unauthorized"):
        socket.play("sit", buy_in=100)


@pytest.mark.parametrize(
    ("opening", "status", "code"),
    [
        ('{"type": "hello", "token": "wrong"}', 401, "unauthorized"),
        ('{"type": "hello", "after": 1, "hash": "another"}', 409, "history_diverged"),
        ('{"type": "hello", "after": 9007199254740991}', 409, "history_diverged"),
        ('{"type": "hello", "after": -1}', 400, "hello_expected"),
        ('{"type": "hello", "colour": "red"}', 400, "hello_expected"),
        ('{"type": "hello", "hash": "of which record?"}', 400, "hello_expected"),
        ('{"type": "ready"}', 400, "hello_expected"),
        ("hello", 400, "invalid_json"),
    ],
)
def test_a_bad_hello_is_refused_and_the_socket_closed(ann, opening, status, code):
    with ann.socket(ann.create(GAME)) as socket:
        socket.connection.send(opening)
        with refused(status, code):
            socket.receive("update")
        assert close_code(socket) == 1008


@pytest.mark.parametrize("table", ["abc", "no%20such"])
def test_an_unknown_table_is_refused(anyone, table):
    with refused(404, "not_found"), anyone.live(table):
        pass


def test_an_oversized_frame_closes_the_socket(ann):
    with ann.live(ann.create(GAME)) as socket:
        socket.connection.send(" " * (64 * 1024 + 1))
        assert close_code(socket) == 1009


def test_a_heartbeat_that_is_asked_for_comes_before_the_answer_to_a_later_frame(ann):
    with ann.live(ann.create(GAME)) as socket:
        socket.send("heartbeat")
        socket.send("nonsense")  # whose refusal would be raised
        assert socket.receive("heartbeat")["seq"] == socket.view["seq"]


@pytest.mark.slow
def test_a_quiet_socket_gets_a_heartbeat(quiet_socket):
    assert quiet_socket.receive("heartbeat")["seq"] == quiet_socket.view["seq"]


def test_a_new_name_is_sent_at_once_to_a_socket_that_asks_and_no_update_to_one_that_does_not(ann, bob):
    table = ann.create("videtwolle", seats=3)
    bob.send(table, "sit", buy_in=100)
    bob.post(f"/v1/tables/{table}/chat", {"text": "Hello"})
    with ann.live(table, renames=True, patches=True) as asking, ann.live(table, chat=True) as plain:
        plain.receive("chat")
        name = bob.call("PATCH", "/v1/me", json={"name": f"{bob.name}x"}).json()["name"]
        update = asking.receive("update")
        assert (update["renamed"], update["records"], update["view"]["seats"][0]["name"]) == (True, [], name)
        assert plain.until("chat", lambda frame: frame["reset"])["items"][0]["name"] == name
        seq = bob.send(table, "sit_out")["seq"]
        assert asking.reach(seq)["seats"] == plain.reach(seq)["seats"]
    assert all(frame["records"] for frame in plain.frames[1:] if frame["type"] == "update")
