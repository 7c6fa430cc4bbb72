"""Registering and renaming players. A player's id is random, and their names are in the directory."""

import hmac
import secrets
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import cache, partial

from engine import unicode, wallet
from engine.messages import OPERATOR, Malformed, Order, Refusal
from engine.names import tidy_name
from engine.table.seats.seating import BOT_NAMES
from engine.table.settings import DAY_MS
from engine.wallet import Wallet
from engine.wallet.commands import DeclareBot
from events.redis.connection import Unavailable
from events.redis.keys import Key
from events.store import documents
from events.store.batches import all_of
from events.store.documents import Document
from events.store.omissions import Omissions, is_shard_down
from services.features.accounts import (
    accounts,
    admission,
    credentials,
    directory,
    ids,
    labels,
    lookalikes,
    mutes,
    name_claims,
    names,
    sessions,
    silence,
)
from services.features.accounts.confusables import imitates, skeletons
from services.features.accounts.credentials import Client, Login
from services.features.accounts.directory import Identity
from services.platform import orders
from services.platform.commit import usage
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context
from services.platform.errors import NoRoom, NotFound, TryLater
from services.platform.limits import capacity

SHORTEST_KEY = 16  # for a day, a sign-up's idempotency key can fetch a token, so it must be hard to guess
MOST_ALIKE = 50
"""How many players may ever claim names that look alike. Checking a name reads all their identities."""

_RESERVED = (OPERATOR, "Croupier", *BOT_NAMES)
_ID_LENGTH = 16
_LATER_NAMES_KEPT = 4
_MOST_ATTEMPTS = 20
_ATTEMPT_BYTES = 250

_Attempts = Document[tuple[str, ...]]
"""The hashes of the tokens that were offered to a new wallet under one key."""


async def load_name_tables(_: Context) -> None:
    """Loads Unicode's tables as a node starts. Later on, that would take long enough to hold up play."""
    _reserved_skeletons()
    imitates(_tidied("\u0410nn"), "Ann")


async def register(context: Context, typed_name: str) -> tuple[Wallet, str]:
    """Makes a player, and returns their wallet and the only copy of their token."""
    name = _tidied(typed_name)
    token = sessions.new_token(player := await random_id(context))
    return await _create(context, player, name, sessions.hashed(token), is_guest=True), token


async def register_without_token(context: Context, player: str, typed_name: str) -> Wallet:
    """Makes a guest with this id and no session, or finishes one whose making was cut short."""
    name = _tidied(typed_name)
    try:
        begun = (await context.wallets.read(player)).state
    except NotFound:
        return await _create(context, player, name, sessions.hash_of_no_token(), is_guest=True)
    if not await directory.read(context.database, player):
        await rename(context, player, name)
    return begun


def neutral_name() -> str:
    """The digits are random, so that nobody can take the name first."""
    return f"Player {secrets.randbelow(10**8):08}"


async def require_partner(context: Context, player: str, partner: str) -> None:
    """Raises unless `partner` is the id of another person, and neither has muted the other."""
    if partner == player:
        raise Malformed("invalid_request", "You can't be your own partner.")
    with suppress(NotFound):
        if (
            partner.isalnum()
            and partner.isascii()
            and not (found := (await context.wallets.read(partner)).state).sponsor
            and not found.expired
        ):
            return await mutes.require_welcome(context, player, partner, "partner")
    raise NotFound("There is no such player. Give your partner's id.")


async def sign_up(
    context: Context,
    client: Client,
    typed_name: str,
    password: str | None,
    key: str,
    invitation: str | None = None,
) -> Login:
    """Makes a player. For a day, a repeat with the same long `key` returns that player and a new token."""
    name = _tidied(typed_name)
    player = await _id_for(context, name, key)
    entry = await admission.admit(context, player, invitation)
    token, attempts = sessions.new_token(player), _attempts(context, player, key)
    code, protect = await credentials.protection(client, password, [name]) if password else (None, None)
    try:
        created = await _create(
            context, player, name, sessions.hashed(token), attempts, entry, is_guest=not password
        )
    except Refusal:
        holder = attempts and await names.find(context, name)
        if not (holder and await _was_made_under(context, holder, key)):
            raise
        player = holder.id
        known = await accounts.of(context, player).read()
        if known.password_hash and not await credentials.is_password(
            context, client, player, known, password
        ):
            raise
        await sessions.require_unbanned(context, holder)
        created = holder
        token = await sessions.begin(context, player, client.device, lambda account: account)
    if protect:
        await accounts.of(context, player).update(protect)
    return Login(created, token, code)


