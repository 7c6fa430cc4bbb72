"""Passwords and recovery codes: the two ways to a new session."""

import hmac
from base64 import b32encode
from collections.abc import Awaitable, Callable
from secrets import token_bytes
from typing import Any, NamedTuple

from msgspec.structs import replace

from engine.messages import Forbidden
from engine.wallet import Wallet
from events.store import guesses
from services.actions import accounts, sessions
from services.actions.accounts import Account
from services.actions.sessions import Unauthorized
from services.commit.wallets import WALLETS
from services.context import Context
from services.projections import names
from services.runtime import passwords

_CODE_BYTES = 15
_CODE_GROUP = 4
_MISREAD = str.maketrans("018", "OIB", " -")  # base 32 has none of these digits


class Client(NamedTuple):
    """Who is asking. `offload` runs a slow function elsewhere, in this address's turn."""

    address: str
    device: str
    offload: Callable[..., Awaitable[Any]]


class Login(NamedTuple):
    """A player, with the only copies of their new token and any new recovery code."""

    wallet: Wallet
    token: str
    recovery_code: str | None = None


class TooManyGuesses(Exception):
    def __init__(self, wait_s: float) -> None:
        super().__init__(wait_s)
        self.wait_s = wait_s


async def sign_in(context: Context, client: Client, name: str, password: str) -> Login:
    wrong = Unauthorized("That name and password don't match. A guest has no password until they set one.")
    if (wallet := await names.find(context, name)) is None:
        raise wrong
    known = await accounts.of(context, wallet.id).read()
    if not await is_password(context, client, wallet.id, known, password):
        raise wrong
    sessions.admitted(wallet)
    return Login(wallet, await sessions.begin(context, wallet.id, client.device, _unchanged(known, wrong)))


async def set_password(
    context: Context, client: Client, wallet: Wallet, token: str, password: str, current: str | None
) -> str:
    """Gives a new recovery code. A change of password ends every other session."""
    wrong = Forbidden("wrong_password", "That isn't your current password.")
    known = await _account_of_holder(context, wallet.id, token)
    # Whoever sends the password that is set knows it: this is a second sending, after a lost reply.
    if known.password_hash and not await is_password(context, client, wallet.id, known, current, password):
        raise wrong
    code, protect = await protection(client, password)
    await accounts.of(context, wallet.id).update(lambda account: protect(_unchanged(known, wrong)(account)))
    if known.password_hash and current not in (None, password):
        await sessions.end(context, wallet, sessions.hashed(token).__ne__)
    return code


async def recover(context: Context, client: Client, name: str, code: str, password: str) -> Login:
    """Spends a recovery code on a new password. It ends every other session."""
    wrong = Unauthorized("That name and recovery code don't match. Each code works once.")
    if (wallet := await names.find(context, name)) is None:
        raise wrong
    known = await accounts.of(context, wallet.id).read()
    if not hmac.compare_digest(known.recovery_hash, _code_hash(code)):
        raise wrong
    sessions.admitted(wallet)
    next_code, protect = await protection(client, password)
    token = await sessions.begin(
        context, wallet.id, client.device, lambda account: protect(_unchanged(known, wrong)(account))
    )
    await sessions.end(context, wallet, sessions.hashed(token).__ne__)
    return Login(wallet, token, next_code)


async def link(context: Context, wallet: Wallet, token: str) -> Login:
    """A session for another device, which can be ended apart from this one."""
    known = await _account_of_holder(context, wallet.id, token)
    check = _unchanged(known, Unauthorized("That token isn't valid."))
    return Login(wallet, await sessions.begin(context, wallet.id, "A link for another device", check))


async def protection(client: Client, password: str) -> tuple[str, Callable[[Account], Account]]:
    """A new recovery code, and the change that gives an account it and this password."""
    password_hash = await client.offload(passwords.hashed, password)
    letters = b32encode(token_bytes(_CODE_BYTES)).decode()
    code = "-".join(letters[start : start + _CODE_GROUP] for start in range(0, len(letters), _CODE_GROUP))
    return code, lambda account: replace(account, password_hash=password_hash, recovery_hash=_code_hash(code))


async def is_password(
    context: Context, client: Client, player: str, account: Account, *tries: str | None
) -> bool:
    """Whether any of these is the account's password. They count as one guess."""
    if not account.password_hash:
        return False
    wallet = WALLETS.stream(player)
    if wait_s := await guesses.charge(context.database, wallet, client.address):
        raise TooManyGuesses(wait_s)
    for password in filter(None, tries):
        if await client.offload(passwords.matches, account.password_hash, password):
            await guesses.forgive(context.database, wallet, client.address)
            return True
    return False


async def _account_of_holder(context: Context, player: str, token: str) -> Account:
    """The account as it was at a moment when this token still worked."""
    known = await accounts.of(context, player).read()
    await sessions.authenticate(context, token)
    return known


def _unchanged(known: Account, refusal: Exception) -> Callable[[Account], Account]:
    """A check that the password is still the one that was slowly compared."""

    def check(account: Account) -> Account:
        if (account.password_hash, account.revocations) != (known.password_hash, known.revocations):
            raise refusal
        return account

    return check


def _code_hash(typed: str) -> str:
    return sessions.hashed(typed.strip().upper().translate(_MISREAD))
