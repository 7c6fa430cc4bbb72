"""The events of a table, whatever its game."""

from typing import Any, Literal

from engine.game import DeckShuffled
from engine.messages import Commanded, Event, Fact, Level
from engine.table.house_rules import events as house_rules
from engine.table.house_rules.values import Book
from engine.table.settings import Settings
from engine.table.values import Clock, Match, OutgoingTransfer, Place, Result, Seat, Seed

Departure = Literal["left", "timed_out", "idle", "unattended", "kicked", "closed", "broke", "expelled"]
Closure = Literal[
    "host", "operator", "idle", "unattended", "empty", "games", "match", "cancelled", "fault", "unfilled"
]
StandIn = Literal["left", "forfeited"]
Extension = Literal["draw", "voided"]


class Departing(Fact, frozen=True):
    """A seat that is held until its game is settled."""

    seat: int
    reason: Departure


class Standing(Fact, frozen=True):
    """A snapshot of a table at the start of a game, so that its state can be rebuilt from that record."""

    id: str
    """The table's id."""
    version: int
    """The version of the rules that all tables share."""
    created_at: int
    settings: Settings
    """With every adopted proposal applied to its `options`."""
    seats: tuple[Seat, ...]
    """Every taken seat, dealt in or not, by rising number. The stacks have yet to pay the entry fee."""
    idle: Clock
    """The clock that closes a table at which nobody does anything."""
    creator: str | None = None
    """The id of the player who made the table, until they first leave a seat."""
    carried: dict[str, int] = {}
    """Escrow that earlier games rolled over, by the id of the player who paid it."""
    outbox: dict[str, OutgoingTransfer] = {}
    """Transfers to wallets that have no `transfer_confirmed` yet, by id."""
    last_result: Result | None = None
    """The result of the previous game."""
    exhibition: bool = False
    """Whether bots may play here with no person dealt in."""
    book: Book | None = None
    """The house rules. Null if there is no Dealer, and no open proposal or question."""
    departures: tuple[Departing, ...] = ()
    """Who left or was kicked while the deal was locked, in that order."""
    closing: Closure | None = None
    """Why the table closes after this game, if that was asked for while the deal was locked."""
    unattended: int | None = None
    """How many time-outs there have been since a person last moved. Null unless the table is `limited`."""
    maker: str | None = None
    """The id of the player who made the table, once `creator` is null. Never under version 1."""
    barred: tuple[str, ...] = ()
    """The ids of kicked and barred players, who may not sit again, oldest first."""
    places: tuple[Place, ...] = ()
    """The seats and leads of the players who were dealt in most recently, latest last."""
    match: Match | None = None
    """Only at a tournament's table."""
    transfers_dated: bool = False
    """Whether the table has had a `transfers_dated` record."""
    extra_games: int = 0
    """Games added to the table's limit of `games`: one for each voided by a restore or `match_extended`."""


class TableCreated(Event, frozen=True):
    """Record 1. No `commanded` record comes before it, so it names its own actor and command."""

    table: str
    """The table's id."""
    format: int
    """The version of the records' format."""
    version: int
    """The version of the rules that all tables share. The table keeps it for life."""
    game_version: int
    """The version of the game's rules. The table keeps it for life."""
    by: str
    """The creator's id."""
    command: str
    """Always `create_table`."""
    at: int
    settings: Settings
    """With `name`, `seats` and each of the game's options filled in."""
    exhibition: bool = False
    """Whether bots may play here with no person dealt in."""
    limited: bool = False
    """Whether it was made under the service's limits, and so closes if it is left to time out."""
    match: Match | None = None
    """Only at a tournament's table, whose players are seated in this commit."""


class SeedCommitted(Event, frozen=True):
    """The service promises a game's seed."""

    game: int
    """The game's number."""
    commitment: str
    """The SHA-256 of the seed's text, in hex."""
    secret: Seed | None = None


class PlayerSeated(Event, frozen=True):
    """A buy-in was accepted, and its `amount` is the new seat's stack."""

    seat: int
    player: str
    name: str
    """Empty for a person, unless an earlier release wrote it. A house bot has its name here."""
    amount: int
    transfer: str
    """The id of the wallet's `buy_in_sent`. Empty at a tournament's table."""
    bot: Level | None = None
    """The level of one of the house's bots. Null for anyone else."""
    automated: bool = False
    """Whether the player has declared that they are a program. The rules treat them as a person."""


class StackToppedUp(Event, frozen=True):
    """A seated player's buy-in was accepted, and its `amount` joins their stack."""

    seat: int
    player: str
    amount: int
    transfer: str


class BuyInRejected(Event, frozen=True):
    """The table turned away ISK that had left a wallet, so the wallet refunds it."""

    player: str
    amount: int
    transfer: str
    code: str
    """The refusal's code, as in the API."""
    detail: str
    """The refusal in a sentence."""


class EntropySet(Event, frozen=True):
    """A seat set its entropy openly. Only under versions 1 and 2 of the table's rules."""

    seat: int
    entropy: str
    deferred: bool = False
    """True if a deal was locked, so that this entropy counts only from the deal after it."""


