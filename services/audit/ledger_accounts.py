"""Adds up one stream's ISK, record by record.

The engine's fold believes a restatement, since it may begin at one. This starts at record 1, and holds each
restatement to what came before.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Literal

from msgspec import Struct

from engine.messages import Event
from engine.table import events as e
from engine.table.facts import VOIDED, Standing
from engine.wallet import events as w

Step = Literal["sent", "credited", "rejected", "confirmed", "refunded"]
Complain = Callable[[str, int, str, str | None, int | None], None]
"""Takes a stream, a record, what that record does wrong, and any transfer and amount at stake."""


class Leg(Struct, frozen=True, gc=False):
    """One step of a transfer, recorded in `stream`. `peer` is the stream at its other end."""

    step: Step
    transfer: str
    amount: int
    stream: str
    seq: int
    peer: str


class Account:
    """A wallet uses `granted` and `balance`; a table uses the seats and Escrow."""

    def __init__(self, stream: str, complain: Complain) -> None:
        self.stream = stream
        self.name = ""
        self.granted = self.balance = self.escrow = 0
        self.stacks: dict[int, int] = {}
        self.sitters: dict[int, str] = {}
        self._paid_in: Counter[str] = Counter()
        self._carried: Counter[str] = Counter()
        self._voided = False
        self._outbox: dict[str, Leg] = {}
        self._misstated: dict[str, int] = {}
        self._seq = 0
        self._complain = complain

    def enter(self, seq: int, event: Event) -> Leg | None:
        """Books a record, and gives the step of a transfer that it is, if any."""
        self._seq = seq
        if (amount := getattr(event, "amount", 0)) < 0:
            self._fault(f"moves a negative amount, {amount} ISK", amount, getattr(event, "transfer", None))
        return self._in_wallet(event) if isinstance(event, w.ALL) else self._at_table(event)

    def _in_wallet(self, event: Event) -> Leg | None:
        match event:
            case w.WalletOpened(name=name):
                self.name = name
            case w.IskGranted(amount):
                self.granted += amount
                self._to_balance(amount)
            case w.BuyInSent(transfer, table, amount):
                self._to_balance(-amount)
                return self._send(transfer, amount, f"table:{table}")
            case w.BuyInAccepted(transfer):
                return self._conclude("confirmed", transfer)
            case w.BuyInRefunded(transfer, amount):
                self._to_balance(amount)
                return self._conclude("refunded", transfer, amount)
            case w.IskReceived(transfer, table, amount):
                self._to_balance(amount)
                return self._leg("credited", transfer, amount, f"table:{table}")
            case w.WalletRestated(balance=balance, outbox=outbox):
                sent = ((transfer, f"table:{out.table}", out.amount) for transfer, out in outbox.items())
                self._compare({"the balance": balance} | _unanswered(sent), {"the balance": self.balance})
        return None

    def _at_table(self, event: Event) -> Leg | None:
        match event:
            case e.TableCreated(settings=settings):
                self.name = settings.name or ""
            case e.PlayerSeated(seat, player, _, amount, transfer):
                if seat in self.sitters:
                    self._fault(f"gives away seat {seat}, which holds {self.stacks[seat]} ISK", amount)
                self.sitters[seat], self.stacks[seat] = player, amount
                return self._leg("credited", transfer, amount, f"wallet:{player}")
            case e.StackToppedUp(seat, player, amount, transfer):
                self._to_stack(seat, player, amount)
                return self._leg("credited", transfer, amount, f"wallet:{player}")
            case e.BuyInRejected(player, amount, transfer):
                return self._leg("rejected", transfer, amount, f"wallet:{player}")
            case e.PlayerLeft(seat, player, _, amount, transfer):
                if self._holds(seat, player, amount) and amount != (stack := self.stacks[seat]):
                    self._fault(f"sends {amount} ISK home from a stack of {stack}", amount, transfer)
                self.stacks.pop(seat, None)
                self.sitters.pop(seat, None)
                return self._send(transfer, amount, f"wallet:{player}")
            case e.TransferConfirmed(transfer):
                return self._conclude("confirmed", transfer)
            case e.EscrowFunded(seat, amount):
                payer = self.sitters.get(seat, "unknown")
                self._to_stack(seat, payer, -amount)
                self._to_escrow(amount)
                self._paid_in[payer] += amount
            case e.EscrowPaid(seat, player, amount):
                self._to_escrow(-amount)
                self._to_stack(seat, player, amount)
                self._paid_in.clear()
            case e.EscrowRefunded(seat, player, amount, transfer):
                self._to_escrow(-amount)
                paid = self._paid_in[player] - (self._carried[player] if self._voided else 0)
                self._paid_in -= Counter({player: paid})
                if amount != paid:
                    self._fault(f"refunds {amount} ISK to player {player}, who paid {paid}", amount, transfer)
                if seat is None:
                    return self._send(str(transfer), amount, f"wallet:{player}")
                self._to_stack(seat, player, amount)
            case e.EscrowRolledOver(amount) if amount != self.escrow:
                self._fault(f"rolls over {amount} ISK from an Escrow of {self.escrow}", amount)
            case e.GameStarted(table=standing):
                self._compare_standing(standing)
                self._carried = self._paid_in.copy()
            case e.GameEnded(result):
                self._voided = result.reason == VOIDED
            case e.GameSettled():
                self._voided = False
        return None

    def _to_balance(self, amount: int) -> None:
        self.balance = self._moved("the balance", self.balance, amount)

    def _to_escrow(self, amount: int) -> None:
        self.escrow = self._moved("Escrow", self.escrow, amount)

    def _to_stack(self, seat: int, player: str, amount: int) -> None:
        self._holds(seat, player, abs(amount))
        if seat in self.stacks:
            self.stacks[seat] = self._moved(f"the stack at seat {seat}", self.stacks[seat], amount)

    def _moved(self, what: str, held: int, amount: int) -> int:
        if held + amount < 0 <= held:
            self._fault(f"leaves {what} negative, at {held + amount} ISK", held + amount)
        return held + amount

    def _holds(self, seat: int, player: str, amount: int) -> bool:
        if self.sitters.get(seat) != player:
            self._fault(f"moves {amount} ISK at seat {seat} for player {player}, who isn't there", amount)
        return self.sitters.get(seat) == player

    def _leg(self, step: Step, transfer: str, amount: int, peer: str) -> Leg:
        return Leg(step, transfer, amount, self.stream, self._seq, peer)

    def _send(self, transfer: str, amount: int, peer: str) -> Leg:
        self._outbox[transfer] = self._leg("sent", transfer, amount, peer)
        return self._outbox[transfer]

    def _conclude(self, step: Step, transfer: str, amount: int | None = None) -> Leg | None:
        if sent := self._outbox.pop(transfer, None):
            return self._leg(step, transfer, sent.amount if amount is None else amount, sent.peer)
        verb = "confirms" if amount is None else f"refunds {amount} ISK for"
        self._fault(f"{verb} transfer {transfer}, which it never sent or has concluded", amount, transfer)
        return None

    def _compare_standing(self, standing: Standing) -> None:
        stated = _on_table(((s.seat, s.player, s.stack) for s in standing.seats), standing.carried)
        stated |= _unanswered((t, f"wallet:{out.player}", out.amount) for t, out in standing.outbox.items())
        stated["Escrow"] = sum(standing.carried.values())
        held = _on_table(((s, self.sitters[s], stack) for s, stack in self.stacks.items()), self._paid_in)
        self._compare(stated, held | {"Escrow": self.escrow})

    def _compare(self, stated: dict[str, int], held: dict[str, int]) -> None:
        held = held | _unanswered((leg.transfer, leg.peer, leg.amount) for leg in self._outbox.values())
        misstated = {}
        for what in sorted(stated.keys() | held.keys()):
            says, has = stated.get(what, 0), held.get(what, 0)
            if says != has:
                misstated[what] = says - has
                # Every later restatement inherits an error, and only the first is news.
                if self._misstated.get(what) != says - has:
                    self._fault(f"restates {what} as {says} ISK, but the records give {has}", says - has)
        self._misstated = misstated

    def _fault(self, wrong: str, amount: int | None, transfer: str | None = None) -> None:
        self._complain(self.stream, self._seq, wrong, transfer, amount)


def _on_table(stacks: Iterable[tuple[int, str, int]], paid_in: Mapping[str, int]) -> dict[str, int]:
    named = {f"the stack of player {player} at seat {seat}": stack for seat, player, stack in stacks}
    return named | {f"the part of Escrow from player {player}": paid for player, paid in paid_in.items()}


def _unanswered(transfers: Iterable[tuple[str, str, int]]) -> dict[str, int]:
    return {f"transfer {transfer} to {peer}": amount for transfer, peer, amount in transfers}
