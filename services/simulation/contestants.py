"""Finds the bot that `--bot` names."""

import sys
from importlib import import_module
from pathlib import Path
from runpy import run_path
from typing import Any

from engine.messages import Refusal
from engine.table.hosting import bots, registry
from services.simulation.session import Contestant, SimulationError, described


def by_default(game_id: str) -> list[str]:
    """The game's best bot, for a whole team if it has teams, and random ones for the other seats."""
    try:
        game = registry.offered(game_id)
    except Refusal as refusal:
        raise SimulationError(refusal.detail) from None
    seats = range(game.paired_seats)
    first = next((team for team in game.teams_of(game.options(), seats) if 0 in team), (0,))
    return [bots.level_for(game, None) if seat in first else "random" for seat in seats]


def named(name: str) -> Contestant:
    match name:
        case "random" | "strong":
            return Contestant(name, name)
    source, _, function = name.rpartition(":")
    if not source or not function:
        raise SimulationError(
            f"{name!r} is no bot. Give random, strong, MODULE:FUNCTION or FILE.py:FUNCTION."
        )
    try:
        strategy = _names_in(source).get(function)
    except (Exception, SystemExit) as error:
        raise SimulationError(f"{source} can't be loaded: {described(error)}") from None
    if not callable(strategy):
        raise SimulationError(f"{source} has no function named {function}.")
    return Contestant(name, strategy)


def _names_in(source: str) -> dict[str, Any]:
    """The top-level names of a bot's file or module.

    Like Python itself, lets a file import its neighbours, and a module be in the current folder.
    """
    if not source.endswith(".py"):
        sys.path.insert(0, str(Path.cwd()))
        return vars(import_module(source))
    path = Path(source).expanduser().absolute()
    sys.path.insert(0, str(path.parent))
    return run_path(str(path))
