"""A table's account: its stacks and Escrow."""

from collections import Counter
from collections.abc import Iterable, Mapping

from engine.messages import Event
from engine.table import events as e
from engine.table.events import Standing
from engine.table.values import VOIDED
from services.features.wallets.ledger.accounts import Complain, Leg, StreamAccount, unanswered


class TableAccount(StreamAccount):
    def __init__(self, stream: str, complain: Complain) -> None:
        super().__init__(stream, complain)
        self._paid_in: Counter[str] = Counter()
        self._carried: Counter[str] = Counter()
        self._voided = self._is_for_a_score = False

    def _book(self, event: Event) -> Leg | None:
        match event:
            case e.TableCreated(settings=settings, match=match):
                self.name, self._is_for_a_score = settings.name or "", match is not None
            case _ if self._is_for_a_score:
                pass  # a match's table holds no ISK, so any ISK from it is reported as never sent
            case e.PlayerSeated(seat, player, _, amount, transfer):
                if seat in self.sitters:
                    self._fault(f"gives away seat {seat}, which holds {self.stacks[seat]} ISK", amount)
                self.sitters[seat], self.stacks[seat] = player, amount
                return self._answer("credited", transfer, amount, player, seats=1)
            case e.StackToppedUp(seat, player, amount, transfer):
                self._to_stack(seat, player, amount)
                return self._answer("credited", transfer, amount, player)
            case e.BuyInRejected(player, amount, transfer):
                return self._answer("rejected", transfer, amount, player)
            case e.PlayerLeft(seat, player, _, amount, transfer):
                if self._holds(seat, player, amount) and amount != (stack := self.stacks[seat]):
                    self._fault(f"sends {amount} ISK home from a stack of {stack}", amount, transfer)
                self.stacks.pop(seat, None)
                self.sitters.pop(seat, None)
                return self._send(transfer, amount, f"wallet:{player}", seats=-1)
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

    def _to_escrow(self, amount: int) -> None:
        self.escrow = self._moved("Escrow", self.escrow, amount)

    def _to_stack(self, seat: int, player: str, amount: int) -> None:
        self._holds(seat, player, abs(amount))
        if seat in self.stacks:
            self.stacks[seat] = self._moved(f"the stack at seat {seat}", self.stacks[seat], amount)

    def _holds(self, seat: int, player: str, amount: int) -> bool:
        if self.sitters.get(seat) != player:
            self._fault(f"moves {amount} ISK at seat {seat} for player {player}, who isn't there", amount)
        return self.sitters.get(seat) == player

    def _compare_standing(self, standing: Standing) -> None:
        stated = _on_table(((s.seat, s.player, s.stack) for s in standing.seats), standing.carried)
        stated |= unanswered((t, f"wallet:{out.player}", out.amount) for t, out in standing.outbox.items())
        stated["Escrow"] = sum(standing.carried.values())
        held = _on_table(((s, self.sitters[s], stack) for s, stack in self.stacks.items()), self._paid_in)
        self._compare(stated, held | {"Escrow": self.escrow})


def _on_table(stacks: Iterable[tuple[int, str, int]], paid_in: Mapping[str, int]) -> dict[str, int]:
    named = {f"the stack of player {player} at seat {seat}": stack for seat, player, stack in stacks}
    return named | {f"the part of Escrow from player {player}": paid for player, paid in paid_in.items()}
