"""A wallet's account: what it was granted, and its balance."""

from engine.messages import Event
from engine.wallet import events as w
from services.features.wallets.ledger.accounts import Complain, Leg, StreamAccount, unanswered
from services.platform.commit.wallets import peer_of


class WalletAccount(StreamAccount):
    def __init__(self, stream: str, complain: Complain) -> None:
        super().__init__(stream, complain)
        self._taking_seats: set[str] = set()
        """The unanswered buy-ins that the wallet will count as seats once they are accepted."""

    def _book(self, event: Event) -> Leg | None:
        match event:
            case w.WalletOpened(name=name) | w.PlayerRenamed(name=name):
                self.name = name
            case w.IskGranted(amount):
                self.granted += amount
                self._to_balance(amount)
            case w.IskAdjusted(amount):
                self.granted += amount
                self.adjusted += amount
                self._to_balance(amount)
            case w.BuyInSent(transfer, _, amount, _, takes_seat):
                self._to_balance(-amount)
                if takes_seat:
                    self._taking_seats.add(transfer)
                return self._send(transfer, amount, peer_of(event))
            case w.BuyInAccepted(transfer):
                seats = int(transfer in self._taking_seats)
                self._taking_seats.discard(transfer)
                return self._conclude("confirmed", transfer, seats=seats)
            case w.BuyInRefunded(transfer, amount):
                self._to_balance(amount)
                self._taking_seats.discard(transfer)
                return self._conclude("refunded", transfer, amount)
            case w.IskReceived(transfer, _, amount, vacated):
                self._to_balance(amount)
                return self._leg("credited", transfer, amount, peer_of(event), -int(vacated))
            case w.TransferMended(transfer, _, change, seats, number):
                self._to_balance(change)
                self._outbox.pop(transfer, None)
                peer = peer_of(event)
                return Leg("mended", transfer, change, self.stream, self._seq, peer, seats, number=number)
            case w.WalletRestated(balance=balance, outbox=outbox):
                sent = ((transfer, peer_of(out), out.amount) for transfer, out in outbox.items())
                self._compare({"the balance": balance} | unanswered(sent), {"the balance": self.balance})
        return None

    def _to_balance(self, amount: int) -> None:
        self.balance = self._moved("the balance", self.balance, amount)
