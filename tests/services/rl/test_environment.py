import copy
import json
import pickle
import re
import subprocess
import sys
from dataclasses import replace
from random import Random
from unittest.mock import patch

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pettingzoo import test as pettingzoo

from engine.game import Cards, DeckShuffled, Encoding
from engine.table.hosting import registry
from engine.testing import PLAYERS, Driver
from services import rl
from services.rl.bare_game import BareGame
from tests import tutorial
from tests.engine.race import RACE, RELAY, Run
from tests.processes import croupier, environment

ROOT = tutorial.ROOT
OPTIONS = {
    "videtwolle": [{}, {"build_cap": 0}, {"build_cost": 7, "build_cap": 30}],
    "vidrasso": [
        {"target": 100},
        {"target": 100, "trump_choice": "trailer"},
        {"target": 1, "trump_choice": "random"},
    ],
    "vswp": [
        {"max_hands": 3},
        {"max_hands": 4, "ante": 5, "jokers": True, "rainy": True, "add_ons": ["uno"]},
    ],
}

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")  # it prefers arrays to dicts


def play(env, rng, steps=10**9):
    """What each step showed, and the rewards."""
    trace = []
    for agent in env.agent_iter(steps):
        seen, reward, is_over, *_ = env.last()
        trace.append((agent, seen["observation"].tobytes(), reward))
        env.step(None if is_over else rng.choice(np.flatnonzero(seen["action_mask"])))
    return trace


@pytest.mark.parametrize("opponents", [None, {1: "random"}])
@pytest.mark.parametrize("game", OPTIONS)
def test_it_passes_pettingzoos_tests(game, opponents):
    pettingzoo.api_test(rl.env(game, opponents=opponents), num_cycles=100)
    pettingzoo.seed_test(lambda: rl.env(game, opponents=opponents), num_cycles=50)


@pytest.mark.parametrize("game", OPTIONS)
@settings(max_examples=10, deadline=None, derandomize=True, database=None)
@given(data=st.data(), seed=st.integers(0, 2**32))
def test_it_agrees_with_a_real_table_on_the_same_deal_and_moves(game, data, seed):
    seats, options = (
        data.draw(st.sampled_from(registry.offered(game).seats)),
        data.draw(st.sampled_from(OPTIONS[game])),
    )
    env, rng = rl.env(game, seats, options), Random(seed)
    table = Driver(game, seats=seats, turn_ms=None, pause_ms=0, **options)
    table.now = BareGame.now + 7 * 86_400_000 * 200  # the same day of the week
    shuffle, draw_lot = BareGame.shuffle, BareGame.draw_lot

    def shuffled_for_both(game, cards):
        table.stack_deck(deck := shuffle(game, cards))
        return deck

    def drawn_for_both(game, among):
        table.fix_lots(drawn := draw_lot(game, among))
        return drawn

    def policy(live):
        assert {name: list(values) for name, values in live.items()} == {
            name: list(seen[name]) for name in seen
        }
        return action

    with patch.multiple(BareGame, shuffle=shuffled_for_both, draw_lot=drawn_for_both):
        env.reset(seed=seed)
        for player in PLAYERS[:seats]:
            table.sit(player, 10**6)
        while not any(env.terminations.values()):
            while not table.view().to_act:
                table.deal()
            seat, seen = table.view().to_act[0], env.last()[0]
            assert env.agent_selection == f"player_{seat}"
            assert env.observation_space(env.agent_selection).contains(seen)
            action = rng.choice(np.flatnonzero(seen["action_mask"]))
            move = rl.strategy(policy)(json.loads(msgspec.json.encode(table.view(seat))))
            assert move == env.moves()[action]
            env.step(action)
            kind = next(kind for kind in table.state.rules.moves if move["type"] == kind.TYPE)
            table.play(seat, msgspec.convert(move, kind))
    while table.view().status == "playing":
        table.deal()
    result, fee = table.view().last_result, table.view().entry_fee
    nets = [(one.won if result.winners else result.escrow / seats) - one.paid for one in result.players]
    assert [reward * fee for reward in env.rewards.values()] == pytest.approx(nets, abs=1)
    assert sum(env.rewards.values()) == pytest.approx(0)


def test_an_observation_is_the_same_whatever_the_others_hold():
    def first_sight(deck):
        def shuffle(game, cards):
            game.emit(DeckShuffled(1, len(cards), Cards(deck(cards))))

        with patch.object(BareGame, "shuffle", shuffle):
            env.reset(seed=1)
        return list(env.observe("player_0")["observation"])

    env = rl.env("videtwolle")
    assert (
        first_sight(tuple)
        == first_sight(lambda cards: cards[:5] + cards[:4:-1])
        != first_sight(lambda cards: cards[::-1])
    )


