"""Registering and renaming players. Names live in their wallets' streams."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext, suppress
from functools import cache

from engine import unicode, wallet
from engine.messages import OPERATOR, Order, Refusal
from engine.names import name_key, player_id, tidy_name
from engine.table.seating import BOT_NAMES
from engine.table.settings import DAY_MS
from engine.wallet import Wallet
from engine.wallet.commands import DeclareBot, Rename
from events.redis.keys import Key
from events.store import documents
from events.store.documents import Document
from events.store.pacing import pace
from services.actions import accounts, capacity, credentials, orders, sessions
from services.actions.credentials import Client, Login
from services.commit import usage
from services.context import Context
from services.projections import lookalikes, names
from services.runtime.confusables import imitates, skeletons

SHORTEST_KEY = 16  # it is as good as a token for a day, so it mustn't be guessed

_RESERVED = (OPERATOR, "Croupier", *BOT_NAMES)
_MOST_ATTEMPTS = 20
_ATTEMPT_BYTES = 250

_Attempts = Document[tuple[str, ...]]
"""The hashes of the tokens that were offered to a new wallet under one key."""


def load_name_tables() -> None:
    """Reading Unicode's tables takes long enough to hold up play, so a node does it before it serves."""
    _reserved_skeletons()
    imitates(_name_and_id("\u0410nn")[0], "Ann")


async def register(context: Context, typed_name: str) -> tuple[Wallet, str]:
    """Makes a player, and gives their wallet and the only copy of their token."""
    token = sessions.new_token(_name_and_id(typed_name)[1])
    return await _create(context, typed_name, token), token


async def sign_up(context: Context, client: Client, typed_name: str, password: str | None, key: str) -> Login:
    """Makes a player. For a day, the same long `key` gives the same player, with a token of its own."""
    player = _name_and_id(typed_name)[1]
    token, attempts = sessions.new_token(player), _attempts(context, player, key)
    code, protect = await credentials.protection(client, password) if password else (None, None)
    try:
        created = await _create(context, typed_name, token, attempts)
    except Refusal:
        holder = attempts and await names.first_holder(context, typed_name)
        if not (attempts and holder and holder.token_hash in await attempts.read()):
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
    is_own = name in player.names[:1]  # which is theirs for good, though it be older than these checks
    async with nullcontext() if is_own else _claimed(context, typed_name, player.id):
        return (await orders.to_wallet(context, player.id, Order(player.id, Rename(name)))).after.state


async def declare_bot(context: Context, player: str) -> Wallet:
    with suppress(Refusal):  # it is one already
        await orders.to_wallet(context, player, Order(player, DeclareBot()))
    return (await context.wallets.read(player)).state


async def _create(context: Context, typed_name: str, token: str, attempts: _Attempts | None = None) -> Wallet:
    name, player = _name_and_id(typed_name)
    await capacity.require_room(context, context.wallets.type.stream(player))
    grant, token_hash = context.settings.starting_balance, sessions.hashed(token)
    async with _claimed(context, typed_name, None):
        if attempts:
            usage.charge(_ATTEMPT_BYTES)
            await attempts.update(lambda earlier: (*earlier, token_hash)[-_MOST_ATTEMPTS:])
        created = await context.wallets.create(
            player, lambda time: wallet.create(player, name, token_hash, grant, time.now)
        )
    if created is None:
        raise _name_taken()
    return created.state


@asynccontextmanager
async def _claimed(context: Context, typed_name: str, claimant: str | None) -> AsyncIterator[None]:
    """Refuses a name that is, or imitates, another's. Within the block, nobody else can take one like it."""
    await pace()
    if (first := await names.first_holder(context, typed_name)) and first.id != claimant:
        raise _name_taken()
    await pace()
    name = _name_and_id(typed_name)[0]
    keys = skeletons(name)
    if keys & _reserved_skeletons():
        raise Refusal("name_taken", "That name is kept for the service and its bots.")
    await names.backfill_lookalikes(context)
    await pace()  # before the locks, whose holder mustn't wait for a place
    async with AsyncExitStack() as locks:
        for key in sorted(keys):
            lock = Key.named(f"name-lock:{sessions.hashed(key)}")
            await locks.enter_async_context(documents.locked(context.database, lock))
        holders = await lookalikes.holders(context, name)
        if len(holders) >= lookalikes.MOST_ALIKE:
            raise Refusal("name_taken", "Too many players have names that look like that.")
        for held in (held for other in holders if other.id != claimant for held in other.names):
            if name_key(held) == name_key(name):
                raise _name_taken()
            if imitates(name, held):
                raise Refusal("name_taken", f"That name looks too like {held}, which somebody has.")
        yield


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
    name = f"sign-up:{sessions.hashed(f'{player}:{key}')}"
    return Document(context.database, Key.named(name), tuple[str, ...], (), DAY_MS)


def _name_taken() -> Refusal:
    return Refusal("name_taken", "Somebody already has that name.")
