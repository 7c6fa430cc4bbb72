"""What a tournament's host chooses."""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import replace

from engine.game import AnyGame
from engine.messages import MAX_INTEGER, Malformed
from engine.names import tidy_name
from engine.table import settings as tables
from engine.table.settings import DAY_MS, LONGEST_TURN_MS, PlayerId
from engine.tournament import teams
from engine.tournament.versions import Ruleset

MOST_ENTRANTS = 256
MOST_ROUNDS = 20
FURTHEST_START_MS = 90 * DAY_MS

Format = Literal["knockout", "swiss"]


class Terms(Struct, frozen=True, forbid_unknown_fields=True):
    """A tournament's settings. `turn_ms` and those after it are for its tables."""

    game: Annotated[str, Meta(max_length=64)]
    format: Format
    entry_fee: Annotated[int, Meta(ge=0, le=10**9, description="ISK that each entrant pays in")] = 0
    name: Annotated[str, Meta(max_length=200, description="Default: the game and the format")] | None = None
    listed: Annotated[bool, Meta(description="Whether the lobby and histories show it")] = True
    invited: (
        Annotated[tuple[PlayerId, ...], Meta(max_length=MOST_ENTRANTS, description="Only these may join")]
        | None
    ) = None
    max_entrants: Annotated[int, Meta(ge=2, le=MOST_ENTRANTS)] = MOST_ENTRANTS
    starts_at: (
        Annotated[int, Meta(ge=0, le=MAX_INTEGER, description="Default: when the host says")] | None
    ) = None
    rounds: (
        Annotated[int, Meta(ge=1, le=MOST_ROUNDS, description="Of a Swiss. Default: as a knockout's")] | None
    ) = None
    prizes: (
        Annotated[
            tuple[Annotated[int, Meta(ge=1, le=100)], ...],
            Meta(
                min_length=1,
                description="Percentages of the Escrow, by place. Default: by the number of entrants",
            ),
        ]
        | None
    ) = None
    turn_ms: Annotated[int, Meta(ge=100, le=LONGEST_TURN_MS, description="Time for a move")] = 30_000
    bank_ms: Annotated[int, Meta(ge=0, le=DAY_MS, description="Extra time per player per game")] = 30_000
    pause_ms: Annotated[int, Meta(ge=0, le=DAY_MS, description="Time before each game and hand")] = 3_000
    max_timeouts: Annotated[int, Meta(ge=1, le=10, description="This many in a row forfeit a match")] = 3
    seats: (
        Annotated[int, Meta(ge=2, le=100, description="Default: the game's fewest, or with teams its usual")]
        | None
    ) = None
    games: Annotated[int, Meta(ge=1, le=20, description="How many make a match")] = 1
    rated: bool = False
    options: Annotated[dict[str, Any], Meta(description="Over the game's `short_options`")] = {}
    extra_games: (
        Annotated[
            int, Meta(ge=0, le=20, description="At most, to settle a draw or replace a void. Default: 3")
        ]
        | UnsetType
    ) = UNSET

    @property
    def table_size(self) -> int:
        return self.seats or 2

    def shape(self, game: AnyGame, ruleset: Ruleset) -> teams.Shape:
        if ruleset.has_teams:
            return teams.shape(game, self.options, self.table_size)
        return teams.solo(game, self.table_size)

    def for_table(self, name: str | None, players: tuple[str, ...]) -> tables.Settings:
        return tables.Settings(
            game=self.game,
            name=name,
            seats=len(players) or self.table_size,
            listed=self.listed,
            turn_ms=self.turn_ms,
            bank_ms=self.bank_ms,
            pause_ms=self.pause_ms,
            max_timeouts=self.max_timeouts,
            options=self.options,
            invited=players,
            games=self.games,
            rated=self.rated,
        )


def completed(terms: Terms, game: AnyGame, now: int, ruleset: Ruleset) -> Terms:
    """The terms checked against their game, with the defaults that are known by now spelled out."""
    if terms.prizes and (
        sum(terms.prizes) != 100 or sorted(terms.prizes, reverse=True) != list(terms.prizes)
    ):
        raise Malformed("invalid_request", "The `prizes` are percentages that add up to 100, largest first.")
    if terms.rounds and terms.format == "knockout":
        raise Malformed("invalid_request", "A knockout's `rounds` follow from its number of entrants.")
    if terms.starts_at is not None and not now < terms.starts_at <= now + FURTHEST_START_MS:
        raise Malformed("invalid_request", "A start time must be in the future, and within 90 days.")
    terms = replace(
        terms,
        name=tidy_name(terms.name) if terms.name else f"{game.name} {terms.format.title()}",
        seats=terms.seats or game.paired_seats,
        options={**game.short_options, **terms.options},
        extra_games=ruleset.extra_games if terms.extra_games is UNSET else terms.extra_games,
    )
    terms = replace(terms, options=tables.completed(terms.for_table(None, ()), game).options)
    room = min(terms.max_entrants, MOST_ENTRANTS if terms.invited is None else len(set(terms.invited)))
    if room < (fewest := terms.shape(game, ruleset).fewest_entrants):
        raise Malformed("invalid_request", f"{game.name} needs {fewest} entrants.")
    return terms
