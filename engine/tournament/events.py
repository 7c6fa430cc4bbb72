"""What happens to a tournament."""

from typing import Literal

from engine.messages import Commanded, Event, Fact
from engine.table.events import TransferConfirmed, TransfersDated
from engine.table.values import Seed
from engine.tournament.settings import Terms

Cancellation = Literal["host", "operator", "too_few", "never_started"]


class Pairing(Fact, frozen=True):
    """Who meets at one table."""

    table: str
    """The table's id."""
    players: tuple[str, ...]
    """By seat."""
    eliminates: int = 0
    """In a knockout, how many of them go out. Any more who forfeit go too."""


class Placing(Fact, frozen=True):
    """What one player takes from a match."""

    player: str
    points: int
    """2 for a win, 1 for a shared one, and otherwise 0."""
    net: int
    eliminated: bool = False
    forfeited: bool = False
    """At the table, or by withdrawing before the result came."""


class TournamentCreated(Event, frozen=True):
    """Record 1. It opens its own commit, and promises the seed, which opens as the tournament starts."""

    tournament: str
    """The tournament's id."""
    version: int
    """Of a tournament's rules."""
    table_version: int
    """Of the rules of its tables."""
    game_version: int
    by: str
    """The host's id."""
    at: int
    terms: Terms
    """With `name`, `seats` and each of the game's options filled in."""
    commitment: str
    """The SHA-256 of the seed's text, in hex."""
    secret: Seed | None = None


class PlayerJoined(Event, frozen=True):
    """An entry fee was accepted into Escrow."""

    player: str
    name: str
    amount: int
    transfer: str
    """The id of the wallet's `buy_in_sent`."""
    automated: bool = False
    commits: bool = False
    """Whether the player said that they commit to entropy. Never under version 1."""


class JoinRejected(Event, frozen=True):
    """The tournament turned away an entry fee that had left a wallet, so the wallet refunds it."""

    player: str
    amount: int
    transfer: str
    code: str
    detail: str


class EntryRefunded(Event, frozen=True):
    """An entry fee goes home, as its player withdraws before the start or the tournament is cancelled."""

    player: str
    amount: int
    transfer: str
    """The id of the transfer that this record starts."""


class PlayerWithdrew(Event, frozen=True):
    """The player is paired no more, and keeps the place that they have earned."""

    player: str
    absent: bool = False
    """Whether that is because they forfeited a match without a move."""


class TournamentStarted(Event, frozen=True):
    """Entries are closed, and the seed is open."""

    seeding: tuple[str, ...]
    """The entrants' ids, shuffled by the seed. The first has the best seed."""
    rounds: int
    """How many are planned. Withdrawals can make them fewer."""


class RoundPaired(Event, frozen=True):
    """A round begins. A worker makes its tables."""

    number: int
    pairings: tuple[Pairing, ...]
    byes: tuple[str, ...] = ()
    """Who has no table, and is counted as having won."""


class TablesOpened(Event, frozen=True):
    """Every table of the round exists."""

    round: int


class TablesCalledOff(Event, frozen=True):
    """Every table that was unfinished at the cancellation exists, and is closed or closing."""


class TournamentUnlisted(Event, frozen=True):
    """The operator took it off the lists, for good. Its tables are as they were."""


class TournamentRestored(Event, frozen=True):
    """It was restored from a backup while entries were open. A new seed replaces the one before."""

    backup_at: int
    """When the backup was taken."""
    commitment: str
    """The SHA-256 of the new seed's text, in hex."""
    secret: Seed | None = None


class MatchDecided(Event, frozen=True):
    """A table's result was counted."""

    table: str
    placings: tuple[Placing, ...]
    """Best first."""
    committers: tuple[str, ...] = ()
    """The players whose score has `commits`, by seat. Their next match's first deal waits for them."""


class TournamentFinished(Event, frozen=True):
    """The last round is over. A `prize_paid` follows for each entrant."""

    standings: tuple[str, ...]
    """The entrants' ids, best first."""


class PrizePaid(Event, frozen=True):
    """An entrant's share of the Escrow, which may be 0, is on its way to their wallet."""

    player: str
    amount: int
    transfer: str
    """The id of the transfer that this record starts."""


class TournamentCancelled(Event, frozen=True):
    """It is called off. An `entry_refunded` follows for each entrant."""

    reason: Cancellation


OWN: tuple[type[Event], ...] = (
    TournamentCreated, PlayerJoined, JoinRejected, EntryRefunded, PlayerWithdrew, TournamentStarted,
    RoundPaired, TablesOpened, MatchDecided, TournamentFinished, PrizePaid, TournamentCancelled,
    TablesCalledOff, TournamentUnlisted, TournamentRestored,
)  # fmt: skip
ALL: tuple[type[Event], ...] = (Commanded, TransferConfirmed, TransfersDated, *OWN)
