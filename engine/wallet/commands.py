"""What can be asked of a wallet."""

from typing import Any

from engine.messages import Command
from engine.wallet.state import Payment


class SendBuyIn(Command, frozen=True):
    transfer: str
    table: str
    amount: int
    command: dict[str, Any]
    takes_seat: bool
    tournament: bool = False


class ConcludeBuyIn(Command, frozen=True):
    """The table has recorded its answer."""

    transfer: str
    accepted: bool


class Receive(Command, frozen=True):
    transfer: str
    table: str
    amount: int
    vacated: bool
    tournament: Payment | None = None


class MendTransfer(Command, frozen=True):
    """Bring the wallet into agreement with a table or tournament about one broken transfer."""

    transfer: str
    table: str
    tournament: bool
    change: int
    seats: int
    number: int
    in_outbox: bool = False
    """Whether the transfer was in the outbox when the repair was worked out."""


class ClaimGrant(Command, frozen=True):
    """Claim the daily grant, which is for a player who has lost nearly everything."""


class Grant(Command, frozen=True):
    """The operator adds new ISK to the wallet."""

    amount: int


class Adjust(Command, frozen=True):
    """The operator corrects the balance, up or down."""

    amount: int
    reason: str


class ReplaceToken(Command, frozen=True):
    token_hash: str


class DeclareBot(Command, frozen=True):
    """From now on, say that a program plays this account."""


class KeepGuest(Command, frozen=True):
    """Put off a guest's expiry, or with `for_good`, call it off."""

    for_good: bool = False


class ExpireGuest(Command, frozen=True):
    """End the account of a guest whose time has run out."""


class Erase(Command, frozen=True):
    """End the account for good. Sent again, it has a worker go over the erasure once more."""


class ConfirmErasure(Command, frozen=True):
    """The erasure is finished. `through` has a record number for each stream that the player has left."""

    through: dict[str, int]


class Ban(Command, frozen=True):
    """The operator or a moderator shuts the player out, for good or `until` a time."""

    until: int | None = None


class EndBan(Command, frozen=True):
    """End a ban whose time has run out."""


class Unban(Command, frozen=True):
    """The operator or a moderator lets the player back in."""


class ConfirmBan(Command, frozen=True):
    """The banned player is out of all their games. `through` has a record number for each stream told."""

    through: dict[str, int]
