"""Wallets as a kind of stream."""

from collections.abc import Sequence

from engine import wallet
from engine.messages import MAX_INTEGER, Event, Lane
from engine.names import name_key
from engine.wallet import Wallet
from engine.wallet.events import ALL, BuyInSent, IskGranted, IskReceived, WalletOpened, WalletRestated
from events.store import Listing
from services.journal import codec
from services.journal.kind import Kind

NAMES_INDEX = "names"
NAME_SEPARATOR = "\0"  # sorts first, and no name holds it

_VOCABULARY = codec.vocabulary(ALL)


def grant_receipt(key: str) -> str:
    return f"grant:{key}"


def _receipts(events: Sequence[Event]) -> list[str]:
    transfers = [e.transfer for e in events if isinstance(e, BuyInSent | IskReceived)]
    return transfers + [grant_receipt(e.key) for e in events if isinstance(e, IskGranted) and e.key]


def _listings(before: Wallet | None, after: Wallet) -> tuple[Sequence[Listing], Sequence[Listing]]:
    if before or after.sponsor:
        return (), ()
    return [Listing(NAMES_INDEX, name_key(after.name) + NAME_SEPARATOR + after.id)], ()


WALLETS = Kind[Wallet](
    name="wallet",
    beginnings=frozenset({WalletOpened.TYPE, WalletRestated.TYPE}),
    vocabulary=lambda _: _VOCABULARY,
    evolve=wallet.evolve,
    time_of=lambda state: state.at,
    lanes=(Lane.TRANSFER,),
    due=wallet.due,
    keeper=lambda *_: ("", MAX_INTEGER),  # a wallet's one secret, its token's hash, never opens
    receipts=_receipts,
    listings=_listings,
)
