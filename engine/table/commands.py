"""Commands that every table takes. Unlike a move's, their arguments are public."""

from typing import Annotated

from msgspec import Meta

from engine.messages import Command, Isk, Level, PositiveIsk
from engine.table.house_rules import commands as house_rules
from engine.table.settings import DAY_MS, PlayerId

USUAL_PAUSE_MS = 7 * DAY_MS
LONGEST_PAUSE_MS = 14 * DAY_MS

SeatNumber = Annotated[int, Meta(ge=0, le=99)]
Entropy = Annotated[str, Meta(min_length=1, max_length=256)]
Commitment = Annotated[
    str, Meta(pattern="^[0-9a-fA-F]{64}$", max_length=64, description="The SHA-256 of your entropy, in hex")
]


class Sit(Command, frozen=True):
    """Take a seat, moving `buy_in` from your wallet to your stack."""

    buy_in: Isk
    seat: SeatNumber | None = None
    commitment: Commitment | None = None


class TopUp(Command, frozen=True):
    """Move more ISK from your wallet to your stack."""

    amount: PositiveIsk


class CommitEntropy(Command, frozen=True):
    """Promise entropy for the next deal, without showing it."""

    commitment: Commitment


class RevealEntropy(Command, frozen=True):
    """Show the entropy that you promised, once the deal is locked. `commitment` is for the following game."""

    entropy: Entropy
    commitment: Commitment | None = None


class Leave(Command, frozen=True):
    """Give up your seat. Your stack goes home once the game that you are in is settled."""


class SitOut(Command, frozen=True):
    """Keep your seat but don't be dealt in, from the next game."""


class SitIn(Command, frozen=True):
    """Be dealt in again, from the next game. Where the table asks, this accepts a rematch."""


class Start(Command, frozen=True):
    """Deal the first game without waiting for a full table. Host only, unless no host is seated."""


class AddBot(Command, frozen=True):
    """Host only: give the first free seat to a bot, which brings its own ISK. The default level is strong."""

    # The default isn't "strong", because msgspec omits a default only if it is the very same object, so equal
    # commands could be logged differently.
    level: Level | None = None


class Kick(Command, frozen=True):
    """Host or operator: free a seat, once its game is settled. With `player`, only if they sit there."""

    seat: SeatNumber
    player: PlayerId | None = None


class Invite(Command, frozen=True):
    """Host only: let a player sit who was kicked, or who isn't among the `invited`."""

    player: PlayerId


class Bar(Command, frozen=True):
    """Host only: stop a player from sitting here. If they have a seat, they are kicked."""

    player: PlayerId


class Close(Command, frozen=True):
    """Host or operator: close the table, once the running game is settled."""


class RequestPause(Command, frozen=True):
    """At a slow table: ask the others to pause the running game. By default it is for a week."""

    length_ms: Annotated[int, Meta(ge=60_000, le=LONGEST_PAUSE_MS)] | None = None


class AcceptPause(Command, frozen=True):
    """Agree to the pause that was asked for. It begins once every person in the game has agreed."""

    request: house_rules.Number


class DeclinePause(Command, frozen=True):
    """Refuse the pause that was asked for, or withdraw your own request."""

    request: house_rules.Number


class EndPause(Command, frozen=True):
    """End the players' pause early. The others' clocks run from its agreed end, unless they move sooner."""


class Pause(Command, frozen=True):
    """Operator only: stop the table's clocks, and refuse its players' commands."""


class Resume(Command, frozen=True):
    """Operator only: end a pause. Every clock gets back the time that it had when the pause began."""


class Void(Command, frozen=True):
    """Operator only: end the running game with no winners, and refund what was paid into it."""


class Unlist(Command, frozen=True):
    """Operator only: take the table or tournament out of the lobby, for good."""


class CheckClocks(Command, frozen=True):
    """Time has passed: extend clocks over an outage, time a seat out, stop waiting, end a pause, or close."""


class Settle(Command, frozen=True):
    """Pay the Escrow out, or roll it over."""


class Deal(Command, frozen=True):
    """Deal the next game, or the next hand of this one."""


class MoveAsStandIn(Command, frozen=True):
    """Make the default move for a seat whose player has left, but which is still in the game."""


class ExpelPlayer(Command, frozen=True):
    """This player has been banned or disqualified: take them out of the game at once, and free their seat."""

    player: PlayerId


class ConfirmTransfer(Command, frozen=True):
    """A wallet has recorded ISK that this table sent home."""

    transfer: str


class DateTransfers(Command, frozen=True):
    """Put the time in the id of each transfer from now on, since this stream has lost records."""


class ConfirmReport(Command, frozen=True):
    """This table's tournament has been told its scores."""


class CallOff(Command, frozen=True):
    """This table's tournament has been cancelled: void any game, and close."""


class CloseUnfilled(Command, frozen=True):
    """A player for whom this table was made can't be seated: close it, unless it has started."""


class Restore(Command, frozen=True):
    """This stream has been restored from a backup: replace every secret that may have been shown since."""

    backup_at: int
    """When the backup was taken."""


BuyIn = Sit | TopUp | AddBot

_ENTROPY = (CommitEntropy, RevealEntropy)
_ABOUT_A_PAUSE = (RequestPause, AcceptPause, DeclinePause)

FOR_PLAYERS = (
    Sit,
    TopUp,
    *_ENTROPY,
    Leave,
    SitOut,
    SitIn,
    Start,
    AddBot,
    Invite,
    Bar,
    Kick,
    Close,
    *_ABOUT_A_PAUSE,
    EndPause,
    *house_rules.ALL,
)
FOR_OPERATOR = (Pause, Resume, Void, Unlist)
FOR_SERVICE = (
    CheckClocks, Settle, Deal, MoveAsStandIn, ExpelPlayer,
    ConfirmTransfer, DateTransfers, ConfirmReport, CallOff, CloseUnfilled, Restore,
)  # fmt: skip
ALL = (*FOR_PLAYERS, *FOR_OPERATOR, *FOR_SERVICE)

REPEATABLE = (
    Sit, TopUp, *_ENTROPY, SitOut, SitIn, AddBot, Invite, Bar, Kick, *_ABOUT_A_PAUSE, *house_rules.REPEATABLE,
)  # fmt: skip
"""Commands that could be repeated without end. They count toward `asides_per_hand`, as asides do."""


def cost(command: Sit | TopUp) -> int:
    return command.buy_in if isinstance(command, Sit) else command.amount
