"""Lets a policy that was trained in an environment play from views, in `simulate` or at a live table."""

from collections.abc import Callable
from typing import Any, cast

import msgspec

from engine.game import AnyGame, Move, Sight
from engine.table.hosting import registry
from services.platform.commit.codec import any_command
from services.rl.observations import Observation, encoder_of
from services.simulation.session import Strategy

Policy = Callable[[Observation], int]


def strategy(policy: Policy) -> Strategy:
    """A function from a view to a move, which shows the policy what the environment would."""

    def choose(view: dict[str, Any]) -> dict[str, Any]:
        game = registry.offered(view["game"])
        encoder, sight = encoder_of(game), sight_in(game, view)
        if not (moves := encoder.moves(sight)):  # a decision that never arises in training, such as a vote
            return dict(view["you"]["legal"][-1])
        if (action := int(policy(encoder.observation(sight, list(moves))))) not in moves:
            raise ValueError(f"Action {action} is masked. These are open: {sorted(moves)}.")
        return dict(msgspec.to_builtins(moves[action]))

    return choose


def sight_in(game: AnyGame, view: dict[str, Any]) -> Sight:
    you, seats = view["you"], view["seats"]
    return Sight(
        seat=you["seat"],
        hand=you["hand"],
        legal=[cast(Move, msgspec.convert(move, any_command(*game.moves))) for move in you["legal"]],
        state=msgspec.convert(view["state"], game.public_state, str_keys=True),
        options=msgspec.convert(view["options"], game.options),
        escrow=view["escrow"],
        stack=next(seat["stack"] for seat in seats if seat["seat"] == you["seat"]),
        people=frozenset(
            one["seat"] for one in seats if one["dealt_in"] and not (one["bot"] or one["leaving"])
        ),
        exhibition=view["exhibition"],
    )
