"""What happens to a tournament."""

from typing import Literal

from engine.messages import Commanded, Event, Fact
from engine.table.events import TransferConfirmed, TransfersDated
from engine.table.values import Seed
from engine.tournament.settings import Terms

Cancellation = Literal["host", "operator", "too_few", "never_started", "no_winner"]
Outcome = Literal["won", "drawn", "lost", "walkover", "forfeited", "absent"]
Separator = Literal["deciding_game", "seed"]


class Pairing(Fact, frozen=True):
    """Who meets at one table."""

    table: str
    """The table's id."""
    players: tuple[str, ...]
    """The players' ids, in seat order."""
    eliminates: int = 0
    """In a knockout, how many players or teams go out. Any more who forfeit go too."""


class Placing(Fact, frozen=True):
    """What one player takes from a match. In a team, each member takes the same."""

    player: str
    points: int
    """2 for a win, 1 for a shared one, and otherwise 0."""
    net: int
    eliminated: bool = False
    forfeited: bool = False
    """Whether they forfeited at the table, or were disqualified before the result came. Under version 1, a
    withdrawal counts too."""
    place: int | None = None
    """From 1, and equal for a tie. Version 1 has no `place`, `outcome` or `played`."""
    outcome: Outcome | None = None
    """A `walkover` is a win over rivals who forfeited without playing."""
    played: bool = False
    """Whether the whole team moved, or the match was played to its end with no forfeit."""


class TournamentCreated(Event, frozen=True):
    """Record 1. It commits to the seed that orders the entrants, which becomes public at the start."""

    tournament: str
    """The tournament's id."""
    version: int
    """The version of a tournament's rules."""
    table_version: int
    """The version of the table rules that its matches use."""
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
    """Empty, unless an earlier release wrote it."""
    amount: int
    transfer: str
    """The id of the wallet's `buy_in_sent`."""
    automated: bool = False
    commits: bool = False
    """Whether the player said that they commit to entropy. Never under version 1."""
    partner: str | None = None
    """The id of the player whom they named as their partner."""


class JoinRejected(Event, frozen=True):
    """The tournament turned away an entry fee that had left a wallet, so the wallet refunds it."""

    player: str
    amount: int
    transfer: str
    code: str
    detail: str


class EntryRefunded(Event, frozen=True):
    """An entry fee goes home. Before the start, its player is then no longer an entrant."""

    player: str
    amount: int
    transfer: str
    """The id of the transfer that this record starts."""


class PlayerWithdrew(Event, frozen=True):
    """The player and their team are paired no more, and keep the place that they have earned."""

    player: str
    absent: bool = False
    """Whether that is because they forfeited a match without a move."""


class PlayerDisqualified(Event, frozen=True):
    """The player and their team are paired no more, and come last. Before the start, a refund follows."""

    player: str


class DeparturesSent(Event, frozen=True):
    """The tables of these players have been told that they are out."""

    players: tuple[str, ...]


class TournamentStarted(Event, frozen=True):
    """The tournament started: entries are closed, and its seed is public."""

    seeding: tuple[str, ...]
    """The entrants' ids, shuffled by the seed. The first has the best seed."""
    rounds: int
    """How many rounds are planned. Withdrawals can make them fewer."""
    teams: tuple[tuple[str, ...], ...] = ()
    """In a tournament of teams: each one's members, best seed first."""
    left_out: tuple[str, ...] = ()
    """Those for whom there was no team, and who have just been refunded."""


class RoundPaired(Event, frozen=True):
    """A round begins. A worker makes its tables."""

    number: int
    pairings: tuple[Pairing, ...]
    byes: tuple[str, ...] = ()
    """The players who have no table this round, and count as having won."""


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
    """Each player's result, best first."""
    committers: tuple[str, ...] = ()
    """The players whose score has `commits`, by seat. Their next match's first deal waits for them."""
    decided_by: Separator | None = None
    """What settled a knockout's match that was drawn after its `games`. Never under version 1."""


class TournamentFinished(Event, frozen=True):
    """The last round is over. A `prize_paid`, or else an `entry_refunded`, follows for each entrant."""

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
    """`no_winner` if it ended with nobody who had played and wasn't disqualified."""


OWN: tuple[type[Event], ...] = (
    TournamentCreated, PlayerJoined, JoinRejected, EntryRefunded, PlayerWithdrew, TournamentStarted,
    RoundPaired, TablesOpened, MatchDecided, TournamentFinished, PrizePaid, TournamentCancelled,
    TablesCalledOff, TournamentUnlisted, TournamentRestored, PlayerDisqualified, DeparturesSent,
)  # fmt: skip
ALL: tuple[type[Event], ...] = (Commanded, TransferConfirmed, TransfersDated, *OWN)
