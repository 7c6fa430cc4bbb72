"""What happens to a wallet."""

from typing import Any

from engine.messages import Commanded, Event, Fact
from engine.wallet.state import Outbound, Payment

VERSIONS: tuple[int, ...] = (1,)
"""The versions of a wallet's rules. A new wallet gets the last, and keeps it for life."""


class Login(Fact, frozen=True):
    """The hash that a player's token is checked against. It is never shown."""

    token_hash: str


class WalletOpened(Event, frozen=True):
    """Record 1. No `commanded` record comes before it, so it names its own actor and command."""

    player: str
    name: str
    """Empty for a person, unless an earlier release wrote it."""
    version: int
    """The version of the wallet's rules."""
    by: str
    """The player, or for a bot the host who added it."""
    command: str
    """`create_player` or `add_bot`; or `mend_transfer`, if the wallet was lost and has been opened again."""
    at: int
    secret: Login | None = None
    """A bot's wallet has none, and nor has one that was opened again."""
    may_expire: bool = False
    """Whether the player is a guest, who expires if they stay away without ever playing."""


class WalletRestated(Event, frozen=True):
    """A snapshot of the wallet, written about every 100 records. `seq` is this record's own number."""

    player: str
    name: str
    version: int
    """The version of the wallet's rules."""
    created_at: int
    seq: int
    at: int
    balance: int
    outbox: dict[str, Outbound]
    """Buy-ins that no table has answered yet, by transfer."""
    sittings: dict[str, int]
    """Seats taken less seats vacated, by table; and likewise entries, by `tournament:` and an id."""
    secret: Login | None = None
    sponsor: str | None = None
    """For a bot's wallet, the id of the host who added the bot."""
    claimed_at: int | None = None
    """The time of the latest `daily` grant."""
    banned: bool = False
    is_ban_pending: bool = False
    """Whether a `ban_enforced` has yet to follow the player's ban, or a buy-in accepted during it."""
    automated: bool = False
    """Whether there has been a `bot_declared`."""
    banned_until: int | None = None
    """When the ban ends by itself, if ever."""
    former_names: tuple[str, ...] = ()
    """The player's first name and up to four later ones, if an earlier release logged a `player_renamed`."""
    may_expire: bool = False
    """Whether the player is a guest who may still expire."""
    expired: bool = False
    """Whether there has been a `guest_expired` or a `player_erased`."""
    erased: bool = False
    """Whether there has been a `player_erased`."""
    is_erasure_pending: bool = False
    """Whether an `erasure_finished` has yet to follow the erasure, or a buy-in accepted after it."""


class IskGranted(Event, frozen=True):
    """New ISK. Apart from an adjustment, there is no other way in which it is made."""

    amount: int
    reason: str
    """`welcome`, `daily`, `bot`, `operator`, or `shortfall` where a repair takes more than the balance."""
    key: str | None = None
    """The operator's idempotency key."""


class IskAdjusted(Event, frozen=True):
    """The operator corrected the balance. This makes new ISK, or destroys some if `amount` is negative."""

    amount: int
    reason: str
    """The operator's own words."""
    key: str | None = None
    """The operator's idempotency key."""


class TokenReplaced(Event, frozen=True):
    """The operator revoked the player's token and gave them another, or the player ended it."""

    secret: Login | None = None


class PlayerRenamed(Event, frozen=True):
    """The player took a new name. Only earlier releases wrote this."""

    name: str


class BotDeclared(Event, frozen=True):
    """The player says that a program plays this account. That is never undone."""


class GuestKept(Event, frozen=True):
    """A guest who has never played came back, which puts their expiry off."""

    for_good: bool = False
    """Whether they have set a password, and so never expire."""


class GuestExpired(Event, frozen=True):
    """A guest stayed away without ever playing. Their logins end, and their names are free. The ISK stays."""


class PlayerErased(Event, frozen=True):
    """The account was erased. The wallet keeps its ISK, and still receives what comes home."""


class ErasureFinished(Event, frozen=True):
    """The erased player has left all their tables and tournaments, and their personal data is deleted."""

    through: dict[str, int]
    """For each stream that they left, such as `table:ID`, a record number by which they had."""


class PlayerBanned(Event, frozen=True):
    """The player was shut out. The wallet keeps its ISK, and still receives what comes home."""

    until: int | None = None
    """When the ban ends by itself, if ever. It replaces the end of any earlier ban."""


class BanEnforced(Event, frozen=True):
    """The banned player has been taken out of all their tables, tournaments, seeks and challenges."""

    through: dict[str, int]
    """For each stream that was told, such as `table:ID`, a record number by which it had been."""


class PlayerUnbanned(Event, frozen=True):
    """A ban was lifted, or its time ran out."""


class BuyInSent(Event, frozen=True):
    """ISK left the wallet for a table."""

    transfer: str
    """An id, which the table's answer repeats."""
    table: str
    amount: int
    command: dict[str, Any]
    """The `sit`, `top_up`, `add_bot` or `join` that it pays for, with its `type`."""
    takes_seat: bool
    """False for a top-up."""
    tournament: bool = False
    """Whether it is an entry fee, and `table` is a tournament's id."""


class BuyInAccepted(Event, frozen=True):
    """The table took the buy-in."""

    transfer: str


class BuyInRefunded(Event, frozen=True):
    """The table turned the buy-in away, and the ISK is back in the wallet."""

    transfer: str
    amount: int
    tournament: str | None = None
    """For an entry fee, the tournament's id."""


class IskReceived(Event, frozen=True):
    """ISK came home from a table."""

    transfer: str
    table: str
    amount: int
    vacated: bool
    """True for the stack of a seat that was given up, and false for a refund from Escrow."""
    tournament: Payment | None = None
    """Whether it is a prize or a refund, if `table` is a tournament's id."""


class TransferMended(Event, frozen=True):
    """`croupier ledger --mend` completed or undid a transfer, one of whose ends had lost records.

    The wallet now agrees with the log of the table. If the transfer was in the outbox, it no longer is.
    """

    transfer: str
    table: str
    change: int
    """The ISK that is added to the balance. It may be negative or 0."""
    seats: int
    """What is added to the table's count in `sittings`."""
    number: int
    """Which repair of this transfer it is, from 1."""
    tournament: bool = False
    """Whether `table` is a tournament's id."""


ALL: tuple[type[Event], ...] = (
    Commanded, WalletOpened, WalletRestated, IskGranted, BuyInSent, BuyInAccepted, BuyInRefunded, IskReceived,
    TokenReplaced, PlayerRenamed, BotDeclared, PlayerBanned, BanEnforced, PlayerUnbanned, TransferMended,
    IskAdjusted, GuestKept, GuestExpired, PlayerErased, ErasureFinished,
)  # fmt: skip
