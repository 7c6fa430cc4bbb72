import json
import socket
import struct
from contextlib import ExitStack, contextmanager

import pytest
from websockets.client import ClientProtocol
from websockets.uri import parse_uri

from tests.end_to_end.play import build, dealt, finish, play_games
from tests.end_to_end.service import without_errors
from tests.processes import PATIENCE_S, Api, eventually


@contextmanager
def deaf_client(api, table):
    """Gives a function that sends a frame. It reads next to nothing, and vanishes with no goodbye."""
    protocol = ClientProtocol(parse_uri(f"ws://127.0.0.1:{api.port}/v1/tables/{table}/live"))
    with socket.socket() as line:

        def say(frame, patience_s=PATIENCE_S):
            protocol.send_text(json.dumps(frame).encode())
            line.settimeout(patience_s)
            line.sendall(b"".join(protocol.data_to_send()))

        line.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        line.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        line.settimeout(PATIENCE_S)
        line.connect(("127.0.0.1", api.port))
        protocol.send_request(protocol.connect())
        line.sendall(b"".join(protocol.data_to_send()))
        while not protocol.events_received():
            protocol.receive_data(line.recv(4096))
        say({"type": "hello"})
        assert line.recv(1), "no first update"
        yield say


def clog(say):
    """A refusal repeats its command's id, so long ids soon fill every buffer on the way back."""
    for _ in range(1000):
        say({"type": "ready", "id": "x" * 60_000}, patience_s=0.5)


def test_a_cut_subscription_loses_no_record(service, anyone, ann, bob):
    with Api(service.redis.url) as watched, service.redis.client() as redis:
        table, lead, second = dealt(ann, bob)
        with lead.via(watched.url).live(table, after=0) as watcher:
            eventually(lambda: redis.pubsub_shardchannels(f"*{table}"), "the subscription")
            watched.freeze()  # so that it can't subscribe again before the moves are announced
            redis.client_kill_filter(_type="pubsub")
            assert not redis.pubsub_shardchannels(f"*{table}")
            build(lead, table)
            missed = build(second, table)
            watched.thaw()
            watcher.reach(missed["seq"])
            assert watcher.records == lead.records(table)
            finish(table, lead, second)
            watcher.wait_for(status="waiting")


def test_play_goes_on_when_one_client_stops_reading_and_a_hundred_vanish(service, anyone, ann, bob):
    table, *players = dealt(ann, bob, pause_ms=0)
    with without_errors(service):
        with deaf_client(service.api, table) as say, anyone.live(table) as watcher:
            with pytest.raises(TimeoutError):  # the node takes no more than it can answer
                clog(say)
            with ExitStack() as crowd:
                for _ in range(100):
                    crowd.enter_context(deaf_client(service.api, table))
                play_games(2, table, *players)
            play_games(2, table, *players)
            watcher.wait_for(game_number=5)
        with service.redis.client() as redis:
            eventually(lambda: not redis.pubsub_shardchannels(f"*{table}"), "every watcher to be forgotten")
