import jsonschema_rs
import pytest

from tests.client import refused
from tests.end_to_end.play import GAME

JUDGE = f"/v1/games/{GAME}/judge"


def test_each_games_options_are_a_schema_that_agrees_with_its_tables(anyone, ann):
    offers = anyone.get("/v1/games")["items"]
    assert (GAME, "Videtwolle") in [(offer["id"], offer["name"]) for offer in offers]
    for offer in offers:
        jsonschema_rs.meta.validate(offer["options"])
        view = ann.view(ann.create(offer["id"]))
        assert view["max_seats"] == offer["default_seats"]
        assert jsonschema_rs.is_valid(offer["options"], view["options"])
        assert not jsonschema_rs.is_valid(offer["options"], {"no_such_option": 1})


def test_the_judge_needs_no_token_and_reads_cards_in_any_case(anyone):
    hands = [["wp1", " WP2", "Wp3 ", "r p 5", "GP5"], ["WP4", "WF1", "WF3", "RP3", "GP2"]]
    answer = anyone.post(JUDGE, {"hands": hands})
    assert (answer["winners"], answer["strengths"]) == ([0], [[6, 5, 5], [8, 3, 2]])
    assert answer["reason"] == "challenger_prevailed"


@pytest.mark.parametrize(
    ("hands", "code"),
    [
        ([], "invalid_request"),
        (["WP1 WP2 WP3 WP4"], "invalid_request"),
        (["WP1 WP2 WP3 WP4 WP6"], "unknown_card"),
        (["WP1 WP2 WP3 WP4 WP5", "RP1 RP2 RP3 RP4 wp1"], "duplicate_card"),
    ],
)
def test_the_judge_refuses_hands_that_cannot_be(anyone, hands, code):
    with refused(422, code):
        anyone.post(JUDGE, {"hands": [hand.split() for hand in hands]})
