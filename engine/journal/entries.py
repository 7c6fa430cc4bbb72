"""What the journal holds. An entry has its outcome whole, with ids and never names."""

from typing import Literal

from msgspec import Struct

from engine.messages import Fact
from engine.table.values import Result
from engine.tournament.events import Cancellation


class NamelessEntrant(Struct, frozen=True):
    """What one player paid into a game's Escrow, and won from it."""

    seat: int
    player: str
    paid: int
    won: int


class GameResult(Result, frozen=True):
    """A game's result without its players' names. It has `absent` under any version of the table rules."""

    players: tuple[NamelessEntrant, ...]  # type: ignore[assignment]


class Finisher(Struct, frozen=True):
    """A tournament's entrant, and the ISK that they won."""

    player: str
    prize: int


class EntryBase(Fact, frozen=True):
    position: int
    """Its place in the journal, from 0."""
    hash: str
    """The hash of the record that caused it. This is its leaf in the journal's Merkle tree."""
    seq: int
    """That record's number, in its own stream."""
    at: int
    """When the outcome came about. For a game, that is when it ended."""


class GameEntry(EntryBase, frozen=True, tag="game"):
    """A game was settled. `hash` is that of its `game_settled` record."""

    table: str
    number: int
    listed: bool
    """Whether its table was listed at the time."""
    result: GameResult

    @property
    def stream(self) -> str:
        return f"table:{self.table}"


class TournamentEntry(EntryBase, frozen=True, tag="tournament"):
    """A tournament ended. `hash` is that of its `tournament_finished` or `tournament_cancelled` record."""

    tournament: str
    game: str
    listed: bool
    """Whether it was listed at the time."""
    outcome: Literal["finished", Cancellation]
    """`finished`, or why it was cancelled."""
    standings: tuple[Finisher, ...]
    """Each entrant and their prize, best first. It is empty after a cancellation."""

    @property
    def stream(self) -> str:
        return f"tournament:{self.tournament}"


class AdjustmentEntry(EntryBase, frozen=True, tag="adjustment"):
    """The operator added ISK to a wallet, or took some away."""

    player: str
    amount: int
    reason: str

    @property
    def stream(self) -> str:
        return f"wallet:{self.player}"


class OperatorEntry(EntryBase, frozen=True):
    """An entry that comes from the operator's log."""

    @property
    def stream(self) -> str:
        return "operator:log"


class AnnulmentEntry(OperatorEntry, frozen=True, tag="annulment"):
    """The operator took games out of the ratings: one `game` at a `table`, or all of a `player`'s so far."""

    reason: str
    table: str | None = None
    game: int | None = None
    player: str | None = None


class RestoreEntry(OperatorEntry, frozen=True, tag="restore"):
    """The service was restored from a backup, which undid every entry after the first `kept`."""

    backup_at: int
    kept: int


Entry = GameEntry | TournamentEntry | AdjustmentEntry | AnnulmentEntry | RestoreEntry
