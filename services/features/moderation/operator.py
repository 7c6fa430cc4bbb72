"""What the operator can do to a player. A moderator can ban and unban too."""

from msgspec.structs import replace

from engine.messages import OPERATOR, Forbidden, Order, Refusal
from engine.wallet import Wallet, decide
from engine.wallet.commands import Ban, Grant, ReplaceToken, Unban
from engine.wallet.events import IskGranted
from services.features.accounts import accounts, sessions
from services.platform import orders
from services.platform.commit.stream_type import StateAt
from services.platform.commit.wallets import WALLETS, grant_key
from services.platform.context import Context


async def grant(context: Context, player: str, amount: int, key: str | None) -> StateAt[Wallet]:
    """Grants ISK, and returns the wallet just after. With the same `key`, the grant is made once."""
    order = Order(OPERATOR, Grant(amount, id=key))
    granted = await orders.to_wallet(context, player, order, grant_key(key) if key else "")
    if not any(isinstance(event, IskGranted) and event.amount == amount for event in granted.events):
        raise Refusal("id_reused", "You have already used that key for another amount.")
    return granted.after


async def ban(
    context: Context, player: str, reason: str | None = None, until: int | None = None, by: str = OPERATOR
) -> bool:
    """Bans a player, or gives their ban this reason and end. Returns whether that changed anything."""
    await _require_say_over_ban(context, player, by)
    before, order = (await context.wallets.read(player)).state, Order(OPERATOR, Ban(until))
    prospect = decide(before, order, (await context.clock.read(WALLETS.stream(player).shard)).now)
    if isinstance(prospect, Refusal) and prospect.code != "no_change":
        raise prospect
    # The reason is stored first, so that it is there when the ban takes effect. An ended account keeps none.
    is_new_reason = await note_ban(context, player, "" if before.expired else reason or "", by)
    await _changes(context, player, order)
    return is_new_reason or not before.banned or before.banned_until != until


async def unban(context: Context, player: str, by: str = OPERATOR) -> bool:
    """Lifts a player's ban. Returns whether they had one."""
    await _require_say_over_ban(context, player, by)
    was_banned = await _changes(context, player, Order(OPERATOR, Unban()))
    await note_ban(context, player, "")
    return was_banned


async def _require_say_over_ban(context: Context, player: str, by: str) -> None:
    if (
        by != OPERATOR
        and (await context.wallets.read(player)).state.banned
        and not (await accounts.of(context, player).read()).is_ban_a_moderators
    ):
        raise Forbidden("not_operator", "The operator made this ban, so only they can change or lift it.")


async def _changes(context: Context, player: str, order: Order) -> bool:
    """Sends an order to a wallet. Returns False if the wallet was as the order wants it already."""
    try:
        await orders.to_wallet(context, player, order)
    except Refusal as refusal:
        if refusal.code != "no_change":
            raise
        return False
    return True


async def note_ban(context: Context, player: str, reason: str, by: str = OPERATOR) -> bool:
    """Stores what no log holds of a ban. Returns whether that changed anything."""
    account = accounts.of(context, player)
    before = await account.read()
    after = await account.update(
        lambda found: replace(found, ban_reason=reason, is_ban_a_moderators=by != OPERATOR)
    )
    return (before.ban_reason, before.is_ban_a_moderators) != (after.ban_reason, after.is_ban_a_moderators)


async def revoke(context: Context, player: str) -> tuple[Wallet, str]:
    """Ends every way into an account, since a thief may have added their own. Returns a new token."""
    token = sessions.new_token(player)
    replaced = await orders.to_wallet(context, player, Order(OPERATOR, ReplaceToken(sessions.hashed(token))))
    await accounts.of(context, player).update(
        lambda was: replace(
            was.sanctions(),
            muted=was.muted,
            ban_reason=was.ban_reason,
            revocations=was.revocations + 1,
            was_unlinked=was.unlinked().was_unlinked,
        )
    )
    return replaced.after.state, token
