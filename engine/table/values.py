"""Values that a table both holds in its state and writes to its log."""

from collections.abc import Iterable
from typing import Any

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from engine.ending import Teams
from engine.messages import Fact, Level

VOIDED = "voided"
"""The reason in the result of a game that was called off: by an operator, a restore, a ban or a fault."""

FORFEITED = "forfeited"
"""The reason in the result of a match's game that the table ended, because only one side was left."""

LEFT_RANK = 3
"""In a result's `ranks`, marks a player who left the game."""


class Seat(Fact, frozen=True):
    """A taken seat. `since_seq` is the record that seated its player."""

    seat: int
    """The seat's number, from 0."""
    player: str
    """The player's id."""
    name: str
    """As in its `player_seated`."""
    stack: int
    """ISK at the table, apart from what is in Escrow."""
    since_seq: int
    entropy: str = ""
    """What the seat adds to a shuffle's key: the latest that it set or revealed."""
    entropy_seq: int = 0
    """The number of the seat's latest `entropy_revealed`, or `entropy_set` that wasn't deferred."""
    timeouts: int = 0
    """How many times in a row the seat has timed out."""
    sitting_out: bool = False
    preferences: dict[str, dict[str, Any]] = {}
    """The `choice` of the seat's latest `preference_set`, by `name`."""
    bot: Level | None = None
    """A bot's level. Null for a person."""
    commitment: str = ""
    """The hash of the entropy that the seat will reveal, for the next deal to be locked."""
    next_entropy: str = ""
    """Entropy that was set while a deal was locked. It replaces `entropy` once that deal is made."""
    automated: bool = False
    """Whether the player has declared that they are a program."""


def last_to_add_entropy(players: Iterable[Seat], seed_seq: int) -> Seat | None:
    """The seat whose entropy was added last, or None if none was added after the seed of `seed_seq`."""
    fresh = (seat for seat in players if seat.entropy_seq > seed_seq)
    return max(fresh, key=lambda seat: seat.entropy_seq, default=None)


class Place(Fact, frozen=True):
    """Where a player was last dealt in."""

    player: str
    seat: int
    led: int = 0
    """The number of the last game that they led."""


class Clock(Fact, frozen=True):
    """A running timer. `since` is when it started, or the end of the last outage or pause that delayed it."""

    since: int
    deadline: int | None
    """Null at a table with no turn timer."""


class Seed(Fact, frozen=True):
    """The service's part in a game's shuffles."""

    seed: str
    """64 hex digits."""


class OutgoingTransfer(Fact, frozen=True):
    """ISK on its way from this table to a wallet. `vacated` is true of a stack, false of a refund."""

    player: str
    amount: int
    vacated: bool
    sent_at: int


def transfer_id(stream_id: str, at: int, seq: int, *, dated: bool) -> str:
    """The id of the transfer that record `seq` of a table or tournament starts at the time `at`.

    A stream that loses its last records uses their numbers again, but later. So only a dated id is unique.
    """
    return f"{stream_id}.{at}.{seq}" if dated else f"{stream_id}.{seq}"


class MatchScore(Fact, frozen=True):
    """How one player stands at a tournament's table."""

    player: str
    name: str
    automated: bool = False
    net: int = 0
    """What they have won less what they have paid, in games that weren't voided. Under version 3 of the
    table's rules, that leaves out deciding games, and any Escrow that nobody has won."""
    wins: int = 0
    moved: bool = False
    """Whether they have had a `turn_taken`."""
    forfeited: bool = False
    commits: bool = False
    """Whether they are expected to commit to entropy. `entropy_committed` sets it, and `commitments_missed`
    clears it. Never under versions 1 and 2 of the table's rules."""
    outplaced: int = 0
    """How many seats they have finished ahead of, over the games with `own_places`, but for deciding ones."""
    deciders: tuple[int, ...] = ()
    """Their place in each deciding game."""


class Match(Fact, frozen=True):
    """A table's part in a tournament."""

    tournament: str
    """The tournament's id."""
    round: int
    stack: int
    """What each seat begins with. It comes from no wallet, and goes to none."""
    scores: tuple[MatchScore, ...]
    """By seat."""
    reported: bool = False
    teams: Teams = ()
    """The seats of each team, in a tournament of teams."""
    eliminates: int = 0
    """In a knockout, how many players or teams go out. Only if it was made with `spare_games`."""
    spare_games: int = 0
    """How many more times the match may be extended. Never under version 1 of a tournament's rules."""
    counted: int = 0
    """How many of its games have ended with `places`. Those beyond its `games` are deciding games."""


class Entrant(Struct, frozen=True):
    """How one player fared in a game."""

    seat: int
    player: str
    name: str
    """In a record, as in their `player_seated`. Everywhere else it is their present name."""
    paid: int
    """ISK that the player put into Escrow during this game."""
    won: int
    """The player's share of the Escrow. It leaves refunds out."""


class Result(Struct, frozen=True):
    """A finished game. It runs from `first_seq` to `last_seq`; `seed_seq` committed to its seed."""

    table: str
    """The table's id."""
    game: str
    """The game's id, such as `videtwolle`."""
    number: int
    """Counts the table's games, from 1."""
    winners: tuple[int, ...]
    """The winning seats. With none, the Escrow rolls over."""
    reason: str
    """One of the game's own reasons, `voided` if it was called off, or `forfeited` if it was given up."""
    escrow: int
    """All the ISK in Escrow, with what earlier games rolled over."""
    players: tuple[Entrant, ...]
    """Everyone who was dealt in, by rising seat."""
    started_at: int
    ended_at: int
    seed_seq: int
    first_seq: int
    """The number of its `game_started` record."""
    last_seq: int
    """The number of its `game_ended` record."""
    ranks: dict[str, int] | UnsetType = UNSET
    """Only for a rated game. By player: 1 for a winner, 2 for the rest, 3 for one who left."""
    tournament: str | UnsetType = UNSET
    """Only at a tournament's table, where the ISK is just for the score."""
    places: dict[str, int] | UnsetType = UNSET
    """By seat: a place from 1, equal for a tie. Not if voided, or under table rules 1 and 2."""
    scores: dict[str, int] | UnsetType = UNSET
    """By seat, if the game keeps a score."""
    teams: Teams | UnsetType = UNSET
    """The seats that played together, if the game has teams."""
    absent: tuple[int, ...] | UnsetType = UNSET
    """With `places`: any seats that made no move, and left or timed out. If nobody moved, every seat."""


def in_isk(result: Result) -> Result:
    """The result with real ISK only: at a tournament's table, every amount becomes 0."""
    if result.tournament is UNSET:
        return result
    return replace(result, escrow=0, players=tuple(replace(one, paid=0, won=0) for one in result.players))
