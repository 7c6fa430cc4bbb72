"""Passwords, recovery codes and the operator's reset links: the ways to a new session."""

import hmac
import re
from base64 import b32encode
from collections.abc import Awaitable, Callable, Sequence
from math import ceil
from secrets import token_bytes, token_hex
from typing import Any, NamedTuple

from msgspec import json
from msgspec.structs import replace

from engine.messages import Forbidden, Malformed, Refusal
from engine.table.hosting import registry
from engine.table.settings import DAY_MS
from engine.wallet import Wallet
from services.features.accounts import accounts, directory, guesses, names, passwords, sessions
from services.features.accounts.accounts import Account
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context
from services.platform.errors import NotFound, TooMany, Unauthorized

RESET_LASTS_MS = DAY_MS

_RESET_CODE = re.compile("(?P<player>[0-9a-f]{16})[0-9a-f]{32}")
_CODE_BYTES = 15
_CODE_GROUP = 4
_MISREAD = str.maketrans("018", "OIB", " -")  # base 32 has no 0, 1 or 8, so these are misread letters


class Client(NamedTuple):
    """Who is asking. `offload` runs a slow function in a child process, queued by address.

    `count_session` raises if the address has added too many sessions to accounts.
    """

    address: str
    device: str
    offload: Callable[..., Awaitable[Any]]
    count_session: Callable[[], None] = lambda: None


class Login(NamedTuple):
    """A player, with the only copies of their new token and any new recovery code."""

    wallet: Wallet
    token: str
    recovery_code: str | None = None


async def sign_in(context: Context, client: Client, name: str, password: str) -> Login:
    wrong = Unauthorized("That name and password don't match. A guest has no password until they set one.")
    if (wallet := await names.find(context, name)) is None:
        raise wrong
    known = await accounts.of(context, wallet.id).read()
    if not await is_password(context, client, wallet.id, known, password):
        raise wrong
    await sessions.require_unbanned(context, wallet)
    count_if_growing(client, known)
    return Login(wallet, await sessions.begin(context, wallet.id, client.device, unchanged(known, wrong)))


async def set_password(
    context: Context, client: Client, wallet: Wallet, token: str, password: str, current: str | None
) -> str:
    """Sets the password, and returns a new recovery code. A change of password ends every other session.

    If its reply is lost, the same session may send the same request again, though `current` is then outdated.
    """
    wrong = Forbidden("wrong_password", "That isn't your current password.")
    known = await account_of_holder(context, wallet.id, token)
    request = _fingerprint(token, password, current)
    is_repeat = hmac.compare_digest(known.password_set_by, request)
    if known.password_hash:
        if not await is_password(context, client, wallet.id, known, password if is_repeat else current):
            raise wrong
        if not is_repeat and passwords.are_same(password, current or ""):
            raise Malformed("same_password", "That is your password already. Choose a different one.")
    code, protect = await protection(client, password, await _names_of(context, wallet), request)
    await accounts.of(context, wallet.id).update(lambda account: protect(unchanged(known, wrong)(account)))
    if known.password_hash and current is not None:
        await sessions.end(context, wallet, sessions.hashed(token).__ne__)
    return code


async def recover(context: Context, client: Client, name: str, code: str, password: str, key: str) -> Login:
    """Spends a recovery code on a new password. It ends every other session.

    If its reply is lost, the spent code works again with the same password and idempotency `key`.
    """
    wrong = Unauthorized("That name and recovery code don't match. Each code works once.")
    if (wallet := await names.find(context, name)) is None:
        raise wrong
    known = await accounts.of(context, wallet.id).read()
    request = _fingerprint(_as_issued(code), password, key) if key else ""
    is_valid = hmac.compare_digest(known.recovery_hash, _code_hash(code))
    if not (is_valid or await _is_repeat(context, client, wallet.id, known, request, password)):
        raise wrong
    await sessions.require_unbanned(context, wallet)
    return await _start_afresh(context, client, wallet, password, request, unchanged(known, wrong))


async def offer_reset(context: Context, wallet: Wallet) -> tuple[str, int]:
    """Returns a code that sets the player's password once, and when it expires. It replaces any earlier."""
    if wallet.sponsor:
        raise Refusal("not_a_person", "A house bot has no password.")
    if wallet.expired:
        raise NotFound("That account no longer exists.")
    code, expires_at = wallet.id + token_hex(16), await context.now() + RESET_LASTS_MS
    await accounts.of(context, wallet.id).update(
        lambda account: replace(account, reset_hash=sessions.hashed(code), reset_expires_at=expires_at)
    )
    return code, expires_at


