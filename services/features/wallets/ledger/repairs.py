"""Works out the wallet record that would mend a broken transfer. `mending.py` appends it.

The log of the table or tournament is taken as the truth, since games were played on it. So a repair is
whatever the wallet must gain or lose, in ISK and in seats, in order to agree with that log.
"""

from collections.abc import Sequence

from msgspec import Struct

from services.features.wallets.ledger import transfers
from services.features.wallets.ledger.accounts import Leg, Payer
from services.features.wallets.ledger.transfers import Route, Shortfall


class NeededRepair(Struct, frozen=True):
    """What a broken transfer needs, and what its wallet had recorded of it when the books were read."""

    route: Route
    shortfall: Shortfall
    reason: str
    number: int
    """This repair's number among the transfer's repairs."""
    is_known_to_wallet: bool
    """Whether the wallet has any record with the transfer's id. If so, the peer is what has lost records."""
    in_outbox: bool
    payer: Payer | None


class Findings(Struct):
    """The repairs that the books need, and which streams are missing or damaged."""

    repairs: list[NeededRepair] = []
    absent: set[str] = set()
    """Streams that transfers name, and that neither Redis nor the archive's catalog has."""
    damaged: dict[str, int] = {}
    """Streams that are unreadable or don't add up in themselves, each with its first bad record."""


def needed(route: Route, legs_with_its_id: Sequence[Leg], reason: str) -> NeededRepair:
    legs = [leg for leg in legs_with_its_id if Route.of(leg) == route]
    in_wallet = [leg for leg in legs_with_its_id if leg.stream == route.wallet]
    return NeededRepair(
        route=route,
        shortfall=transfers.shortfall(legs),
        reason=reason,
        number=1 + max((leg.number for leg in in_wallet), default=0),
        is_known_to_wallet=bool(in_wallet),
        in_outbox=bool(in_wallet) and in_wallet[-1].step == "sent",
        payer=next((leg.payer for leg in legs if leg.payer), None),
    )
