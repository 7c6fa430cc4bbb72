"""Keeps a player away from those who have muted them."""

from collections.abc import Iterable

from engine.messages import OPERATOR, Forbidden
from events.store.omissions import Omissions
from services.features.accounts import accounts
from services.platform.context import Context


async def muted_by(context: Context, player: str) -> tuple[str, ...]:
    """Whom this player has muted. It is nobody while their shard is down, so that others can still play."""
    if player != OPERATOR:
        with Omissions(context.database):
            return (await accounts.of(context, player).read()).muted
    return ()


async def muters_among(context: Context, player: str, others: Iterable[str]) -> set[str]:
    """Which of the others have muted the player."""
    return {other for other in set(others) - {player} if player in await muted_by(context, other)}


async def has_muted_any(context: Context, player: str, others: Iterable[str]) -> bool:
    rest = set(others) - {player}
    return bool(rest) and not rest.isdisjoint(await muted_by(context, player))


async def require_welcome(context: Context, player: str, other: str, role: str) -> None:
    """Refuses to make `other` the player's partner, Dealer or opponent, if either has muted the other."""
    if await has_muted_any(context, player, [other]):
        raise own_mute("that player")
    if await muters_among(context, player, [other]):
        raise unavailable_as(role)


def unavailable_as(role: str) -> Forbidden:
    """A refusal that doesn't say whether a mute or a ban is the reason."""
    return Forbidden("unwelcome", f"That player isn't available as your {role}.")


def own_mute(whom: str) -> Forbidden:
    return Forbidden("muted", f"You have muted {whom}. Unmute them to play together.")
