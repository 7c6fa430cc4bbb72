"""A tournament at one moment."""

from typing import Literal

from msgspec import Struct

from engine.game import AnyGame
from engine.table.values import OutgoingTransfer
from engine.tournament.events import Cancellation, Pairing, Placing
from engine.tournament.settings import Terms
from engine.tournament.versions import Ruleset

Stage = Literal["open", "running", "finished", "cancelled"]

WIN, DRAW = 2, 1


class Contender(Struct, frozen=True):
    """An entrant, and how they have done."""

    player: str
    name: str
    automated: bool
    commits: bool = False
    """Whether they are expected to commit to entropy: as they said on joining, or did in their last match."""
    seed: int = 0
    """From 1, once the tournament has started."""
    points: int = 0
    net: int = 0
    opponents: tuple[str, ...] = ()
    byes: int = 0
    out_in: int | None = None
    """The round in which they were knocked out, or withdrew."""
    eliminated: bool = False
    forfeited: bool = False
    """Their latest match."""
    withdrawn: bool = False
    prize: int = 0


class Payout(OutgoingTransfer, frozen=True):
    is_prize: bool


class Round(Struct, frozen=True):
    number: int
    pairings: dict[str, Pairing]
    """By table."""
    byes: tuple[str, ...]
    is_open: bool = False
    """Whether its tables are known to exist."""
    placings: dict[str, tuple[Placing, ...]] = {}
    """By table, of those that are over."""

    @property
    def unfinished(self) -> list[Pairing]:
        return [pairing for table, pairing in self.pairings.items() if table not in self.placings]


class Tournament(Struct, frozen=True):
    """The state that a tournament's events fold into."""

    id: str
    ruleset: Ruleset
    host: str
    created_at: int
    terms: Terms
    rules: AnyGame
    table_version: int
    seed: str | None
    """None for a reader who may not know it."""
    seq: int
    at: int
    dates_transfers: bool
    """Whether a new transfer's id includes its time, by the rules or since a `transfers_dated` record."""
    status: Stage = "open"
    entrants: dict[str, Contender] = {}
    """In the order in which they joined."""
    joins: int = 0
    escrow: int = 0
    planned_rounds: int = 0
    rounds: tuple[Round, ...] = ()
    outbox: dict[str, Payout] = {}
    cancellation: Cancellation | None = None
    is_called_off: bool = False
    """Whether its last tables have been told of the cancellation."""
    is_unlisted: bool = False

    @property
    def tables(self) -> list[Pairing]:
        """Those that are being played."""
        return self.rounds[-1].unfinished if self.status == "running" and self.rounds[-1].is_open else []

    @property
    def owes_its_tables(self) -> bool:
        """Whether a worker has yet to make those of the latest round, or to call them off."""
        if self.status == "cancelled":
            return bool(self.rounds) and not self.is_called_off
        return self.status == "running" and not self.rounds[-1].is_open

    def table_of(self, player: str | None) -> str | None:
        return next((pairing.table for pairing in self.tables if player in pairing.players), None)
