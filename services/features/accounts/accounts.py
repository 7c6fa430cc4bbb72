"""A player's account: their logins, sessions and mutes. It is a document, and stays out of every log."""

from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from engine.messages import Refusal
from engine.wallet import Wallet
from events.redis.keys import Key
from events.store import channels
from events.store.documents import Document
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context
from services.platform.errors import NotFound

MOST_MUTED = 200
BANNED_INDEX = "banned"
"""Each shard's index of the ids of its banned players."""


class Session(Struct, frozen=True):
    token_hash: str
    created_at: int
    device: str


class OpenIdLink(Struct, frozen=True):
    """The login at an OpenID provider that signs a player in."""

    issuer: str
    subject: str
    linked_at: int


class Account(Struct, frozen=True, omit_defaults=True):
    password_hash: str = ""
    recovery_hash: str = ""
    password_set_by: str = ""
    """A fingerprint of the request that set the password, used to recognise a retry of that request."""
    reset_hash: str = ""
    """The hash of the code in the latest link that the operator made for a new password, until it is used."""
    reset_expires_at: int = 0
    sessions: tuple[Session, ...] = ()
    """Oldest first. The token that came with the wallet is in its stream instead."""
    muted: tuple[str, ...] = ()
    silenced: bool = False
    """Whether staff have barred the player from putting words in front of anyone."""
    ban_reason: str = ""
    """Why the player is banned, if they are. It is kept here and not in the wallet, so it can be erased."""
    is_ban_a_moderators: bool = False
    """Whether a moderator made the ban. Otherwise it is the operator's, which no moderator may change."""
    revocations: int = 0
    """How often the operator has revoked the logins. A sign-in that began before that must fail."""
    openid: OpenIdLink | None = None
    was_unlinked: bool = False
    """Whether a revocation or a reset removed the link, and none has been made since."""

    def unlinked(self) -> "Account":
        return replace(self, openid=None, was_unlinked=self.was_unlinked or self.openid is not None)

    def is_linked_at(self, issuer: str) -> bool:
        return self.openid is not None and self.openid.issuer == issuer

    def sanctions(self) -> "Account":
        """All that is left once the account has ended, so that ending it is no way out of a sanction."""
        return Account(silenced=self.silenced, is_ban_a_moderators=self.is_ban_a_moderators)


def of(context: Context, player: str) -> Document[Account]:
    """A player's account. Its changes are announced on the wallet's channel, where their sockets listen."""
    wallet = WALLETS.stream(player)
    return Document(context.database, wallet.beside("account"), Account, Account(), channel=wallet.key)


async def announce(context: Context, player: str) -> None:
    """Tells the player's sockets, on every node, to reload the player's feed."""
    wallet = WALLETS.stream(player)
    await channels.announce(context.database, wallet.shard, wallet.key)


async def is_connected(context: Context, player: str) -> bool:
    """Whether the player has a socket open, on any node."""
    wallet = WALLETS.stream(player)
    return bool(await channels.with_subscribers(context.database, [Key(wallet.shard, wallet.key)]))


async def wallet_of(context: Context, player: str) -> Wallet | None:
    """The player's wallet, or None if nobody has this id."""
    with suppress(NotFound):
        return (await context.wallets.read(player)).state
    return None


def require_room_to_mute(account: Account, other: str) -> None:
    if len(account.muted) >= MOST_MUTED and other not in account.muted:
        raise Refusal("too_many_muted", f"You can mute {MOST_MUTED} players. Unmute one first.")


async def set_muted(context: Context, player: str, other: str, muted: bool) -> Account:
    def change(account: Account) -> Account:
        rest = tuple(one for one in account.muted if one != other)
        if muted:
            require_room_to_mute(account, other)
        return replace(account, muted=(*rest, other) if muted else rest)

    return await of(context, player).update(change)


async def set_silenced(context: Context, player: str, silenced: bool) -> None:
    await of(context, player).update(lambda account: replace(account, silenced=silenced))
