"""What follows from a player's visits: their wallet stays in Redis, and a guest doesn't expire."""

from contextlib import suppress

from engine.messages import SERVICE, Order, Refusal
from engine.table.settings import DAY_MS
from engine.wallet import Wallet
from engine.wallet.commands import KeepGuest
from engine.wallet.deciding import needs_renewing
from events.redis.connection import Unavailable
from events.store.archive import returning
from events.store.lru import Lru
from services.platform import orders
from services.platform.commit.cache import CACHED_STREAMS
from services.platform.commit.wallets import RECENT_MS, WALLETS
from services.platform.context import Context

NOTE_EVERY_MS = 60 * 60 * 1000


async def note(context: Context, wallet: Wallet) -> Wallet:
    """Notes that a player is here, and returns their wallet. For most requests, it asks nothing of Redis."""
    stream, noted_at = WALLETS.stream(wallet.id), context.shared(_noted_at)
    with suppress(Unavailable):  # a player can still read while Redis is full
        now = (await context.clock.recent(stream.shard)).now
        # For its first day, a commit keeps the wallet for longer than a visit would.
        if now - wallet.at > DAY_MS and now - (noted_at.get(wallet.id) or 0) > NOTE_EVERY_MS:
            await returning.keep(context.database, stream, RECENT_MS + NOTE_EVERY_MS)
            noted_at.put(wallet.id, now)
        await context.wallets.bring_back(wallet.id)
        if needs_renewing(wallet, now):
            with suppress(Refusal):  # another request came first, or the guest has just expired
                await orders.to_wallet(context, wallet.id, Order(SERVICE, KeepGuest()))
            return (await context.wallets.read(wallet.id)).state
    return wallet


def _noted_at(_: Context) -> Lru[str, int]:
    return Lru(CACHED_STREAMS)