class EntropyCommitted(Event, frozen=True):
    """A seat promises entropy for the next deal to be locked."""

    seat: int
    commitment: str
    """The SHA-256 of the entropy's UTF-8, in lower-case hex. It replaces any that no lock has taken."""


class CommitmentsAwaited(Event, frozen=True):
    """The next deal waits until these seats have committed to entropy, or until `deadline`."""

    seats: tuple[int, ...]
    """In ascending order."""
    deadline: int


class CommitmentWaitExtended(Event, frozen=True):
    """Nobody could reach the service during the gap, so the next deal waits longer for commitments."""

    gap_from: int
    gap_to: int
    deadline: int
    """The new deadline."""


class CommitmentsMissed(Event, frozen=True):
    """These seats didn't commit to entropy by the deadline, and the next deal waits for them no longer."""

    seats: tuple[int, ...]
    """In ascending order."""


class DealLocked(Event, frozen=True):
    """Nothing but reveals can change this game's cards now. The `committed` seats have until `deadline`."""

    game: int
    """The game's number."""
    players: tuple[int, ...]
    """The seats that will be dealt in, rising."""
    committed: tuple[int, ...]
    """The seats among `players` that have a commitment, in ascending order."""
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
    """The new deadline."""


class PreferenceSet(Event, frozen=True):
    """A seat set a preference that its game offers, such as a drink, or the Dealer amended one."""

    seat: int
    name: str
    """The move's type, such as `drink`."""
    choice: dict[str, Any]
    """The move's arguments."""


class PlayerInvited(Event, frozen=True):
    """The host let this player sit. They are no longer barred, and join any `invited`."""

    player: str


class PlayerBarred(Event, frozen=True):
    """The player may not sit here again. A kick that frees a seat bars its player without this record."""

    player: str


class SatOut(Event, frozen=True):
    """The seat is left out of the deals to come."""

    seat: int


class SatIn(Event, frozen=True):
    """The seat is dealt in again."""

    seat: int


class SeatHeld(Event, frozen=True):
    """The player is going, but keeps the seat until their game is settled."""

    seat: int
    reason: Departure
    """One who was `kicked` plays the game to its end. The others are out of it."""


class PlayerLeft(Event, frozen=True):
    """The seat is free, and its stack is on the way home."""

    seat: int
    player: str
    reason: Departure
    """`timed_out` is for `max_timeouts` in a row, `broke` for a bot that can't pay for another game, and
    `expelled` for a player who was banned or disqualified."""
    amount: int
    """The whole stack."""
    transfer: str
    """The id of the transfer that this record starts. Empty at a tournament's table, which sends nothing."""


class MatchForfeited(Event, frozen=True):
    """The player is leaving a tournament's table before their match is over, and so loses it."""

    seat: int


class MatchExtended(Event, frozen=True):
    """A tournament's match gets one more game, and has one of its `spare_games` fewer."""

    reason: Extension
    """`voided` if the extra game replaces a voided one, or `draw` if it decides a drawn knockout match."""


class StandInBegan(Event, frozen=True):
    """The seat has left, and from now on the table makes the game's default move whenever it is to act."""

    seat: int
    reason: StandIn
    """`left` if the game's rules keep the seat in play. `forfeited` if it forfeited a tournament match, in
    which case the table moves for it only until every other seat has moved or forfeited."""


class StandInEnded(Event, frozen=True):
    """Everyone in the match has moved or forfeited, so the seat is now taken out of the game."""

    seat: int


class GameFaultFound(Event, frozen=True):
    """The game's code broke a rule of the table, such as by charging negative ISK. The table will close."""

    detail: str
    """What it tried, in a sentence."""


class MatchReported(Event, frozen=True):
    """The tournament has been told this closed table's scores."""


class TransferConfirmed(Event, frozen=True):
    """The wallet has recorded ISK that the table sent home."""

    transfer: str


class TransfersDated(Event, frozen=True):
    """From now on, the id of each transfer that this table or tournament starts includes its time."""


class GameStarted(Event, frozen=True):
    """A game began. The record holds a snapshot of the table.

    `seq` is this record's own number. The secret is the seed that record `seed_seq` committed to.
    """

    number: int
    """Counts the table's games, from 1."""
    version: int
    """The version of the game's rules."""
    at: int
    seq: int
    seed_seq: int
    players: tuple[int, ...]
    """The seats dealt in, rising."""
    lead: int
    """The seat that starts, in a game that doesn't choose for itself."""
    table: Standing
    """The table just before this record."""
    secret: Seed | None = None
    revealed: tuple[int, ...] = ()
    """The seats that revealed their entropy for this deal, rising."""
    missed: tuple[int, ...] = ()
    """The seats that had a commitment in the lock, and didn't reveal."""


class LotDrawn(Event, frozen=True):
    """A public choice by chance."""

    counter: int
    """Counts the game's shuffles and lots together, from 1."""
    among: int
    """How many outcomes there were."""
    drawn: int
    """From 0 to `among` - 1."""


class EscrowFunded(Event, frozen=True):
    """ISK went from a stack into Escrow."""

    seat: int
    amount: int