async def rename(context: Context, player: str, typed_name: str) -> None:
    name, before = _tidied(typed_name), await directory.read(context.database, player)
    if before and name == before.name:
        return
    await silence.require_voice(context, player, "change your name")

    def renamed(identity: Identity | None) -> Identity:
        if identity == directory.ERASED:
            raise NotFound("There is no such player.")
        first, *later = identity.names if identity else (name,)
        kept = (first, *[former for former in later if former != name][-_LATER_NAMES_KEPT:])
        return Identity(name, kept, identity.is_bot) if identity else Identity(name)

    # A player may always return to their first name, even if the name checks would now refuse it.
    is_own = before is not None and name in before.names[:1]
    async with nullcontext() if is_own else _claimed(context, name, player, is_new=False):
        usage.charge(len(name.encode()))
        after = await directory.update(context.database, player, renamed)
    await _announce(context, player)
    if before and after:
        with suppress(Unavailable):  # a claim that is left behind is only a pointer to nothing
            await lookalikes.withdraw_claims(context, player, before.names, kept=after.names)


async def remove_name(context: Context, player: str, name: str | None) -> str:
    """Takes away a present or former name, by default the present one. Returns the player's name after that.

    A player who loses their present name gets a neutral one. Their other names stay, and still sign them in.
    """
    before = await directory.read(context.database, player)
    if not (before and before.name):
        raise NotFound("There is no such player.")
    unwanted = directory.sort_key(before.name if name is None else name)
    if unwanted not in map(directory.sort_key, before.names):
        raise NotFound("That player has no such name.")

    def without(identity: Identity | None, neutral: str) -> Identity | None:
        if not (identity and identity.name):
            return identity
        present = neutral if directory.sort_key(identity.name) == unwanted else identity.name
        former = (
            one for one in identity.former_names if directory.sort_key(one) != unwanted and one != present
        )
        return Identity(present, tuple(former), identity.is_bot)

    neutral = neutral_name()
    is_present = directory.sort_key(before.name) == unwanted
    async with _claimed(context, neutral, player, is_new=False) if is_present else nullcontext():
        after = await directory.update(context.database, player, lambda found: without(found, neutral))
    await _announce(context, player)
    with suppress(Unavailable):  # a claim that is left behind is only a pointer to nothing
        await lookalikes.withdraw_claims(context, player, before.names, kept=after.names if after else ())
    return after.name if after else ""


async def declare_bot(context: Context, player: str) -> Wallet:
    with suppress(Refusal):  # the player is a bot already
        await orders.to_wallet(context, player, Order(player, DeclareBot()))
    await directory.update(
        context.database,
        player,
        lambda one: Identity(one.name, one.former_names, True) if one and one.name else one,
    )
    await _announce(context, player)
    return (await context.wallets.read(player)).state


async def forget_names(context: Context, player: str, leaving: Identity | None) -> None:
    """Frees a player's names, and puts `leaving` in their place. It is safe to repeat after any failure."""
    if identity := await directory.read(context.database, player):
        with Omissions(context.database):  # a claim that is left behind is only a pointer to nothing
            await lookalikes.withdraw_claims(context, player, identity.names)
    await directory.update(context.database, player, lambda _: leaving)
    await _announce(context, player)


async def _announce(context: Context, player: str) -> None:
    labels.note_change(context, player)
    await accounts.announce(context, player)


async def random_id(context: Context) -> str:
    return await ids.random_id(context, lambda id: [WALLETS.stream(id).shard], _ID_LENGTH)


def keyed_id(name: str, key: str) -> str:
    """An id that looks random to anyone who lacks the key."""
    return hmac.new(key.encode(), directory.sort_key(name).encode(), "sha256").hexdigest()[:_ID_LENGTH]


async def _id_for(context: Context, name: str, key: str) -> str:
    """A new player's id. It follows from a long `key`, so that a retry can't open a second wallet."""
    if len(key) < SHORTEST_KEY:
        return await random_id(context)
    id = keyed_id(name, key)
    with _suggesting_another_name(context), suppress(NotFound):
        if not await _was_made_under(context, (await context.wallets.read(id)).state, key):
            return await random_id(context)  # the key made a player long ago, or one who has been erased
    return id


