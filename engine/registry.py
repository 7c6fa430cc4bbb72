"""The games that tables can host. Adding one takes a line in `_PACKAGES`."""

from importlib import import_module
from typing import Any

from engine.game import Game
from engine.messages import UnknownVersion

_PACKAGES = [
    "engine.videtwolle",
    "engine.vidrasso",
    "engine.vswp",
]

AnyGame = Game[Any, Any]

_versions: dict[tuple[str, int], AnyGame] = {}
_latest: dict[str, AnyGame] = {}


def register(game: AnyGame) -> None:
    _versions[game.id, game.version] = game
    if game.id not in _latest or game.version >= _latest[game.id].version:
        _latest[game.id] = game


def games() -> list[AnyGame]:
    """The newest version of each game."""
    return list(_latest.values())


def latest(game: str) -> AnyGame:
    try:
        return _latest[game]
    except KeyError:
        raise UnknownVersion(f"the game {game!r} is unknown to this version of Croupier") from None


def version(game: str, number: int) -> AnyGame:
    try:
        return _versions[game, number]
    except KeyError:
        raise UnknownVersion(
            f"version {number} of the rules of {game!r} is unknown to this version of Croupier"
        ) from None


for _package in _PACKAGES:
    for _game in import_module(_package).VERSIONS:
        register(_game)
