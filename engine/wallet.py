"""A player's wallet. ISK enters by a grant, and leaves or returns only by transfer."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from engine.messages import (
    MAX_INTEGER,
    TRANSFER_GRACE_MS,
    Command,
    Commanded,
    Decision,
    Due,
    Event,
    Fact,
    Lane,
    Malformed,
    Order,
    Refusal,
    UnknownVersion,
)

VERSION = 1
RESTATE_EVERY = 100  # records; bounds the cost of loading a wallet of any age

DAILY_GRANT = 1000
AS_GOOD_AS_EMPTY = 100
CLAIM_EVERY_MS = 24 * 60 * 60 * 1000
MOST_BY_GRANT = MAX_INTEGER // 1000  # leaves room to win, within what JSON holds exactly


class Login(Fact, frozen=True):
    token_hash: str


class Outbound(Fact, frozen=True):
    """A buy-in that its table hasn't answered yet. With `command`, any process can present it."""

    table: str
    amount: int
    command: dict[str, Any]
    takes_seat: bool
    sent_at: int


class Wallet(Struct, frozen=True):
    id: str
    name: str
    token_hash: str | None
    created_at: int
    seq: int
    at: int
    stated_seq: int
    balance: int = 0
    outbox: dict[str, Outbound] = {}
    sittings: dict[str, int] = {}
    """Seats taken less seats vacated, by table. News of the two may arrive in either order."""
    sponsor: str | None = None
    """Only a bot has one: the host who asked for it."""
    claimed_at: int | None = None

    @property
    def tables(self) -> list[str]:
        return sorted(table for table, count in self.sittings.items() if count > 0)


class SendBuyIn(Command, frozen=True):
    transfer: str
    table: str
    amount: int
    command: dict[str, Any]
    takes_seat: bool


class ConcludeBuyIn(Command, frozen=True):
    """The table has recorded its answer."""

    transfer: str
    accepted: bool


class Receive(Command, frozen=True):
    transfer: str
    table: str
    amount: int
    vacated: bool


class ClaimGrant(Command, frozen=True):
    """Start again, having lost everything."""


class Grant(Command, frozen=True):
    """The operator's gift."""

    amount: int


class ReplaceToken(Command, frozen=True):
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


EVENTS: tuple[type[Event], ...] = (
    Commanded, WalletOpened, WalletRestated, IskGranted, BuyInSent, BuyInAccepted, BuyInRefunded, IskReceived,
    TokenReplaced,
)  # fmt: skip


def create(player: str, name: str, token_hash: str, grant: int, now: int) -> Decision[Wallet]:
    opened = WalletOpened(player, name, VERSION, player, "create_player", now, Login(token_hash))
    granted = IskGranted(grant, "welcome")
    return Decision([opened, granted], evolve(evolve(None, opened), granted))


def create_for_bot(bot: str, sponsor: str, grant: int, now: int) -> Decision[Wallet]:
    """It has no token, so nobody can log in as it. The table names the bot."""
    opened = WalletOpened(bot, "Bot", VERSION, sponsor, "add_bot", now)
    granted = IskGranted(grant, "bot")
    return Decision([opened, granted], evolve(evolve(None, opened), granted))


