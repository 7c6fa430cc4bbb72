import ast
import re
import zlib
from contextlib import contextmanager

from tests.client import all_live
from tests.end_to_end.play import build, dealt, finish

CARD = re.compile(r"\b[WRG][PFR][1-5]\b")


def cards_in(texts):
    return set(CARD.findall("\n".join(texts)))


def look_everywhere(viewer, table):
    view = viewer.view(table)
    viewer.records(table)
    viewer.export(table)
    viewer.export(table, game=view["game_number"])
    viewer.get(f"/v1/tables/{table}/games")
    viewer.request("GET", "/v1/me/events")
    for at in range(1, view["seq"] + 1):
        for seat in ("", "&seat=0", "&seat=1"):
            viewer.request("GET", f"/v1/tables/{table}?at={at}{seat}")
    [listed] = viewer.get("/v1/tables", limit=1)["items"]
    assert listed["id"] == table


@contextmanager
def overheard(queue):
    """A list that, afterwards, holds every word said to the queue's Redis, with jobs unzipped."""
    words = []
    with queue.client() as client:
        monitor = client.connection_pool.get_connection()
        monitor.send_command("MONITOR")
        monitor.read_response()
        yield words
        client.echo("the end")
        while b"the end" not in (line := monitor.read_response()):
            quoted = re.findall(r'"(?:[^"\\]|\\.)*"', line.decode())
            for word in (ast.literal_eval(f"b{text}") for text in quoted):
                words.append((zlib.decompress(word) if word.startswith(b"x\x9c") else word).decode("latin-1"))


def test_no_live_card_or_seed_reaches_a_viewer_a_log_line_or_a_job(service, anyone, ann, bob, cat):
    with overheard(service.queue) as jobs:
        table, lead, second = dealt(ann, bob)
        viewers = [anyone, cat, lead, second]
        with all_live(table, viewers) as sockets:
            build(lead, table)
            seq = second.send(table, "build")["seq"]
            for viewer, socket in zip(viewers, sockets, strict=True):
                socket.reach(seq)
                look_everywhere(viewer, table)
            heard_in_game = [list(viewer.heard) for viewer in viewers]
            second.send(table, **second.view(table)["you"]["legal"][0])
            finish(table, lead, second)
            for viewer, socket in zip(viewers, sockets, strict=True):
                socket.wait_for(status="waiting")
                look_everywhere(viewer, table)
        heard_after = [text for viewer in viewers for text in viewer.heard]
    behind_the_scenes = [*jobs, service.output]
    ann.send(table, "close")
    seed, next_seed = (record["secret"]["data"]["seed"] for record in anyone.records(table, "seed_committed"))

    def held_by(player):
        seat, records = [ann, bob].index(player), anyone.records(table)
        return cards_in(str(record) for record in records[:seq] if record["data"].get("seat") == seat)

    assert [len(held_by(lead)), len(held_by(second))] == [6, 6]
    assert list(map(cards_in, heard_in_game)) == [set(), set(), held_by(lead), held_by(second)]
    assert seed not in str(heard_in_game)
    assert seed in str(heard_after)
    assert next_seed not in str(heard_after)
    assert table in str(jobs)
    assert table[:8] in service.output
    assert table not in service.output
    assert cards_in(behind_the_scenes) == set()
    assert seed not in str(behind_the_scenes)
    assert next_seed not in str(behind_the_scenes)


def test_a_leavers_open_socket_sees_nothing_of_the_next_player_in_that_seat(ann, bob, cat):
    table, *_ = dealt(ann, bob, pause_ms=0)
    with bob.live(table) as socket:
        socket.play("leave")
        finish(table, ann)
        ann.wait_for(table, lambda view: len(view["seats"]) == 1)
        cat.send(table, "sit", buy_in=100, seat=1)
        dealt_in = cat.wait_for(table, game_number=2)
        socket.reach(cat.send(table, "ready")["seq"])
    second_game = [record for record in socket.records if record["seq"] > dealt_in["last_result"]["last_seq"]]
    assert "hand_dealt" in [record["type"] for record in second_game]
    assert [record for record in second_game if "secret" in record] == []
    assert (socket.view["you"], cards_in([str(socket.view)])) == (None, set())