class TurnStarted(Event, frozen=True):
    """The seat is on the clock. The deadline includes its bank."""

    seat: int
    deadline: int | None
    """Null at a table with no turn timer."""


class TurnTaken(Event, frozen=True):
    """The seat moved in time, and has `bank_ms` left."""

    seat: int
    bank_ms: int
    """What remains of the seat's bank for this game."""


class TurnCancelled(Event, frozen=True):
    """The seat is off the clock without having moved."""

    seat: int
    bank_ms: int
    """What remains of the seat's bank for this game."""


class TurnTimedOut(Event, frozen=True):
    """The seat's time ran out, its bank too. The game's default move follows."""

    seat: int
    deadline: int
    """The deadline that passed, including every extension and pause."""


class ClockExtended(Event, frozen=True):
    """A deadline moved because of an outage. With no seat, it is that of the table's idle clock."""

    seat: int | None
    gap_from: int
    gap_to: int
    deadline: int
    """The new deadline."""


class IntervalBegan(Event, frozen=True):
    """A hand or round is over, and the game goes on at `until`."""

    until: int


class IntervalEnded(Event, frozen=True):
    """The next hand or round is dealt."""


class GameEnded(Event, frozen=True):
    """The game is over: its secrets become public, and its turn clocks stop. A later commit settles it."""

    result: Result
    own_places: bool = False
    """Whether the game gave the result's `places` itself. Otherwise they follow from its winners."""


class EscrowPaid(Event, frozen=True):
    """A player's share went from Escrow to their stack."""

    seat: int
    player: str
    amount: int


class EscrowRolledOver(Event, frozen=True):
    """Nobody won the Escrow, so it stays for the next game."""

    amount: int


class EscrowRefunded(Event, frozen=True):
    """ISK goes back to the player's stack, or with no seat by transfer to their wallet."""

    seat: int | None
    player: str
    amount: int
    transfer: str | None = None
    """Only with no seat: the id of the transfer that this record starts."""


class GameSettled(Event, frozen=True):
    """The game's Escrow has been dealt with."""

    number: int
    next_deal_at: int
    """The next game is neither locked nor dealt before this."""


class PauseRequested(Event, frozen=True):
    """A player asks the others to pause the running game. This record's number is the request's id."""

    seat: int
    length_ms: int


class PauseAccepted(Event, frozen=True):
    """The seat agrees to the pause that was asked for."""

    seat: int


class PauseDeclined(Event, frozen=True):
    """The request for a pause is closed: this seat refuses it, or made it and withdraws it."""

    seat: int


class TablePaused(Event, frozen=True):
    """The table is paused. No clock runs, and nothing is dealt or paid out, until it resumes."""

    until: int | None = None
    """When the pause ends by itself, if the players agreed to it. Null for an operator's pause."""


class TableResumed(Event, frozen=True):
    """A pause is over. Every deadline, and the next deal, is at least `paused_ms` later than it was."""

    paused_ms: int
    seat: int | None = None
    """The seat that ended the players' pause, if one did."""


class TableRestored(Event, frozen=True):
    """The table was restored from a backup. Any locked deal is cancelled, and every commitment is dropped.

    A `seed_committed` in the same commit replaces the next game's seed.
    """

    backup_at: int
    """When the backup was taken."""
    voided_game: int | None = None
    """The number of the game that was running, if one was. Its `game_ended` follows."""
    next_deal_at: int | None = None
    """Only if a deal was locked: the next game is neither locked again nor dealt before this."""


class TableUnlisted(Event, frozen=True):
    """An operator took the table out of the lobby. Its `listed` setting is false from now on."""


class CloseRequested(Event, frozen=True):
    """The table closes once the game that is locked or under way is settled."""

    reason: Closure


class TableClosed(Event, frozen=True):
    """The table closed. Every seat is free and every secret public. Only transfers may still follow."""

    reason: Closure


ALL: tuple[type[Event], ...] = (
    Commanded, TableCreated, SeedCommitted, TablePaused, TableResumed, CloseRequested, TableClosed,
    TableRestored, TableUnlisted, MatchForfeited, MatchExtended, MatchReported,
    StandInBegan, StandInEnded, GameFaultFound, PauseRequested, PauseAccepted, PauseDeclined,
    PlayerSeated, StackToppedUp, BuyInRejected, EntropySet, SatOut, SatIn, SeatHeld, PlayerLeft,
    PreferenceSet, TransferConfirmed, TransfersDated, PlayerInvited, PlayerBarred,
    EntropyCommitted, DealLocked, EntropyRevealed, RevealExtended,
    CommitmentsAwaited, CommitmentWaitExtended, CommitmentsMissed,
    GameStarted, DeckShuffled, LotDrawn, IntervalBegan, IntervalEnded, GameEnded, GameSettled,
    TurnStarted, TurnTaken, TurnCancelled, TurnTimedOut, ClockExtended,
    EscrowFunded, EscrowPaid, EscrowRolledOver, EscrowRefunded,
    *house_rules.ALL,
)  # fmt: skip
