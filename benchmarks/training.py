"""Each environment beside PettingZoo's Texas hold'em, with random moves.

Run: uv run --with "pettingzoo[classic]" python -m benchmarks.training
"""

from importlib import import_module
from statistics import median
from time import process_time
from typing import Any

import numpy as np
import typer

from services import rl

_PEER = "texas_holdem"
_GAMES = ("videtwolle", "vidrasso", "vswp")


def steps_per_s(env: Any, seconds: float) -> float:
    """Returns moves a second. The time includes resets, observations and the steps of finished agents."""
    rng, steps, began_s = np.random.default_rng(1), 0, process_time()
    env.reset(seed=1)
    while process_time() - began_s < seconds:
        for _ in env.agent_iter():
            seen, _, is_over, *_ = env.last()
            open_actions = seen["action_mask"].nonzero()[0]
            env.step(None if is_over else open_actions[rng.integers(len(open_actions))])
            steps += not is_over
        env.reset()
    return steps / (process_time() - began_s)


def main(rounds: int = 5, seconds: float = 1) -> None:
    envs = {_PEER: import_module("pettingzoo.classic.rlcard_envs.texas_holdem").env()}
    envs |= {game: rl.env(game) for game in _GAMES}
    rates = [{name: steps_per_s(env, seconds) for name, env in envs.items()} for _ in range(rounds)]
    print(f"{_PEER}: {median(rate[_PEER] for rate in rates):,.0f} steps a second")
    for game in _GAMES:
        ratios = [rate[game] / rate[_PEER] for rate in rates]
        print(
            f"{game}: {median(rate[game] for rate in rates):,.0f} steps a second,"
            f" {median(ratios):.1f}x ({min(ratios):.1f} to {max(ratios):.1f})"
        )


if __name__ == "__main__":
    typer.run(main)
