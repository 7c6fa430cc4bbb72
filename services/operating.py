"""Who the operator is, and what they can do to a player."""

import hmac

from engine.messages import OPERATOR, Order, Refusal
from engine.wallet import Wallet
from engine.wallet.commands import Grant, ReplaceToken
from engine.wallet.events import IskGranted
from services import orders, players
from services.house import House
from services.journal.wallets import grant_receipt
from services.settings import Settings


def recognise(settings: Settings, token: str) -> Wallet | None:
    """The operator has no wallet. This one only names them as the actor, and keys their private ids."""
    if not settings.operator_token:
        return None
    token_hash = players.hashed(settings.operator_token)
    if not hmac.compare_digest(players.hashed(token), token_hash):
        return None
    return Wallet(OPERATOR, "Operator", token_hash, created_at=0, seq=0, at=0, stated_seq=0)


async def grant(house: House, player: str, amount: int, key: str | None) -> Wallet:
    """The wallet just after the grant. With the same `key`, it is made once."""
    order = Order(OPERATOR, Grant(amount, id=key))
    granted = await orders.to_wallet(house, player, order, grant_receipt(key) if key else "")
    if not any(isinstance(event, IskGranted) and event.amount == amount for event in granted.events):
        raise Refusal("id_reused", "You have already used that key for another amount.")
    return granted.folded.state


async def revoke(house: House, player: str) -> tuple[Wallet, str]:
    """The only copy of the token that replaces the player's."""
    token = players.new_token(player)
    replaced = await orders.to_wallet(house, player, Order(OPERATOR, ReplaceToken(players.hashed(token))))
    return replaced.folded.state, token
