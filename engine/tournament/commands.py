"""What can be asked of a tournament."""

from engine.messages import Command
from engine.table.commands import ConfirmTransfer, DateTransfers, Restore, Unlist
from engine.table.settings import PlayerId
from engine.table.values import MatchScore


class Join(Command, frozen=True):
    """Enter, paying the entry fee from your wallet."""

    commits: bool = False
    """Whether your client commits to entropy at every table, so that a match's first deal should wait."""
    partner: PlayerId | None = None
    """In a game of teams: whom you want on yours. Two who name each other are a team."""


class Withdraw(Command, frozen=True):
    """Before the start, leave with your entry fee. After it, play no more rounds."""


class Start(Command, frozen=True):
    """Host only, and not before `starts_at`: seed the entrants, and pair the first round."""


class Cancel(Command, frozen=True):
    """Host or operator: call it off, and refund every entry fee."""


class Disqualify(Command, frozen=True):
    """Operator only: put a player out, with their team. They win nothing, and their prize passes down."""

    player: PlayerId


class CheckStart(Command, frozen=True):
    """Time has passed: start as planned, or cancel for want of entrants or of a host."""


class ConfirmTables(Command, frozen=True):
    """Every table of this round has been made."""

    round: int


class ConfirmCallOff(Command, frozen=True):
    """Every unfinished table has been told of the cancellation."""


class ConfirmDepartures(Command, frozen=True):
    """The tables of these players have been told that they withdrew, or were disqualified."""

    players: tuple[str, ...]


class RecordResult(Command, frozen=True):
    """A table has closed with these scores.

    `seq` and `hash` name a record of its log, at or after the close.
    """

    table: str
    seq: int
    hash: str
    scores: tuple[MatchScore, ...]


FOR_PEOPLE = (Join, Withdraw, Start, Cancel, Disqualify, Unlist)
ALL = (
    *FOR_PEOPLE,
    CheckStart,
    ConfirmTables,
    ConfirmCallOff,
    ConfirmDepartures,
    RecordResult,
    ConfirmTransfer,
    DateTransfers,
    Restore,
)
