"""Whatever comes down a socket is obeyed or refused, and the table plays on.

The client checks each frame against the document, and the `anyone` fixture fails if a node logs an error.
"""

import json

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from websockets.exceptions import ConnectionClosed

from engine.table.commands import FOR_PLAYERS
from engine.table.hosting import registry
from tests.client import Refused, seated

pytestmark = pytest.mark.slow

GAMES = {game.id: game for game in registry.games()}
POLICY_VIOLATION = 1008

briefly = settings(
    max_examples=40,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=HealthCheck,
)

edges = st.sampled_from([0, 1, -1, 2**53, 2**64, 1e400, "", "WP1", "10h", "\0", "\ud800", "x" * 65])
values = st.recursive(
    edges | st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=20),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=5,
)
noise = st.one_of(
    st.binary(),
    st.text(),
    values.map(json.dumps),
    st.sampled_from(["[" * 30_000, '{"id":' * 5000, '{"type": "ready", "id": ' + "9" * 5000 + "}"]),
)


def nearly(type, fields):
    """The right type and names of fields with any values, whole or cut short, as text or as bytes."""
    texts = st.fixed_dictionaries({"type": st.just(type)}, optional=dict.fromkeys(fields, edges | values))
    texts = texts.map(json.dumps)
    return texts | texts.map(str.encode) | texts.map(lambda text: text[:-1])


def near_commands(game):
    # Those that end a player's part are left out, or there would be no game to go on with.
    commands = [
        one for one in (*game.moves, *FOR_PLAYERS) if one.TYPE not in ("leave", "kick", "close", "sit_out")
    ]
    return st.one_of([nearly(command.TYPE, command.__struct_encode_fields__) for command in commands])


def play_on(table, *players):
    view = players[0].wait_for(table, lambda view: view["to_act"])
    with players[view["to_act"][0]].live(table) as socket:
        assert socket.play(**socket.view["you"]["legal"][0])["seq"] > view["seq"]


def test_a_first_frame_is_a_hello_or_is_refused_with_a_reason(ann, bob):
    table = seated("videtwolle", ann, bob)
    before = ann.view(table)["hash"]

    @settings(briefly, max_examples=150)
    @given(st.one_of(noise, nearly("hello", ["token", "after", "hash"]), nearly("ready", ["id"])))
    def open_with(frame):
        with ann.socket(table) as socket:
            socket.connection.send(frame)
            try:
                socket.receive("update")
            except Refused:
                with pytest.raises(ConnectionClosed) as closed:
                    socket.receive("update")
                assert closed.value.rcvd.code == POLICY_VIOLATION
            else:
                assert json.loads(frame).get("type", "hello") == "hello"

    open_with()
    assert ann.view(table)["hash"] == before
    play_on(table, ann, bob)


@pytest.mark.parametrize("game", GAMES)
def test_no_frame_after_hello_breaks_the_socket_or_the_table(anyone, ann, bob, game):
    table = seated(game, ann, bob, pause_ms=0)
    with ann.live(table) as player, anyone.live(table) as spectator:

        @briefly
        @given(st.lists(noise, max_size=2), st.lists(near_commands(GAMES[game]), min_size=3, max_size=3))
        def say(rubbish, commands):
            for socket in (player, spectator):
                for frame in (*rubbish, *commands):
                    socket.connection.send(frame)
                assert all(status < 500 for status in refusals_so_far(socket))

        say()
    play_on(table, ann, bob)


def refusals_so_far(socket):
    """Frames are answered in order, so the refusal of one more marks the end of the answers."""
    socket.send("no_such_command", id="the last")
    while True:
        with pytest.raises(Refused) as refusal:
            socket.receive("nothing but a refusal")
        yield refusal.value.status
        if socket.frames[-1]["id"] == "the last":
            return
