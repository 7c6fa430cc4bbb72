"""Wallets as a type of stream."""

from collections.abc import Sequence

from engine import wallet
from engine.messages import MAX_INTEGER, Event, Lane
from engine.table.settings import DAY_MS
from engine.wallet import Wallet
from engine.wallet.deciding import GUEST_LASTS_MS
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

RECENT_MS = 7 * DAY_MS
"""A person's wallet stays in Redis for at least this long after their last visit."""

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


def _is_idle(state: Wallet) -> bool:
    has_chores = state.is_ban_pending or state.banned_until or state.is_erasure_pending
    return not (state.sittings or state.outbox or has_chores)


def _lingers_ms(state: Wallet) -> int:
    if state.sponsor or state.expired:
        return 0
    # A guest stays until they expire, since archiving them before and after would take two segments.
    return RECENT_MS + DAY_MS + GUEST_LASTS_MS * state.may_expire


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
    is_finished=_is_idle,
    lingers_ms=_lingers_ms,
    peers=lambda events: [peer_of(e) for e in events if isinstance(e, BuyInSent | TransferMended)],
    bulk=lambda state: sum(map(len, state.sittings)),
)
