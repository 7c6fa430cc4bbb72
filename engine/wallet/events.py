"""What happens to a wallet."""

from typing import Any

from engine.messages import Commanded, Event, Fact
from engine.wallet.state import Outbound

VERSIONS: tuple[int, ...] = (1,)
"""The versions of a wallet's rules. A new wallet gets the last, and keeps it for life."""


class Login(Fact, frozen=True):
    token_hash: str


class WalletOpened(Event, frozen=True):
    """Record 1. It opens its own commit, so it names its actor and command itself."""

    player: str
    name: str
    version: int
    by: str
    command: str
    at: int
    secret: Login | None = None


class WalletRestated(Event, frozen=True):
    """The whole wallet, so that folding can begin here. `seq` is this record's own."""

    player: str
    name: str
    version: int
    created_at: int
    seq: int
    at: int
    balance: int
    outbox: dict[str, Outbound]
    sittings: dict[str, int]
    secret: Login | None = None
    sponsor: str | None = None
    claimed_at: int | None = None


class IskGranted(Event, frozen=True):
    amount: int
    reason: str
    key: str | None = None
    """The operator's idempotency key."""


class TokenReplaced(Event, frozen=True):
    secret: Login | None = None


class BuyInSent(Event, frozen=True):
    transfer: str
    table: str
    amount: int
    command: dict[str, Any]
    takes_seat: bool


class BuyInAccepted(Event, frozen=True):
    transfer: str


class BuyInRefunded(Event, frozen=True):
    transfer: str
    amount: int


class IskReceived(Event, frozen=True):
    transfer: str
    table: str
    amount: int
    vacated: bool


ALL: tuple[type[Event], ...] = (
    Commanded, WalletOpened, WalletRestated, IskGranted, BuyInSent, BuyInAccepted, BuyInRefunded, IskReceived,
    TokenReplaced,
)  # fmt: skip
