"""What a table's creator chooses."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import replace

from engine.ending import Teams
from engine.game import AnyGame
from engine.messages import MAX_ISK, Malformed
from engine.names import tidy_name
from engine.validation import explained

DAY_MS = 24 * 60 * 60 * 1000
LONGEST_TURN_MS = 14 * DAY_MS
MOST_INVITED = 200

PlayerId = Annotated[str, Meta(min_length=1, max_length=32)]
Rematch = Literal["auto", "ask"]


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    game: Annotated[str, Meta(max_length=64)]
    name: Annotated[str, Meta(max_length=200, description="Default: the game's name")] | None = None
    seats: Annotated[int, Meta(ge=2, le=100, description="Default: the game's usual number")] | None = None
    listed: Annotated[bool, Meta(description="Whether the lobby and histories show the table")] = True
    turn_ms: Annotated[int, Meta(ge=100, le=LONGEST_TURN_MS, description="Time for a move")] | None = 30_000
    bank_ms: Annotated[int, Meta(ge=0, le=DAY_MS, description="Extra time per player per game")] = 0
    pause_ms: Annotated[int, Meta(ge=0, le=DAY_MS, description="Time between games and hands")] = 5_000
    max_timeouts: Annotated[int, Meta(ge=1, le=10**6, description="This many in a row is leaving")] = 5
    options: Annotated[dict[str, Any], Meta(description="As GET /v1/games describes")] = {}
    reveal_ms: (
        Annotated[int, Meta(ge=100, le=60_000, description="Time to reveal entropy. Default: 10000")]
        | UnsetType
    ) = UNSET
    invited: (
        Annotated[
            tuple[PlayerId, ...], Meta(max_length=MOST_INVITED, description="Only these players may sit")
        ]
        | UnsetType
        | None
    ) = UNSET
    games: Annotated[int, Meta(ge=1, le=10**9, description="Close after this many")] | UnsetType | None = (
        UNSET
    )
    max_buy_in: (
        Annotated[int, Meta(ge=1, le=MAX_ISK, description="No buy-in may take a stack past this")]
        | UnsetType
        | None
    ) = UNSET
    rematch: (
        Annotated[Rematch, Meta(description="With `ask`, people sit out after each game. Default: `auto`")]
        | UnsetType
    ) = UNSET
    rated: (
        Annotated[bool, Meta(description="Whether its games count for ratings. Default: false")] | UnsetType
    ) = UNSET
    hosted: (
        Annotated[bool, Meta(description="With false, no player is the table's host. Default: true")]
        | UnsetType
    ) = UNSET


def entry_fee_of(settings: Settings, game: AnyGame) -> int:
    return game.entry_fee(msgspec.convert(settings.options, game.options))


def teams_of(game: AnyGame, options: dict[str, Any], seats: Iterable[int]) -> Teams:
    """Which of these seats play together, under options as a table or a tournament stores them."""
    return game.teams_of(msgspec.convert(options, game.options), seats) if game.teams else ()


def completed(settings: Settings, game: AnyGame) -> Settings:
    """The settings checked against their game, with every default spelled out."""
    seats = settings.seats or game.default_seats
    if seats not in game.seats:
        fewest, most = game.seats[0], game.seats[-1]
        span = f"{fewest}" if fewest == most else f"{fewest} to {most}"
        raise Malformed("invalid_request", f"{game.name} is for {span} seats.")
    try:
        options = msgspec.convert(settings.options, game.options)
    except msgspec.ValidationError as error:
        raise Malformed("invalid_request", f"In the options: {explained(error)}.") from None
    if settings.max_buy_in and settings.max_buy_in < (fee := game.entry_fee(options)):
        detail = f"A game would cost {fee:,} ISK, more than the largest buy-in of {settings.max_buy_in:,}."
        raise Malformed("invalid_request", detail)
    return replace(
        settings,
        name=tidy_name(settings.name) if settings.name else game.name,
        seats=seats,
        invited=UNSET if settings.invited is None else settings.invited,
        games=settings.games or UNSET,
        max_buy_in=settings.max_buy_in or UNSET,
        hosted=False if settings.hosted is False else UNSET,
        options=msgspec.json.decode(msgspec.json.encode(options)),
    )
