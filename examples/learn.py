"""Learns Videtwolle by policy gradient. Run: python examples/learn.py [GAMES]

Then try it: croupier simulate videtwolle --bot examples/learn.py:choose --bot random --games 1000
"""

import sys
from functools import cache

import numpy as np

from services import rl

FILE = "videtwolle-policy.npy"
LEARNING_RATE = 0.01


def chances(weights, seen):
    """A linear policy: how likely it is to take each action."""
    scores = np.where(seen["action_mask"], weights @ seen["observation"], -np.inf)
    odds = np.exp(scores - scores.max())
    return odds / odds.sum()


def train(games=100_000):
    env, rng = rl.env("videtwolle", seats=2, opponents={1: "random"}), np.random.default_rng(1)
    env.reset(seed=1)
    weights, usual = np.zeros((len(env.actions), len(env.last()[0]["observation"]))), 0.0
    for _ in range(int(games)):
        env.reset()
        gradient = np.zeros_like(weights)
        while not env.terminations["player_0"]:
            seen = env.observe("player_0")
            odds = chances(weights, seen)
            env.step(action := rng.choice(len(odds), p=odds))
            odds[action] -= 1
            gradient -= np.outer(odds, seen["observation"])
        reward = env.rewards["player_0"]
        weights += LEARNING_RATE * (reward - usual) * gradient  # do more of what did better than usual
        usual += 0.001 * (reward - usual)
    np.save(FILE, weights)
    print(f"Saved {FILE}. It lately won {usual:+.2f} entry fees a game.")


learned = cache(lambda: np.load(FILE))
choose = rl.strategy(lambda seen: chances(learned(), seen).argmax())

if __name__ == "__main__":
    train(*sys.argv[1:])
