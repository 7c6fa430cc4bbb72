"""A home-made deck and a Dealer, from a file to a verified log."""

import json
from pathlib import Path

import pytest

from tests.client import refused, seated
from tests.processes import croupier

EXAMPLE = Path(__file__).parents[4] / "examples/harbour.toml"


@pytest.mark.slow
def test_a_game_under_house_rules_verifies_and_replays_from_its_log_alone(ann, bob, cat, tmp_path):
    deck = ann.post("/v1/games/vswp/deck", EXAMPLE.read_bytes())
    assert deck == json.loads(croupier("deck", "vswp", EXAMPLE).stdout)
    table = seated(
        "vswp", ann, bob, seats=3, turn_ms=2000, pause_ms=2000, max_timeouts=99, options={"max_hands": 1}
    )
    ann.send(table, "name_dealer", name=cat.name.upper())
    [proposal] = ann.send(table, "propose_rules", options={"add_ons": [deck, "one_ring"]})["rule_book"][
        "proposals"
    ]
    [question] = bob.send(table, "dispute", proposal=proposal["id"])["rule_book"]["questions"]
    cat.send(table, "rule", question=question["id"], answer=True)
    ann.send(table, "start")
    view = ann.wait_for(table, status="playing")
    assert [card["code"] for card in view["state"]["add_on_cards"]][-2:] == ["Jörmungandr", "The One Ring"]
    while not view["last_result"]:
        mover = (ann, bob)[view["to_act"][0]]
        mover.request("POST", f"/v1/tables/{table}/commands", json={"type": "check"})  # or it times out
        view = ann.view(table)
    ann.wait_for(table, lambda view: view["status"] != "settling")

    log = tmp_path / "game.jsonl"
    log.write_text(croupier("export", table, "--game", 1, "--url", ann.url).stdout)
    verdict = json.loads(croupier("verify", log, "--json").stdout)
    assert (verdict["ok"], verdict["games"]) == (True, 1)
    assert "The Dealer rules" in croupier("replay", log).stdout


def test_a_broken_deck_is_refused_over_http_and_on_the_command_line(ann, tmp_path):
    broken = tmp_path / "broken.toml"
    broken.write_text('[[cards]]\nname = "Cod"\nrank = "high"')
    with refused(422, "invalid_deck") as caught:
        ann.post("/v1/games/vswp/deck", broken.read_bytes())
    run = croupier("deck", "vswp", broken)
    assert (run.returncode, run.stderr) == (1, f"croupier: {caught.value.detail}\n")
    assert '"Cod": rank must be a whole number' in run.stderr


def test_the_dealer_must_be_somebody(ann):
    with refused(404, "not_found"):
        ann.send(seated("vswp", ann, seats=2), "name_dealer", name="nobody at all")
