"""Tokens: making them, checking them and ending them.

A token is a player's id, a dot and 256 random bits. Only its hash is kept: that of the first in the wallet's
stream, and those of later sessions in the account.
"""

import hmac
import re
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from secrets import token_urlsafe

from msgspec.structs import replace

from engine.messages import Decision, Forbidden, Order, Refusal
from engine.wallet import Wallet, decide
from engine.wallet.commands import ReplaceToken
from events.store.shard_clock import ClockReading
from services.features.accounts import accounts, visits
from services.features.accounts.accounts import Account, Session
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context
from services.platform.errors import NotFound, Unauthorized
from services.platform.formats import moments

MOST_SESSIONS = 50

_TOKEN = re.compile(r"(?P<player>[0-9a-f]{16})\.[\w-]{1,100}", re.ASCII)
_ENDED = "ended:"  # prefixed to the hash of a player's first token, once that token is ended
_DEVICE_LENGTH = 200


def new_token(player: str) -> str:
    return f"{player}.{token_urlsafe(32)}"


def hash_of_no_token() -> str:
    """Stands for the first token of a player who gets none. It still gives them a `private_key`."""
    return _ENDED + hashed(token_urlsafe(32))


def hashed(secret: str) -> str:
    # The secrets are random, so a slow password hash would add no safety.
    return sha256(secret.encode()).hexdigest()


def private_key(wallet: Wallet) -> str | None:
    """The secret from which a player's private ids are made. Only the operator's revocation changes it."""
    return wallet.token_hash and wallet.token_hash.removeprefix(_ENDED)


def id_of(token_hash: str) -> str:
    """A session's public id."""
    return hashed(token_hash)[:16]


async def authenticate(context: Context, token: str, *, even_if_banned: bool = False) -> Wallet:
    if parsed := _TOKEN.fullmatch(token):
        with suppress(NotFound):
            wallet = (await context.wallets.read(parsed["player"])).state
            if wallet.erased:
                raise Unauthorized("That account has been erased.")
            is_valid = is_open(token, wallet, Account()) or is_open(
                token, wallet, await accounts.of(context, wallet.id).read()
            )
            if is_valid and not even_if_banned:
                await require_unbanned(context, wallet)
            if is_valid and not (wallet := await visits.note(context, wallet)).expired:
                return wallet
    raise Unauthorized("That token isn't valid.")


def is_open(token: str, wallet: Wallet, account: Account) -> bool:
    token_hash = hashed(token)
    return any(hmac.compare_digest(one.token_hash, token_hash) for one in all_open(wallet, account))


async def require_unbanned(context: Context, player: Wallet) -> None:
    """Refuses a banned player, and tells them why and for how long. Nobody else may be shown the refusal."""
    if player.banned:
        text = ban_in_words(player) + ("" if player.erased else " Your ISK is kept for you.")
        raise Forbidden("banned", await with_ban_reason(context, player.id, text))


def ban_in_words(player: Wallet) -> str:
    until = f" until {moments.in_words(player.banned_until)}" if player.banned_until else ""
    return f"You are banned from this service{until}."


async def with_ban_reason(context: Context, player: str, text: str) -> str:
    """The text, followed by the reason for the player's ban if one was given."""
    reason = (await accounts.of(context, player).read()).ban_reason
    return f"{text} The reason: “{reason}”" if reason else text


def all_open(wallet: Wallet, account: Account) -> tuple[Session, ...]:
    """The sessions whose tokens work, oldest first."""
    if wallet.expired:
        return ()
    if wallet.token_hash is None or wallet.token_hash.startswith(_ENDED):
        return account.sessions
    return Session(wallet.token_hash, wallet.created_at, ""), *account.sessions


async def begin(context: Context, player: str, device: str, check: Callable[[Account], Account]) -> str:
    """Starts a session, and returns its token. In the same step, `check` may change the account or raise."""
    token, now = new_token(player), (await context.clock.recent(WALLETS.stream(player).shard)).now
    session = Session(hashed(token), now, "".join(filter(str.isprintable, device[:_DEVICE_LENGTH])))

    def change(account: Account) -> Account:
        account = check(account)
        return replace(account, sessions=(*account.sessions, session)[-MOST_SESSIONS:])

    await accounts.of(context, player).update(change)
    return token


async def end(context: Context, wallet: Wallet, is_to_end: Callable[[str], bool]) -> None:
    """Ends each session for whose token's hash `is_to_end` returns True."""

    def change(account: Account) -> Account:
        return replace(account, sessions=tuple(s for s in account.sessions if not is_to_end(s.token_hash)))

    await accounts.of(context, wallet.id).update(change)

    def end_the_first(latest: Wallet, time: ClockReading) -> Decision[Wallet] | Refusal:
        # The session has ended, or the operator replaced the token.
        if latest.token_hash != wallet.token_hash:
            return Refusal("no_change", "That session has ended already.")
        return decide(latest, Order(wallet.id, ReplaceToken(f"{_ENDED}{wallet.token_hash}")), time.now)

    if any(is_to_end(first.token_hash) for first in all_open(wallet, Account())):
        with suppress(Refusal):
            await context.wallets.commit(wallet.id, end_the_first)