async def reset(context: Context, client: Client, code: str, password: str, key: str) -> Login:
    """Like `recover`, with a code from `offer_reset`. A banned player may use it, and stays banned."""
    wrong = Unauthorized("That link has been used, or has expired. Ask the operator for a new one.")
    parsed = _RESET_CODE.fullmatch(code)
    wallet = await accounts.wallet_of(context, parsed["player"]) if parsed else None
    if wallet is None or wallet.expired:
        raise wrong
    known = await accounts.of(context, wallet.id).read()
    request = _fingerprint(code, password, key) if key else ""
    is_valid = hmac.compare_digest(known.reset_hash, sessions.hashed(code))
    is_valid = is_valid and await context.now() < known.reset_expires_at
    if not (is_valid or await _is_repeat(context, client, wallet.id, known, request, password)):
        raise wrong

    def check(account: Account) -> Account:
        if account.reset_hash != known.reset_hash:  # the operator has made a newer link meanwhile
            raise wrong
        return unchanged(known, wrong)(account)

    return await _start_afresh(context, client, wallet, password, request, check)


async def _is_repeat(
    context: Context, client: Client, player: str, known: Account, request: str, password: str
) -> bool:
    """Whether the request with this fingerprint is the one that set the account's password."""
    is_same = bool(request) and hmac.compare_digest(known.password_set_by, request)
    return is_same and await is_password(context, client, player, known, password)


async def _start_afresh(
    context: Context,
    client: Client,
    wallet: Wallet,
    password: str,
    request: str,
    check: Callable[[Account], Account],
) -> Login:
    """Unless `check` raises, sets the password, starts a session and ends every other.

    It also removes any linked login, since a thief may have linked their own.
    """
    next_code, protect = await protection(client, password, await _names_of(context, wallet), request)
    token = await sessions.begin(
        context, wallet.id, client.device, lambda account: protect(check(account)).unlinked()
    )
    await sessions.end(context, wallet, sessions.hashed(token).__ne__)
    return Login(wallet, token, next_code)


async def link(context: Context, client: Client, wallet: Wallet, token: str) -> Login:
    """Starts a second session, for another device. Either can be ended without the other."""
    known = await account_of_holder(context, wallet.id, token)
    count_if_growing(client, known)
    check = unchanged(known, Unauthorized("That token isn't valid."))
    return Login(wallet, await sessions.begin(context, wallet.id, "A link for another device", check))


async def protection(
    client: Client, password: str, own_names: Sequence[str], request: str = ""
) -> tuple[str, Callable[[Account], Account]]:
    """Refuses a weak password. Returns a new recovery code, and a function that puts both in an account."""
    names = (*own_names, "Croupier", *(game.name for game in registry.games()))
    if await client.offload(passwords.is_guessable, password, names):
        raise Malformed(
            "weak_password",
            "That password is too easy to guess: it is common, a simple pattern, or close to your name."
            " Try a few unrelated words.",
        )
    password_hash = await client.offload(passwords.hashed, password)
    letters = b32encode(token_bytes(_CODE_BYTES)).decode()
    code = "-".join(letters[start : start + _CODE_GROUP] for start in range(0, len(letters), _CODE_GROUP))
    return code, lambda account: replace(
        account,
        password_hash=password_hash,
        recovery_hash=_code_hash(code),
        password_set_by=request,
        reset_hash="",
        reset_expires_at=0,
    )


async def is_password(
    context: Context, client: Client, player: str, account: Account, password: str | None
) -> bool:
    """Whether this is the account's password. The check counts toward the limit on guesses."""
    if not account.password_hash:
        return False
    wallet = WALLETS.stream(player)
    if wait_s := await guesses.charge(context.database, wallet, client.address):
        raise TooMany("rate_limited", f"Too many wrong passwords. Try again in {ceil(wait_s)} s.", wait_s)
    if password and await client.offload(passwords.matches, account.password_hash, password):
        await guesses.forgive(context.database, wallet, client.address)
        return True
    return False


def count_if_growing(client: Client, account: Account) -> None:
    """In a full account a new session replaces the oldest, so it stores nothing more and isn't counted."""
    if len(account.sessions) < sessions.MOST_SESSIONS:
        client.count_session()


async def _names_of(context: Context, wallet: Wallet) -> tuple[str, ...]:
    identity = await directory.read(context.database, wallet.id)
    return identity.names if identity else ()


async def account_of_holder(context: Context, player: str, token: str) -> Account:
    """Reads the account, then checks the token again, in case it was revoked in between."""
    known = await accounts.of(context, player).read()
    await sessions.authenticate(context, token)
    return known


def unchanged(known: Account, refusal: Exception) -> Callable[[Account], Account]:
    """Returns a check that the password is still that of `known`. It may change during the slow hashing."""

    def check(account: Account) -> Account:
        if (account.password_hash, account.revocations) != (known.password_hash, known.revocations):
            raise refusal
        return account

    return check


def _fingerprint(secret: str, *fields: str | None) -> str:
    """A keyed hash by which a repeated request is recognised. It reveals no password without `secret`."""
    return hmac.new(secret.encode(), json.encode(fields), "sha256").hexdigest()


def _code_hash(typed: str) -> str:
    return sessions.hashed(_as_issued(typed))


def _as_issued(typed_code: str) -> str:
    return typed_code.strip().upper().translate(_MISREAD)
