"""Checks a game's declarations as it is loaded, so that a mistake in one can't stop the others."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from engine import ending
from engine.game import AnyGame, Game, GameOptions, Move
from engine.messages import Command, Event, GameFault
from engine.table import events, retired

_ID = re.compile("[a-z][a-z0-9_-]{0,63}")
_RESERVED_ID = "any"  # the lobby's index of all games
_SEATS = range(2, 101)


class Unfit(Exception):
    """A game can't be hosted. The message says why, to its author."""


def versions_in(named: object) -> Sequence[AnyGame]:
    """Returns an entry point's value, or raises `Unfit` unless it is a list of distinct `Game` versions."""
    if not (isinstance(named, tuple | list) and named and all(isinstance(game, Game) for game in named)):
        raise Unfit("its entry point must name a tuple of `Game`s, such as `VERSIONS = (GAME,)`")
    if len({(game.id, game.version) for game in named}) < len(named):
        raise Unfit("two of its `Game`s have the same id and version")
    return named


def check(game: AnyGame) -> None:
    """Validates a game's declarations. Raises `Unfit`, or any error that msgspec or the game raises."""
    if not _ID.fullmatch(game.id) or game.id == _RESERVED_ID:
        raise Unfit(f"its id must match {_ID.pattern}, and not be {_RESERVED_ID!r}")
    if not isinstance(game.name, str) or type(game.version) is not int or game.version < 1:
        raise Unfit("its name must be text, and its version a whole number from 1")
    if not isinstance(game.seats, range) or game.seats.step != 1:
        raise Unfit("its seats must be a `range` with no step")
    if game.default_seats not in game.seats or not all(count in _SEATS for count in game.seats):
        raise Unfit(f"its seats must be from {_SEATS[0]} to {_SEATS[-1]}, and include its default_seats")
    _require_subclasses("options", [game.options], GameOptions)
    _require_subclasses("moves", game.moves, Move)
    _require_subclasses("events", game.events, Event)
    _require_distinct("move", (*game.moves, *retired.LOGGED))
    _require_distinct("event", (*game.events, *events.ALL))
    judge = (game.judge.question, game.judge.answer) if game.judge else ()
    cards = (game.rule_book.card,) if game.rule_book else ()
    declared = (game.options, game.public_state, *game.moves, *game.events, *judge, *cards)
    msgspec.json.schema_components(declared)
    for one in declared:
        msgspec.json.Decoder(one)
    if b'"type":"number"' in msgspec.json.encode(msgspec.json.schema_components(game.events)):
        raise Unfit("its events can't hold a float, which has no one spelling to hash")
    try:
        defaults = game.options()
    except TypeError as error:
        raise Unfit(f"its options must all have defaults: {error}") from None
    if (game.max_cost or game.entry_fee)(defaults) < game.entry_fee(defaults):
        raise Unfit("its max_cost must include its entry fee")
    for count in game.seats if game.teams else ():
        try:
            ending.require_partition(game.teams_of(defaults, range(count)), range(count))
        except GameFault:
            raise Unfit(f"its teams must put each of {count} seats on one of two or more teams") from None
    stake = {game.stake_option: game.entry_fee(defaults)} if game.stake_option else {}
    game.entry_fee(msgspec.convert({**game.short_options, **stake}, game.options))


def _require_subclasses(field: str, declared: Iterable[Any], base: type) -> None:
    if not isinstance(declared, Iterable):
        raise Unfit(f"its {field} must be a tuple; one of a single item needs a comma")
    if not all(isinstance(one, type) and issubclass(one, base) for one in declared):
        raise Unfit(f"its {field} must be subclasses of `{base.__name__}`")


def _require_distinct(noun: str, declared: Iterable[type[Command] | type[Event]]) -> None:
    for name, count in Counter(one.TYPE for one in declared).items():
        if count > 1:
            raise Unfit(f"its {noun} {name!r} is declared twice, or is named as one of the table's own")
