"""Signing in with one of the provider's logins, and linking one to a player. A login has one player."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import suppress

from msgspec.structs import replace

from engine.messages import Forbidden, Malformed, Refusal
from engine.names import MAX_NAME_LENGTH, shortened
from engine.wallet import Wallet
from services.features.accounts import accounts, credentials, players, sessions
from services.features.accounts.accounts import Account, OpenIdLink
from services.features.accounts.credentials import Client, Login
from services.features.accounts.openid import claims, used_tokens
from services.features.accounts.openid.claims import LoginClaim
from services.features.accounts.openid.id_tokens import BadIdToken, IdToken
from services.platform.context import Context
from services.platform.errors import TryLater, Unauthorized

_NEUTRAL_NAMES_TRIED = 4


async def sign_in(
    context: Context,
    client: Client,
    login: IdToken,
    name: str | None,
    key: str,
    count_registration: Callable[[], None],
) -> Login:
    """Starts a session for the login's player, whom it registers if there is none, even at a closed club.

    A retry with the same long `key` starts a session in place of the earlier one.
    """
    unlinked = Unauthorized("That login has just been unlinked. Sign in again.")
    async with claims.locked(context, login):
        earlier = await used_tokens.require_unused(context, login, key)
        if (wallet := await _holder(context, login)) is None:
            if earlier:
                raise unlinked
            await _require_not_unlinked(context, login)
            count_registration()
            wallet = await _register(context, login, name)
        await sessions.require_unbanned(context, wallet)
        credentials.count_if_growing(client, await accounts.of(context, wallet.id).read())
        replaced = earlier.session_hash if earlier else ""

        def check(account: Account) -> Account:
            if not _is_linked(account, login):
                raise unlinked
            return replace(account, sessions=tuple(s for s in account.sessions if s.token_hash != replaced))

        token = await sessions.begin(context, wallet.id, client.device, check)
        await used_tokens.note(context, login, key, sessions.hashed(token))
    return Login(wallet, token)


async def link(
    context: Context, client: Client, player: str, token: str, login: IdToken, password: str | None
) -> None:
    """Links a login to the holder of `token`. It is safe to repeat.

    A link outlasts a change of password. So whoever has stolen only a token must not be able to make one.
    """
    known = await credentials.account_of_holder(context, player, token)
    wrong = Forbidden("wrong_password", "That isn't your current password.")
    if known.password_hash and not await credentials.is_password(context, client, player, known, password):
        raise wrong
    linked = OpenIdLink(login.issuer, login.subject, await context.now())

    def with_link(account: Account) -> Account:
        if account.is_linked_at(login.issuer) and not _is_linked(account, login):
            raise Refusal("already_linked", "You have linked another login already.")
        return replace(credentials.unchanged(known, wrong)(account), openid=linked, was_unlinked=False)

    async with claims.locked(context, login):
        holder = await _holder(context, login)
        if holder and holder.id == player:
            with suppress(BadIdToken):  # this is a retry
                await _use_up(context, login)
            return
        await used_tokens.require_unused(context, login, key="")
        if holder:
            raise Refusal(
                "login_taken", "That login belongs to another player. Sign in with it to play as them."
            )
        with_link(await accounts.of(context, player).read())  # so that a refusal leaves no claim behind
        await claims.of(context, login).update(lambda _: LoginClaim(player))
        await accounts.of(context, player).update(with_link)
        await _use_up(context, login)


async def _use_up(context: Context, login: IdToken) -> None:
    await used_tokens.require_unused(context, login, key="")
    await used_tokens.note(context, login, key="")


async def _holder(context: Context, login: IdToken) -> Wallet | None:
    """The player who has this login, if any. Raises if the player who last had it is banned."""
    document = claims.of(context, login)
    claim = await document.read()
    if not (wallet := await _claimant(context, claim)):
        return None
    if wallet.expired or not _is_linked(await accounts.of(context, wallet.id).read(), login):
        if wallet.banned:  # no reason is given, since the login may be a thief's
            raise Forbidden("banned", sessions.ban_in_words(wallet))
        return None
    if claim.is_registering:
        await document.update(lambda _: LoginClaim(wallet.id))
    return wallet


async def _require_not_unlinked(context: Context, login: IdToken) -> None:
    """Refuses a login that a revocation or a reset unlinked. Its owner wants their player, not a new one."""
    player = (await claims.of(context, login).read()).player
    if player and (await accounts.of(context, player).read()).was_unlinked:
        raise Refusal(
            "login_unlinked",
            "That login was unlinked when its account was reset. Sign in with your password, or ask the"
            " operator for a reset link. Then link the login again on your account page.",
        )


async def _register(context: Context, login: IdToken, name: str | None) -> Wallet:
    """Makes the login's player. Until the link is stored they are a guest, who expires if left half made."""
    document = claims.of(context, login)
    claim = await document.read()
    begun = await _claimant(context, claim)
    player = claim.player if claim.is_registering and begun and not begun.expired else None
    player = player or await players.random_id(context)
    silenced = claim.starts_silenced or bool(begun and (await accounts.of(context, begun.id).read()).silenced)
    await document.update(lambda _: LoginClaim(player, is_registering=True, starts_silenced=silenced))
    if silenced:  # a silenced player can't choose a name
        name = players.neutral_name()
    *preferred, last = _names(login) if name is None else [name]
    for candidate in preferred:
        with suppress(Refusal, Malformed, TryLater):
            wallet = await players.register_without_token(context, player, candidate)
            break
    else:
        wallet = await players.register_without_token(context, player, last)
    linked = OpenIdLink(login.issuer, login.subject, await context.now())
    await accounts.of(context, player).update(
        lambda account: replace(account, openid=linked, silenced=account.silenced or silenced)
    )
    await document.update(lambda _: LoginClaim(player))
    return wallet


def _names(login: IdToken) -> Iterator[str]:
    """Names to try for a new player: the token's best, that with a number, and then neutral ones."""
    for name in [name for name in login.names if name.strip() and name.isprintable()][:1]:
        yield shortened(name, MAX_NAME_LENGTH)
        yield f"{shortened(name, MAX_NAME_LENGTH - 5)} {1000 + secrets.randbelow(9000)}"
    for _ in range(_NEUTRAL_NAMES_TRIED):
        yield players.neutral_name()


async def _claimant(context: Context, claim: LoginClaim) -> Wallet | None:
    return await accounts.wallet_of(context, claim.player) if claim.player else None


def _is_linked(account: Account, login: IdToken) -> bool:
    found = account.openid
    return found is not None and (found.issuer, found.subject) == (login.issuer, login.subject)
