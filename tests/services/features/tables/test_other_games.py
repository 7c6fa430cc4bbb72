"""A node with games from other packages, one of them broken."""

import httpx
import pytest

from tests import tutorial
from tests.client import Client, refused, seated
from tests.processes import Api, Redis

# Its types share their names with the API's own and with VSWP's.
CLASHING = tutorial.bare("bare").replace("SwapState", "View").replace("Keep", "Fold")


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    folder = tmp_path_factory.mktemp("games")
    tutorial.plug_in(folder, "broken", "1 / 0")
    tutorial.plug_in(folder, "bare", CLASHING)
    tutorial.plug_in(folder, "blind", tutorial.bare("blind").replace("SwapState(state.shown)", "1 / 0"))
    tutorial.plug_in(folder, "mute", tutorial.bare("mute").replace("Game(", "Game(tell=lambda *_: 1 / 0, "))
    files = {"rules.md": "\ufeff# Swap\n\n<script>", "look/look.js": "export default {};", "secret.txt": "!"}
    env = tutorial.plug_in(folder, "swap", tutorial.SOURCE, files)
    with (
        Redis(folder / "redis", durable=False) as redis,
        Api(redis.url, env | {"CROUPIER_OPERATOR_TOKEN": "own"}) as api,
    ):
        yield api


@pytest.fixture
def anyone(node):
    return Client(node.url)


def test_the_offer_says_what_each_game_brings(node, anyone):
    fields = "bots", "judge", "rules", "look", "stylesheet"
    offers = {game["id"]: [game[field] for field in fields] for game in anyone.get("/v1/games")["items"]}
    assert offers.keys() == {"videtwolle", "vidrasso", "vswp", "bare", "blind", "mute", "swap"}
    assert offers["bare"] == [["random"], False, None, None, None]
    assert offers["swap"] == [["random", "strong"], False, "/rules/swap", "/games/swap/look/look.js", None]
    assert "game_skipped" in node.output
    assert "the game 'broken' of broken-game is skipped: ZeroDivisionError" in node.output


def test_a_package_serves_its_rules_and_its_look_and_nothing_else(node):
    def get(path):
        return httpx.get(node.url + path, trust_env=False)

    assert "<h1>Swap</h1>\n<p>&lt;script&gt;</p>" in get("/rules/swap").text
    assert get("/games/swap/look/look.js").text == "export default {};"
    for path in "/rules/bare", "/games/swap/look/%2e%2e/secret.txt", "/games/bare/look/look.js":
        assert get(path).status_code == 404


def test_a_game_with_no_strategy_says_so_and_seats_random_bots(ann):
    table = seated("bare", ann, seats=3)
    with refused(422, "no_strong_bot"):
        ann.send(table, "add_bot", level="strong")
    for _ in range(2):
        view = ann.send(table, "add_bot", id="once")
    assert [seat["bot"] for seat in view["seats"]] == [None, "random"]


def test_its_views_match_the_openapi_document_though_names_clash(ann, bob):
    table = seated("bare", ann, bob)
    ann.send(table, "fold")
    assert bob.send(table, "fold")["state"]["shown"].keys() == {"0", "1"}


def test_a_table_whose_game_fails_is_left_out_of_the_lobby(ann, bob):
    sound, failing = ann.create("bare"), seated("blind", ann, seats=2)
    with pytest.raises(AssertionError, match="internal_error"):  # the client allows no 500
        bob.send(failing, "sit", buy_in=100)
    assert {sound, failing} & {view["id"] for view in ann.items("/v1/tables")} == {sound}


def test_the_operator_can_close_a_table_whose_game_is_at_fault(node, ann, bob):
    operator, table = Client(node.url, token="own"), ann.create("blind", seats=2)
    ann.send(table, "sit", buy_in=100)
    with pytest.raises(AssertionError, match="internal_error"):
        bob.send(table, "sit", buy_in=100)
    assert operator.get(f"/v1/operator/tables/{table}")["status"] == "playing"
    assert operator.send(table, "close")["closing"]
    assert operator.send(table, "void")["status"] == "settling"


def test_a_game_that_cannot_tell_its_story_is_played_without_it(node, ann, bob):
    table = seated("mute", ann, bob)
    with [ann, bob][ann.view(table)["to_act"][0]].live(table, after=0, story=True) as socket:
        socket.play(**socket.view["you"]["legal"][0])
    assert all(
        frame["story"] for frame in socket.frames if frame["type"] == "update"
    )  # the table's own lines
    assert "story_failed" in node.output