def why_no_grant(wallet: Wallet, now: int) -> Refusal | None:
    if wallet.balance >= AS_GOOD_AS_EMPTY:
        return Refusal("not_empty", f"The grant is for a wallet with less than {AS_GOOD_AS_EMPTY} ISK.")
    if wallet.sittings or wallet.outbox:
        return Refusal("not_empty", "You still have ISK at a table, or on its way. Leave your tables first.")
    if wallet.claimed_at is not None and (wait_ms := wallet.claimed_at + CLAIM_EVERY_MS - now) > 0:
        hours, minutes = divmod(-(-wait_ms // 60_000), 60)
        return Refusal("already_claimed", f"You can claim again in {hours} h {minutes} min.")
    return None


def decide(wallet: Wallet, order: Order, now: int) -> Decision[Wallet] | Refusal:
    outcome = _outcome(wallet, order.command, now)
    if isinstance(outcome, Refusal):
        return outcome
    events = [Commanded(order.by, order.command.TYPE, max(now, wallet.at)), outcome]
    for event in events:
        wallet = evolve(wallet, event)
    if wallet.seq - wallet.stated_seq >= RESTATE_EVERY:
        events.append(_restated(wallet))
        wallet = evolve(wallet, events[-1])
    return Decision(events, wallet)


def _outcome(wallet: Wallet, command: Command, now: int) -> Event | Refusal:
    match command:
        case SendBuyIn(transfer) if transfer in wallet.outbox:
            return Refusal("no_change", "That buy-in is on its way already.")
        case SendBuyIn(amount=amount) if amount > wallet.balance:
            return Refusal("insufficient_funds", f"That takes {amount} ISK, and you have {wallet.balance}.")
        case SendBuyIn(transfer, table, amount, buy_in, takes_seat):
            return BuyInSent(transfer, table, amount, buy_in, takes_seat)
        case ConcludeBuyIn(transfer) if transfer not in wallet.outbox:
            return Refusal("nothing_due", "No such transfer is on its way.")
        case ConcludeBuyIn(transfer, accepted=True):
            return BuyInAccepted(transfer)
        case ConcludeBuyIn(transfer):
            return BuyInRefunded(transfer, wallet.outbox[transfer].amount)
        case Receive(transfer, table, amount, vacated):
            return IskReceived(transfer, table, amount, vacated)
        case ClaimGrant():
            return why_no_grant(wallet, now) or IskGranted(DAILY_GRANT, "daily")
        case Grant() | ReplaceToken() if wallet.sponsor:
            return Refusal("not_a_person", "That wallet is a bot's.")
        case Grant(amount) if wallet.balance + amount > MOST_BY_GRANT:
            return Refusal("wallet_full", f"A grant can take a wallet up to {MOST_BY_GRANT} ISK.")
        case Grant(amount, id=key):
            return IskGranted(amount, "operator", key)
        case ReplaceToken(token_hash):
            return TokenReplaced(Login(token_hash))
    return Malformed("unknown_command", f"A wallet doesn't take {command.TYPE}.")


def _restated(wallet: Wallet) -> WalletRestated:
    return WalletRestated(
        player=wallet.id,
        name=wallet.name,
        version=VERSION,
        created_at=wallet.created_at,
        seq=wallet.seq + 1,
        at=wallet.at,
        balance=wallet.balance,
        outbox=wallet.outbox,
        sittings=wallet.sittings,
        secret=Login(wallet.token_hash) if wallet.token_hash else None,
        sponsor=wallet.sponsor,
        claimed_at=wallet.claimed_at,
    )


def evolve(wallet: Wallet | None, event: Event) -> Wallet:
    """Folding may begin, with no wallet, at record 1 or at any restatement."""
    match event:
        case WalletOpened(version=version) | WalletRestated(version=version) if version != VERSION:
            raise UnknownVersion(f"wallet version {version} is unknown to this version of Croupier")
        case WalletOpened(player, name, by=by, at=at, secret=login):
            token_hash, sponsor = login.token_hash if login else None, None if by == player else by
            return Wallet(player, name, token_hash, at, seq=1, at=at, stated_seq=1, sponsor=sponsor)
        case WalletRestated(player, name, _, created_at, seq, at, balance, outbox, sittings, login):
            token_hash = login.token_hash if login else None
            stated = Wallet(player, name, token_hash, created_at, seq, at, seq, balance, outbox, sittings)
            return replace(stated, sponsor=event.sponsor, claimed_at=event.claimed_at)
    if wallet is None:
        raise ValueError(f"a wallet's history can't begin with {event.TYPE}")
    return _recorded(replace(wallet, seq=wallet.seq + 1), event)


def _recorded(wallet: Wallet, event: Event) -> Wallet:
    match event:
        case Commanded(at=at):
            return replace(wallet, at=at)
        case IskGranted(amount, "daily"):
            return replace(wallet, balance=wallet.balance + amount, claimed_at=wallet.at)
        case IskGranted(amount):
            return replace(wallet, balance=wallet.balance + amount)
        case TokenReplaced(login):
            return replace(wallet, token_hash=login.token_hash if login else None)
        case BuyInSent(transfer, table, amount, command, takes_seat):
            outbox = {**wallet.outbox, transfer: Outbound(table, amount, command, takes_seat, wallet.at)}
            return replace(wallet, balance=wallet.balance - amount, outbox=outbox)
        case BuyInAccepted(transfer):
            sent = wallet.outbox[transfer]
            return _sat(_concluded(wallet, transfer), sent.table, int(sent.takes_seat))
        case BuyInRefunded(transfer, amount):
            return replace(_concluded(wallet, transfer), balance=wallet.balance + amount)
        case IskReceived(_, table, amount, vacated):
            return replace(_sat(wallet, table, -int(vacated)), balance=wallet.balance + amount)
    raise ValueError(f"{event.TYPE} can't happen to a wallet")


def _concluded(wallet: Wallet, transfer: str) -> Wallet:
    return replace(wallet, outbox={key: sent for key, sent in wallet.outbox.items() if key != transfer})


def _sat(wallet: Wallet, table: str, change: int) -> Wallet:
    counts = {**wallet.sittings, table: wallet.sittings.get(table, 0) + change}
    return replace(wallet, sittings={table: count for table, count in counts.items() if count})


def due(wallet: Wallet) -> list[Due]:
    if not wallet.outbox:
        return []
    return [Due(Lane.TRANSFER, min(sent.sent_at for sent in wallet.outbox.values()) + TRANSFER_GRACE_MS)]
