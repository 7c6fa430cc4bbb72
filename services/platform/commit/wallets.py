"""Wallets as a type of stream."""

from collections.abc import Sequence

from engine import wallet
from engine.messages import MAX_INTEGER, Event, Lane
from engine.wallet import Wallet
from engine.wallet.events import (
    ALL,
    BuyInSent,
    IskAdjusted,
    IskGranted,
    IskReceived,
    TransferMended,
    WalletOpened,
    WalletRestated,
)
from engine.wallet.state import Outbound
from services.platform.commit import codec
from services.platform.commit.stream_type import StreamType

_VOCABULARY = codec.vocabulary(ALL)


def grant_key(key: str) -> str:
    """The idempotency key of an operator's grant or adjustment."""
    return f"grant:{key}"


def repair_key(transfer: str, number: int) -> str:
    return f"repair:{transfer}:{number}"


def peer_of(event: BuyInSent | IskReceived | TransferMended | Outbound) -> str:
    """The name of the stream at a transfer's other end."""
    return f"{'tournament' if event.tournament else 'table'}:{event.table}"


def _idempotency_keys(events: Sequence[Event]) -> list[str]:
    transfers = [e.transfer for e in events if isinstance(e, BuyInSent | IskReceived | TransferMended)]
    repairs = [repair_key(e.transfer, e.number) for e in events if isinstance(e, TransferMended)]
    grants = [grant_key(e.key) for e in events if isinstance(e, IskGranted | IskAdjusted) and e.key]
    return transfers + repairs + grants


def _is_a_departed_bots(state: Wallet) -> bool:
    return bool(state.sponsor) and not state.sittings and not state.outbox


WALLETS = StreamType[Wallet](
    name="wallet",
    beginnings=frozenset({WalletOpened.TYPE, WalletRestated.TYPE}),
    vocabulary=lambda _: _VOCABULARY,
    decide=lambda state, order, inputs: wallet.decide(state, order, inputs.now),
    evolve=wallet.evolve,
    time_of=lambda state: state.at,
    lanes=(Lane.CHORE, Lane.TRANSFER),
    due=wallet.due,
    secret_policy=lambda *_: ("", MAX_INTEGER),  # a wallet's one secret, its token's hash, never opens
    idempotency_keys=_idempotency_keys,
    is_finished=_is_a_departed_bots,
    peers=lambda events: [peer_of(e) for e in events if isinstance(e, BuyInSent | TransferMended)],
    bulk=lambda state: sum(map(len, state.sittings)),
)
