"""Adds up one stream's ISK, record by record.

The engine trusts the snapshots in a stream, since it may start folding at one. The ledger starts at record 1,
and checks each snapshot against the records before it.
"""

from collections.abc import Callable, Iterable
from typing import Literal

from msgspec import Struct

from engine.messages import Commanded, Event
from engine.wallet.events import IskAdjusted

Step = Literal["sent", "credited", "rejected", "confirmed", "refunded", "mended"]
Complain = Callable[[str, int, str, str | None, int | None], None]
"""Reports a fault, given the stream, the record's number, what is wrong, and any transfer and amount."""


class Payer(Struct, frozen=True, gc=False):
    """What a table or tournament recorded about the wallet that paid a buy-in."""

    name: str
    sponsor: str | None
    automated: bool


class Leg(Struct, frozen=True, gc=False):
    """One step of a transfer, recorded in `stream`. `peer` is the stream at its other end."""

    step: Step
    transfer: str
    amount: int
    stream: str
    seq: int
    peer: str
    seats: int = 0
    """The seats or entries that the stream counts as taken by this step, or as given up if negative."""
    payer: Payer | None = None
    """Only for the answer to a buy-in."""
    number: int = 0
    """Only for a repair: which of the transfer's repairs it is."""


class StreamAccount:
    """The ISK that one stream holds, and its unfinished transfers. Each type of stream has a subclass."""

    def __init__(self, stream: str, complain: Complain) -> None:
        self.stream = stream
        self.name = ""
        self.granted = self.adjusted = self.balance = self.escrow = 0
        self.stacks: dict[int, int] = {}
        self.sitters: dict[int, str] = {}
        self._outbox: dict[str, Leg] = {}
        self._misstated: dict[str, int] = {}
        self._seq = 0
        self._commanded: Commanded | None = None
        self._complain = complain

    def enter(self, seq: int, event: Event) -> Leg | None:
        """Books a record. If the record is a step of a transfer, returns that step."""
        self._seq = seq
        if isinstance(event, Commanded):
            self._commanded = event
        if (amount := getattr(event, "amount", 0)) < 0 and not isinstance(event, IskAdjusted):
            self._fault(f"moves a negative amount, {amount} ISK", amount, getattr(event, "transfer", None))
        return self._book(event)

    def _book(self, event: Event) -> Leg | None:
        raise NotImplementedError

    def _moved(self, what: str, held: int, amount: int) -> int:
        if held + amount < 0 <= held:
            self._fault(f"leaves {what} negative, at {held + amount} ISK", held + amount)
        return held + amount

    def _leg(self, step: Step, transfer: str, amount: int, peer: str, seats: int = 0) -> Leg:
        return Leg(step, transfer, amount, self.stream, self._seq, peer, seats)

    def _answer(self, step: Step, transfer: str, amount: int, player: str, seats: int = 0) -> Leg:
        """A table's or tournament's answer to a buy-in."""
        payer = None
        if self._commanded and (funds := self._commanded.funds):
            payer = Payer(funds.name, self._commanded.by if funds.bot else None, funds.automated)
        return Leg(step, transfer, amount, self.stream, self._seq, f"wallet:{player}", seats, payer)

    def _send(self, transfer: str, amount: int, peer: str, seats: int = 0) -> Leg:
        self._outbox[transfer] = self._leg("sent", transfer, amount, peer, seats)
        return self._outbox[transfer]

    def _conclude(self, step: Step, transfer: str, amount: int | None = None, seats: int = 0) -> Leg | None:
        if sent := self._outbox.pop(transfer, None):
            return self._leg(step, transfer, sent.amount if amount is None else amount, sent.peer, seats)
        verb = "confirms" if amount is None else f"refunds {amount} ISK for"
        self._fault(f"{verb} transfer {transfer}, which it never sent or has concluded", amount, transfer)
        return None

    def _compare(self, stated: dict[str, int], held: dict[str, int]) -> None:
        """Reports each amount that a snapshot has `stated`, and that differs from what the records give."""
        held = held | unanswered((leg.transfer, leg.peer, leg.amount) for leg in self._outbox.values())
        misstated = {}
        for what in sorted(stated.keys() | held.keys()):
            says, has = stated.get(what, 0), held.get(what, 0)
            if says != has:
                misstated[what] = says - has
                # Every later snapshot inherits the error, so it is reported only once.
                if self._misstated.get(what) != says - has:
                    self._fault(f"restates {what} as {says} ISK, but the records give {has}", says - has)
        self._misstated = misstated

    def _fault(self, wrong: str, amount: int | None, transfer: str | None = None) -> None:
        self._complain(self.stream, self._seq, wrong, transfer, amount)


def unanswered(transfers: Iterable[tuple[str, str, int]]) -> dict[str, int]:
    return {f"transfer {transfer} to {peer}": amount for transfer, peer, amount in transfers}
