"""A PettingZoo environment for each game. It needs the extra `rl`. See docs/training.md."""

from services.rl.environment import Environment, env
from services.rl.policies import Policy, strategy

__all__ = ["Environment", "Policy", "env", "strategy"]
