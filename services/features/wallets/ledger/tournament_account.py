"""A tournament's account: its Escrow."""

from engine.messages import Event
from engine.table.events import TransferConfirmed
from engine.tournament import events as e
from services.features.wallets.ledger.accounts import Leg, StreamAccount


class TournamentAccount(StreamAccount):
    def _book(self, event: Event) -> Leg | None:
        match event:
            case e.TournamentCreated(terms=terms):
                self.name = terms.name or ""
            case e.PlayerJoined(player, _, amount, transfer):
                self.escrow += amount
                return self._answer("credited", transfer, amount, player, seats=1)
            case e.JoinRejected(player, amount, transfer):
                return self._answer("rejected", transfer, amount, player)
            case e.EntryRefunded(player, amount, transfer) | e.PrizePaid(player, amount, transfer):
                self.escrow = self._moved("Escrow", self.escrow, -amount)
                return self._send(transfer, amount, f"wallet:{player}", seats=-1)
            case TransferConfirmed(transfer):
                return self._conclude("confirmed", transfer)
        return None
