"""The events of a table, whatever its game."""

from typing import Any, Literal

from engine.game import DeckShuffled
from engine.messages import Commanded, Event, Fact, Level
from engine.table.house_rules import events as house_rules
from engine.table.house_rules.values import Book
from engine.table.settings import Settings
from engine.table.values import Clock, OutgoingTransfer, Result, Seat, Seed

Departure = Literal["left", "timed_out", "idle", "kicked", "closed", "broke"]
Closure = Literal["host", "idle"]


class Departing(Fact, frozen=True):
    """A seat that is held until its game is settled."""

    seat: int
    reason: Departure


class Standing(Fact, frozen=True):
    """All that a table carries from one game into the next, so that folding can begin at any game."""

    id: str
    version: int
    created_at: int
    settings: Settings
    seats: tuple[Seat, ...]
    idle: Clock
    creator: str | None = None
    carried: dict[str, int] = {}
    outbox: dict[str, OutgoingTransfer] = {}
    last_result: Result | None = None
    exhibition: bool = False
    book: Book | None = None
    departures: tuple[Departing, ...] = ()
    """Who left or was kicked while the deal was locked, in that order."""
    closing: Closure | None = None


class TableCreated(Event, frozen=True):
    """Record 1. It opens its own commit, so it names its actor and command itself."""

    table: str
    format: int
    version: int
    game_version: int
    by: str
    command: str
    at: int
    settings: Settings
    exhibition: bool = False


class SeedCommitted(Event, frozen=True):
    game: int
    commitment: str
    secret: Seed | None = None


class PlayerSeated(Event, frozen=True):
    seat: int
    player: str
    name: str
    amount: int
    transfer: str
    bot: Level | None = None


class StackToppedUp(Event, frozen=True):
    seat: int
    player: str
    amount: int
    transfer: str


class BuyInRejected(Event, frozen=True):
    player: str
    amount: int
    transfer: str
    code: str
    detail: str


class EntropySet(Event, frozen=True):
    seat: int
    entropy: str
    deferred: bool = False
    """Whether it waits until the locked deal is made."""


class EntropyCommitted(Event, frozen=True):
    """A seat promises entropy for the next deal to be locked."""

    seat: int
    commitment: str


class DealLocked(Event, frozen=True):
    """Nothing but reveals can change this game's cards now. The `committed` seats have until `deadline`."""

    game: int
    players: tuple[int, ...]
    committed: tuple[int, ...]
    deadline: int


class EntropyRevealed(Event, frozen=True):
    """The entropy that the seat promised. It replaces the seat's entropy."""

    seat: int
    entropy: str


class RevealExtended(Event, frozen=True):
    """Nobody could reach the service during the gap, so the locked deal waits longer."""

    gap_from: int
    gap_to: int
    deadline: int


class PreferenceSet(Event, frozen=True):
    seat: int
    name: str
    choice: dict[str, Any]


class SatOut(Event, frozen=True):
    seat: int


class SatIn(Event, frozen=True):
    seat: int


class SeatHeld(Event, frozen=True):
    """The player is going, but keeps the seat until their game is settled."""

    seat: int
    reason: Departure


class PlayerLeft(Event, frozen=True):
    """The seat is free, and its stack is on the way home."""

    seat: int
    player: str
    reason: Departure
    amount: int
    transfer: str


class TransferConfirmed(Event, frozen=True):
    transfer: str


class GameStarted(Event, frozen=True):
    """A game began. The record restates the table.

    `seq` is this record's own; the secret is the seed committed to at `seed_seq`.
    """

    number: int
    version: int
    at: int
    seq: int
    seed_seq: int
    players: tuple[int, ...]
    lead: int
    table: Standing
    secret: Seed | None = None
    revealed: tuple[int, ...] = ()
    missed: tuple[int, ...] = ()
    """The seats that had a commitment in the lock, and didn't reveal."""


class LotDrawn(Event, frozen=True):
    counter: int
    among: int
    drawn: int


class EscrowFunded(Event, frozen=True):
    seat: int
    amount: int


class TurnStarted(Event, frozen=True):
    """The seat is on the clock. The deadline includes its bank."""

    seat: int
    deadline: int | None


class TurnTaken(Event, frozen=True):
    """The seat moved in time, and has `bank_ms` left."""

    seat: int
    bank_ms: int


class TurnCancelled(Event, frozen=True):
    """The seat is off the clock without having moved."""

    seat: int
    bank_ms: int


class TurnTimedOut(Event, frozen=True):
    seat: int
    deadline: int


class ClockExtended(Event, frozen=True):
    """Nobody could reach the service during the gap. With no seat, this is the table's idle clock."""

    seat: int | None
    gap_from: int
    gap_to: int
    deadline: int


class IntervalBegan(Event, frozen=True):
    """A hand or round is over, and the game goes on at `until`."""

    until: int


class IntervalEnded(Event, frozen=True):
    pass


class GameEnded(Event, frozen=True):
    result: Result


class EscrowPaid(Event, frozen=True):
    seat: int
    player: str
    amount: int


class EscrowRolledOver(Event, frozen=True):
    amount: int


class EscrowRefunded(Event, frozen=True):
    """ISK goes back to the player's stack, or with no seat by transfer to their wallet."""

    seat: int | None
    player: str
    amount: int
    transfer: str | None = None


class GameSettled(Event, frozen=True):
    number: int
    next_deal_at: int


class TablePaused(Event, frozen=True):
    pass


class TableResumed(Event, frozen=True):
    """A pause is over. Every deadline, and the next deal, is `paused_ms` later than it was."""

    paused_ms: int


class CloseRequested(Event, frozen=True):
    reason: Closure


class TableClosed(Event, frozen=True):
    reason: Closure


ALL: tuple[type[Event], ...] = (
    Commanded, TableCreated, SeedCommitted, TablePaused, TableResumed, CloseRequested, TableClosed,
    PlayerSeated, StackToppedUp, BuyInRejected, EntropySet, SatOut, SatIn, SeatHeld, PlayerLeft,
    PreferenceSet, TransferConfirmed,
    EntropyCommitted, DealLocked, EntropyRevealed, RevealExtended,
    GameStarted, DeckShuffled, LotDrawn, IntervalBegan, IntervalEnded, GameEnded, GameSettled,
    TurnStarted, TurnTaken, TurnCancelled, TurnTimedOut, ClockExtended,
    EscrowFunded, EscrowPaid, EscrowRolledOver, EscrowRefunded,
    *house_rules.ALL,
)  # fmt: skip