async def _create(
    context: Context,
    player: str,
    name: str,
    token_hash: str,
    attempts: _Attempts | None = None,
    entry: admission.Entry | None = None,
    *,
    is_guest: bool,
) -> Wallet:
    """Opens the wallet and then stores the name. A retry that finds only the wallet stores the name too."""
    with _suggesting_another_name(context):
        await capacity.require_room(context, WALLETS.stream(player))
    grant = context.settings.starting_balance
    async with _claimed(context, name, player, is_new=True):
        if attempts:
            usage.charge(_ATTEMPT_BYTES)
            await attempts.update(lambda earlier: (*earlier, token_hash)[-_MOST_ATTEMPTS:])
        if entry:
            await entry()
        created = await context.wallets.create(
            player, lambda time: wallet.create(player, token_hash, grant, time.now, is_guest=is_guest)
        )
        await directory.update(context.database, player, lambda found: found or Identity(name))
    if created is None:
        raise _name_taken()
    return created.state


@asynccontextmanager
async def _claimed(context: Context, name: str, player: str, *, is_new: bool) -> AsyncIterator[None]:
    """Refuses a name that is, or imitates, another player's. Locks out similar names until the block ends."""
    keys = skeletons(name)
    if keys & _reserved_skeletons():
        raise Refusal("name_taken", "That name is kept for the service and its bots.")
    async with AsyncExitStack() as locks:
        with _suggesting_another_name(context):
            for key in sorted(keys):
                await locks.enter_async_context(documents.locked(context.database, name_claims.lock(key)))
            claimants = await lookalikes.claimants(context, name)
            await _require_distinct(context, name, [id for id in claimants if is_new or id != player])
            if len(claimants) >= MOST_ALIKE and player not in claimants:
                raise Refusal("name_taken", "Too many players have had names that look like that.")
            await name_claims.add(context.database, player, keys)
        yield


async def _require_distinct(context: Context, name: str, others: list[str]) -> None:
    """Refuses a name that is, or imitates, one that these players hold. All their shards must be up."""
    identities = await all_of(others, partial(directory.read, context.database))
    for held in (held for other in identities if other for held in other.names):
        if directory.sort_key(held) == directory.sort_key(name):
            raise _name_taken()
        if imitates(name, held):
            raise Refusal("name_taken", f"That name looks too like {held}, which somebody has.")


@contextmanager
def _suggesting_another_name(context: Context) -> Iterator[None]:
    """If a shard is down, suggests another name. Don't wrap the commit, which may have succeeded."""
    try:
        yield
    except Unavailable as error:
        if isinstance(error, NoRoom) or not is_shard_down(context.database, error):
            raise
        raise TryLater(
            "That name can't be checked just now, because part of the service is down."
            " Choose another name, or try this one again later."
        ) from error


@cache
def _reserved_skeletons() -> set[str]:
    return {key for name in _RESERVED for key in skeletons(name)}


def _tidied(typed_name: str) -> str:
    with unicode.using(unicode.VERSIONS[-1]):
        return tidy_name(typed_name)


def _attempts(context: Context, player: str, key: str) -> _Attempts | None:
    if len(key) < SHORTEST_KEY:
        return None
    key_hash = sessions.hashed(f"{player}:{key}")
    return Document(
        context.database, WALLETS.stream(player).shard.key(f"sign-up:{key_hash}"), tuple[str, ...], (), DAY_MS
    )


async def _was_made_under(context: Context, holder: Wallet, key: str) -> bool:
    attempts = _attempts(context, holder.id, key)
    return attempts is not None and holder.token_hash in await _offered(context, attempts)


async def _offered(context: Context, attempts: _Attempts) -> tuple[str, ...]:
    """The hashes in this document, which release 0.1.0 stored in the shard that its key's name hashes to."""
    hashes = await attempts.read()
    older = Key.named(attempts.key.text.removeprefix(attempts.key.shard.prefix))
    with Omissions(context.database):
        hashes += await replace(attempts, key=older).read()
    return hashes


def _name_taken() -> Refusal:
    return Refusal("name_taken", "Somebody already has that name.")