@pytest.mark.parametrize("game", OPTIONS)
def test_a_copy_plays_on_alike_and_apart(game):
    env = rl.env(
        game, 2, OPTIONS[game][0] | ({"max_hands": 20} if game == "vswp" else {}), opponents={0: "random"}
    )
    env.reset(seed=3)
    before, copies = env.render(), [env.copy(), pickle.loads(pickle.dumps(copy.deepcopy(env)))]
    first, second = (play(one, Random(1)) for one in copies)
    assert (env.render(), env.agents) == (before, ["player_1"])
    assert play(env, Random(1)) == first == second


def test_a_seed_fixes_the_games_that_follow_too():
    def two_games(seed):
        env.reset(seed=seed)
        first = play(env, Random(1))
        env.reset()
        return first, play(env, Random(1))

    env = rl.env("videtwolle", 2, opponents={1: "strong"})
    assert two_games(1) == two_games(1) != two_games(2)
    assert two_games(1)[0] != two_games(1)[1]


def test_a_masked_action_is_refused_and_changes_nothing():
    env = rl.env("videtwolle")
    env.reset(seed=1)
    before = env.render()
    for action in (None, -1, 2, 999):
        with pytest.raises(ValueError, match=r"These are open: \[0, 1\]"):
            env.step(action)
    assert env.render() == before
    assert re.search(r'player_\d holds( [WRG][PFR]\d){5}, and may:\n  1: {"type":"build"}', before)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"game": "chess"}, "no such game"),
        ({"game": "vidrasso", "seats": 3}, "for 2 seats"),
        ({"game": "vidrasso", "seats": 0}, "for 2 seats"),
        ({"game": "vidrasso", "options": {"steak": 1}}, "steak"),
        ({"game": "vidrasso", "opponents": {0: "random", 1: "random"}}, "some of seats 0 to 1"),
        ({"game": "vidrasso", "opponents": {0: "clever"}}, "'random' or 'strong'"),
    ],
)
def test_bad_arguments_are_explained(arguments, complaint):
    with pytest.raises(ValueError, match=complaint):
        rl.env(**arguments)


@pytest.mark.parametrize("has_its_own", [True, False])
def test_a_plug_in_game_trains_with_its_own_encoding_or_the_plain_one(has_its_own):
    exec(tutorial.SOURCE, swap := {})
    assert isinstance(swap["GAME"].encoding, Encoding)
    with registry.registered(swap["GAME"] if has_its_own else replace(swap["GAME"], encoding=None)):
        env = rl.env("swap")
        pettingzoo.api_test(env, num_cycles=10)
    assert (list(env.features), len(env.actions)) == (
        (["card"], 2) if has_its_own else (["hand", "choices"], 64)
    )


@pytest.mark.parametrize("game", OPTIONS)
def test_the_manual_gives_each_features_name_and_size(game):
    manual = (ROOT / "docs/training.md").read_text()
    section = manual.partition(f"### `{game}`")[2].partition("\n#")[0]
    listed = [(name, int(size)) for name, size in re.findall(r"(?m)^\| `(\w+)` \| (\d+) \|", section)]
    env = rl.env(game)
    assert listed == [(name, span.stop - span.start) for name, span in env.features.items()]
    assert f"{len(env.actions)} actions" in section
    exec(re.search(r"(?s)```python\n(.*?)```", manual)[1], {})


@pytest.mark.slow
def test_the_example_learns_to_beat_random_in_simulate(tmp_path):
    example = ROOT / "examples/learn.py"
    subprocess.run([sys.executable, example, "2000"], cwd=tmp_path, env=environment(), check=True)
    words = f"simulate videtwolle --bot {example}:choose --bot random --games 400 --seed 1 --json"
    learned = json.loads(croupier(*words.split(), cwd=tmp_path).stdout)["scores"][0]
    assert learned["net_isk_per_game"]["low"] > 0


@pytest.mark.parametrize(
    ("game", "options", "rewards"),
    [
        (RELAY, {}, [1, -1, 1, -1]),
        (RACE, {}, [3, -1, -1, -1]),
        (RACE, {"pays_by_distance": True}, [1, 1 / 3, -1 / 3, -1]),
        (RACE, {"stake": 0}, [1, 1 / 3, -1 / 3, -1]),
    ],
)
def test_rewards_follow_teams_shares_and_in_a_free_game_places(game, options, rewards):
    bare = BareGame(game, game.options(**options), 4, seed=0)
    for far in 3, 2, 1, 0:
        bare.play(bare.to_act, Run(far))
    assert bare.gains() == pytest.approx(rewards)
