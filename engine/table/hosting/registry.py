"""The games that tables can host: those that installed packages name in the group `croupier.games`."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from engine.game import AnyGame
from engine.messages import Malformed, UnknownVersion
from engine.table.hosting import game_checks

GROUP = "croupier.games"


class MissingGame(UnknownVersion):
    """A log names a game, or a version of one, that isn't installed."""

    advice = "install or upgrade the package that provides it"


@dataclass
class _Registry:
    versions: dict[str, dict[int, AnyGame]] = field(default_factory=dict)
    modules: dict[str, str] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)


def games() -> list[AnyGame]:
    """The newest version of each game."""
    return [versions[max(versions)] for versions in _installed().versions.values()]


def offered(game: str) -> AnyGame:
    """The version of a game that a new table gets."""
    known = _installed().versions
    if game not in known:
        raise Malformed("unknown_game", f"There is no such game. Choose from: {', '.join(known)}.")
    return known[game][max(known[game])]


def version(game: str, number: int) -> AnyGame:
    """The version of a game that a record names."""
    versions = _installed().versions.get(game)
    if versions is None:
        raise MissingGame(f"the game {game!r} isn't installed")
    if number not in versions:
        raise MissingGame(f"version {number} of the rules of {game!r} isn't installed")
    return versions[number]


def module(game: str) -> str | None:
    """The module that a game's entry point names. The game's `rules.md` and `look/` are in its package."""
    return _installed().modules.get(game)


def skipped() -> list[str]:
    """A sentence for each entry point that couldn't be used, with its name and the cause."""
    return _installed().skipped


@contextmanager
def registered(game: AnyGame) -> Iterator[AnyGame]:
    """Makes this the version that new tables of its game get, installed or not, until the block ends."""
    registry = _installed()
    before = registry.versions
    older = {number: one for number, one in before.get(game.id, {}).items() if number < game.version}
    registry.versions = {**before, game.id: {**older, game.version: game}}
    try:
        yield game
    finally:
        registry.versions = before


@cache
def _installed() -> _Registry:
    """Loads every entry point on first use. It can't be done on import, as the games import this package."""
    registry, loaded = _Registry(), []
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
        try:
            loaded.append((entry, _load(entry)))
        except (Exception, SystemExit) as error:  # someone else's code can fail in any way
            _skip(registry, entry, _cause(error))
    # If two packages claim one id, Croupier's own game wins, and next an entry point named after the id.
    loaded.sort(key=lambda pair: (_provider(pair[0]) != "croupier", pair[0].name != pair[1][0].id))
    for entry, versions in loaded:
        if taken := next((game.id for game in versions if game.id in registry.modules), None):
            _skip(registry, entry, f"{registry.modules[taken]} has the id {taken!r} already")
            continue
        for game in versions:
            registry.versions.setdefault(game.id, {})[game.version] = game
            registry.modules[game.id] = entry.module
    return registry


def _load(entry: EntryPoint) -> Sequence[AnyGame]:
    if not entry.pattern.match(entry.value):
        raise game_checks.Unfit(f"its entry point must read `module:NAME`, not {entry.value!r}")
    with redirect_stdout(sys.stderr):  # a stray `print` would spoil a command's JSON
        versions = game_checks.versions_in(entry.load())
    if _provider(entry) != "croupier":  # tests check the built-in games, so that startup needn't
        for game in versions:
            game_checks.check(game)
    return versions


def _cause(error: BaseException) -> str:
    return str(error) if isinstance(error, game_checks.Unfit) else f"{type(error).__name__}: {error}"


def _skip(registry: _Registry, entry: EntryPoint, cause: str) -> None:
    registry.skipped.append(f"the game {entry.name!r} of {_provider(entry)} is skipped: {cause}")


def _provider(entry: EntryPoint) -> str:
    return entry.dist.name if entry.dist else entry.module
