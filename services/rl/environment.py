"""One game as a PettingZoo AEC environment. An episode is one game."""

import copy
from collections.abc import Mapping
from itertools import accumulate, pairwise
from operator import index
from random import Random
from typing import Any, Self

import msgspec
import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from engine.game import Move, Sight
from engine.messages import Level, Refusal
from engine.table.hosting import bots, registry
from engine.table.settings import Settings, completed
from services.rl.bare_game import BareGame
from services.rl.observations import Observation, encoder_of

_MOST_DEALS = 1000


class Environment(AECEnv[str, Any, Any]):
    """Agents are `player_0`, `player_1` and so on, by seat. A seat with one of our bots has no agent."""

    metadata = {"render_modes": ["ansi", "human"], "is_parallelizable": False}

    def __init__(
        self,
        game: str,
        seats: int | None = None,
        options: Mapping[str, Any] | None = None,
        *,
        opponents: Mapping[int, Level] | None = None,
        render_mode: str | None = "ansi",
    ) -> None:
        try:
            self._rules = registry.offered(game)
            self._seats = self._rules.default_seats if seats is None else seats
            settings = completed(
                Settings(game, seats=self._seats or -1, options=dict(options or {})), self._rules
            )
            self._bots = {
                seat: bots.bot_for(self._rules, bots.level_for(self._rules, level))
                for seat, level in (opponents or {}).items()
            }
        except Refusal as refusal:
            raise ValueError(refusal.detail) from None
        if not (
            self._bots.keys() < set(range(self._seats))
            and {*(opponents or {}).values()} <= {"random", "strong"}
        ):
            raise ValueError(
                f"`opponents` gives some of seats 0 to {self._seats - 1} to 'random' or 'strong'."
            )
        self.metadata = self.metadata | {"name": f"{game}_v0"}
        self.render_mode = render_mode
        self._options = msgspec.convert(settings.options, self._rules.options)
        self._encoder = encoder_of(self._rules)
        self._seat_of = {f"player_{seat}": seat for seat in range(self._seats) if seat not in self._bots}
        self._next_seed = Random().getrandbits(64)
        self._game = BareGame(self._rules, self._options, self._seats, seed=0)
        self._turn: tuple[Sight, dict[int, Move]] | None = None

        sizes = {
            name: len(values) for name, values in self._encoder.encoding.observe(self._game.sight(0)).items()
        }
        spans = pairwise(accumulate(sizes.values(), initial=0))
        self.features = {name: slice(*span) for name, span in zip(sizes, spans, strict=True)}
        """Where each feature lies in an observation."""
        self.actions = self._encoder.encoding.actions
        """What each action's number stands for."""
        self.possible_agents = list(self._seat_of)
        self.action_spaces = {agent: spaces.Discrete(len(self.actions)) for agent in self._seat_of}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, (sum(sizes.values()),), np.float32),
                action_mask=spaces.Box(0, 1, (len(self.actions),), np.int8),
            )
            for agent in self._seat_of
        }

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deals a game. A seed fixes it, the bots' play and the games after it."""
        self._next_seed = self._next_seed if seed is None else int(seed)
        for _ in range(_MOST_DEALS):  # the bots might finish a game before any agent has a move
            seeds = Random(self._next_seed)
            self._next_seed = seeds.getrandbits(64)
            self._game = BareGame(self._rules, self._options, self._seats, seeds.getrandbits(64))
            self._let_bots_play()
            if self._game.to_act is not None:
                break
        self.agents = list(self._seat_of)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        self._pass_turn()

    def step(self, action: int | None) -> None:
        if not hasattr(self, "agents"):
            raise RuntimeError("Call reset() first.")
        if self._turn is None:
            return self._was_dead_step(action)
        sight, moves = self._turn
        if action is None or index(action) not in moves:
            raise ValueError(f"Action {action} is masked. These are open: {sorted(moves)}.")
        self._game.play(sight.seat, moves[index(action)])
        self._let_bots_play()
        return self._pass_turn()

    def observe(self, agent: str) -> Observation:
        seat = self._seat_of[agent]
        if self._turn and self._turn[0].seat == seat:
            return self._encoder.observation(self._turn[0], list(self._turn[1]))
        return self._encoder.observation(self._game.sight(seat), [])

    def moves(self) -> dict[int, dict[str, Any]]:
        """The legal actions by number, each as the move that the API would take."""
        return dict(msgspec.to_builtins(self._turn[1])) if self._turn else {}

    def copy(self, seed: int | None = None) -> Self:
        """An independent copy of the game, with the same hidden cards. A seed changes later shuffles."""
        twin = object.__new__(type(self))
        for name, value in vars(self).items():
            setattr(twin, name, copy.copy(value) if isinstance(value, dict | list | BareGame) else value)
        twin.infos = copy.deepcopy(getattr(self, "infos", {}))
        if seed is not None:
            twin._game.seed = Random(seed).getrandbits(64)
        return twin

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, _: object) -> Self:
        return self.copy()

    def __getstate__(self) -> dict[str, Any]:
        """Rules hold functions, which can't be pickled, so their id and version are saved instead."""
        twin = self.copy()
        del twin._game.rules
        return vars(twin) | {"_rules": (self._rules.id, self._rules.version), "_encoder": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._rules = self._game.rules = registry.version(*state["_rules"])
        self._encoder = encoder_of(self._rules)

    def render(self) -> str | None:
        """The public state, and the hand and moves of whoever is to act."""
        sight = self._turn[0] if self._turn else self._game.sight(0)
        public = msgspec.to_builtins(sight.state) | {"escrow": sight.escrow}
        lines = [f"{name}: {_json(value)}" for name, value in public.items() if value or value == 0]
        if self._turn:
            lines.append(f"player_{sight.seat} holds {' '.join(sight.hand)}, and may:")
            lines += [f"  {number}: {_json(move)}" for number, move in self.moves().items()]
        else:
            lines.append(f"winners: {_json(self._game.ending and self._game.ending.winners)}")
        text = "\n".join([self._rules.name, *lines])
        return print(text) if self.render_mode == "human" else text

    def close(self) -> None:
        """There is nothing to release."""

    def _let_bots_play(self) -> None:
        game = self._game
        while game.to_act is not None and (bot := self._bots.get(game.to_act)):
            game.play(game.to_act, bot(game.sight(game.to_act), game.dice()))

    def _pass_turn(self) -> None:
        if (seat := self._game.to_act) is not None:
            sight = self._game.sight(seat)
            self._turn, self.agent_selection = (sight, self._encoder.moves(sight)), f"player_{seat}"
            return
        gains = self._game.gains()
        self._turn, self.agent_selection = None, self.agents[0]
        self.rewards = {agent: gains[seat] for agent, seat in self._seat_of.items()}
        self.terminations = dict.fromkeys(self.agents, True)
        if ending := self._game.ending:
            for agent, seat in self._seat_of.items():
                score = {"score": ending.scores[seat]} if seat in ending.scores else {}
                self.infos[agent] = {"place": ending.places[seat], **score}
        self._accumulate_rewards()


env = Environment
"""PettingZoo's usual name for what makes an environment."""


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
