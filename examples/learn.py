"""Learns Videtwolle by trial and error. Run: python examples/learn.py [GAMES]

Then try it: croupier simulate videtwolle --bot examples/learn.py:choose --bot random --games 1000
"""

import sys
from functools import cache

import numpy as np

from services import rl

FILE = "videtwolle-policy.npz"
ENV = rl.env("videtwolle", seats=2, opponents={1: "random"})
CARDS = np.kron(np.eye(3, dtype=int), np.tile(np.arange(1, 6), 3)).T  # each card's white, red and green
READY, BUILD, FIRST_DISCARD = 0, 1, 2


def act(seen, chances, wanted):
    """Builds until the hand's chance of winning is as `wanted`, and discards so as to keep it highest."""
    strength, mask = seen["observation"][ENV.features["hand"]].astype(int) @ CARDS, seen["action_mask"]
    if mask[READY]:
        return BUILD if mask[BUILD] and chances[tuple(strength // 2)] < wanted else READY
    held = np.flatnonzero(mask[FIRST_DISCARD:])
    return FIRST_DISCARD + max(held, key=lambda card: chances[tuple((strength - CARDS[card]) // 2)])


def play(chances, wanted, seed):
    """The reward, and the hand that was kept."""
    ENV.reset(seed=seed)
    while not ENV.terminations["player_0"]:
        ENV.step(act(ENV.observe("player_0"), chances, wanted))
    return ENV.rewards["player_0"], ENV.observe("player_0")["observation"][ENV.features["hand"]].astype(int)


def train(games=100_000):
    wins, tries, games = np.ones((13,) * 3), np.full((13,) * 3, 2), int(games)
    for seed in range(games):  # first, how often each strength wins
        reward, hand = play(wins / tries, wanted=0.6 * (seed % 2), seed=seed)
        wins[kept := tuple(hand @ CARDS // 2)] += reward > 0
        tries[kept] += 1
    chances, fresh = wins / tries, range(games, games + games // 10)  # then, how good a hand to build for
    wanted = max(np.arange(0, 1, 0.15), key=lambda wanted: sum(play(chances, wanted, s)[0] for s in fresh))
    np.savez(FILE, chances=chances, wanted=wanted)
    print(f"Saved {FILE}. It builds until its chance is {wanted:.0%}.")


learned = cache(lambda: dict(np.load(FILE)))
choose = rl.strategy(lambda seen: act(seen, **learned()))

if __name__ == "__main__":
    train(*sys.argv[1:])
