"""What the operator can do to a player."""

from engine.messages import OPERATOR, Order, Refusal
from engine.wallet import Wallet
from engine.wallet.commands import Ban, Grant, ReplaceToken, Unban
from engine.wallet.events import IskGranted
from services.features.accounts import accounts, sessions
from services.features.accounts.accounts import Account
from services.platform import orders
from services.platform.commit.wallets import grant_key
from services.platform.context import Context


async def grant(context: Context, player: str, amount: int, key: str | None) -> Wallet:
    """Grants ISK, and returns the wallet just after. With the same `key`, the grant is made once."""
    order = Order(OPERATOR, Grant(amount, id=key))
    granted = await orders.to_wallet(context, player, order, grant_key(key) if key else "")
    if not any(isinstance(event, IskGranted) and event.amount == amount for event in granted.events):
        raise Refusal("id_reused", "You have already used that key for another amount.")
    return granted.after.state


async def set_banned(context: Context, player: str, banned: bool) -> Wallet:
    """Bans or unbans a player. Asking for the state that they are in already changes nothing."""
    try:
        await orders.to_wallet(context, player, Order(OPERATOR, Ban() if banned else Unban()))
    except Refusal as refusal:
        if refusal.code != "no_change":
            raise
    return (await context.wallets.read(player)).state


async def revoke(context: Context, player: str) -> tuple[Wallet, str]:
    """Ends every way into an account, since a thief may have set its password. Returns a new token."""
    token = sessions.new_token(player)
    replaced = await orders.to_wallet(context, player, Order(OPERATOR, ReplaceToken(sessions.hashed(token))))
    await accounts.of(context, player).update(
        lambda was: Account(muted=was.muted, silenced=was.silenced, revocations=was.revocations + 1)
    )
    return replaced.after.state, token
