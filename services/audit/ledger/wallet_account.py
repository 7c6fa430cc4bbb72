"""A wallet's account."""

from engine.messages import Event
from engine.wallet import events as w
from services.audit.ledger.accounts import Account, Leg, unanswered
from services.commit.wallets import peer_of


class WalletAccount(Account):
    """What a wallet was granted, and its balance."""

    def _book(self, event: Event) -> Leg | None:
        match event:
            case w.WalletOpened(name=name) | w.PlayerRenamed(name=name):
                self.name = name
            case w.IskGranted(amount):
                self.granted += amount
                self._to_balance(amount)
            case w.BuyInSent(transfer, _, amount):
                self._to_balance(-amount)
                return self._send(transfer, amount, peer_of(event))
            case w.BuyInAccepted(transfer):
                return self._conclude("confirmed", transfer)
            case w.BuyInRefunded(transfer, amount):
                self._to_balance(amount)
                return self._conclude("refunded", transfer, amount)
            case w.IskReceived(transfer, _, amount):
                self._to_balance(amount)
                return self._leg("credited", transfer, amount, peer_of(event))
            case w.WalletRestated(balance=balance, outbox=outbox):
                sent = ((transfer, peer_of(out), out.amount) for transfer, out in outbox.items())
                self._compare({"the balance": balance} | unanswered(sent), {"the balance": self.balance})
        return None

    def _to_balance(self, amount: int) -> None:
        self.balance = self._moved("the balance", self.balance, amount)
