"""The files that a game's package may bring: `rules.md`, and a look in `look/`."""

import sys
from importlib.resources import files
from pathlib import Path

from engine.table.hosting import registry


def rules(game: str) -> Path | None:
    return _file(game, "rules.md")


def script(game: str) -> Path | None:
    """The look's ES module. Every file in its folder is served."""
    return _file(game, "look/look.js")


def stylesheet(game: str) -> Path | None:
    return _file(game, "look/look.css") if script(game) else None


def _file(game: str, name: str) -> Path | None:
    module = registry.module(game)
    package = module and sys.modules[module].__package__  # empty for a top-level module
    if not package:
        return None
    path = Path(str(files(package) / name))
    return path if path.is_file() else None


def look_url(game: str) -> str:
    return f"/games/{game}/look"
