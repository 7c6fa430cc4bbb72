"""Tools for testing a game: a driver that plays it at a pure table, and the conformance suite."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from engine.table.hosting.registry import registered
from engine.testing.driver import PLAYERS, START, Driver, seated

if TYPE_CHECKING:
    from engine.testing.conformance import LAWS, check

__all__ = ["LAWS", "PLAYERS", "START", "Driver", "check", "registered", "seated"]


def __getattr__(name: str) -> Any:
    """Loads the suite on first use, since only it needs Hypothesis."""
    if name in ("LAWS", "check"):
        return getattr(import_module("engine.testing.conformance"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
