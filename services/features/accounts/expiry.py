"""Ends the accounts of guests who stayed away without ever playing."""

from contextlib import suppress

from engine.messages import SERVICE, Order, Refusal
from engine.wallet import Wallet
from engine.wallet.commands import ExpireGuest, KeepGuest
from services.features.accounts import accounts, players
from services.features.accounts.accounts import Account
from services.features.accounts.directory import Identity
from services.platform import orders
from services.platform.commit.stream_type import StateAt
from services.platform.context import Context


async def expire(context: Context, found: StateAt[Wallet]) -> None:
    """A wallet's due work. Setting a password or a link takes a visit, so doing that meanwhile stops this."""
    wallet, account = found.state, accounts.of(context, found.state.id)
    if not wallet.may_expire:
        return
    with suppress(Refusal):  # the guest has come back
        if (known := await account.read()).password_hash or known.openid or known.was_unlinked:
            await orders.to_wallet(context, wallet.id, Order(SERVICE, KeepGuest(for_good=True)))
            return
        await orders.to_wallet(context, wallet.id, Order(SERVICE, ExpireGuest()))
        await delete_account(context, wallet.id, leaving=None)


async def delete_account(context: Context, player: str, leaving: Identity | None) -> None:
    """Deletes an ended account's password, sessions and names. `leaving` takes the names' place."""
    await accounts.of(context, player).update(Account.sanctions)
    await players.forget_names(context, player, leaving)
