"""Registering and renaming players. Names live in their wallets' streams."""

from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import cache, partial

from engine import unicode, wallet
from engine.messages import OPERATOR, Malformed, Order, Refusal
from engine.names import name_key, player_id, tidy_name
from engine.table.seats.seating import BOT_NAMES
from engine.table.settings import DAY_MS
from engine.wallet import Wallet
from engine.wallet.commands import DeclareBot, Rename
from events.redis.connection import Unavailable
from events.redis.keys import Key
from events.store import documents
from events.store.batches import all_of
from events.store.documents import Document
from events.store.omissions import Omissions, is_shard_down
from services.features.accounts import accounts, credentials, lookalikes, name_claims, names, sessions
from services.features.accounts.confusables import imitates, skeletons
from services.features.accounts.credentials import Client, Login
from services.platform import orders
from services.platform.commit import usage
from services.platform.commit.wallets import WALLETS
from services.platform.context import Context
from services.platform.errors import NoRoom, NotFound, TryLater
from services.platform.limits import capacity

SHORTEST_KEY = 16  # for a day, a sign-up's idempotency key can fetch a token, so it must be hard to guess
MOST_ALIKE = 50
"""How many players may ever claim names that look alike. Checking a name reads all their wallets."""

_RESERVED = (OPERATOR, "Croupier", *BOT_NAMES)
_MOST_ATTEMPTS = 20
_ATTEMPT_BYTES = 250

_Attempts = Document[tuple[str, ...]]
"""The hashes of the tokens that were offered to a new wallet under one key."""


async def load_name_tables(_: Context) -> None:
    """Loads Unicode's tables as a node starts. Later on, that would take long enough to hold up play."""
    _reserved_skeletons()
    imitates(_name_and_id("\u0410nn")[0], "Ann")


async def register(context: Context, typed_name: str) -> tuple[Wallet, str]:
    """Makes a player, and returns their wallet and the only copy of their token."""
    player = await _id_for(context, typed_name)
    token = sessions.new_token(player)
    return await _create(context, player, typed_name, token, is_guest=True), token


async def require_partner(context: Context, player: str, partner: str) -> None:
    """Raises unless `partner` is the id of another person. A name in place of an id is refused too."""
    if partner == player:
        raise Malformed("invalid_request", "You can't be your own partner.")
    with suppress(NotFound):
        if (
            partner.isalnum()
            and partner.isascii()
            and not (await context.wallets.read(partner)).state.sponsor
        ):
            return
    raise NotFound("There is no such player. Give your partner's id.")


async def sign_up(context: Context, client: Client, typed_name: str, password: str | None, key: str) -> Login:
    """Makes a player. For a day, a repeat with the same long `key` returns that player and a new token."""
    name, player = _name_and_id(typed_name)[0], await _id_for(context, typed_name)
    token, attempts = sessions.new_token(player), _attempts(context, player, key)
    code, protect = await credentials.protection(client, password, [name]) if password else (None, None)
    try:
        created = await _create(context, player, typed_name, token, attempts, is_guest=not password)
    except Refusal:
        holder = attempts and await names.first_holder(context, typed_name)
        if not (attempts and holder and holder.token_hash in await _offered(context, attempts)):
            raise
        known = await accounts.of(context, player).read()
        if known.password_hash and not await credentials.is_password(
            context, client, player, known, password
        ):
            raise
        created = sessions.admitted(holder)
        token = await sessions.begin(context, player, client.device, lambda account: account)
    if protect:
        await accounts.of(context, player).update(protect)
    return Login(created, token, code)


async def rename(context: Context, player: Wallet, typed_name: str) -> Wallet:
    name = _name_and_id(typed_name)[0]
    if name == player.name:
        return player
    # A player may always return to their first name, even if the name checks would now refuse it.
    is_own = name in player.names[:1]
    async with nullcontext() if is_own else _claimed(context, typed_name, player.id, is_new=False):
        return (await orders.to_wallet(context, player.id, Order(player.id, Rename(name)))).after.state


async def declare_bot(context: Context, player: str) -> Wallet:
    with suppress(Refusal):  # the player is a bot already
        await orders.to_wallet(context, player, Order(player, DeclareBot()))
    return (await context.wallets.read(player)).state


async def _id_for(context: Context, typed_name: str) -> str:
    with _suggesting_another_name(context):
        return (await names.after_the_expired(context, _name_and_id(typed_name)[1]))[0]


async def _create(
    context: Context,
    player: str,
    typed_name: str,
    token: str,
    attempts: _Attempts | None = None,
    *,
    is_guest: bool,
) -> Wallet:
    name = _name_and_id(typed_name)[0]
    with _suggesting_another_name(context):
        await capacity.require_room(context, WALLETS.stream(player))
    grant, token_hash = context.settings.starting_balance, sessions.hashed(token)
    async with _claimed(context, typed_name, player, is_new=True):
        if attempts:
            usage.charge(_ATTEMPT_BYTES)
            await attempts.update(lambda earlier: (*earlier, token_hash)[-_MOST_ATTEMPTS:])
        created = await context.wallets.create(
            player, lambda time: wallet.create(player, name, token_hash, grant, time.now, is_guest=is_guest)
        )
    if created is None:
        raise _name_taken()
    return created.state


@asynccontextmanager
async def _claimed(context: Context, typed_name: str, player: str, *, is_new: bool) -> AsyncIterator[None]:
    """Refuses a name that is, or imitates, another player's. Locks out similar names until the block ends."""
    name, owner = _name_and_id(typed_name)[0], None if is_new else player
    keys = skeletons(name)
    async with AsyncExitStack() as locks:
        with _suggesting_another_name(context):
            if (first := await names.first_holder(context, typed_name)) and first.id != owner:
                raise _name_taken()
            if keys & _reserved_skeletons():
                raise Refusal("name_taken", "That name is kept for the service and its bots.")
            for key in sorted(keys):
                await locks.enter_async_context(documents.locked(context.database, name_claims.lock(key)))
            claimants = await lookalikes.claimants(context, name)
            if len(claimants) >= MOST_ALIKE and player not in claimants:
                raise Refusal("name_taken", "Too many players have had names that look like that.")
            await _require_distinct(context, name, [id for id in claimants if id != owner])
            await name_claims.add(context.database, player, keys)
        yield


async def _require_distinct(context: Context, name: str, others: list[str]) -> None:
    """Refuses a name that is, or imitates, one that these players hold. All their shards must be up."""
    wallets = await all_of(others, partial(lookalikes.wallet_of, context))
    for held in (held for other in wallets if other for held in other.names):
        if name_key(held) == name_key(name):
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


def _name_and_id(typed_name: str) -> tuple[str, str]:
    with unicode.using(unicode.VERSIONS[-1]):
        name = tidy_name(typed_name)
        return name, player_id(name)


def _attempts(context: Context, player: str, key: str) -> _Attempts | None:
    if len(key) < SHORTEST_KEY:
        return None
    key_hash = sessions.hashed(f"{player}:{key}")
    return Document(
        context.database, WALLETS.stream(player).shard.key(f"sign-up:{key_hash}"), tuple[str, ...], (), DAY_MS
    )


async def _offered(context: Context, attempts: _Attempts) -> tuple[str, ...]:
    """The hashes in this document, which release 0.1.0 stored in the shard that its key's name hashes to."""
    hashes = await attempts.read()
    older = Key.named(attempts.key.text.removeprefix(attempts.key.shard.prefix))
    with Omissions(context.database):
        hashes += await replace(attempts, key=older).read()
    return hashes


def _name_taken() -> Refusal:
    return Refusal("name_taken", "Somebody already has that name.")
