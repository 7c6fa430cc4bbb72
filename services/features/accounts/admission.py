"""Who may become a player: anyone, only the holder of an invitation, or nobody."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from engine.messages import OPERATOR, Forbidden
from events.store.batches import all_of
from events.store.documents import Document
from services.features.accounts import accounts, invitations
from services.features.accounts.invitations import Book, Invitation, Use
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context
from services.platform.errors import NotFound

Status = Literal["open", "revoked", "expired", "used_up", "suspended"]
Entry = Callable[[], Awaitable[None]]
"""The step that takes a use of an invitation. Await it just before opening the newcomer's wallet."""

_SIGN_UP_ENDS_WITHIN_MS = 60_000
_WHY_NOT: dict[Status, str] = {"expired": "has expired", "used_up": "has been used up"}


class Origin(Struct, frozen=True):
    """The invitation that a player came in by, and who made it: `operator` or a member's id."""

    invitation: str
    by: str


class Inspection(Struct, frozen=True):
    """What the wallets and accounts of an invitation's maker and newcomers say about it."""

    banned: tuple[str, ...]
    """Those of them who are banned, and whoever invited the maker, if banned. A ban outlasts an erasure."""
    silenced: tuple[str, ...]
    """Those of them who are silenced. That outlasts an erasure too."""
    has_maker_left: bool
    joined: tuple[str, ...]
    abandoned: frozenset[Use]
    """The uses that were taken by sign-ups that failed before they opened a wallet."""


def origin_of(context: Context, player: str) -> Document[Origin | None]:
    key = WALLETS.stream(player).beside("origin")
    return Document(context.database, key, Origin | None, None)  # type: ignore[arg-type]


async def admit(context: Context, player: str, code: str | None) -> Entry | None:
    """Raises unless a newcomer may register under this id. Returns the step that counts them in, if any."""
    match context.settings.registration:
        case "open":
            return None
        case "invited" if code:
            return await _by_invitation(context, player, code.strip())
        case "invited":
            raise Forbidden("invitation_needed", "You need an invitation to join this club.")
    raise closed()


def closed() -> Forbidden:
    return Forbidden("registration_closed", "This club isn't taking new members.")


async def banned_inviter(context: Context, member: str) -> str | None:
    """Whoever invited this member, if they are banned. The two may be one person."""
    origin = await origin_of(context, member).read()
    inviter = await accounts.wallet_of(context, origin.by) if origin and origin.by != OPERATOR else None
    return inviter.id if inviter and inviter.banned else None


async def inspect(context: Context, invitation: Invitation, now: int) -> Inspection:
    by, used = invitation.by, invitation.used
    people = [*([] if by == OPERATOR else [by]), *(use.player for use in used)]
    wallets = {
        wallet.id: wallet for wallet in await all_of(people, partial(accounts.wallet_of, context)) if wallet
    }
    found = await all_of(wallets, lambda id: accounts.of(context, id).read())
    banned = [id for id, wallet in wallets.items() if wallet.banned]
    if by != OPERATOR and (inviter := await banned_inviter(context, by)):
        banned.append(inviter)
    return Inspection(
        banned=tuple(banned),
        silenced=tuple(id for id, account in zip(wallets, found, strict=True) if account.silenced),
        has_maker_left=by != OPERATOR and (by not in wallets or wallets[by].expired),
        joined=tuple(use.player for use in used if use.player in wallets),
        abandoned=frozenset(
            use for use in used if use.player not in wallets and use.at < now - _SIGN_UP_ENDS_WITHIN_MS
        ),
    )


def status(invitation: Invitation, book: Book, found: Inspection, now: int) -> Status:
    """Whether an invitation admits a newcomer, and if not, why not."""
    if invitation.revoked or found.has_maker_left:
        return "revoked"
    if invitation.expires_at <= now:
        return "expired"
    if len(_without(invitation, found.abandoned).used) >= invitation.uses:
        return "used_up"
    if found.banned or found.silenced:
        return "suspended"
    counted = tuple(_without(one, found.abandoned) for one in book)
    return "open" if invitation.by == OPERATOR or invitations.has_room(counted, now) else "used_up"


async def _by_invitation(context: Context, player: str, code: str) -> Entry | None:
    if not (stored := await invitations.find(context, code)):
        raise _invalid("revoked")
    (invitation, book), now = stored, await context.now()
    found = await inspect(context, invitation, now)
    if player in found.joined:
        return None  # this repeats a sign-up that has been counted already
    take_a_use = partial(_with_use, Use(player, now), found)
    take_a_use(invitation, book)  # so that a stranger is refused before they learn whether a name is taken

    async def enter() -> None:
        try:
            await invitations.change(context, invitation.id, take_a_use)
        except NotFound:
            raise _invalid("revoked") from None
        await origin_of(context, player).update(lambda _: Origin(invitation.id, invitation.by))

    return enter


def _with_use(use: Use, found: Inspection, invitation: Invitation, book: Book) -> Invitation:
    """Adds a use, or raises. A retry's use replaces that of its earlier attempt."""
    spent = found.abandoned | {earlier for earlier in invitation.used if earlier.player == use.player}
    if (why_not := status(invitation, book, replace(found, abandoned=spent), use.at)) != "open":
        raise _invalid(why_not)
    return replace(invitation, used=(*_without(invitation, spent).used, use))


def _without(invitation: Invitation, uses: frozenset[Use]) -> Invitation:
    return replace(invitation, used=tuple(use for use in invitation.used if use not in uses))


def _invalid(why_not: Status) -> Forbidden:
    """A stranger isn't told of a ban or a silence."""
    words = _WHY_NOT.get(why_not, "isn't valid")
    return Forbidden("invitation_invalid", f"That invitation {words}. Ask for a new one.")
