from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.client import refused, seated
from tests.end_to_end.play import GAME, build, dealt, finish, play_games


def receipt(view):
    return view["seq"], view["hash"]


def test_a_repeat_on_any_node_is_applied_once_and_answered_alike(ann, bob, other_node):
    table, lead, _ = dealt(ann, bob)
    with ThreadPoolExecutor(6) as pool:
        nodes = [lead, lead.via(other_node)] * 3
        replies = list(pool.map(lambda node: node.send(table, "build", id="once"), nodes))
    view = lead.view(table)
    assert {receipt(reply) for reply in replies} == {receipt(view)}
    assert view["escrow"] == 30


def test_a_repeated_buy_in_is_paid_once(ann, other_node):
    table = ann.create(GAME)
    for command in ({"type": "sit", "buy_in": 100, "id": "a"}, {"type": "top_up", "amount": 5, "id": "b"}):
        with ThreadPoolExecutor(6) as pool:
            replies = [pool.submit(node.send, table, **command) for node in [ann, ann.via(other_node)] * 3]
        assert len({receipt(reply.result()) for reply in replies}) == 1
    assert (ann.view(table)["seats"][0]["stack"], ann.balance) == (105, 9895)


def test_a_repeated_sit_does_not_seat_a_player_who_has_left(ann):
    table = ann.create(GAME)
    first = ann.send(table, "sit", buy_in=100, id="in")
    left = ann.send(table, "leave", id="out")
    assert receipt(ann.send(table, "sit", buy_in=100, id="in")) == receipt(first)
    assert receipt(ann.send(table, "leave", id="out")) == receipt(left)
    assert (ann.view(table)["seats"], ann.balance) == ([], 10_000)


def test_an_id_is_remembered_in_later_games(ann, bob):
    table, lead, second = dealt(ann, bob, pause_ms=0)
    first = lead.send(table, "ready", id="one")
    finish(table, second)
    before = lead.wait_for(table, game_number=2)
    assert receipt(lead.send(table, "ready", id="one")) == receipt(first)
    assert receipt(lead.view(table)) == receipt(before)


@pytest.mark.parametrize("used", ["move", "buy-in"])
def test_an_id_cannot_be_used_for_another_command(ann, bob, used):
    table, lead, _ = dealt(ann, bob)
    lead.send(table, "build", id="move")
    before = lead.send(table, "top_up", amount=1, id="buy-in")
    for command in ({"type": "ready"}, {"type": "top_up", "amount": 2}, {"type": "sit", "buy_in": 1}):
        with refused(409, "id_reused"):
            lead.send(table, **command, id=used)
    assert (receipt(lead.view(table)), lead.balance) == (receipt(before), 8999)


def test_an_id_belongs_to_one_player_at_one_table(ann, bob):
    for table in (ann.create(GAME), ann.create(GAME)):
        ann.send(table, "sit", buy_in=100, id="same")
        assert len(bob.send(table, "sit", buy_in=100, id="same")["seats"]) == 2


def test_a_refusal_does_not_use_up_its_id(ann, bob):
    table, lead, second = dealt(ann, bob)
    with refused(409, "not_your_turn"):
        second.send(table, "build", id="early")
    build(lead, table)
    assert len(second.send(table, "build", id="early")["you"]["hand"]) == 6


@pytest.mark.parametrize("command_id", ["x" * 64, "🂡" * 64, 'a b:{c}"\\\n\0*'], ids=ascii)
def test_an_id_is_any_string(ann, command_id):
    table = seated(GAME, ann, seats=2)
    assert len({receipt(ann.send(table, "sit_out", id=command_id)) for _ in range(2)}) == 1


@pytest.mark.parametrize("key", ["plain", "é" * 64], ids=["ASCII", "UTF-8"])
def test_the_idempotency_key_header_means_the_same_as_id(ann, bob, key):
    table, lead, _ = dealt(ann, bob)
    path = f"/v1/tables/{table}/commands"
    first = lead.post(path, {"type": "build"}, key=key.encode())
    assert receipt(lead.send(table, "build", id=key)) == receipt(first)
    assert receipt(lead.post(path, {"type": "build", "id": key}, key=key.encode())) == receipt(first)
    with refused(422, "invalid_request"):
        lead.post(path, {"type": "build", "id": "another"}, key=key.encode())


@pytest.mark.parametrize("key", [b"", b"x" * 65])
def test_a_key_that_could_be_no_id_is_refused(ann, key):
    with refused(422, "invalid_request"):
        ann.post("/v1/tables", {"game": GAME}, key=key)


def test_a_key_makes_one_table(ann, bob, other_node):
    table = ann.post("/v1/tables", {"game": GAME}, key="k")["id"]
    assert ann.via(other_node).post("/v1/tables", {"game": GAME}, key="k")["id"] == table
    assert bob.post("/v1/tables", {"game": GAME}, key="k")["id"] != table
    with refused(409, "id_reused"):
        ann.post("/v1/tables", {"game": GAME, "seats": 2}, key="k")


def test_a_build_from_the_last_game_is_stale_and_free(ann, bob):
    table, lead, second = dealt(ann, bob, pause_ms=0)
    turn = lead.view(table)["you"]["turn"]
    play_games(1, table, lead, second)
    before = build(second, table)
    assert {"type": "build"} in lead.view(table)["you"]["legal"]
    with refused(409, "stale_turn"):
        lead.send(table, "build", turn=turn)
    with lead.live(table) as socket, refused(409, "stale_turn"):
        socket.play("build", turn=turn)
    assert receipt(lead.view(table)) == receipt(before)


def test_a_turn_is_answered_once(ann, bob):
    table, lead, _ = dealt(ann, bob)
    turn = lead.view(table)["you"]["turn"]
    discard = lead.send(table, "build", turn=turn)["you"]["legal"][0]
    with refused(409, "stale_turn"):
        lead.send(table, **discard, turn=turn)


def test_another_seats_move_does_not_make_an_open_decision_stale(ann, bob, cat):
    table, lead, _, third = dealt(ann, bob, cat)
    turn = lead.view(table)["you"]["turn"]
    third.send(table, "ready", turn=third.view(table)["you"]["turn"])
    assert len(lead.send(table, "build", turn=turn)["you"]["hand"]) == 6


def test_no_read_or_refusal_rests_on_what_a_node_knew_before(ann, bob, other_node):
    table, lead, second = dealt(ann, bob)
    elsewhere = second.via(other_node)
    elsewhere.view(table)
    build(lead, table)
    moved = build(elsewhere, table)
    assert receipt(lead.view(table)) == receipt(moved)
