"""Turns what a seat sees into arrays, by its game's encoding."""

from collections.abc import Sequence
from functools import cache
from struct import pack
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.encoding import many_hot
from engine.game import AnyGame, Encoding, Move, Sight

Observation = dict[str, NDArray[Any]]
"""`observation` has the features, and `action_mask` has a 1 for each legal action."""

_PLAIN_ACTIONS = 64


class Encoder:
    def __init__(self, game: AnyGame) -> None:
        self.encoding = game.encoding or _default_encoding(game)
        self._numbers = {action: number for number, action in enumerate(self.encoding.actions)}

    def moves(self, sight: Sight) -> dict[int, Move]:
        """The legal actions, by number."""
        return {self._numbers[action]: move for action, move in self.encoding.choices(sight).items()}

    def observation(self, sight: Sight, open_actions: Sequence[int]) -> Observation:
        mask, features = bytearray(len(self._numbers)), list[float]()
        for action in open_actions:
            mask[action] = 1
        for values in self.encoding.observe(sight).values():
            features += values
        packed = bytearray(pack(f"{len(features)}f", *features))  # several times faster than NumPy's own ways
        return {"observation": np.frombuffer(packed, np.float32), "action_mask": np.frombuffer(mask, np.int8)}


encoder_of = cache(Encoder)


def _default_encoding(game: AnyGame) -> Encoding:
    return Encoding(
        observe=lambda sight: {
            "hand": many_hot(sight.hand, game.deck(sight.options)),
            "choices": [place < len(sight.legal) for place in range(_PLAIN_ACTIONS)],
        },
        actions=range(_PLAIN_ACTIONS),
        choices=lambda sight: dict(enumerate(sight.legal[:_PLAIN_ACTIONS])),
    )
