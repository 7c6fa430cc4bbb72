"""Folds events into a wallet."""

from msgspec.structs import replace

from engine.messages import Commanded, Event, UnknownVersion
from engine.wallet import events as e
from engine.wallet.state import TOURNAMENT, Outbound, Wallet

_LATER_NAMES_KEPT = 4


def evolve(wallet: Wallet | None, event: Event) -> Wallet:
    """The wallet after an event. Folding may begin, with no wallet, at record 1 or at any restatement."""
    match event:
        case e.WalletOpened() | e.WalletRestated() if event.version not in e.VERSIONS:
            raise UnknownVersion(f"wallet version {event.version} is unknown to this version of Croupier")
        case e.WalletOpened(player, name, version, by=by, at=at, secret=login):
            token_hash, sponsor = login.token_hash if login else None, None if by == player else by
            opened = Wallet(player, name, token_hash, at, seq=1, at=at, stated_seq=1, sponsor=sponsor)
            return replace(opened, version=version, may_expire=event.may_expire)
        case e.WalletRestated(player, name, _, created_at, seq, at, balance, outbox, sittings, login):
            token_hash = login.token_hash if login else None
            stated = Wallet(player, name, token_hash, created_at, seq, at, seq, balance, outbox, sittings)
            stated = replace(
                stated, sponsor=event.sponsor, claimed_at=event.claimed_at, automated=event.automated
            )
            stated = replace(stated, banned_until=event.banned_until)
            stated = replace(stated, banned=event.banned, is_ban_pending=event.is_ban_pending)
            stated = replace(stated, may_expire=event.may_expire, expired=event.expired)
            stated = replace(stated, erased=event.erased, is_erasure_pending=event.is_erasure_pending)
            return replace(stated, version=event.version, former_names=event.former_names)
    if wallet is None:
        raise ValueError(f"a wallet's history can't begin with {event.TYPE}")
    may_expire = wallet.may_expire and not _makes_permanent(event)
    return _recorded(replace(wallet, seq=wallet.seq + 1, may_expire=may_expire), event)


def _makes_permanent(event: Event) -> bool:
    """Whether a guest never expires after this, as when they buy in, or the operator gives them ISK."""
    match event:
        case e.IskGranted(reason=reason):
            return reason != "welcome"
        case e.GuestKept(for_good):
            return for_good
    return isinstance(event, e.BuyInSent | e.IskAdjusted | e.TransferMended | e.PlayerBanned | e.BotDeclared)


def _recorded(wallet: Wallet, event: Event) -> Wallet:
    match event:
        case Commanded(at=at):
            return replace(wallet, at=at)
        case e.IskGranted(amount, "daily"):
            return replace(wallet, balance=wallet.balance + amount, claimed_at=wallet.at)
        case e.IskGranted(amount) | e.IskAdjusted(amount):
            return replace(wallet, balance=wallet.balance + amount)
        case e.TokenReplaced(login):
            return replace(wallet, token_hash=login.token_hash if login else None)
        case e.PlayerRenamed(name):
            first, *later = *wallet.former_names, wallet.logged_name
            kept = [former for former in later if former != name][-_LATER_NAMES_KEPT:]
            return replace(wallet, logged_name=name, former_names=(first, *kept))
        case e.BotDeclared():
            return replace(wallet, automated=True)
        case e.GuestKept():
            return wallet
        case e.GuestExpired():
            return replace(wallet, token_hash=None, may_expire=False, expired=True)
        case e.PlayerErased():
            ended = replace(wallet, token_hash=None, may_expire=False, expired=True)
            return replace(ended, logged_name="", former_names=(), erased=True, is_erasure_pending=True)
        case e.ErasureFinished():
            return replace(wallet, is_erasure_pending=False)
        case e.PlayerBanned(until):
            return replace(wallet, banned=True, banned_until=until, is_ban_pending=True)
        case e.BanEnforced():
            return replace(wallet, is_ban_pending=False)
        case e.PlayerUnbanned():
            return replace(wallet, banned=False, banned_until=None, is_ban_pending=False)
        case e.BuyInSent(transfer, table, amount, command, takes_seat, tournament):
            sent = Outbound(table, amount, command, takes_seat, wallet.at, tournament)
            return replace(wallet, balance=wallet.balance - amount, outbox={**wallet.outbox, transfer: sent})
        case e.BuyInAccepted(transfer):
            sent = wallet.outbox[transfer]
            wallet = replace(wallet, is_ban_pending=wallet.banned, is_erasure_pending=wallet.erased)
            return _sat(
                _concluded(wallet, transfer), TOURNAMENT * sent.tournament + sent.table, int(sent.takes_seat)
            )
        case e.BuyInRefunded(transfer, amount):
            return replace(_concluded(wallet, transfer), balance=wallet.balance + amount)
        case e.IskReceived(_, table, amount, vacated, payment):
            return replace(
                _sat(wallet, TOURNAMENT * bool(payment) + table, -int(vacated)),
                balance=wallet.balance + amount,
            )
        case e.TransferMended(transfer, table, change, seats, _, tournament):
            seated = _sat(_concluded(wallet, transfer), TOURNAMENT * tournament + table, seats)
            return replace(seated, balance=wallet.balance + change)
    raise ValueError(f"{event.TYPE} can't happen to a wallet")


def _concluded(wallet: Wallet, transfer: str) -> Wallet:
    return replace(wallet, outbox={key: sent for key, sent in wallet.outbox.items() if key != transfer})


def _sat(wallet: Wallet, table: str, change: int) -> Wallet:
    counts = {**wallet.sittings, table: wallet.sittings.get(table, 0) + change}
    return replace(wallet, sittings={table: count for table, count in counts.items() if count})
